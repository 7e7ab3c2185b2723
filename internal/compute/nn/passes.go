package nn

import (
	"cmp"
	"slices"
)

// sort keeps the forward pass in the order in which it was made, and runs each node of the backward pass as soon as
// its inputs are there. Those are then still in cache, and fewer tiles wait (BenchmarkStep in package train).
func (c *compiler) sort() {
	turns := map[*slot]int64{}
	for _, s := range c.order {
		if s.op != nil && !s.op.backward {
			turns[s] = s.node.ID()
		}
		for _, in := range s.inputs {
			turns[s] = max(turns[s], turns[in])
		}
	}
	slices.SortFunc(c.order, func(a, b *slot) int {
		return cmp.Or(cmp.Compare(turns[a], turns[b]), cmp.Compare(a.node.ID(), b.node.ID()))
	})
}

// mergeSums lets the ops under a tree of additions accumulate straight into the tree's root.
func (c *compiler) mergeSums() {
	for _, s := range slices.Backward(c.order) {
		if !s.isSum() {
			continue
		}
		for _, in := range s.inputs {
			if in.readers == 1 && (in.isSum() || in.op != nil && in.op.accumulates) {
				in.sum = cmp.Or(s.sum, s)
				in.fixed = false
			}
		}
	}
}

// joinLayers makes one layer of the linear ones that accumulate into a sum, so that it is loaded and stored once.
func (c *compiler) joinLayers() {
	latest := map[*slot]*slot{}
	for _, s := range c.order {
		if s.sum == nil || s.op == nil || s.op.terms == nil {
			continue
		}
		if earlier := latest[s.sum]; earlier != nil {
			s.op = c.graph.denseOp(Linear, nil, slices.Concat(earlier.op.terms, s.op.terms))
			s.inputs = slices.Concat(earlier.inputs, s.inputs)
			earlier.readers = 0
		}
		latest[s.sum] = s
	}
}

// fuse lets a dense layer do the product or blend that alone reads it, while its result is in registers.
func (c *compiler) fuse() {
	for _, s := range c.order {
		if s.op == nil || !s.op.fusible {
			continue
		}
		operands, layer := s.inputs[:len(s.inputs)-1], s.inputs[len(s.inputs)-1]
		if layer.op != nil && layer.op.takesOperands && layer.readers == 1 && !layer.fixed {
			fused := *layer.op
			fused.takesOperands = false
			fused.sparse = false
			s.op = &fused
			s.inputs = slices.Concat(layer.inputs, operands)
			layer.readers = 0
		}
	}
}
