package nn

import (
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
)

// TileVectors is the number of vectors that the kernels are fastest on.
const TileVectors = 3

// Runner runs a Program on any number of records, on the narrowest machines that hold them.
// It serves one goroutine at a time, and once warm it does not allocate.
type Runner struct {
	graph   *Graph
	program Program
	width   int
	// machines[i] is i+1 vectors wide. Each is compiled on first use.
	machines [TileVectors]*Machine
	values   []float32
}

// NewRunner returns a Runner on the current kernels.
func (g *Graph) NewRunner(p Program) *Runner {
	return &Runner{graph: g, program: p, width: kernel.Current().Width}
}

// TileSize is the number of records that are computed at once.
func (r *Runner) TileSize() int { return TileVectors * r.width }

// Run returns the records' outputs, stride values apart. They are valid until the next call.
func (r *Runner) Run(records [][]float32) (values []float32, stride int) {
	r.values = r.values[:0]
	if len(r.program.Outputs) == 0 {
		return r.values, 0
	}
	for tile := range slices.Chunk(records, r.TileSize()) {
		machine := r.machineFor(len(tile))
		stride = machine.ResultSize()
		start := len(r.values)
		r.values = slices.Grow(r.values, len(tile)*stride)[:start+len(tile)*stride]
		machine.Run(tile)
		machine.Results(r.values[start:])
	}
	return r.values, stride
}

func (r *Runner) machineFor(records int) *Machine {
	i := (records - 1) / r.width
	if r.machines[i] == nil {
		r.machines[i] = r.graph.Compile(r.program, (i+1)*r.width)
	}
	return r.machines[i]
}
