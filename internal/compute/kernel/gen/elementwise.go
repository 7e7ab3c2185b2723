package main

// elementwiseKernels emits the formulas of kernel.Formula.
func (g *generator) elementwiseKernels() {
	const a, b, c = vector(0), vector(1), vector(2)

	g.elementwise("Sum", 2, a, func() { g.apply(add, a, a, b) })
	g.elementwise("Product", 2, a, func() { g.apply(multiply, a, a, b) })
	g.elementwise("Blend", 3, c, func() {
		g.apply(subtract, b, b, c)
		g.apply(addProduct, c, a, b)
	})
	g.elementwise("TanhValue", 1, a, func() { g.tanh(a) })
	g.elementwise("TimesDifference", 3, a, func() {
		g.apply(subtract, b, b, c)
		g.apply(multiply, a, a, b)
	})
	g.elementwise("TimesComplement", 2, a, func() { g.apply(subtractProduct, a, a, b) })
	g.elementwise("ReLUGradient", 2, a, func() { g.keepWhere(a, b, greater, 0, g.scratch(0)) })
	g.elementwise("HardSigmoidGradient", 2, a, func() {
		g.apply(multiply, a, a, constant(0.2))
		g.keepWhere(a, b, greater, 0, g.scratch(0))
		g.keepWhere(a, b, less, 1, g.scratch(0))
	})
	g.elementwise("TanhGradient", 2, a, func() {
		g.apply(multiply, b, b, b)
		g.apply(subtractProduct, a, a, b)
	})
}

// elementwise emits a loop around a formula, which finds its inputs in the first vectors.
func (g *generator) elementwise(name string, arity int, result vector, formula func()) {
	f := function{name: "apply" + name, field: "elementwise", index: name, signature: "(out, a, b, c *float32, bytes int)"}
	g.define(f, func() {
		var inputs []integer
		for _, input := range []string{"a", "b", "c"}[:arity] {
			inputs = append(inputs, g.parameter(input))
		}
		out := g.parameter("out")
		at := g.zeroInteger()
		g.whileAtLeast(g.parameter("bytes"), g.vectorBytes, func() {
			for i, input := range inputs {
				g.move(vector(i), address{base: input, index: at})
			}
			formula()
			g.store(address{base: out, index: at}, result)
			g.increase(at, g.vectorBytes)
		})
	})
}

// tanh is x·P(x²)/Q(x²) up to tanhLimit: a minimax fit, within 4e-6 of the true function everywhere.
// Coefficients start at the highest power.
const tanhLimit = 6.6

var (
	tanhNumerator   = []constant{4.15416387e-06, 0.00232317307, 0.123533315, 0.999997227}
	tanhDenominator = []constant{0.000147428367, 0.021285854, 0.45685673, 1}
)

// tanh replaces x by its hyperbolic tangent, and overwrites the scratch vectors.
func (g *generator) tanh(x vector) {
	square := g.scratch(0)
	// This is Horner's rule. Two vectors take turns, because a multiply-add overwrites its addend.
	polynomial := func(coefficients []constant) vector {
		value, next := g.scratch(1), g.scratch(2)
		g.move(value, coefficients[0])
		for _, c := range coefficients[1:] {
			g.move(next, c)
			g.apply(addProduct, next, value, square)
			value, next = next, value
		}
		return value
	}
	g.apply(minimum, x, x, constant(tanhLimit))
	g.apply(maximum, x, x, constant(-tanhLimit))
	g.apply(multiply, square, x, x)
	g.apply(multiply, x, x, polynomial(tanhNumerator))
	g.apply(divide, x, x, polynomial(tanhDenominator))
}
