package acts

import (
	"math"
	"math/rand/v2"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

// The sizes of the layers.
const (
	embeddingSize = 64
	// StateSize is the size of the GRU's state.
	StateSize      = 64
	summarySize    = 32
	pairHiddenSize = 24
)

// A row has a logit for each Act, where Fight is what one person alone tells of it, and one more.
const (
	// Anomaly is the logit of the movement being a made-up anomaly, not a normal person's.
	Anomaly = int(Count)
	// Logits is the number of logits in a row.
	Logits = Anomaly + 1
)

// dense is a layer over one or more inputs.
type dense struct {
	bias    *nn.Node
	weights []*nn.Node
}

func (d dense) apply(g *nn.Graph, activation kernel.Activation, inputs ...*nn.Node) *nn.Node {
	terms := make([]nn.Term, len(inputs))
	for i, input := range inputs {
		terms[i] = nn.Term{Input: input, Weights: d.weights[i]}
	}
	return g.Dense(activation, d.bias, terms...)
}

// layout deals a flat slice of weights out to layers, in the order in which they are asked for.
// Without a graph it only counts them. With a source of randomness it appends new ones.
type layout struct {
	graph  *nn.Graph
	random *rand.Rand
	values []float32
	used   int
	nodes  []*nn.Node
}

// dense starts new biases at the given value, and new weights Glorot uniform.
func (l *layout) dense(bias float32, outputs int, inputs ...int) dense {
	d := dense{bias: l.matrix(1, outputs, func() float32 { return bias })}
	for _, size := range inputs {
		limit := float32(math.Sqrt(6 / float64(len(inputs)*size+outputs)))
		d.weights = append(d.weights, l.matrix(size, outputs, func() float32 { return limit * (2*l.random.Float32() - 1) }))
	}
	return d
}

func (l *layout) matrix(rows, columns int, initial func() float32) *nn.Node {
	start := l.used
	l.used += rows * columns
	for l.random != nil && len(l.values) < l.used {
		l.values = append(l.values, initial())
	}
	if l.graph == nil {
		return nil
	}
	node := l.graph.Weights(rows, columns, l.values[start:l.used:l.used])
	l.nodes = append(l.nodes, node)
	return node
}

// personLayers is the network for one person.
type personLayers struct {
	first, second   dense
	gates           [nn.GRUGates]dense
	summary, logits dense
}

func newPersonLayers(l *layout) *personLayers {
	p := &personLayers{
		first:  l.dense(0, embeddingSize, FeatureSize),
		second: l.dense(0, embeddingSize, embeddingSize),
	}
	// The update gate starts by keeping most of the state, so that gradients reach far back.
	for gate, bias := range [nn.GRUGates]float32{nn.UpdateGate: 1.25} {
		p.gates[gate] = l.dense(bias, StateSize, embeddingSize, StateSize)
	}
	p.summary = l.dense(0.1, summarySize, StateSize)
	p.logits = l.dense(-2, Logits, summarySize)
	return p
}

// step adds one row to the graph. Training and serving both build it.
func (p *personLayers) step(g *nn.Graph, features, state *nn.Node) (next, summary, logits *nn.Node) {
	embedded := p.second.apply(g, nn.ReLU, p.first.apply(g, nn.ReLU, features))
	next = g.GRU(state, func(gate int, activation kernel.Activation, recurrent *nn.Node) *nn.Node {
		return p.gates[gate].apply(g, activation, embedded, recurrent)
	})
	summary = p.summary.apply(g, nn.ReLU, next)
	return next, summary, p.logits.apply(g, nn.Linear, summary)
}

// pairLayers is the network for two people.
type pairLayers struct{ hidden, logit dense }

func newPairLayers(l *layout) *pairLayers {
	return &pairLayers{hidden: l.dense(0.1, pairHiddenSize, PairFeatureSize), logit: l.dense(0, 1, pairHiddenSize)}
}

func (p *pairLayers) judge(g *nn.Graph, features *nn.Node) *nn.Node {
	return p.logit.apply(g, nn.Linear, p.hidden.apply(g, nn.ReLU, features))
}
