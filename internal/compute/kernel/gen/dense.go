package main

import (
	"fmt"
	"math/bits"
)

// The layout of kernel.term.
const (
	termInput   = 0
	termWeights = 8
	termEntries = 16
	termCount   = 24
	termBytes   = 32
)

// dense emits a layer over one strip of lanes, the given number of vectors wide.
// Sums stay in registers from the bias to the activation, a block of outputs at a time.
func (g *generator) dense(vectors int) {
	f := function{
		name: fmt.Sprint("dense", vectors), field: "dense", index: vectors - 1,
		signature: "(out, start, a, b *float32, terms *byte, " +
			"count, outputs, stride, offset, startKind, activation, operands int)",
	}
	g.define(f, func() {
		d := denseStrip{
			generator: g, vectors: vectors,
			out: g.parameter("out"), start: g.parameter("start"), stride: g.parameter("stride"), column: g.zeroInteger(),
		}
		remaining := g.parameter("outputs")
		largestBlock := 1 << (bits.Len(uint(g.sumRegisters/vectors)) - 1)
		for d.block = largestBlock; d.block > 0; d.block /= 2 {
			g.whileAtLeast(remaining, d.block, d.computeBlock)
		}
	})
}

type denseStrip struct {
	*generator
	vectors, block     int
	out, start, stride integer
	column             integer // the block's first output, in bytes
}

func (d *denseStrip) computeBlock() {
	nothing := func() {}
	d.choose("startKind", d.startAtZero, d.startAtBias, d.startAtTile)
	d.scope(d.addTerms)
	d.choose("activation", nothing, d.relu, d.hardSigmoid, d.tanhOfSums)
	d.choose("operands", nothing, d.product, d.blend)
	d.eachRow(d.out, func(sum vector, at address) { d.store(at, sum) })
	d.increase(d.column, floatBytes*d.block)
}

func (d *denseStrip) sum(output, v int) vector { return vector(output*d.vectors + v) }

func (d *denseStrip) eachSum(body func(sum vector)) {
	for i := range d.block * d.vectors {
		body(vector(i))
	}
}

// eachRow pairs the sums with their places in a tile, and moves the pointer past them.
func (d *denseStrip) eachRow(pointer integer, body func(sum vector, at address)) {
	for output := range d.block {
		for v := range d.vectors {
			body(d.sum(output, v), address{base: pointer, offset: v * d.vectorBytes})
		}
		d.addInteger(pointer, d.stride)
	}
}

func (d *denseStrip) startAtZero() { d.eachSum(d.zero) }

func (d *denseStrip) startAtBias() {
	for output, bias := range d.broadcasts(address{base: d.start}, d.block) {
		d.move(d.sum(output, 0), bias)
		for v := 1; v < d.vectors; v++ {
			d.move(d.sum(output, v), d.sum(output, 0))
		}
	}
	d.increase(d.start, floatBytes*d.block)
}

func (d *denseStrip) startAtTile() {
	d.eachRow(d.start, func(sum vector, at address) { d.move(sum, at) })
}

func (d *denseStrip) addTerms() {
	term := d.parameter("terms")
	d.whileAtLeast(d.parameter("count"), 1, func() {
		field := func(offset int) integer { return d.loadInteger(address{base: term, offset: offset}) }
		input := field(termInput)
		d.addInteger(input, d.parameter("offset"))
		weights := field(termWeights)
		d.addInteger(weights, d.column)
		entries := field(termEntries)
		rows := d.loadInteger(address{base: field(termCount)})
		for _, unroll := range []int{8, 2, 1} {
			d.whileAtLeast(rows, unroll, func() {
				for i := range unroll {
					d.scope(func() { d.addRow(input, weights, address{base: entries, offset: i * entryBytes}) })
				}
				d.increase(entries, unroll*entryBytes)
			})
		}
		d.increase(term, termBytes)
	})
}

func (d *denseStrip) addRow(input, weights integer, entry address) {
	inputRow := d.offsetBy(input, entry.plus(entryInput))
	weightsRow := d.offsetBy(weights, entry.plus(entryWeights))
	for v := range d.vectors {
		d.move(d.scratch(v), inputRow.plus(v*d.vectorBytes))
	}
	for output, weight := range d.broadcasts(weightsRow, d.block) {
		held := d.hold(weight, d.vectors, d.scratch(3))
		for v := range d.vectors {
			d.apply(addProduct, d.sum(output, v), d.scratch(v), held)
		}
	}
}

// relu and hardSigmoid clip floats as integers, which orders them alike against 0 and 1,
// and leaves the multiply-add units free.
func (d *denseStrip) relu() {
	zero := d.scratch(0)
	d.zero(zero)
	d.eachSum(func(sum vector) { d.apply(integerMaximum, sum, sum, zero) })
}

func (d *denseStrip) hardSigmoid() {
	slope, zero, one, line := d.scratch(0), d.scratch(1), d.scratch(2), d.scratch(3)
	d.move(slope, constant(0.2))
	d.zero(zero)
	d.move(one, constant(1))
	d.eachSum(func(sum vector) {
		d.move(line, constant(0.5))
		d.apply(addProduct, line, sum, slope)
		d.apply(integerMaximum, sum, line, zero)
		d.apply(integerMinimum, sum, sum, one)
	})
}

func (d *denseStrip) tanhOfSums() { d.eachSum(d.tanh) }

// matchingPlace returns the place in another tile that matches the block's in out.
func (d *denseStrip) matchingPlace(tile string) integer {
	at := d.parameter(tile)
	d.addInteger(at, d.out)
	d.subtractInteger(at, d.parameter("out"))
	return at
}

func (d *denseStrip) product() {
	d.eachRow(d.matchingPlace("a"), func(sum vector, a address) { d.apply(multiply, sum, sum, a) })
}

// blend is sum + a·(b - sum).
func (d *denseStrip) blend() {
	distance := d.parameter("b")
	d.subtractInteger(distance, d.parameter("a"))
	difference := d.scratch(0)
	d.eachRow(d.matchingPlace("a"), func(sum vector, a address) {
		d.move(difference, address{base: a.base, index: distance, offset: a.offset})
		d.apply(subtract, difference, difference, sum)
		d.apply(addProduct, sum, difference, a)
	})
}
