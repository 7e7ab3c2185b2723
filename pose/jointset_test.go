package pose

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSeenHasTheJointsThatArePresent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	confidences := []float32{1, 1e-30, 0, -0.5, float32(math.NaN())}
	for range 200 {
		var s Skeleton
		var want []int
		for joint := range s {
			choice := random.IntN(len(confidences))
			s[joint].Confidence = confidences[choice]
			if choice < 2 {
				want = append(want, joint)
			}
		}
		seen := s.Seen()
		if got := slices.Collect(seen.All()); !slices.Equal(got, want) || seen.Len() != len(want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if seen.Has(LeftHip) != slices.Contains(want, LeftHip) {
			t.Fatalf("Has disagrees with %v", want)
		}
	}
}
