package nn

import "math"

// LogisticLoss is the binary cross-entropy of each row of logits, times its weight, summed over the rows.
// It has one row. Outputs are few beside the layers under them, so it has no kernel.
func (g *Graph) LogisticLoss(logits, targets, weights *Node) *Node {
	loss := &op{name: "logisticLoss", inputs: []*Node{logits, targets, weights}, rows: 1, differentiable: 1}
	loss.bind = func(c call) func() {
		return func() { logisticLoss(c.out, c.in[0], c.in[1], c.in[2]) }
	}
	loss.gradient = func(_, delta *Node) []*Node {
		return []*Node{g.apply(&op{
			name: "logisticLossGradient", inputs: []*Node{logits, targets, weights, delta}, rows: Rows(logits),
			bind: func(c call) func() {
				return func() { logisticGradient(c.out, c.in[0], c.in[1], c.in[2], c.in[3]) }
			},
		})}
	}
	return g.apply(loss)
}

func logisticLoss(out, logits, targets, weights []float32) {
	clear(out)
	for at, weight := range weights {
		if weight != 0 {
			out[at%len(out)] += weight * (Softplus(logits[at]) - targets[at]*logits[at])
		}
	}
}

func logisticGradient(out, logits, targets, weights, delta []float32) {
	clear(out)
	for at, weight := range weights {
		if weight != 0 {
			out[at] = delta[at%len(delta)] * weight * (Sigmoid(logits[at]) - targets[at])
		}
	}
}

// Sigmoid is the logistic function, 1 / (1 + exp(-x)).
func Sigmoid(x float32) float32 {
	if x > 0 {
		return 1 / (1 + expOrZero(-x))
	}
	odds := expOrZero(x)
	return odds / (1 + odds)
}

// Softplus is log(1 + exp(x)).
func Softplus(x float32) float32 {
	return max(x, 0) + float32(math.Log(1+float64(expOrZero(min(x, -x)))))
}
