package main

import "fmt"

// generator describes the kernels to one target.
type generator struct {
	target
	name        string
	vectorBytes int
	// sumRegisters is the number of vectors that a kernel may keep sums in. Four more follow them, for scratch.
	sumRegisters int
	functions    []function
	labels       int
}

func (g *generator) arithmetic() {
	for vectors := 1; vectors <= 3; vectors++ {
		g.dense(vectors)
		g.listRows(vectors)
	}
	for rows := 1; rows <= g.outerRows(); rows++ {
		g.outer(rows)
	}
	g.elementwiseKernels()
	g.stepError()
	g.stepErrorGradient()
}

// define emits a function, whose name gains that of the instruction set.
func (g *generator) define(f function, body func()) {
	f.name += g.name
	g.functions = append(g.functions, f)
	g.begin(f.name, f.signature)
	g.scope(body)
	g.end()
}

// borrow uses another instruction set's functions for a field of kernel.assembly.
func (g *generator) borrow(from *generator, field string) {
	for _, f := range from.functions {
		if f.field == field {
			g.functions = append(g.functions, f)
		}
	}
}

func (g *generator) scratch(i int) vector { return vector(g.sumRegisters + i) }

func (g *generator) copyOf(a integer) integer { return g.plus(a, 0) }

func (g *generator) newLabel(purpose string) string {
	g.labels++
	return fmt.Sprintf("%s%d", purpose, g.labels)
}

// whileAtLeast repeats body, taking step from count each time, as long as count holds that much.
func (g *generator) whileAtLeast(count integer, step int, body func()) {
	loop := g.newLabel("loop")
	done := g.newLabel("done")
	g.compareTo(count, step)
	g.jumpIf(less, done)
	g.label(loop)
	g.scope(body)
	g.increase(count, -step)
	g.compareTo(count, step)
	g.jumpIf(greaterOrEqual, loop)
	g.label(done)
}

// choose runs the case whose index the parameter holds.
func (g *generator) choose(parameter string, cases ...func()) {
	g.scope(func() {
		value := g.parameter(parameter)
		done := g.newLabel("chosen")
		for i, body := range cases[:len(cases)-1] {
			next := g.newLabel("otherwise")
			g.compareTo(value, i)
			g.jumpIf(notEqual, next)
			g.scope(body)
			g.jump(done)
			g.label(next)
		}
		cases[len(cases)-1]()
		g.label(done)
	})
}
