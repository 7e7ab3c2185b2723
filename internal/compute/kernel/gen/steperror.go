package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// errorWalk visits an output and its target, a vector of lanes at a time and down the rows.
type errorWalk struct {
	isa
	out, output, target, stride, lane reg.Register
}

func (s isa) eachErrorColumn(body func(w errorWalk)) {
	w := errorWalk{s, load("out"), load("output"), load("target"), load("stride"), GP64()}
	XORQ(w.lane, w.lane)
	whileAtLeast(copyOf(w.stride), s.bytes, func() {
		body(w)
		ADDQ(U8(s.bytes), w.lane)
	})
	end()
}

// eachRow gives body 1 and output - target, both zeroed where the target is missing.
func (w errorWalk) eachRow(body func(present, difference, at reg.Register)) {
	target, present, difference, scratch := w.vector(0), w.vector(1), w.vector(2), w.vector(3)
	at := copyOf(w.lane)
	row := func() {
		VMOVUPS(Mem{Base: w.target, Index: at, Scale: 1}, target)
		VMOVUPS(constant(1), present)
		w.keepWhere(present, target, notEqual, constant(0), scratch)
		VMOVUPS(Mem{Base: w.output, Index: at, Scale: 1}, difference)
		VFMSUB213PS(target, present, difference)
		body(present, difference, at)
		ADDQ(w.stride, at)
	}
	rows := load("rows")
	whileAtLeast(rows, 2, func() {
		row()
		row()
	})
	whileAtLeast(rows, 1, row)
}

func (s isa) stepError() {
	s.begin("stepError", "func(out, output, target *float32, rows, stride int)")
	// Rows take turns between two sums, so that none waits for the multiply-add of the one before.
	count, squares, otherSquares := s.vector(4), s.vector(5), s.vector(6)
	s.eachErrorColumn(func(w errorWalk) {
		VXORPS(count, count, count)
		VXORPS(squares, squares, squares)
		VXORPS(otherSquares, otherSquares, otherSquares)
		w.eachRow(func(present, difference, _ reg.Register) {
			VADDPS(present, count, count)
			VFMADD231PS(difference, difference, squares)
			squares, otherSquares = otherSquares, squares
		})
		VADDPS(otherSquares, squares, squares)
		VMAXPS(constant(1), count, count)
		VDIVPS(count, squares, squares)
		VMOVUPS(squares, Mem{Base: w.out, Index: w.lane, Scale: 1})
	})
}

func (s isa) stepErrorGradient() {
	s.begin("stepErrorGradient", "func(out, output, target, gradient *float32, rows, stride int)")
	count, scale := s.vector(4), s.vector(5)
	s.eachErrorColumn(func(w errorWalk) {
		VXORPS(count, count, count)
		w.eachRow(func(present, _, _ reg.Register) { VADDPS(present, count, count) })
		VMAXPS(constant(1), count, count)
		VMOVUPS(Mem{Base: load("gradient"), Index: w.lane, Scale: 1}, scale)
		VADDPS(scale, scale, scale)
		VDIVPS(count, scale, scale)
		w.eachRow(func(_, difference, at reg.Register) {
			VMULPS(scale, difference, difference)
			VMOVUPS(difference, Mem{Base: w.out, Index: at, Scale: 1})
		})
	})
}
