package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of kernel.RowList and of its entries.
const (
	listCount    = 0
	listEntries  = 8
	entryInput   = 0
	entryWeights = 4
	entryBytes   = 8
)

// listRows emits the scan for the rows of a tile that are not all zero. It does not branch on the values.
func (s isa) listRows(vectors int) {
	s.begin(fmt.Sprintf("listRows%d", vectors), "func(entries *uint64, tile *float32, rows int, step uint64) int")
	entries, tile, step, entry, count := load("entries"), load("tile"), load("step"), GP64(), GP64()
	XORQ(entry, entry)
	XORQ(count, count)
	bits := s.vector(0)
	whileAtLeast(load("rows"), 1, func() {
		VMOVUPS(Mem{Base: tile}, bits)
		for v := 1; v < vectors; v++ {
			VORPS(Mem{Base: tile, Disp: v * s.bytes}, bits, bits)
		}
		MOVQ(entry, Mem{Base: entries, Index: count, Scale: entryBytes})
		next := GP64()
		LEAQ(Mem{Base: count, Disp: 1}, next)
		if s.bytes == 64 {
			VPTESTMD(bits, bits, reg.K1)
			KORTESTW(reg.K1, reg.K1)
		} else {
			VPTEST(bits, bits)
		}
		CMOVQNE(next, count)
		ADDQ(step, entry)
		ADDQ(U32(vectors*s.bytes), tile)
	})
	Store(count, ReturnIndex(0))
	end()
}
