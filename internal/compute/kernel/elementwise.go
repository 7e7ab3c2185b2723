package kernel

// Formula is a function of up to three tiles a, b and c, value by value.
type Formula int

// The formulas. In a gradient, a is the gradient of the activation's output and b is that output.
const (
	Sum             Formula = iota // a + b
	Product                        // a·b
	Blend                          // a·b + (1 - a)·c, the linear interpolation from c to b
	TanhValue                      // tanh a
	TimesDifference                // a·(b - c)
	TimesComplement                // a·(1 - b)
	ReLUGradient
	HardSigmoidGradient
	TanhGradient
	formulaCount
)

var plainFormulas = [formulaCount]func(a, b, c float32) float32{
	Sum:                 func(a, b, _ float32) float32 { return a + b },
	Product:             func(a, b, _ float32) float32 { return a * b },
	Blend:               func(a, b, c float32) float32 { return c + a*(b-c) },
	TanhValue:           func(a, _, _ float32) float32 { return Tanh.apply(a) },
	TimesDifference:     func(a, b, c float32) float32 { return a * (b - c) },
	TimesComplement:     func(a, b, _ float32) float32 { return a * (1 - b) },
	ReLUGradient:        func(a, b, _ float32) float32 { return keepIf(b > 0, a) },
	HardSigmoidGradient: func(a, b, _ float32) float32 { return keepIf(b > 0 && b < 1, 0.2*a) },
	TanhGradient:        func(a, b, _ float32) float32 { return a * (1 - b*b) },
}

func keepIf(condition bool, value float32) float32 {
	if condition {
		return value
	}
	return 0
}

// Elementwise returns the call that applies a formula to its inputs. out may be one of them.
func (s *Set) Elementwise(f Formula, out []float32, inputs ...[]float32) func() {
	s.rowsOf(out, s.Width)
	mustHave(len(out), inputs...)
	a, b, c := inputs[0], inputs[1%len(inputs)], inputs[2%len(inputs)]
	if s.simd == nil {
		formula := plainFormulas[f]
		return func() {
			for i := range out {
				out[i] = formula(a[i], b[i], c[i])
			}
		}
	}
	formula := s.simd.elementwise[f]
	return func() { formula(&out[0], &a[0], &b[0], &c[0], len(out)*floatBytes) }
}
