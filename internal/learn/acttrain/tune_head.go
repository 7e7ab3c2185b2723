package acttrain

import (
	"context"
	"maps"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/model/acts"
)

const (
	headClips            = 3000
	headSteps, headBatch = 2000, 256
	headRate             = 0.003
	// headRowStep thins the rows out, as neighbours repeat each other.
	headRowStep = 4
	// Ordinary movement is far more common on a camera than among the clips.
	ordinaryWeight = 4
	// A made-up anomaly that is no fall or fight may happen to look like a taught act.
	madeUpWeight = 0.3
)

// tuneHead trains the head for taught acts on the finished network's states. An act that was taught earlier and has
// no examples now is learned from the old head, whose inputs have shifted.
func (t Tuner) tuneHead(ctx context.Context, d dice, old, n *acts.Network, sources []source) error {
	for _, name := range slices.Sorted(maps.Keys(t.Taught)) {
		if _, err := n.Teach(name); err != nil {
			return err
		}
	}
	if len(n.Taught) == 0 {
		return nil
	}
	records := t.headRecords(old, n, d.drawClips(sources, headClips))
	learner := nn.NewLearner(n.HeadObjective())
	learner.Start(headRate, 0)
	batch := make([][]float32, headBatch)
	for step := range headSteps {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := range batch {
			batch[i] = records[d.IntN(len(records))]
		}
		// Weight decay would wear down an act of which no clip reminds the head.
		if _, err := learner.StepAdamW(batch, headRate*oneCycle(step, headSteps), 0); err != nil {
			return err
		}
	}
	return nil
}

func (t Tuner) headRecords(old, n *acts.Network, drawn drawnClips) [][]float32 {
	byClip := make([][][]float32, len(drawn.clips))
	n.NewReader().Read(drawn.skeletons, func(i, row int, a *acts.Activations) {
		if row%headRowStep != 0 {
			return
		}
		var targets, weights [acts.MaxTaught]float32
		from, truths := drawn.sources[i], &drawn.clips[i][row].truths
		unusual := truths[acts.Anomaly] == yes
		for act, name := range n.Taught {
			switch {
			case from.taught == name:
				targets[act] = 1
				if unusual && a.Seen {
					weights[act] = 1
				}
			case unusual && !from.marked && truths[acts.Fall] == no && truths[acts.Fight] == no:
				weights[act] = madeUpWeight
			default:
				weights[act] = ordinaryWeight
			}
		}
		byClip[i] = append(byClip[i], slices.Concat(a.Features, a.State, targets[:], weights[:]))
	})
	if len(old.Taught) == 0 {
		return slices.Concat(byClip...)
	}
	old.NewReader().Read(drawn.skeletons, func(i, row int, a *acts.Activations) {
		for act, name := range old.Taught {
			if row%headRowStep == 0 && t.Taught[name] == nil && !drawn.sources[i].marked {
				byClip[i][row/headRowStep][acts.HeadInputSize+act] = nn.Sigmoid(a.Taught[act])
			}
		}
	})
	return slices.Concat(byClip...)
}
