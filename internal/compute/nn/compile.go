package nn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
)

// Compile binds a program to memory and to the current kernels. lanes must be a multiple of their Width.
//
// Fields are read just before their first use, and a tile's memory is reused as soon as its last reader has run,
// which keeps the work in cache.
func (g *Graph) Compile(p Program, lanes int) *Machine {
	m := &Machine{kernels: kernel.Current(), records: make([][]float32, lanes), inputs: map[*Node][]float32{}}
	c := compiler{graph: g, fields: p.Fields, machine: m, lanes: lanes, slots: map[*Node]*slot{}, pool: tilePool{}}
	for _, n := range slices.Concat(p.Outputs, p.Totals) {
		c.visit(n).readers++
	}

	for _, n := range p.Outputs {
		s := c.slots[n]
		if s.memory == nil {
			s.memory = aligned(Rows(n) * lanes)
			s.kept = true
		}
		m.outputs = slices.AppendSeq(m.outputs, slices.Chunk(s.memory, lanes))
	}
	for len(m.outputs)%kernel.GatherWidth != 0 {
		m.outputs = append(m.outputs, nil)
	}
	size := 0
	for _, n := range p.Totals {
		size += n.DataSize()
	}
	m.totals = make([]float32, size)
	rest := m.totals
	for _, n := range p.Totals {
		s := c.slots[n]
		s.memory, rest = rest[:n.DataSize()], rest[n.DataSize():]
		s.kept = true
		s.written = true
	}

	c.sort()
	c.mergeSums()
	c.joinLayers()
	c.fuse()
	c.order = slices.DeleteFunc(c.order, func(s *slot) bool { return s.readers == 0 })
	for _, s := range c.order {
		c.emit(s)
	}
	for _, n := range p.Outputs {
		c.read(c.slots[n])
	}
	m.Reset()
	return m
}

type compiler struct {
	graph   *Graph
	fields  map[*Node]int
	machine *Machine
	lanes   int
	slots   map[*Node]*slot
	order   []*slot // of the nodes that are computed
	pool    tilePool
}

// slot is what the compiler knows of a node.
type slot struct {
	node    *Node
	op      *op // nil for a leaf, a field or a sum
	inputs  []*slot
	readers int   // that have not run yet
	fixed   bool  // depends on weights and constants alone
	sum     *slot // the root of the additions that it accumulates into, if any
	memory  []float32
	kept    bool // its memory is never reused
	written bool
	nonZero map[int]*kernel.RowList // by the outputs of the layers that read it
}

func (s *slot) isSum() bool { return s.op == nil && s.inputs != nil }

// visit makes slots for a node and all that it needs.
func (c *compiler) visit(n *Node) *slot {
	if s, ok := c.slots[n]; ok {
		return s
	}
	s := &slot{node: n, nonZero: map[int]*kernel.RowList{}}
	c.slots[n] = s
	if _, isField := c.fields[n]; isField {
		return s
	}
	if n.Op() == nil {
		c.placeLeaf(s)
		return s
	}
	s.op, _ = n.Op().(*op)
	// Differentiation adds up a node's gradients with Gorgonia's own addition.
	if s.op == nil && !strings.HasPrefix(n.Op().String(), "+") {
		panic(fmt.Sprintf("nn: a Machine cannot run %v", n.Op()))
	}
	s.fixed = s.op != nil
	for _, input := range c.graph.inputsOf(n) {
		in := c.visit(input)
		in.readers++
		s.inputs = append(s.inputs, in)
		s.fixed = s.fixed && in.fixed
	}
	c.order = append(c.order, s)
	return s
}

func (c *compiler) placeLeaf(s *slot) {
	s.kept = true
	s.written = true
	if weights, ok := c.graph.values[s.node]; ok {
		s.memory = weights
		s.fixed = true
		return
	}
	s.memory = aligned(Rows(s.node) * c.lanes)
	if value, ok := c.graph.fills[s.node]; ok {
		s.fixed = true
		copy(s.memory, filled(len(s.memory), value))
	} else {
		c.machine.inputs[s.node] = s.memory
	}
}

func (c *compiler) emit(s *slot) {
	target := cmp.Or(s.sum, s)
	if s.isSum() {
		for _, in := range s.inputs {
			if in.sum == nil {
				c.add(target, c.read(in))
				c.release(in)
			}
		}
		return
	}

	work := call{kernels: c.machine.kernels, lanes: c.lanes, accumulate: target.written}
	work.nonZero = func(input, outputs int) *kernel.RowList { return c.nonZeroRows(s.inputs[input], outputs) }
	for _, in := range s.inputs {
		work.in = append(work.in, c.read(in))
	}
	if s.fixed && s.memory == nil {
		s.memory = aligned(s.op.rows * cmp.Or(s.op.columns, c.lanes))
		s.kept = true
	}
	work.out = c.write(target)
	c.schedule(s, s.op.bind(work))
	for _, in := range s.inputs {
		c.release(in)
	}
}

func (c *compiler) schedule(s *slot, step func()) {
	if s.fixed {
		c.machine.setup = append(c.machine.setup, step)
	} else {
		c.machine.steps = append(c.machine.steps, step)
	}
}

// nonZeroRows scans a sparse or constant tile once for all the layers that read it.
func (c *compiler) nonZeroRows(s *slot, outputs int) *kernel.RowList {
	worthwhile := s.fixed || s.op != nil && s.op.sparse
	if worthwhile && s.nonZero[outputs] == nil {
		if list, scan := c.machine.kernels.NonZeroRows(s.memory, c.lanes, outputs); list != nil {
			s.nonZero[outputs] = list
			c.schedule(s, scan)
		}
	}
	return s.nonZero[outputs]
}

func (c *compiler) add(sum *slot, tile []float32) {
	m := c.machine
	started := sum.written
	out := c.write(sum)
	if started {
		m.steps = append(m.steps, m.kernels.Elementwise(kernel.Sum, out, out, tile))
	} else {
		m.steps = append(m.steps, func() { copy(out, tile) })
	}
}

// read returns a node's memory, and gathers it from the records if it is a field on its first use.
func (c *compiler) read(s *slot) []float32 {
	if !s.written {
		m := c.machine
		out := c.write(s)
		rows := Rows(s.node)
		offset := c.fields[s.node]
		m.steps = append(m.steps, func() { m.kernels.Gather(out, rows, m.records, offset) })
	}
	return s.memory
}

func (c *compiler) write(s *slot) []float32 {
	if s.memory == nil {
		s.memory = c.pool.take(Rows(s.node) * c.lanes)
	}
	s.written = true
	return s.memory
}

func (c *compiler) release(s *slot) {
	s.readers--
	if s.readers == 0 && !s.kept {
		c.pool.give(s.memory)
	}
}
