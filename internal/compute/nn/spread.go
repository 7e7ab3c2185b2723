package nn

import "math"

// Where is value wherever a is not 0, and 0 elsewhere. It has no gradient.
func (g *Graph) Where(a *Node, value float32) *Node {
	return g.apply(&op{
		name: "where", inputs: []*Node{a}, rows: Rows(a),
		bind: func(c call) func() {
			return func() {
				for i, x := range c.in[0] {
					c.out[i] = 0
					if x != 0 {
						c.out[i] = value
					}
				}
			}
		},
	})
}

// minVariance bounds the Gaussian loss from below.
const minVariance = 1e-6

// varianceOf is what a layer's output stands for in GaussianLoss. An untrained layer's 0 gives about 0.0025.
func varianceOf(spread float32) float32 {
	return minVariance + float32(math.Exp(min(2*float64(spread)-6, 20)))
}

// GaussianLoss is twice the negative log-likelihood of a mean squared error under a learned variance, counted from
// the least that it can be: error/variance + log(variance/minVariance). An error of 0 is missing, and costs nothing.
// All three have one row, so it has no kernel.
func (g *Graph) GaussianLoss(squaredError, spread *Node) *Node {
	// each applies a formula to the lanes that have an error. Its last input is the gradient, if there is one.
	each := func(name string, formula func(squaredError, variance, last float32) float32, inputs ...*Node) *op {
		return &op{name: name, inputs: inputs, rows: 1, bind: func(c call) func() {
			return func() {
				for i, e := range c.in[0] {
					c.out[i] = 0
					if e != 0 {
						c.out[i] = formula(e, varianceOf(c.in[1][i]), c.in[len(c.in)-1][i])
					}
				}
			}
		}}
	}
	loss := each("gaussianLoss", func(e, variance, _ float32) float32 {
		return e/variance + float32(math.Log(float64(variance/minVariance)))
	}, squaredError, spread)
	loss.differentiable = 2
	loss.gradient = func(_, delta *Node) []*Node {
		byError := func(_, variance, delta float32) float32 { return delta / variance }
		bySpread := func(e, variance, delta float32) float32 {
			return delta * (1 - e/variance) * 2 * (1 - minVariance/variance)
		}
		return []*Node{
			g.apply(each("gaussianLossByError", byError, squaredError, spread, delta)),
			g.apply(each("gaussianLossBySpread", bySpread, squaredError, spread, delta)),
		}
	}
	return g.apply(loss)
}
