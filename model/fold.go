package model

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

// fold rewrites layers into ones that give the same results for less work.
// It copies their weights, so it is for serving only.
func (n *network) fold() {
	for _, st := range []*stage{n.encoder, n.reconstructor, n.predictor} {
		if st == nil {
			continue
		}
		if n.passesMessages() {
			st.branches[Local].flipMessage(n.graph)
		}
		// One layer of a decoder's two linear ones saves a sixth of its work.
		if st != n.encoder && n.Has(Image) {
			st.image = st.image.after(n.graph, st.branches[Global].out, st.branches[Local].out)
			st.folded = true
		}
	}
}

// flipMessage turns the message's units that are mostly on into ones that are mostly off, and so are skipped.
// ReLU(x) = x + ReLU(-x), and the x of all those units is one small product with the other branch's state.
// That product is extra work, so a message whose units are mostly off stays as it is (BenchmarkIndependent).
func (b *branch) flipMessage(g *nn.Graph) {
	bias, on := g.Values(b.message.bias), 0
	signs, shares := make([]float32, len(bias)), make([]float32, len(bias))
	for unit := range bias {
		signs[unit] = 1
		if bias[unit] > 0 {
			signs[unit] = -1
			shares[unit] = 1
			on++
		}
	}
	if 2*on <= len(bias) {
		return
	}
	linear := b.message.scaled(g, shares)
	for i, gate := range b.cell.input {
		through := dense{gate.bias, gate.weights[len(gate.weights)-1:]}.after(g, linear)
		b.cell.input[i] = dense{through.bias, slices.Concat(gate.weights, through.weights)}
	}
	b.message = b.message.scaled(g, signs)
	b.flipped = true
}

// scaled returns a layer of one input with each output multiplied by its factor.
func (d dense) scaled(g *nn.Graph, factors []float32) dense {
	scale := func(n *nn.Node) *nn.Node {
		values := slices.Clone(g.Values(n))
		for i := range values {
			values[i] *= factors[i%len(factors)]
		}
		return g.Weights(nn.Rows(n), len(factors), values)
	}
	return dense{scale(d.bias), []*nn.Node{scale(d.weights[0])}}
}

// after returns the single layer that does what d does to the outputs of linear layers, one for each of its inputs.
func (d dense) after(g *nn.Graph, inner ...dense) dense {
	matrix := func(n *nn.Node) blas32.General {
		shape := n.Shape()
		return blas32.General{Rows: shape[0], Cols: shape[1], Stride: shape[1], Data: g.Values(n)}
	}
	bias := matrix(d.bias)
	bias.Data = slices.Clone(bias.Data)
	var folded dense
	for i, layer := range inner {
		first, second := matrix(layer.weights[0]), matrix(d.weights[i])
		product := blas32.General{
			Rows:   first.Rows,
			Cols:   second.Cols,
			Stride: second.Cols,
			Data:   make([]float32, first.Rows*second.Cols),
		}
		blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, first, second, 0, product)
		blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, matrix(layer.bias), second, 1, bias)
		folded.weights = append(folded.weights, g.Weights(product.Rows, product.Cols, product.Data))
	}
	folded.bias = g.Weights(1, bias.Cols, bias.Data)
	return folded
}
