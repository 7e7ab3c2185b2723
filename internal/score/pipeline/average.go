package pipeline

import (
	"math"
	"time"
)

// gainOver is how far an exponential moving average with this time constant moves towards a value that
// lasts for elapsed.
func gainOver(elapsed, memory float64) float32 { return float32(-math.Expm1(-elapsed / memory)) }

// follow moves an exponential moving average towards a value.
func follow(average *float32, value, gain float32) {
	*average = flushToZero(*average + gain*(value-*average))
}

// average is an exponential moving average with bias correction, so it starts at its first value and not at 0.
type average struct{ value, weight float32 }

func (a *average) add(value, gain float32) {
	a.weight += gain * (1 - a.weight)
	a.value = flushToZero(a.value + gain/a.weight*(value-a.value))
}

// flushToZero keeps a value that fades for ever from turning denormal, and slow.
func flushToZero(value float32) float32 {
	if abs(value) < 1e-12 {
		return 0
	}
	return value
}

// batchMemory is the time constant, in seconds, of each of smooth's four passes.
const batchMemory = 0.15

// point is a value at a time. The rest is smooth's.
type point struct {
	at                  time.Duration
	value, weight, kept float32
}

// smooth runs an exponential filter forwards and backwards, twice. That is nearly a Gaussian, but takes any spacing.
func smooth(points []point) {
	var spacing time.Duration
	var gain float32
	for i := range points {
		if i > 0 && points[i].at-points[i-1].at != spacing {
			spacing = points[i].at - points[i-1].at
			gain = gainOver(spacing.Seconds(), batchMemory)
		}
		points[i].weight = 1
		points[i].kept = 1 - gain
	}
	// The weights go through the same sums, so that the ends are averages too.
	carry := func(to, from *point, kept float32) {
		to.value = flushToZero(to.value + kept*from.value)
		to.weight += kept * from.weight
	}
	for range 2 {
		for i := 1; i < len(points); i++ {
			carry(&points[i], &points[i-1], points[i].kept)
		}
		for i := len(points) - 1; i > 0; i-- {
			carry(&points[i-1], &points[i], points[i].kept)
		}
	}
	for i := range points {
		points[i].value /= points[i].weight
	}
}
