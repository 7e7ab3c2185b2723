package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// outer emits out[i][j] += x[i]·y[j] for the given number of rows of x and every row of y.
func (s isa) outer(rows int) {
	s.begin(fmt.Sprintf("outer%d", rows), "func(out, x, y *float32, columns, stride int)")
	out, y, stride, remaining := load("out"), load("y"), load("stride"), load("columns")
	outStride := copyOf(remaining)
	SHLQ(U8(2), outStride)
	threeRows := GP64()
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, threeRows)
	row := func(base, stride reg.Register, i int) Mem {
		return [...]Mem{{Base: base}, {Base: base, Index: stride, Scale: 1}, {Base: base, Index: stride, Scale: 2}, {Base: base, Index: threeRows, Scale: 1}}[i]
	}

	for _, block := range []int{4, 1} {
		whileAtLeast(remaining, block, func() {
			for i := range rows * block {
				VXORPS(s.vector(i), s.vector(i), s.vector(i))
			}
			x, unread := load("x"), copyOf(stride)
			whileAtLeast(unread, s.bytes, func() {
				for i := range rows {
					VMOVUPS(row(x, stride, i), s.vector(12+i))
				}
				for j := range block {
					VMOVUPS(row(y, stride, j), s.vector(15))
					for i := range rows {
						VFMADD231PS(s.vector(12+i), s.vector(15), s.vector(i*block+j))
					}
				}
				ADDQ(U8(s.bytes), x)
				ADDQ(U8(s.bytes), y)
			})
			for i := range rows {
				s.addLanes(i*block, block, row(out, outStride, i))
			}
			if block == 4 {
				ADDQ(threeRows, y)
			}
			ADDQ(U8(4*block), out)
		})
	}
	end()
}

// addLanes sums the lanes of 1 or 4 consecutive registers, and adds the sums to as many floats in memory.
func (s isa) addLanes(first, count int, to Mem) {
	half := func(i int) reg.Register { return register(first+i%count, reg.S256) }
	if s.bytes == 64 {
		for i := range count {
			VEXTRACTF64X4(U8(1), s.vector(first+i), reg.Y15)
			VADDPS(reg.Y15, half(i), half(i))
		}
	}
	VHADDPS(half(1), half(0), half(0))
	if count == 4 {
		VHADDPS(half(3), half(2), half(2))
	}
	VHADDPS(half(2), half(0), half(0))
	sums := register(first, reg.S128)
	VEXTRACTF128(U8(1), half(0), reg.X15)
	VADDPS(reg.X15, sums, sums)
	if count == 4 {
		VADDPS(to, sums, sums)
		VMOVUPS(sums, to)
	} else {
		VADDSS(to, sums, sums)
		VMOVSS(sums, to)
	}
}
