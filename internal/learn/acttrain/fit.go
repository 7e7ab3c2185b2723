package acttrain

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/model/acts"
)

// Settings say how long and how fast to learn. Commands embed them as flags.
type Settings struct {
	Steps int     `group:"Training" default:"10000" help:"Batches to learn from. Each has six minutes of movement." json:"steps"`
	Rate  float64 `group:"Training" default:"0.004" help:"The highest learning rate." json:"rate"`
	Seed  uint64  `group:"Training" default:"1" help:"Seed of the starting weights and of the clips." json:"seed"`
}

// DefaultSettings are the flags' defaults.
var DefaultSettings = Settings{Steps: 10000, Rate: 0.004, Seed: 1}

const (
	// A batch continues so many sequences by so many rows.
	batchSequences, batchRows = 192, 48
	weightDecay               = 0.05
)

// importance is each logit's weight in the loss.
var importance = [acts.Logits]float32{
	acts.Fall: 2, acts.Lying: 0.4, acts.Fight: 1, acts.Run: 0.4, acts.Ride: 0.4, acts.Anomaly: 1,
}

// Trainer is one training of a network.
type Trainer struct {
	Settings
	// Training must have some Normal videos. HeldOut calibrates the probabilities, and may be empty.
	Training, HeldOut []*Video
	// Progress, if set, is told the mean loss now and then.
	Progress func(step int, loss float64)
}

// Fit trains n further: a new network from acts.New, or a trained one. Without fights it leaves the pairs as they are.
func (r Trainer) Fit(ctx context.Context, n *acts.Network) error {
	clips := newSampler(r.Training)
	if clips.pools[Normal] == nil {
		return errors.New("no normal video shows anybody: made-up anomalies are made from those")
	}
	if err := r.fitPeople(ctx, n, clips); err != nil {
		return err
	}
	if err := r.fitPairs(ctx, n, clips.donors); err != nil {
		return err
	}
	return Calibrate(n, r.HeldOut)
}

func (r Trainer) dice(stream int) dice { return dice{rand.New(rand.NewPCG(r.Seed, uint64(stream)+1))} }

func (r Trainer) fitPeople(ctx context.Context, n *acts.Network, clips *sampler) error {
	const reports = 20
	learner := nn.NewLearner(n.PersonObjective(batchRows))
	learner.Start(r.Rate, 0)
	sequences := make([]*sequence, batchSequences)
	batch := make([][]float32, batchSequences)
	for i := range sequences {
		batch[i] = acts.NewSequence(batchRows)
		sequences[i] = &sequence{dice: r.dice(i), record: batch[i]}
	}
	var losses, steps float64
	for step := range r.Steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		var filling sync.WaitGroup
		for some := range slices.Chunk(sequences, 1+len(sequences)/runtime.GOMAXPROCS(0)) {
			filling.Go(func() {
				for _, s := range some {
					s.advance(clips)
				}
			})
		}
		filling.Wait()
		loss, err := learner.StepAdamW(batch, r.Rate*oneCycle(step, r.Steps), weightDecay)
		if err != nil {
			return err
		}
		losses += loss
		steps++
		if r.Progress != nil && (step+1)%max(r.Steps/reports, 1) == 0 {
			r.Progress(step+1, losses/steps)
			losses, steps = 0, 0
		}
	}
	return nil
}

// oneCycle is the share of the highest learning rate: a short linear warm-up, then a cosine decay.
func oneCycle(step, steps int) float64 {
	done := float64(step+1) / float64(steps+1)
	return min(done/0.05, 1) * (1 + math.Cos(math.Pi*done)) / 2
}

// sequence is one clip after another, cut into a batch's pieces wherever those end.
type sequence struct {
	dice     dice
	record   []float32
	clip     clip
	next     int
	measurer acts.Measurer
}

func (s *sequence) advance(clips *sampler) {
	for step := range batchRows {
		if s.next == len(s.clip) {
			s.clip = clips.draw(s.dice, s.clip)
			s.next = 0
			s.measurer = acts.Measurer{}
		}
		r := &s.clip[s.next]
		lesson := acts.Lesson{First: s.next == 0}
		seen := s.measurer.Measure(&r.skeleton, &lesson.Features)
		for logit, truth := range r.truths {
			if truth == yes {
				lesson.Targets[logit] = 1
			}
			// An act cannot be told from a first row, or from one that shows nobody.
			if truth == no || truth == yes && seen && !lesson.First {
				lesson.Weights[logit] = importance[logit]
			}
		}
		lesson.Put(s.record, step)
		s.next++
	}
}
