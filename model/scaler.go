package model

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Scaler brings every feature to a like size: (value - Center) / Scale.
type Scaler struct{ Center, Scale [FeatureSize]float32 }

// scalerRows is about the most rows that FitScaler looks at. More would not move a percentile.
const scalerRows = 100_000

// FitScaler takes each feature's median and its range from the 10th to the 90th percentile,
// over the values that are present. A trajectory is rows of FeatureSize unscaled values.
func FitScaler(trajectories [][]float32) Scaler {
	total := 0
	for _, rows := range trajectories {
		total += len(rows) / FeatureSize
	}
	var sample [][]float32
	seen, every := 0, total/scalerRows+1
	for _, rows := range trajectories {
		for row := range slices.Chunk(rows, FeatureSize) {
			seen++
			if seen%every == 0 {
				sample = append(sample, row)
			}
		}
	}

	var s Scaler
	var present []float64
	for feature := range FeatureSize {
		present = present[:0]
		for _, row := range sample {
			if row[feature] != 0 {
				present = append(present, float64(row[feature]))
			}
		}
		s.Scale[feature] = 1
		if len(present) == 0 {
			continue
		}
		slices.Sort(present)
		quantile := func(p float64) float64 { return stat.Quantile(p, stat.LinInterp, present, nil) }
		s.Center[feature] = float32(quantile(0.5))
		// A feature that hardly varies is left unscaled, lest rounding pass for movement.
		if spread := quantile(0.9) - quantile(0.1); spread > 1e-4 {
			s.Scale[feature] = float32(spread)
		}
	}
	return s
}

// Apply scales the features at the start of a row. Missing ones stay 0.
func (s *Scaler) Apply(row []float32) {
	for i, value := range row[:FeatureSize] {
		row[i] = s.scale(i, value)
	}
}

func (s *Scaler) scale(feature int, value float32) float32 {
	if value == 0 {
		return 0
	}
	return (value - s.Center[feature]) / s.Scale[feature]
}

// Undo turns the network's output for a part back into unscaled features, in place.
func (s *Scaler) Undo(p Part, values []float32) {
	center, scale := p.Of(s.Center[:]), p.Of(s.Scale[:])
	for i := range center {
		values[i] = values[i]*scale[i] + center[i]
	}
}
