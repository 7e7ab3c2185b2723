package pose

import (
	"math"
	"testing"
	"time"
)

func TestClock(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	clock := Clock{FPS: 10}
	for _, step := range []struct {
		name  string
		frame Frame
		want  time.Duration
	}{
		{"first", Frame{Number: 70}, 0},
		{"frames left out", Frame{Number: 80, Time: noon}, time.Second},
		{"timestamps rise", Frame{Number: 81, Time: noon.Add(2 * time.Second)}, 3 * time.Second},
		{"clock set back", Frame{Number: 91, Time: noon}, 4 * time.Second},
		{"wild number", Frame{Number: math.MaxInt64}, 4*time.Second + longestPause},
	} {
		if got := clock.Advance(&step.frame); got != step.want {
			t.Errorf("%s: got %v, want %v", step.name, got, step.want)
		}
	}
}
