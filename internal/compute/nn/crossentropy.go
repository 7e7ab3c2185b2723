package nn

import "math"

// CrossEntropy is -Σ target·log softmax(logits). It has one row. Each lane's target must add up to 1.
// Classes are few beside the layers under them, so it has no kernel.
func (g *Graph) CrossEntropy(logits, target *Node) *Node {
	loss := &op{name: "crossEntropy", inputs: []*Node{logits, target}, rows: 1, differentiable: 1}
	loss.bind = func(c call) func() {
		return func() {
			for lane := range c.lanes {
				total := logSumExp(c.in[0], lane, c.lanes)
				c.out[lane] = 0
				for at := lane; at < len(c.in[0]); at += c.lanes {
					c.out[lane] += c.in[1][at] * (total - c.in[0][at])
				}
			}
		}
	}
	loss.gradient = func(_, delta *Node) []*Node {
		return []*Node{g.apply(&op{
			name: "crossEntropyGradient", inputs: []*Node{logits, target, delta}, rows: Rows(logits),
			bind: func(c call) func() {
				return func() {
					for lane, weight := range c.in[2] {
						total := logSumExp(c.in[0], lane, c.lanes)
						for at := lane; at < len(c.out); at += c.lanes {
							c.out[at] = weight * (expOrZero(c.in[0][at]-total) - c.in[1][at])
						}
					}
				}
			},
		})}
	}
	return g.apply(loss)
}

func logSumExp(tile []float32, lane, lanes int) float32 {
	highest, sum := tile[lane], float32(0)
	for at := lane; at < len(tile); at += lanes {
		highest = max(highest, tile[at])
	}
	for at := lane; at < len(tile); at += lanes {
		sum += expOrZero(tile[at] - highest)
	}
	return highest + float32(math.Log(float64(sum)))
}

// expOrZero drops results so small that their products would be denormal, which slows the kernels.
func expOrZero(x float32) float32 {
	if x < -20 {
		return 0
	}
	return float32(math.Exp(float64(x)))
}
