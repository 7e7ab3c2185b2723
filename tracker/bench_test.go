package tracker_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/tracker"
)

// replay returns a function that gives a warm tracker its next frame. The clip runs forwards and backwards for ever.
func replay(people int) func() {
	// A crowd is filmed from further away: each body still has others crossing it.
	s := scene.New(scene.Config{Seed: 1, Walkers: people, Scale: math.Sqrt(10 / float64(people))})
	frames := slices.Collect(s.Frames(100))
	tracks := tracker.New(tracker.Config{})
	var n int64
	next := func() {
		i := int(n) % (2 * len(frames))
		tracks.Update(s.Time(n), frames[min(i, 2*len(frames)-1-i)].Detections)
		n++
	}
	for range 4 * len(frames) {
		next()
	}
	return next
}

func BenchmarkUpdate(b *testing.B) {
	for _, people := range []int{10, 300} {
		b.Run(fmt.Sprintf("people=%d", people), func(b *testing.B) {
			next := replay(people)
			b.ReportAllocs()
			for b.Loop() {
				next()
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "frames/s")
		})
	}
}

func TestWarmUpdateDoesNotAllocate(t *testing.T) {
	next := replay(10)
	if allocations := testing.AllocsPerRun(1, func() {
		for range 400 {
			next()
		}
	}); allocations > 0 {
		t.Errorf("400 frames allocated %v times", allocations)
	}
}
