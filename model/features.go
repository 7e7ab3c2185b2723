package model

import (
	"math"

	"github.com/skelwatch/skelwatch/internal/compute/interval"
	"github.com/skelwatch/skelwatch/pose"
)

// nearlyZero stands in for a real coordinate 0, which the features would take for a missing one.
const nearlyZero = 1e-4

// Features writes a skeleton's scaled features to the start of a row. The skeleton is in the model's resolution.
func (m *Model) Features(row []float32, s *pose.Skeleton) {
	m.describe(row, s, nearlyZero, &m.Scaler)
}

// PublishedFeatures is Features as the published figures have them: a coordinate of exactly 0 is missing.
func (m *Model) PublishedFeatures(row []float32, s *pose.Skeleton) {
	m.describe(row, s, 0, &m.Scaler)
}

// UnscaledFeatures returns FeatureSize values for each of a person's consecutive skeletons, to fit a Scaler to.
func (m *Model) UnscaledFeatures(skeletons []pose.Skeleton) []float32 {
	rows := make([]float32, len(skeletons)*FeatureSize)
	var unscaled Scaler
	for i := range unscaled.Scale {
		unscaled.Scale[i] = 1
	}
	for i := range skeletons {
		m.describe(rows[i*FeatureSize:], &skeletons[i], nearlyZero, &unscaled)
	}
	return rows
}

// describe replaces a coordinate of exactly 0 by the value of zero.
func (m *Model) describe(row []float32, s *pose.Skeleton, zero float32, scaler *Scaler) {
	seen := s.Seen()
	xs, ys := interval.Empty(), interval.Empty()
	for i := range seen.All() {
		if x := nonZero(s[i].X, zero); x != 0 {
			xs = xs.With(x)
		}
		if y := nonZero(s[i].Y, zero); y != 0 {
			ys = ys.With(y)
		}
	}
	features := (*[FeatureSize]float32)(row)
	clear(features[:])
	set := func(feature int, value float32) { features[feature] = scaler.scale(feature, value) }
	var centers, sizes [2]float32
	sides := [...]float32{float32(m.Resolution.Width), float32(m.Resolution.Height)}
	for axis, extent := range [...]interval.Interval{xs, ys} {
		centers[axis], sizes[axis] = boxAxis(extent, sides[axis])
		set(axis, centers[axis]/sides[axis])
		set(2+axis, sizes[axis]/sides[axis])
	}
	setJoint := func(joint, axis int, value float32) {
		set(imageStart+2*joint+axis, value/sides[axis])
		if value != 0 && sizes[axis] != 0 {
			set(localStart+2*joint+axis, (value-centers[axis])/sizes[axis])
		}
	}
	for i := range seen.All() {
		setJoint(i, 0, nonZero(s[i].X, zero))
		setJoint(i, 1, nonZero(s[i].Y, zero))
	}
}

func nonZero(value, instead float32) float32 {
	if value == 0 {
		return instead
	}
	return value
}

// boxAxis widens the joints' extent by a tenth on each side, within the image and to whole pixels.
func boxAxis(extent interval.Interval, side float32) (center, size float32) {
	if extent.IsEmpty() {
		return 0, 0
	}
	low, high := extent.Bounds()
	// The conversion keeps the product from fusing with the sums below, which would move some edges by a pixel.
	margin := float64(0.1 * (float64(high-low) + 1))
	edge := func(at float64) float32 { return float32(math.RoundToEven(min(max(at, 0), float64(side-1)))) }
	low, high = edge(float64(low)-margin), edge(float64(high)+margin)
	return (low + high) / 2, high - low
}
