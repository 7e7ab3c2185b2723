package acts

import (
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

// Lesson is one row of a training sequence.
type Lesson struct {
	Features [FeatureSize]float32
	// Targets holds 0 or 1 for each logit, and Weights how much that counts. A weight of 0 means unknown.
	Targets, Weights [Logits]float32
	// First marks a person's first row, before which the state is cleared.
	First bool
}

// Where a Lesson's parts are in a record.
const (
	targetsAt   = FeatureSize
	weightsAt   = targetsAt + Logits
	continuesAt = weightsAt + Logits
	lessonSize  = continuesAt + 1
)

// NewSequence returns a record for PersonObjective: a state, which each run carries on, and room for the lessons.
func NewSequence(steps int) []float32 { return make([]float32, StateSize+steps*lessonSize) }

// Put writes the lesson to a step of a sequence.
func (l *Lesson) Put(sequence []float32, step int) {
	record := sequence[StateSize+step*lessonSize:][:lessonSize]
	copy(record, l.Features[:])
	copy(record[targetsAt:], l.Targets[:])
	copy(record[weightsAt:], l.Weights[:])
	record[continuesAt] = 1
	if l.First {
		record[continuesAt] = 0
	}
}

// PersonObjective returns the loss of sequences of so many lessons. Learning from it changes n.Person.
func (n *Network) PersonObjective(steps int) nn.Objective {
	g := nn.NewGraph()
	weights := &layout{graph: g, values: n.Person}
	layers := newPersonLayers(weights)
	fields := map[*nn.Node]int{}
	field := func(size, offset int) *nn.Node {
		node := g.Input(size)
		fields[node] = offset
		return node
	}
	ones := g.Weights(1, StateSize, slices.Repeat([]float32{1}, StateSize))

	state := field(StateSize, 0)
	losses := make([]*nn.Node, steps)
	for step := range losses {
		at := StateSize + step*lessonSize
		continues := g.Dense(nn.Linear, nil, nn.Term{Input: field(1, at+continuesAt), Weights: ones})
		var logits *nn.Node
		state, _, logits = layers.step(g, field(FeatureSize, at), g.Product(continues, state))
		losses[step] = g.LogisticLoss(logits, field(Logits, at+targetsAt), field(Logits, at+weightsAt))
	}
	return nn.Objective{
		Graph: g, Fields: fields, Losses: losses, Weights: weights.nodes, Values: n.Person, Carry: state,
		Importance: func([]float32, int) float32 { return 1 / float32(steps) },
	}
}

// PairObjective returns the loss of records that hold a pair's features, then a target and its weight.
// Learning from it changes n.Pair.
func (n *Network) PairObjective() nn.Objective {
	g := nn.NewGraph()
	weights := &layout{graph: g, values: n.Pair}
	features, target, weight := g.Input(PairFeatureSize), g.Input(1), g.Input(1)
	loss := g.LogisticLoss(newPairLayers(weights).judge(g, features), target, weight)
	return nn.Objective{
		Graph: g, Losses: []*nn.Node{loss}, Weights: weights.nodes, Values: n.Pair,
		Fields:     map[*nn.Node]int{features: 0, target: PairFeatureSize, weight: PairFeatureSize + 1},
		Importance: func([]float32, int) float32 { return 1 },
	}
}
