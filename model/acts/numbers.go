package acts

import (
	"math"

	"github.com/skelwatch/skelwatch/pose"
)

// mean is the mean of some vectors, or zero of none.
type mean struct {
	sum   pose.Vector
	count float32
}

func (m *mean) add(v pose.Vector) {
	m.sum.X += v.X
	m.sum.Y += v.Y
	m.count++
}

func (m *mean) value() pose.Vector {
	if m.count == 0 {
		return pose.Vector{}
	}
	return pose.Vector{X: m.sum.X / m.count, Y: m.sum.Y / m.count}
}

// average is a weighted exponential moving average, corrected for its start from nothing.
type average struct{ value, weight float32 }

func (a *average) add(value, weight, gain float32) {
	a.weight += gain * (weight - a.weight)
	a.value += gain * weight / a.weight * (value - a.value)
}

// follow moves an average velocity towards a new one. The limit keeps a glitch from being remembered for long.
func follow(average *pose.Vector, velocity pose.Vector, gain float32) {
	const limit = 8
	average.X = flushToZero(average.X + gain*(clip(velocity.X, limit)-average.X))
	average.Y = flushToZero(average.Y + gain*(clip(velocity.Y, limit)-average.Y))
}

// flushToZero keeps a fading value from turning denormal, which is slow.
func flushToZero(x float32) float32 {
	if abs(x) < 1e-12 {
		return 0
	}
	return x
}

// compress is about x near zero and its square root far from it, up to a limit. It is cheaper than asinh.
func compress(x float32) float32 {
	x = clip(x, 25)
	return x / sqrt(1+abs(x))
}

// clip compares, because the min and max builtins pay for NaN handling.
func clip(x, limit float32) float32 {
	if x > limit {
		return limit
	}
	if x < -limit {
		return -limit
	}
	return x
}

// relativeChange stands in for the log of to/from, and stays between -2 and 2.
func relativeChange(from, to float32) float32 { return 2 * (to - from) / (to + from) }

func distance(a, b pose.Vector) float32 { return sqrt((a.X-b.X)*(a.X-b.X) + (a.Y-b.Y)*(a.Y-b.Y)) }
func abs(x float32) float32             { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32            { return float32(math.Sqrt(float64(x))) }
