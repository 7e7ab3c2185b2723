package nn

// StepError is the mean of (output - target)² over the target's values that are not 0. It has one row.
func (g *Graph) StepError(output, target *Node) *Node {
	return g.apply(&op{
		name: "stepError", inputs: []*Node{output, target}, rows: 1,
		bind:           func(c call) func() { return c.kernels.StepError(c.out, c.in[0], c.in[1]) },
		differentiable: 1,
		gradient: func(_, delta *Node) []*Node {
			return []*Node{g.apply(&op{
				name: "stepErrorGradient", inputs: []*Node{output, target, delta}, rows: Rows(output),
				bind: func(c call) func() { return c.kernels.StepErrorGradient(c.out, c.in[0], c.in[1], c.in[2]) },
			})}
		},
	})
}
