package model

import "github.com/skelwatch/skelwatch/internal/compute/nn"

// Lambda weighs each part's term of the loss.
type Lambda [parts]float32

// Objective returns equation 14 for the trainer, which then changes m.Weights in place.
// Its records are windows whose rows hold FeatureSize values and no embedding.
// A predictor that learns its spread has a Gaussian likelihood in place of its squared errors.
func (m *Model) Objective(lambda Lambda) nn.Objective {
	l := &layout{graph: nn.NewGraph(), weights: m.Weights}
	u := newNetwork(m.Shape, l).unroll()

	type term struct {
		lambda    float32
		predicted bool
	}
	var terms []term
	var losses []*nn.Node
	addTerms := func(errors []step, predicted bool) {
		for p := range parts {
			if len(errors) == 0 || errors[0][p] == nil {
				continue
			}
			sum := errors[0][p]
			for _, e := range errors[1:] {
				sum = l.graph.Sum(sum, e[p])
			}
			terms = append(terms, term{lambda[p], predicted})
			losses = append(losses, sum)
		}
	}
	for t, spreads := range u.spreads {
		for p, spread := range spreads {
			if spread != nil {
				u.errors[t][p] = l.graph.GaussianLoss(u.errors[t][p], spread)
			}
		}
	}
	addTerms(u.errors[:m.Window], false)
	addTerms(u.errors[m.Window:], true)

	return nn.Objective{
		Graph: l.graph, Fields: fieldsOf(u.rows, FeatureSize), Losses: losses, Weights: l.nodes, Values: m.Weights,
		Importance: func(window []float32, i int) float32 {
			steps := m.Window
			if terms[i].predicted {
				// Rows past the trajectory's end are missing, so they add no error.
				steps = max(len(window)/FeatureSize-m.Window, 1)
			}
			return terms[i].lambda / float32(2*steps)
		},
	}
}
