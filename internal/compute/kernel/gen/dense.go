package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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
func (s isa) dense(vectors, largestBlock int) {
	s.begin(fmt.Sprintf("dense%d", vectors), "func(out, start, a, b *float32, terms *byte, count, outputs, stride, offset, startKind, activation, operands int)")
	d := denseStrip{isa: s, vectors: vectors, out: load("out"), start: load("start"), stride: load("stride"), column: GP64()}
	remaining := load("outputs")
	XORQ(d.column, d.column)
	for i := range d.scratch {
		d.scratch[i] = s.vector(vectors*largestBlock + i)
	}
	for block := largestBlock; block > 0; block /= 2 {
		d.block = block
		whileAtLeast(remaining, block, func() {
			choose("startKind", d.startAtZero, d.startAtBias, d.startAtTile)
			d.addTerms()
			choose("activation", func() {}, d.relu, d.gate, d.tanh)
			choose("operands", func() {}, d.product, d.blend)
			d.eachRow(d.out, func(sum reg.Register, at Mem) { VMOVUPS(sum, at) })
			ADDQ(U8(4*block), d.column)
		})
	}
	end()
}

type denseStrip struct {
	isa
	vectors, block int
	out, start     reg.Register
	stride         reg.Register
	column         reg.Register // the block's first output, in bytes
	scratch        [4]reg.Register
}

func (d *denseStrip) sum(output, vector int) reg.Register { return d.vector(output*d.vectors + vector) }

func (d *denseStrip) eachSum(body func(sum reg.Register)) {
	for i := range d.block * d.vectors {
		body(d.vector(i))
	}
}

// eachRow pairs the sums with their places in a tile, and moves the pointer past them.
func (d *denseStrip) eachRow(pointer reg.Register, body func(sum reg.Register, at Mem)) {
	for output := range d.block {
		for v := range d.vectors {
			body(d.sum(output, v), Mem{Base: pointer, Disp: v * d.bytes})
		}
		ADDQ(d.stride, pointer)
	}
}

func (d *denseStrip) startAtZero() { d.eachSum(func(sum reg.Register) { VXORPS(sum, sum, sum) }) }

func (d *denseStrip) startAtBias() {
	for output := range d.block {
		VBROADCASTSS(Mem{Base: d.start, Index: d.column, Scale: 1, Disp: 4 * output}, d.sum(output, 0))
		for v := 1; v < d.vectors; v++ {
			VMOVAPS(d.sum(output, 0), d.sum(output, v))
		}
	}
}

func (d *denseStrip) startAtTile() {
	d.eachRow(d.start, func(sum reg.Register, at Mem) { VMOVUPS(at, sum) })
}

func (d *denseStrip) addTerms() {
	term, count := load("terms"), load("count")
	whileAtLeast(count, 1, func() {
		input := load("offset")
		ADDQ(Mem{Base: term, Disp: termInput}, input)
		weights := copyOf(Mem{Base: term, Disp: termWeights})
		ADDQ(d.column, weights)
		entries, rows := copyOf(Mem{Base: term, Disp: termEntries}), copyOf(Mem{Base: copyOf(Mem{Base: term, Disp: termCount})})
		for _, unroll := range []int{8, 2, 1} {
			whileAtLeast(rows, unroll, func() {
				for i := range unroll {
					d.addRow(input, weights, Mem{Base: entries, Disp: i * entryBytes})
				}
				ADDQ(U8(unroll*entryBytes), entries)
			})
		}
		ADDQ(U8(termBytes), term)
	})
}

func (d *denseStrip) addRow(input, weights reg.Register, entry Mem) {
	weight, inputRow, weightsRow := d.scratch[3], GP64(), GP64()
	MOVL(entry.Offset(entryInput), inputRow.As32())
	MOVL(entry.Offset(entryWeights), weightsRow.As32())
	for v := range d.vectors {
		VMOVUPS(Mem{Base: input, Index: inputRow, Scale: 1, Disp: v * d.bytes}, d.scratch[v])
	}
	for output := range d.block {
		VBROADCASTSS(Mem{Base: weights, Index: weightsRow, Scale: 1, Disp: 4 * output}, weight)
		for v := range d.vectors {
			VFMADD231PS(d.scratch[v], weight, d.sum(output, v))
		}
	}
}

// relu and gate clip floats as integers, which orders them alike against 0 and 1 and keeps off the multiply-add units.
func (d *denseStrip) relu() {
	zero := d.scratch[0]
	VXORPS(zero, zero, zero)
	d.eachSum(func(sum reg.Register) { VPMAXSD(zero, sum, sum) })
}

func (d *denseStrip) gate() {
	slope, half, zero, one := d.scratch[0], d.scratch[1], d.scratch[2], d.scratch[3]
	VMOVUPS(constant(0.2), slope)
	VMOVUPS(constant(0.5), half)
	VXORPS(zero, zero, zero)
	VMOVUPS(constant(1), one)
	d.eachSum(func(sum reg.Register) {
		VFMADD213PS(half, slope, sum)
		VPMAXSD(zero, sum, sum)
		VPMINSD(one, sum, sum)
	})
}

func (d *denseStrip) tanh() {
	d.eachSum(func(sum reg.Register) { tanh(sum, d.scratch[0], d.scratch[1], d.scratch[2]) })
}

// beside returns the place in another tile that matches the block's in out.
func (d *denseStrip) beside(tile string) reg.Register {
	at := load(tile)
	ADDQ(d.out, at)
	SUBQ(load("out"), at)
	return at
}

func (d *denseStrip) product() {
	d.eachRow(d.beside("a"), func(sum reg.Register, a Mem) { VMULPS(a, sum, sum) })
}

func (d *denseStrip) blend() {
	distance := load("b")
	SUBQ(load("a"), distance)
	d.eachRow(d.beside("a"), func(sum reg.Register, a Mem) {
		VMOVUPS(a.Idx(distance, 1), d.scratch[0])
		VSUBPS(sum, d.scratch[0], d.scratch[0])
		VFMADD231PS(a, d.scratch[0], sum)
	})
}
