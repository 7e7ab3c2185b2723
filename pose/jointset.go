package pose

import (
	"iter"
	"math/bits"
)

// JointSet has a bit for each joint of a Skeleton.
//
// Which joints an estimator misses is unpredictable, so a loop that asks each one whether it is present is slow.
// A loop over a set is not: see BenchmarkFleet in internal/sim/bench.
type JointSet uint32

// Seen returns the joints that are present.
func (s *Skeleton) Seen() (seen JointSet) {
	for i := Joints - 1; i >= 0; i-- {
		var present JointSet
		if s[i].Present() {
			present = 1
		}
		seen = 2*seen + present
	}
	return seen
}

// Has reports whether a joint is in the set.
func (set JointSet) Has(joint int) bool { return set&(1<<joint) != 0 }

// Len is the number of joints in the set.
func (set JointSet) Len() int { return bits.OnesCount32(uint32(set)) }

// All yields the joints in their order.
func (set JointSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := set; rest != 0 && yield(bits.TrailingZeros32(uint32(rest))); {
			rest &= rest - 1
		}
	}
}
