package classify

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/model"
)

// Stored weights are laid out by these sizes and by the order of the layers below. A change needs a new recipe.
const (
	headSize = 64
	lstmSize = 48
)

// Network is a recipe as a graph, from a record to a logit for each class.
type Network struct {
	Graph  *nn.Graph
	Fields map[*nn.Node]int
	Logits *nn.Node
	// Weights are backed, end to end, by the values that the network was made with.
	Weights []*nn.Node

	// take returns the next values, which start as initial makes them.
	take func(size int, initial func(i int) float32) []float32
	// random serves the initial values.
	random *rand.Rand
}

// InitialWeights returns the values that training starts from, which give every record the same logits.
func (r Recipe) InitialWeights(m *model.Model, logits []float32, seed uint64) (values []float32) {
	n := &Network{random: rand.New(rand.NewPCG(seed, 0))}
	n.take = func(size int, initial func(int) float32) []float32 {
		for i := range size {
			values = append(values, initial(i))
		}
		return values[len(values)-size:]
	}
	n.build(r, m, logits)
	return values
}

// Network returns the recipe's graph on values that are laid out like InitialWeights. It keeps them, not a copy.
func (r Recipe) Network(m *model.Model, classes int, values []float32) *Network {
	n := &Network{take: func(size int, _ func(int) float32) (taken []float32) {
		taken = values[:size:size]
		values = values[size:]
		return taken
	}}
	n.build(r, m, make([]float32, classes))
	return n
}

func (n *Network) build(r Recipe, m *model.Model, initialLogits []float32) {
	n.Graph = nn.NewGraph()
	n.Fields = map[*nn.Node]int{}
	var features *nn.Node
	switch r {
	case Pooled, Acts, Logits, Combined:
		features = n.field(0, r.RecordSize(m))
	case Encoded:
		features = n.head(n.field(0, r.RecordSize(m)))
	case FineTuned:
		trained := m.EncoderWeights()
		values := n.take(len(trained), func(i int) float32 { return trained[i] })
		encoder := m.AddEncoder(n.Graph, values, model.FeatureSize)
		n.Fields = encoder.Fields
		n.Weights = encoder.Weights
		features = n.head(encoder.States...)
	case Decoded:
		features = n.lstm(m.Window)
	}
	bias := n.weights(1, len(initialLogits), func(class int) float32 { return initialLogits[class] })
	weights := n.weights(nn.Rows(features), len(initialLogits), func(int) float32 { return 0 })
	n.Logits = n.Graph.Dense(nn.Linear, bias, nn.Term{Input: features, Weights: weights})
}

// head fuses the branches' states by joining them end to end, and adds two hidden layers.
func (n *Network) head(states ...*nn.Node) *nn.Node {
	sizes := make([]int, len(states))
	for i, state := range states {
		sizes[i] = nn.Rows(state)
	}
	fused := n.layer(nn.ReLU, 0, headSize, sizes...)(states...)
	return n.layer(nn.ReLU, 0, headSize, headSize)(fused)
}

// lstm reads the reconstructed steps and returns its last output. Its gates are hard sigmoids, like the model's.
func (n *Network) lstm(steps int) *nn.Node {
	g := n.Graph
	gate := func(activation kernel.Activation, bias float32) layer {
		return n.layer(activation, bias, lstmSize, imageSize, lstmSize)
	}
	input := gate(nn.HardSigmoid, 0)
	forget := gate(nn.HardSigmoid, 1)
	output := gate(nn.HardSigmoid, 0)
	candidate := gate(nn.Tanh, 0)
	cell := g.Constant(lstmSize, 0)
	state := g.Constant(lstmSize, 0)
	for t := range steps {
		row := n.field(t*imageSize, imageSize)
		cell = g.Sum(g.Product(forget(row, state), cell), g.Product(input(row, state), candidate(row, state)))
		state = g.Product(output(row, state), g.Tanh(cell))
	}
	return state
}

// layer applies one set of weights to inputs.
type layer func(inputs ...*nn.Node) *nn.Node

// layer makes a dense layer over inputs of the given sizes, with Glorot uniform weights.
func (n *Network) layer(activation kernel.Activation, bias float32, outputs int, sizes ...int) layer {
	biases := n.weights(1, outputs, func(int) float32 { return bias })
	fans := outputs
	for _, size := range sizes {
		fans += size
	}
	limit := float32(math.Sqrt(6 / float64(fans)))
	terms := make([]nn.Term, len(sizes))
	for i, size := range sizes {
		terms[i].Weights = n.weights(size, outputs, func(int) float32 { return (2*n.random.Float32() - 1) * limit })
	}
	return func(inputs ...*nn.Node) *nn.Node {
		terms := slices.Clone(terms)
		for i, input := range inputs {
			terms[i].Input = input
		}
		return n.Graph.Dense(activation, biases, terms...)
	}
}

func (n *Network) weights(rows, columns int, initial func(int) float32) *nn.Node {
	node := n.Graph.Weights(rows, columns, n.take(rows*columns, initial))
	n.Weights = append(n.Weights, node)
	return node
}

func (n *Network) field(offset, size int) *nn.Node {
	node := n.Graph.Input(size)
	n.Fields[node] = offset
	return node
}
