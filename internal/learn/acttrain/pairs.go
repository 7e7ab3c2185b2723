package acttrain

import (
	"context"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// pairViews is how many distorted copies of each video the pairs are taken from.
	pairViews            = 3
	pairSteps, pairBatch = 3000, 256
	pairRate             = 0.003
	// normalPairWeight is how much more a false fight counts in ordinary life than in sport.
	normalPairWeight = 5
)

// fitPairs learns which pairs fight, from what the finished network for one person says of both.
func (r Trainer) fitPairs(ctx context.Context, n *acts.Network, donors *pool) error {
	if !slices.ContainsFunc(r.Training, func(v *Video) bool { return v.Label == Fight }) {
		return nil
	}
	d := r.dice(batchSequences)
	engine := n.NewEngine()
	var records [][]float32
	for _, v := range r.Training {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(v.Tracks) < 2 {
			continue
		}
		target, weight := pairTruth(v.Origin)
		engine.ObservePair = func(features []float32) {
			if d.chance(0.3) { // Neighbouring rows repeat each other.
				records = append(records, slices.Concat(features, []float32{target, weight}))
			}
		}
		for range pairViews {
			d.distorted(v, donors).play(engine)
		}
	}
	if len(records) == 0 {
		return nil
	}
	learner := nn.NewLearner(n.PairObjective())
	learner.Start(pairRate, 0)
	batch := make([][]float32, pairBatch)
	for step := range pairSteps {
		for i := range batch {
			batch[i] = records[d.IntN(len(records))]
		}
		if _, err := learner.StepAdamW(batch, pairRate*oneCycle(step, pairSteps), weightDecay); err != nil {
			return err
		}
	}
	return nil
}

func pairTruth(video Origin) (target, weight float32) {
	switch {
	case video.Label == Fight:
		return 1, 1
	case video.AllNormal:
		return 0, normalPairWeight
	default:
		return 0, 1
	}
}

// distorted returns a copy of a video from another viewpoint, in which half of the people are degraded.
func (d dice) distorted(v *Video, donors *pool) *Video {
	view := d.viewpoint()
	distorted := &Video{}
	var c clip
	for _, trajectory := range v.Tracks {
		c = c[:0]
		for _, skeleton := range trajectory.Skeletons {
			c = append(c, row{skeleton: skeleton})
		}
		if !c.locate() {
			continue
		}
		view.apply(c)
		if d.chance(0.5) {
			d.degrade(c, donors.draw(d))
		}
		trajectory.Skeletons = make([]pose.Skeleton, len(c))
		for i := range c {
			trajectory.Skeletons[i] = c[i].skeleton
		}
		distorted.Tracks = append(distorted.Tracks, trajectory)
	}
	return distorted
}
