package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of a kernel.RowList's entries.
const (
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
	rows := load("rows")
	// Loading a dozen rows before the first store halves the time.
	for _, unroll := range []int{12, 4, 1} {
		whileAtLeast(rows, unroll, func() {
			for i := range unroll {
				row := Mem{Base: tile, Disp: i * vectors * s.bytes}
				VMOVUPS(row, s.vector(i))
				for v := 1; v < vectors; v++ {
					VORPS(row.Offset(v*s.bytes), s.vector(i), s.vector(i))
				}
			}
			for i := range unroll {
				MOVQ(entry, Mem{Base: entries, Index: count, Scale: entryBytes})
				next := GP64()
				LEAQ(Mem{Base: count, Disp: 1}, next)
				if s.bytes == 64 {
					VPTESTMD(s.vector(i), s.vector(i), reg.K1)
					KORTESTW(reg.K1, reg.K1)
				} else {
					VPTEST(s.vector(i), s.vector(i))
				}
				CMOVQNE(next, count)
				ADDQ(step, entry)
			}
			ADDQ(U32(unroll*vectors*s.bytes), tile)
		})
	}
	Store(count, ReturnIndex(0))
	end()
}
