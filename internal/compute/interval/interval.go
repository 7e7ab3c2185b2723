// Package interval finds the least and the greatest of some floats without branching on them.
//
// Go compiles a comparison of floats to a branch, which a skeleton's joints make unpredictable, and its min and max
// pay for NaN handling. Integers get conditional moves instead, so floats are compared by their bits.
// BenchmarkFleet in internal/sim/bench shows what that is worth.
package interval

import "math"

// Interval is a range of floats. None may be NaN.
type Interval struct{ low, high int32 }

// Empty returns the interval of no values.
func Empty() Interval { return Interval{math.MaxInt32, math.MinInt32} }

// With returns the interval widened to hold a value.
func (s Interval) With(value float32) Interval {
	key := flipNegative(int32(math.Float32bits(value)))
	return Interval{min(s.low, key), max(s.high, key)}
}

// IsEmpty reports whether the interval holds no value.
func (s Interval) IsEmpty() bool { return s.low > s.high }

// Bounds returns the least and the greatest value of an interval that is not empty.
func (s Interval) Bounds() (low, high float32) {
	return math.Float32frombits(uint32(flipNegative(s.low))), math.Float32frombits(uint32(flipNegative(s.high)))
}

// flipNegative turns a float's bits into an integer of the same order, and back.
func flipNegative(bits int32) int32 { return bits ^ (bits >> 31 & math.MaxInt32) }
