package main

import "fmt"

// The layout of a kernel.RowList's entries.
const (
	entryInput   = 0
	entryWeights = 4
	entryBytes   = 8
)

// listRows emits the scan for the rows of a tile that are not all zero. It does not branch on the values.
func (g *generator) listRows(vectors int) {
	f := function{
		name: fmt.Sprint("listRows", vectors), field: "listRows", index: vectors - 1,
		signature: "(entries *uint64, tile *float32, rows int, step uint64) int",
	}
	g.define(f, func() {
		entries := g.parameter("entries")
		tile := g.parameter("tile")
		step := g.parameter("step")
		rows := g.parameter("rows")
		entry := g.zeroInteger()
		count := g.zeroInteger()
		rowBytes := vectors * g.vectorBytes
		// Loading a dozen rows before the first store halves the time.
		for _, unroll := range []int{12, 4, 1} {
			g.whileAtLeast(rows, unroll, func() {
				for i := range unroll {
					g.orRow(vector(i), address{base: tile, offset: i * rowBytes}, vectors)
				}
				for i := range unroll {
					g.storeElement(entries, count, entry)
					g.countIfNonZero(count, vector(i))
					g.addInteger(entry, step)
				}
				g.increase(tile, unroll*rowBytes)
			})
		}
		g.setResult(count)
	})
}

// orRow joins the bits of a row's vectors.
func (g *generator) orRow(to vector, row address, vectors int) {
	g.move(to, row)
	for v := 1; v < vectors; v++ {
		g.apply(bitwiseOr, to, to, row.plus(v*g.vectorBytes))
	}
}

func (g *generator) countIfNonZero(count integer, v vector) {
	g.scope(func() {
		next := g.plus(count, 1)
		g.compareToZero(v)
		g.moveIf(notEqual, count, next)
	})
}
