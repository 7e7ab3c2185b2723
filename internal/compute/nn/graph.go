// Package nn builds networks as Gorgonia graphs whose ops are whole layers on SIMD kernels,
// and runs them.
//
// A node is a tile, [rows, lanes] with one window in each lane, or is shared by all lanes,
// as weights and their gradients are. Gorgonia holds the graph and differentiates it. Its tape
// machine can run the graph, TapeLanes windows at a time; a Machine runs it far faster, on any
// number of lanes. A graph that is put together wrongly is a fault in the program, and panics.
package nn

import (
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Node is a value in a graph.
type Node = gorgonia.Node

// TapeLanes is the number of lanes in the shapes that Gorgonia sees: a whole number of vectors on every kernel set.
const TapeLanes = 16

// Graph is a network under construction. Once it is complete, any number of goroutines may compile it.
type Graph struct {
	Expr       *gorgonia.ExprGraph
	values     map[*Node][]float32 // of the weights
	fills      map[*Node]float32   // of the constant tiles
	transposes map[*Node]*Node
	ones       *Node
	serial     int
	// differentiated says that the ops added from now on belong to the backward pass.
	differentiated bool
}

// NewGraph returns an empty graph.
func NewGraph() *Graph {
	return &Graph{
		Expr:       gorgonia.NewGraph(),
		values:     map[*Node][]float32{},
		fills:      map[*Node]float32{},
		transposes: map[*Node]*Node{},
	}
}

// Input adds a tile that the caller supplies.
func (g *Graph) Input(rows int) *Node { return g.leaf("input", rows, TapeLanes, nil) }

// Weights adds a matrix, [inputs, outputs], or a bias, [1, outputs]. It keeps values, not a copy.
func (g *Graph) Weights(rows, columns int, values []float32) *Node {
	n := g.leaf("weights", rows, columns, values)
	g.values[n] = values
	return n
}

// Values returns what backs a node of weights.
func (g *Graph) Values(weights *Node) []float32 { return g.values[weights] }

// Constant adds a tile with one value everywhere.
func (g *Graph) Constant(rows int, value float32) *Node {
	n := g.leaf("constant", rows, TapeLanes, filled(rows*TapeLanes, value))
	g.fills[n] = value
	return n
}

func (g *Graph) leaf(kind string, rows, columns int, values []float32) *Node {
	// Gorgonia takes leaves of one name for one node.
	g.serial++
	options := []gorgonia.NodeConsOpt{gorgonia.WithName(fmt.Sprint(kind, g.serial)), gorgonia.WithShape(rows, columns)}
	if values != nil {
		value := tensor.New(tensor.WithShape(rows, columns), tensor.WithBacking(values))
		options = append(options, gorgonia.WithValue(value))
	}
	return gorgonia.NewMatrix(g.Expr, tensor.Float32, options...)
}

// Gradients returns, for each of the weights, the gradient of Σ loss·seed over all losses and lanes.
// A seed has its loss's shape. Call it once, when the rest of the graph is complete.
func (g *Graph) Gradients(losses, seeds, weights []*Node) []*Node {
	g.differentiated = true
	gradients, err := gorgonia.Backpropagate(losses, seeds, weights)
	if err != nil {
		panic(fmt.Errorf("nn: differentiating: %w", err))
	}
	return gradients
}

// Rows returns the number of features in a tile, or of inputs in weights.
func Rows(n *Node) int { return n.Shape()[0] }

func columns(n *Node) int { return n.Shape()[1] }

func (g *Graph) inputsOf(n *Node) []*Node {
	if o, ok := n.Op().(*op); ok {
		return o.inputs
	}
	var inputs []*Node
	for from := g.Expr.From(n.ID()); from.Next(); {
		inputs = append(inputs, from.Node().(*Node))
	}
	return inputs
}

func filled(n int, value float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = value
	}
	return values
}
