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
	m.describe(row, s, nearlyZero)
	m.Scaler.Apply(row)
}

// PublishedFeatures is Features as the published figures have them: a coordinate of exactly 0 is missing.
func (m *Model) PublishedFeatures(row []float32, s *pose.Skeleton) {
	m.describe(row, s, 0)
	m.Scaler.Apply(row)
}

// UnscaledFeatures returns FeatureSize values for each of a person's consecutive skeletons, to fit a Scaler to.
func (m *Model) UnscaledFeatures(skeletons []pose.Skeleton) []float32 {
	rows := make([]float32, len(skeletons)*FeatureSize)
	for i := range skeletons {
		m.describe(rows[i*FeatureSize:], &skeletons[i], nearlyZero)
	}
	return rows
}

func (m *Model) describe(row []float32, s *pose.Skeleton, zero float32) {
	var x, y [pose.Joints]float32
	for i := range s {
		if joint := &s[i]; joint.Present() {
			x[i], y[i] = nonZero(joint.X, zero), nonZero(joint.Y, zero)
		}
	}
	describeAxis(row[:FeatureSize], 0, &x, float32(m.Resolution.Width))
	describeAxis(row[:FeatureSize], 1, &y, float32(m.Resolution.Height))
}

func nonZero(value, instead float32) float32 {
	if value == 0 {
		return instead
	}
	return value
}

// describeAxis writes every second feature: those of the x axis (0) or of the y axis (1).
func describeAxis(row []float32, axis int, coordinates *[pose.Joints]float32, side float32) {
	center, size := boxAxis(coordinates, side)
	global, local, image := Global.Of(row), Local.Of(row), Image.Of(row)
	global[axis], global[2+axis] = center/side, size/side
	for i, value := range coordinates {
		local[2*i+axis], image[2*i+axis] = 0, value/side
		if value != 0 && size != 0 {
			local[2*i+axis] = (value - center) / size
		}
	}
}

// boxAxis widens the coordinates' extent by a tenth on each side, within the image and to whole pixels.
func boxAxis(coordinates *[pose.Joints]float32, side float32) (center, size float32) {
	extent := interval.Empty()
	for _, value := range coordinates {
		if value != 0 {
			extent = extent.With(value)
		}
	}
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
