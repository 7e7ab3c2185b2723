package fit

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// fitStandardiser sets the section's Center and Scale from an even sample of the windows. It reads no labels.
func fitStandardiser(m *model.Model, s *classify.Section, trajectories []*corpus.Trajectory) {
	const sampleSize = 10_000
	// leastSpread keeps a statistic that hardly varies in training from being blown up.
	const leastSpread = 1e-3
	var all, sample [][]pose.Skeleton
	for _, t := range trajectories {
		all = append(all, s.Recipe.Windows(m, s.Recipe.Join(t.Runs)...)...)
	}
	for i := 0; i < len(all); i += 1 + len(all)/sampleSize {
		sample = append(sample, all[i])
	}
	summaries := classify.NewReader(m, s).Read(sample)
	s.Center = make([]float32, len(summaries[0]))
	s.Scale = make([]float32, len(summaries[0]))
	var seen []float64
	for column := range s.Center {
		seen = seen[:0]
		for _, summary := range summaries {
			if value := float64(summary[column]); !math.IsNaN(value) {
				seen = append(seen, value)
			}
		}
		if len(seen) > 1 {
			mean, deviation := stat.MeanStdDev(seen, nil)
			s.Center[column] = float32(mean)
			s.Scale[column] = float32(1 / max(deviation, leastSpread))
		}
	}
}

// heldOutLogits returns each case's mean logits from the fold that held it out, and its class.
func heldOutLogits(c *classify.Classifier, trajectories []*corpus.Trajectory) (logits [][]float64, truths []int) {
	for _, held := range corpus.Cases(trajectories, c.WholeVideos) {
		if held.Fold() != corpus.NeverHeldOut {
			logits = append(logits, classify.Mean(held.Logits(c, held.Fold())))
			truths = append(truths, slices.Index(c.Names, held.Label))
		}
	}
	return logits, truths
}

// bestTemperature returns the one under which the true classes are likeliest (Guo et al., 2017).
func bestTemperature(logits [][]float64, truths []int) float64 {
	// Label smoothing, as in Platt scaling:
	// n cases without a mistake are not taken to promise better than about 1 in n.
	smoothing := 1 / float64(len(truths)+2)
	candidates := floats.LogSpan(make([]float64, 512), 0.1, 100)
	// The loss is convex in the temperature's inverse, so its slope changes sign once.
	return candidates[sort.Search(len(candidates)-1, func(i int) bool {
		slope := 0.0
		for j, row := range logits {
			target := (1-smoothing)*row[truths[j]] + smoothing*stat.Mean(row, nil)
			slope += target - floats.Dot(classify.Probabilities(row, candidates[i]), row)
		}
		return slope >= 0
	})]
}
