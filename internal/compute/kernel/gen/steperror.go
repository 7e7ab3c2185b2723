package main

// errorWalk visits an output and its target, a vector of lanes at a time and down the rows.
type errorWalk struct {
	*generator
	out, output, targets, stride, lane integer
}

func (g *generator) eachErrorColumn(name, signature string, body func(w errorWalk)) {
	g.define(function{name: name, field: name, signature: signature}, func() {
		w := errorWalk{
			generator: g, out: g.parameter("out"), output: g.parameter("output"), targets: g.parameter("target"),
			stride: g.parameter("stride"), lane: g.zeroInteger(),
		}
		g.whileAtLeast(g.copyOf(w.stride), g.vectorBytes, func() {
			body(w)
			g.increase(w.lane, g.vectorBytes)
		})
	})
}

// eachRow gives body 1 and target - output, both zeroed where the target is missing.
func (w errorWalk) eachRow(body func(present, residual vector, at integer)) {
	present, residual := w.scratch(0), w.scratch(1)
	at := w.copyOf(w.lane)
	row := func() {
		w.move(residual, address{base: w.targets, index: at})
		w.move(present, constant(1))
		w.keepWhere(present, residual, notEqual, 0, w.scratch(2))
		w.apply(subtractProduct, residual, present, address{base: w.output, index: at})
		body(present, residual, at)
		w.addInteger(at, w.stride)
	}
	rows := w.parameter("rows")
	w.whileAtLeast(rows, 2, func() {
		row()
		row()
	})
	w.whileAtLeast(rows, 1, row)
}

func (g *generator) stepError() {
	// Rows take turns between two sums, so that none waits for the multiply-add of the one before.
	count, squares, otherSquares := vector(0), vector(1), vector(2)
	g.eachErrorColumn("stepError", "(out, output, target *float32, rows, stride int)", func(w errorWalk) {
		g.zero(count)
		g.zero(squares)
		g.zero(otherSquares)
		w.eachRow(func(present, residual vector, _ integer) {
			g.apply(add, count, count, present)
			g.apply(addProduct, squares, residual, residual)
			squares, otherSquares = otherSquares, squares
		})
		g.apply(add, squares, squares, otherSquares)
		g.apply(maximum, count, count, constant(1))
		g.apply(divide, squares, squares, count)
		g.store(address{base: w.out, index: w.lane}, squares)
	})
}

func (g *generator) stepErrorGradient() {
	const count, scale = vector(0), vector(1)
	const signature = "(out, output, target, gradient *float32, rows, stride int)"
	g.eachErrorColumn("stepErrorGradient", signature, func(w errorWalk) {
		g.zero(count)
		w.eachRow(func(present, _ vector, _ integer) { g.apply(add, count, count, present) })
		g.apply(maximum, count, count, constant(1))
		g.move(scale, address{base: g.parameter("gradient"), index: w.lane})
		g.apply(multiply, scale, scale, constant(-2))
		g.apply(divide, scale, scale, count)
		w.eachRow(func(_, residual vector, at integer) {
			g.apply(multiply, residual, residual, scale)
			g.store(address{base: w.out, index: at}, residual)
		})
	})
}
