package main

// The layout of a slice.
const (
	sliceLength = 8
	sliceBytes  = 24
)

// gather emits the transposition of a vector's worth of records into lanes, four values at a time.
func (g *generator) gather() {
	f := function{
		name: "gather", field: "gather",
		signature: "(out *float32, records *[]float32, zeros *float32, first, last, stride int)",
	}
	g.define(f, func() {
		at := g.parameter("first")
		g.shiftLeft(at, 2)
		records := g.recordsOrZeros(at)
		out := g.parameter("out")
		stride := g.parameter("stride")
		lastBlock := g.parameter("last")
		g.increase(lastBlock, -3)
		g.shiftLeft(lastBlock, 2)

		g.label("block")
		for i := range 4 {
			var groups []address
			for record := i; record < len(records); record += 4 {
				groups = append(groups, address{base: records[record], index: at})
			}
			g.loadGroups(vector(i), groups)
		}
		g.transpose()
		for i := range 4 {
			g.store(address{base: out}, vector(i))
			g.addInteger(out, stride)
		}
		g.compare(at, lastBlock)
		g.jumpIf(equal, "done")
		g.increase(at, 4*floatBytes)

		// The last block steps back to overlap the one before.
		g.label("overlap")
		g.compare(at, lastBlock)
		g.jumpIf(lessOrEqual, "block")
		g.increase(at, -floatBytes)
		g.subtractInteger(out, stride)
		g.jump("overlap")
		g.label("done")
	})
}

// recordsOrZeros returns each lane's record. Zeros, which start at the byte offset first, stand in for a short one.
func (g *generator) recordsOrZeros(first integer) []integer {
	headers := g.parameter("records")
	last := g.parameter("last")
	zeros := g.parameter("zeros")
	g.subtractInteger(zeros, first)
	records := make([]integer, g.vectorBytes/floatBytes)
	for i := range records {
		slice := address{base: headers, offset: i * sliceBytes}
		records[i] = g.loadInteger(slice)
		g.compare(g.loadInteger(slice.plus(sliceLength)), last)
		g.moveIf(lessOrEqual, records[i], zeros)
	}
	return records
}

// transpose takes each group of four lanes in vectors 0 to 3 as a 4 by 4 matrix. It overwrites vectors 4 to 7.
func (g *generator) transpose() {
	g.apply(interleaveLow, 4, 0, vector(1))
	g.apply(interleaveHigh, 5, 0, vector(1))
	g.apply(interleaveLow, 6, 2, vector(3))
	g.apply(interleaveHigh, 7, 2, vector(3))
	g.apply(interleaveLowPairs, 0, 4, vector(6))
	g.apply(interleaveHighPairs, 1, 4, vector(6))
	g.apply(interleaveLowPairs, 2, 5, vector(7))
	g.apply(interleaveHighPairs, 3, 5, vector(7))
}
