package kernel

// AddOuter returns the call that adds x[i]·y[j], summed over the lanes, to out[i][j]:
// the gradient of a layer's weights.
func (s *Set) AddOuter(out, x, y []float32, lanes int) func() {
	rows, columns := s.rowsOf(x, lanes), s.rowsOf(y, lanes)
	mustHave(rows*columns, out)
	if s.simd == nil {
		return func() {
			for at := range out {
				out[at] += dot(x[at/columns*lanes:][:lanes], y[at%columns*lanes:][:lanes])
			}
		}
	}
	return func() {
		for i := 0; i < rows; i += s.simd.outerRows {
			block := min(rows-i, s.simd.outerRows)
			s.simd.outer[block-1](&out[i*columns], &x[i*lanes], &y[0], columns, lanes*floatBytes)
		}
	}
}

func dot(x, y []float32) float32 {
	var even, odd float32
	for i := 1; i < len(x); i += 2 {
		even += x[i-1] * y[i-1]
		odd += x[i] * y[i]
	}
	return even + odd
}
