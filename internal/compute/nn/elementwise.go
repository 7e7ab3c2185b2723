package nn

import "github.com/skelwatch/skelwatch/internal/compute/kernel"

// Sum is a + b.
func (g *Graph) Sum(a, b *Node) *Node {
	return g.elementwise(kernel.Sum, func(_, delta *Node) []*Node { return []*Node{delta, delta} }, a, b)
}

// Product is a·b, value by value.
func (g *Graph) Product(a, b *Node) *Node {
	return g.elementwise(kernel.Product, func(_, delta *Node) []*Node {
		return []*Node{g.Product(delta, b), g.Product(delta, a)}
	}, a, b)
}

// Blend is share·a + (1 - share)·b.
func (g *Graph) Blend(share, a, b *Node) *Node {
	return g.elementwise(kernel.Blend, func(_, delta *Node) []*Node {
		return []*Node{
			g.elementwise(kernel.TimesDifference, nil, delta, a, b),
			g.Product(delta, share),
			g.elementwise(kernel.TimesComplement, nil, delta, share),
		}
	}, share, a, b)
}

// Tanh is tanh a.
func (g *Graph) Tanh(a *Node) *Node {
	return g.elementwise(kernel.TanhValue, func(result, delta *Node) []*Node {
		return []*Node{g.elementwise(kernel.TanhGradient, nil, delta, result)}
	}, a)
}

func (g *Graph) elementwise(f kernel.Formula, gradient func(result, delta *Node) []*Node, inputs ...*Node) *Node {
	return g.apply(&op{
		name: "elementwise", inputs: inputs, rows: Rows(inputs[0]), fusible: f == kernel.Product || f == kernel.Blend,
		bind:     func(c call) func() { return c.kernels.Elementwise(f, c.out, c.in...) },
		gradient: gradient, differentiable: len(inputs),
	})
}
