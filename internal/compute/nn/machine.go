package nn

import (
	"gorgonia.org/gorgonia"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
)

// Program is the part of a graph that a Machine runs.
type Program struct {
	// Fields are the nodes that are read from each lane's record, with their offsets in it.
	// A node with inputs may be a field: the program is cut there, and what leads up to it is not run.
	Fields map[*Node]int
	// Outputs are the tiles wanted. Their rows, end to end, make a lane's result.
	Outputs []*Node
	// Totals are gradients of weights. They add up, end to end, over all runs since the last Reset.
	Totals []*Node
}

// Machine runs a Program on a fixed number of lanes without allocating. It serves one goroutine at a time.
type Machine struct {
	kernels *kernel.Set
	// setup is what depends on the weights alone; steps is the rest.
	setup, steps []func()
	records      [][]float32
	inputs       map[*Node][]float32
	outputs      [][]float32 // a row each, and empty ones up to a multiple of kernel.GatherWidth
	totals       []float32
}

var _ gorgonia.VM = (*Machine)(nil)

// Lanes is the number of records that one run takes.
func (m *Machine) Lanes() int { return len(m.records) }

// Input returns the tile to fill for an input node that is no field, or nil if the program does not read it.
func (m *Machine) Input(n *Node) []float32 { return m.inputs[n] }

// Run computes the program on up to Lanes records. A field that a record is too short for is zero.
func (m *Machine) Run(records [][]float32) {
	if len(records) > len(m.records) {
		panic("nn: more records than lanes")
	}
	copy(m.records, records)
	// Spare lanes repeat a record. Zeros would switch on other ReLU units, and so fewer rows would be skipped.
	for lane := len(records); 0 < lane && lane < len(m.records); lane++ {
		m.records[lane] = records[0]
	}
	for _, step := range m.steps {
		step()
	}
	clear(m.records)
}

// Output returns a row of the outputs, with a value for each lane.
func (m *Machine) Output(row int) []float32 { return m.outputs[row] }

// ResultSize is the space that Results takes for each lane: the outputs' rows and some padding.
func (m *Machine) ResultSize() int { return len(m.outputs) }

// Results writes the results of the first lanes of the last run to out, which has ResultSize values for each.
func (m *Machine) Results(out []float32) {
	m.kernels.Gather(out, len(out)/len(m.outputs), m.outputs, 0)
}

// Totals returns the machine's own sums of the program's Totals.
func (m *Machine) Totals() []float32 { return m.totals }

// Reset clears the totals, and must follow any change of the weights.
func (m *Machine) Reset() {
	clear(m.totals)
	for _, step := range m.setup {
		step()
	}
}

// RunAll computes a program that has no fields.
func (m *Machine) RunAll() error {
	m.Run(nil)
	return nil
}

// Close does nothing: a Machine holds only memory.
func (m *Machine) Close() error { return nil }
