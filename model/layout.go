package model

import (
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

// tensorSpec is a weight tensor as checkpoints name it, [inputs, outputs]. A bias has no inputs.
type tensorSpec struct {
	name            string
	inputs, outputs int
}

func (t tensorSpec) size() int { return max(t.inputs, 1) * t.outputs }

// block is the part of a tensor that one op multiplies by: one gate's weights for one of its inputs, say.
type block struct {
	tensorSpec
	row, rows, column, columns int
}

// layout lists a network's blocks in the order in which they lie in Model.Weights.
// Given a graph and the weights, it also makes a node for each.
type layout struct {
	tensors []tensorSpec
	blocks  []block
	size    int

	graph   *nn.Graph
	weights []float32
	nodes   []*nn.Node
}

func layoutOf(s Shape) *layout {
	l := &layout{}
	newNetwork(s, l)
	return l
}

func (l *layout) tensor(name string, inputs, outputs int) tensorSpec {
	t := tensorSpec{name, inputs, outputs}
	l.tensors = append(l.tensors, t)
	return t
}

func (l *layout) add(b block) *nn.Node {
	start := l.size
	l.blocks = append(l.blocks, b)
	l.size += b.rows * b.columns
	if l.graph == nil {
		return nil
	}
	node := l.graph.Weights(b.rows, b.columns, l.weights[start:l.size:l.size])
	l.nodes = append(l.nodes, node)
	return node
}

// pair visits each row of each block, in the weights and in its tensor.
func (l *layout) pair(weights []float32, tensors map[string][]float32, visit func(inWeights, inTensor []float32)) {
	for _, b := range l.blocks {
		for row := b.row; row < b.row+b.rows; row++ {
			visit(weights[:b.columns], tensors[b.name][row*b.outputs+b.column:][:b.columns])
			weights = weights[b.columns:]
		}
	}
}

func (l *layout) pack(tensors map[string][]float32) []float32 {
	weights := make([]float32, l.size)
	l.pair(weights, tensors, func(inWeights, inTensor []float32) { copy(inWeights, inTensor) })
	return weights
}

func (l *layout) unpack(weights []float32) map[string][]float32 {
	tensors := map[string][]float32{}
	for _, t := range l.tensors {
		tensors[t.name] = make([]float32, t.size())
	}
	l.pair(weights, tensors, func(inWeights, inTensor []float32) { copy(inTensor, inWeights) })
	return tensors
}

// randomTensors starts biases at zero, recurrent weights orthogonal, and the others Glorot uniform.
func (l *layout) randomTensors(random *rand.Rand) map[string][]float32 {
	tensors := map[string][]float32{}
	for _, t := range l.tensors {
		values := make([]float32, t.size())
		tensors[t.name] = values
		switch {
		case t.inputs == 0:
		case strings.HasSuffix(t.name, ".recurrent"):
			fillOrthogonal(values, t, random)
		default:
			limit := math.Sqrt(6 / float64(t.inputs+t.outputs))
			for i := range values {
				values[i] = float32((2*random.Float64() - 1) * limit)
			}
		}
	}
	return tensors
}

func fillOrthogonal(values []float32, t tensorSpec, random *rand.Rand) {
	normal := make([]float64, len(values))
	for i := range normal {
		normal[i] = random.NormFloat64()
	}
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(mat.NewDense(t.outputs, t.inputs, normal))
	qr.QTo(&q)
	for i := range values {
		values[i] = float32(q.At(i%t.outputs, i/t.outputs))
	}
}
