package main

import "fmt"

// outerColumns is the number of rows of y that are multiplied at once.
const outerColumns = 4

// outerRows is the most rows of x that are multiplied at once.
func (g *generator) outerRows() int { return min(g.sumRegisters/outerColumns, 4) }

// outer emits out[i][j] += x[i]·y[j] for the given number of rows of x and every row of y.
func (g *generator) outer(rows int) {
	f := function{
		name: fmt.Sprint("outer", rows), field: "outer", index: rows - 1,
		signature: "(out, x, y *float32, columns, stride int)",
	}
	g.define(f, func() {
		out := g.parameter("out")
		y := g.parameter("y")
		rowStarts := g.multiples(g.parameter("stride"))
		outStride := g.parameter("columns")
		g.shiftLeft(outStride, 2)
		remaining := g.parameter("columns")
		for _, columns := range []int{outerColumns, 1} {
			g.whileAtLeast(remaining, columns, func() {
				sums := g.dotProducts(y, rowStarts, rows, columns)
				outRow := g.copyOf(out)
				for _, row := range sums {
					g.addLaneSums(address{base: outRow}, row, g.scratch(0))
					g.addInteger(outRow, outStride)
				}
				if columns > 1 {
					g.addInteger(y, rowStarts[columns-1])
				}
				g.increase(out, floatBytes*columns)
			})
		}
	})
}

// multiples returns 0, 1, 2 and 3 times the stride. The first is no register.
func (g *generator) multiples(stride integer) []integer {
	multiples := []integer{0, stride}
	for i := 2; i < outerColumns; i++ {
		next := g.copyOf(multiples[i-1])
		g.addInteger(next, stride)
		multiples = append(multiples, next)
	}
	return multiples
}

// dotProducts returns the vectors, [rows][columns], whose lanes add up to x[i]·y[j]. It moves y on by one row.
func (g *generator) dotProducts(y integer, rowStarts []integer, rows, columns int) [][]vector {
	sums := make([][]vector, rows)
	for i := range rows * columns {
		g.zero(vector(i))
		sums[i/columns] = append(sums[i/columns], vector(i))
	}
	firstX := vector(rows * columns)
	yValues := g.scratch(3)
	x := g.parameter("x")
	g.whileAtLeast(g.parameter("stride"), g.vectorBytes, func() {
		for i := range rows {
			g.move(firstX+vector(i), address{base: x, index: rowStarts[i]})
		}
		for j := range columns {
			g.move(yValues, address{base: y, index: rowStarts[j]})
			for i := range rows {
				g.apply(addProduct, sums[i][j], firstX+vector(i), yValues)
			}
		}
		g.increase(x, g.vectorBytes)
		g.increase(y, g.vectorBytes)
	})
	return sums
}
