package nn

import (
	"fmt"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
)

// The activations of a dense layer.
const (
	Linear      = kernel.Linear
	ReLU        = kernel.ReLU
	HardSigmoid = kernel.HardSigmoid
	Tanh        = kernel.Tanh
)

var activationGradients = map[kernel.Activation]kernel.Formula{
	ReLU:        kernel.ReLUGradient,
	HardSigmoid: kernel.HardSigmoidGradient,
	Tanh:        kernel.TanhGradient,
}

// sparseRows is the size from which looking for rows of zeros pays.
const sparseRows = 32

// Term is a tile and the weights that it is multiplied by.
type Term struct{ Input, Weights *Node }

// Dense is activation(start + Σ input·weights). The start is a bias, a tile or nil.
// Several terms stand for one product with their inputs joined end to end.
func (g *Graph) Dense(activation kernel.Activation, start *Node, terms ...Term) *Node {
	return g.apply(g.denseOp(activation, start, terms))
}

func (g *Graph) denseOp(activation kernel.Activation, start *Node, terms []Term) *op {
	o := &op{name: "dense", terms: terms, accumulates: start == nil && activation == Linear, takesOperands: true}
	_, isBias := g.values[start]
	switch {
	case isBias:
		o.rows = columns(start)
	case start != nil:
		o.rows = Rows(start)
	default:
		o.rows = columns(terms[0].Weights)
	}
	o.sparse = activation == ReLU && o.rows >= sparseRows
	for _, t := range terms {
		if Rows(t.Input) != Rows(t.Weights) || columns(t.Weights) != o.rows {
			panic(fmt.Sprintf("nn: weights %v do not map %d features to %d", t.Weights.Shape(), Rows(t.Input), o.rows))
		}
		o.inputs = append(o.inputs, t.Input, t.Weights)
	}
	if start != nil {
		o.inputs = append(o.inputs, start)
	}

	o.bind = func(c call) func() {
		layer := kernel.Layer{Out: c.out, Activation: activation, Operands: c.in[len(o.inputs):]}
		for i := range terms {
			term := kernel.Term{Input: c.in[2*i], Weights: c.in[2*i+1], Rows: c.nonZero(2*i, o.rows)}
			layer.Terms = append(layer.Terms, term)
		}
		switch {
		case isBias:
			layer.Bias = c.in[2*len(terms)]
		case start != nil:
			layer.Addend = c.in[2*len(terms)]
		case c.accumulate:
			layer.Addend = c.out
		}
		return c.kernels.Dense(layer, c.lanes)
	}

	o.differentiable = len(o.inputs)
	o.gradient = func(result, delta *Node) []*Node {
		if activation != Linear {
			delta = g.elementwise(activationGradients[activation], nil, delta, result)
		}
		return g.linearGradients(delta, terms, isBias)
	}
	return o
}

// linearGradients returns the gradients of each term's input and weights, and then of the start,
// given that of a dense layer's sums.
func (g *Graph) linearGradients(delta *Node, terms []Term, startIsBias bool) (gradients []*Node) {
	for _, t := range terms {
		ofInput := g.Dense(Linear, nil, Term{delta, g.transpose(t.Weights)})
		gradients = append(gradients, ofInput, g.outer(t.Input, delta))
	}
	if !startIsBias {
		return append(gradients, delta)
	}
	if g.ones == nil {
		g.ones = g.Constant(1, 1)
	}
	return append(gradients, g.outer(g.ones, delta))
}

// outer is x·yᵀ, which sums over the lanes.
func (g *Graph) outer(x, y *Node) *Node {
	return g.apply(&op{
		name: "outer", inputs: []*Node{x, y}, rows: Rows(x), columns: Rows(y), accumulates: true,
		bind: func(c call) func() {
			add := c.kernels.AddOuter(c.out, c.in[0], c.in[1], c.lanes)
			if c.accumulate {
				return add
			}
			return func() {
				clear(c.out)
				add()
			}
		},
	})
}

func (g *Graph) transpose(weights *Node) *Node {
	if g.transposes[weights] == nil {
		inputs, outputs := Rows(weights), columns(weights)
		g.transposes[weights] = g.apply(&op{
			name: "transpose", inputs: []*Node{weights}, rows: outputs, columns: inputs,
			bind: func(c call) func() {
				return func() {
					for i := range inputs {
						for j, w := range c.in[0][i*outputs:][:outputs] {
							c.out[j*inputs+i] = w
						}
					}
				}
			},
		})
	}
	return g.transposes[weights]
}
