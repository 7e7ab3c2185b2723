package interval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBoundsAreTheLeastAndTheGreatest(t *testing.T) {
	if !Empty().IsEmpty() {
		t.Error("the empty interval holds a value")
	}
	random := rand.New(rand.NewPCG(1, 2))
	special := []float32{0, -1, math.MaxFloat32, -math.SmallestNonzeroFloat32, float32(math.Inf(-1))}
	for range 1000 {
		values, s := make([]float32, 1+random.IntN(5)), Empty()
		for i := range values {
			values[i] = float32(random.NormFloat64() * 100)
			if random.IntN(4) == 0 {
				values[i] = special[random.IntN(len(special))]
			}
			s = s.With(values[i])
		}
		if low, high := s.Bounds(); s.IsEmpty() || low != slices.Min(values) || high != slices.Max(values) {
			t.Fatalf("%v: got %v to %v", values, low, high)
		}
	}
}
