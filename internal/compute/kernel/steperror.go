package kernel

// StepError returns the call that sets each lane of out to the mean of (output - target)²
// over the rows whose target is not 0, or to 0 if there are none.
func (s *Set) StepError(out, output, target []float32) func() {
	lanes := len(out)
	rows := s.rowsOf(target, lanes)
	mustHave(len(target), output)
	if s.simd != nil {
		return func() { s.simd.stepError(&out[0], &output[0], &target[0], rows, lanes*floatBytes) }
	}
	return func() {
		for lane := range out {
			var squares float32
			for at := lane; at < len(target); at += lanes {
				difference := keepIf(target[at] != 0, output[at]-target[at])
				squares += difference * difference
			}
			out[lane] = squares / divisor(target, lane, lanes)
		}
	}
}

// StepErrorGradient returns the call that sets out to the gradient of StepError's output
// argument, given the gradient of its result.
func (s *Set) StepErrorGradient(out, output, target, gradient []float32) func() {
	lanes := len(gradient)
	rows := s.rowsOf(target, lanes)
	mustHave(len(target), output, out)
	if s.simd != nil {
		return func() {
			s.simd.stepErrorGradient(&out[0], &output[0], &target[0], &gradient[0], rows, lanes*floatBytes)
		}
	}
	return func() {
		for lane, g := range gradient {
			scale := 2 * g / divisor(target, lane, lanes)
			for at := lane; at < len(target); at += lanes {
				out[at] = keepIf(target[at] != 0, scale*(output[at]-target[at]))
			}
		}
	}
}

// divisor counts a lane's values that are present, but is at least 1.
func divisor(target []float32, lane, lanes int) float32 {
	var count float32
	for at := lane; at < len(target); at += lanes {
		count += keepIf(target[at] != 0, 1)
	}
	return max(count, 1)
}
