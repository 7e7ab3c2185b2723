package nn

import (
	"runtime"
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas/blas32"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
)

// Objective is what a Learner lowers: the mean over records of Σ loss·importance.
type Objective struct {
	Graph *Graph
	// Fields says where the inputs are in a record.
	Fields map[*Node]int
	// Losses have one row each.
	Losses []*Node
	// Importance returns the factor of the i-th of the Losses for a record.
	Importance func(record []float32, i int) float32
	// Weights are the nodes to learn, and Values is the one slice that backs them, end to end.
	Weights []*Node
	Values  []float32
	// Carry, if set, is a recurrent state at the end of a record. Each run writes it to the start of that record,
	// so that a long sequence can be learned piece by piece: truncated backpropagation through time.
	Carry *Node
}

// sequenceLanes is the width of a tile of long sequences, all of whose steps are kept for the backward pass.
const sequenceLanes = 96

// Learner trains a graph with Gorgonia's Adam, spreading each batch over the processor's cores.
// The same calls give the same weights as long as the kernels and the number of cores are the same.
type Learner struct {
	objective         Objective
	seeds             []*Node
	training, testing Program
	trainers, testers []*Machine // one for each core, compiled on first use
	lanes             int
	solver            gorgonia.Solver
	parameters        parameters
}

// NewLearner differentiates the objective's graph.
func NewLearner(o Objective) *Learner {
	cores := runtime.GOMAXPROCS(0)
	seeds := make([]*Node, len(o.Losses))
	for i := range seeds {
		seeds[i] = o.Graph.Input(1)
	}
	gradients := o.Graph.Gradients(o.Losses, seeds, o.Weights)
	// Wider tiles spend less on summing across lanes, and narrower ones stay in cache (BenchmarkStep).
	lanes := 8 * kernel.Current().Width
	outputs := slices.Clone(o.Losses)
	if o.Carry != nil {
		outputs = append(outputs, o.Carry)
		lanes = sequenceLanes
	}
	return &Learner{
		objective: o,
		seeds:     seeds,
		training:  Program{Fields: o.Fields, Outputs: outputs, Totals: gradients},
		testing:   Program{Fields: o.Fields, Outputs: outputs},
		trainers:  make([]*Machine, cores),
		testers:   make([]*Machine, cores),
		lanes:     lanes,
		parameters: parameters{
			values:   tensor.New(tensor.WithBacking(o.Values)),
			gradient: tensor.New(tensor.WithBacking(make([]float32, len(o.Values)))),
		},
	}
}

// Start begins a run of steps at a learning rate, with no momentum. decay is the L2 penalty on the weights.
func (l *Learner) Start(rate, decay float64) {
	options := []gorgonia.SolverOpt{gorgonia.WithLearnRate(rate)}
	if decay > 0 {
		options = append(options, gorgonia.WithL2Reg(decay))
	}
	l.solver = gorgonia.NewAdamSolver(options...)
}

// Step moves the weights once, and returns the batch's mean loss before the move.
func (l *Learner) Step(batch [][]float32) (float64, error) {
	loss, _ := l.Gradient(batch)
	return loss, l.solver.Step([]gorgonia.ValueGrad{l.parameters})
}

// StepAdamW is Step at a learning rate of its own, with decoupled weight decay, and with the gradient's
// norm clipped at 1. Start must have been given no decay.
func (l *Learner) StepAdamW(batch [][]float32, rate, decay float64) (float64, error) {
	loss, gradient := l.Gradient(batch)
	vector := func(values []float32) blas32.Vector { return blas32.Vector{N: len(values), Inc: 1, Data: values} }
	if norm := blas32.Nrm2(vector(gradient)); norm > 1 {
		blas32.Scal(1/norm, vector(gradient))
	}
	blas32.Scal(float32(1-rate*decay), vector(l.objective.Values))
	gorgonia.WithLearnRate(rate)(l.solver)
	return loss, l.solver.Step([]gorgonia.ValueGrad{l.parameters})
}

// Gradient returns a batch's mean loss and its gradient, which is valid until the next call.
func (l *Learner) Gradient(batch [][]float32) (float64, []float32) {
	loss, used := l.run(l.trainers, l.training, batch)
	gradient := l.parameters.gradient.Float32s()
	copy(gradient, used[0].Totals())
	for _, m := range used[1:] {
		for i, value := range m.Totals() {
			gradient[i] += value
		}
	}
	return loss, gradient
}

// Loss returns the mean loss of one or more records.
func (l *Learner) Loss(records [][]float32) float64 {
	loss, _ := l.run(l.testers, l.testing, records)
	return loss
}

// run deals the records' tiles out to the machines in turn, and returns the mean loss and the machines that had any.
func (l *Learner) run(machines []*Machine, p Program, records [][]float32) (float64, []*Machine) {
	machines = machines[:min(len(machines), (len(records)+l.lanes-1)/l.lanes)]
	losses := make([]float64, len(machines))
	work := func(core int) {
		if machines[core] == nil {
			machines[core] = l.objective.Graph.Compile(p, l.lanes)
		}
		machines[core].Reset()
		for first := core * l.lanes; first < len(records); first += len(machines) * l.lanes {
			tile := records[first:min(first+l.lanes, len(records))]
			losses[core] += l.runTile(machines[core], tile, 1/float32(len(records)))
		}
	}
	var others sync.WaitGroup
	for core := 1; core < len(machines); core++ {
		others.Go(func() { work(core) })
	}
	work(0)
	others.Wait()

	total := 0.0
	for _, loss := range losses {
		total += loss
	}
	return total, machines
}

func (l *Learner) runTile(m *Machine, records [][]float32, share float32) (loss float64) {
	o := &l.objective
	for i, seed := range l.seeds {
		if tile := m.Input(seed); tile != nil {
			clear(tile)
			for lane, record := range records {
				tile[lane] = share * o.Importance(record, i)
			}
		}
	}
	m.Run(records)
	for i := range o.Losses {
		for lane, record := range records {
			loss += float64(share * o.Importance(record, i) * m.Output(i)[lane])
		}
	}
	if o.Carry != nil {
		for row := range Rows(o.Carry) {
			for lane, record := range records {
				record[row] = m.Output(len(o.Losses) + row)[lane]
			}
		}
	}
	return loss
}

// parameters shows all weights to the solver as one vector, which saves it a hundred small steps.
type parameters struct{ values, gradient *tensor.Dense }

func (p parameters) Value() gorgonia.Value         { return p.values }
func (p parameters) Grad() (gorgonia.Value, error) { return p.gradient, nil }
