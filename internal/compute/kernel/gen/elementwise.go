package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// elementwiseKernels emits the formulas of kernel.Formula. Each leaves its result in a.
func (s isa) elementwiseKernels() {
	a, b, c := s.vector(0), s.vector(1), s.vector(2)
	t0, t1, t2 := s.vector(3), s.vector(4), s.vector(5)

	s.elementwise("sum", 2, func() { VADDPS(b, a, a) })
	s.elementwise("product", 2, func() { VMULPS(b, a, a) })
	s.elementwise("blend", 3, func() {
		VSUBPS(c, b, b)
		VFMADD213PS(c, b, a)
	})
	s.elementwise("tanh", 1, func() { tanh(a, t0, t1, t2) })
	s.elementwise("timesDifference", 3, func() {
		VSUBPS(c, b, b)
		VMULPS(b, a, a)
	})
	s.elementwise("timesRest", 2, func() { VFNMADD231PS(b, a, a) })
	s.elementwise("reluGradient", 2, func() { s.keepWhere(a, b, greater, constant(0), t0) })
	s.elementwise("gateGradient", 2, func() {
		VMULPS(constant(0.2), a, a)
		s.keepWhere(a, b, greater, constant(0), t0)
		s.keepWhere(a, b, less, constant(1), t0)
	})
	s.elementwise("tanhGradient", 2, func() {
		VMULPS(b, b, b)
		VFNMADD231PS(b, a, a)
	})
}

func (s isa) elementwise(name string, arity int, formula func()) {
	s.begin(name, "func(out, a, b, c *float32, bytes int)")
	inputs := make([]reg.Register, arity)
	for i := range inputs {
		inputs[i] = load(string("abc"[i]))
	}
	out, bytes, at := load("out"), load("bytes"), GP64()
	XORQ(at, at)
	whileAtLeast(bytes, s.bytes, func() {
		for i, input := range inputs {
			VMOVUPS(Mem{Base: input, Index: at, Scale: 1}, s.vector(i))
		}
		formula()
		VMOVUPS(s.vector(0), Mem{Base: out, Index: at, Scale: 1})
		ADDQ(U8(s.bytes), at)
	})
	end()
}

// tanh is x·P(x²)/Q(x²) up to tanhLimit: a minimax fit, within 4e-6 of the true function everywhere.
// Coefficients start at the highest power.
const tanhLimit = 6.6

var (
	tanhNumerator   = []float32{4.15416387e-06, 0.00232317307, 0.123533315, 0.999997227}
	tanhDenominator = []float32{0.000147428367, 0.021285854, 0.45685673, 1}
)

func tanh(x, square, numerator, denominator reg.Register) {
	polynomial := func(result reg.Register, coefficients []float32) {
		VMOVUPS(constant(coefficients[0]), result)
		for _, c := range coefficients[1:] {
			VFMADD213PS(constant(c), square, result)
		}
	}
	VMINPS(constant(tanhLimit), x, x)
	VMAXPS(constant(-tanhLimit), x, x)
	VMULPS(x, x, square)
	polynomial(numerator, tanhNumerator)
	polynomial(denominator, tanhDenominator)
	VMULPS(numerator, x, x)
	VDIVPS(denominator, x, x)
}
