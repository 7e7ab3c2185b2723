package pose

import (
	"cmp"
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
		{"wild number", Frame{Number: math.MaxInt64}, 4100 * time.Millisecond},
	} {
		if got := clock.Advance(&step.frame); got != step.want {
			t.Errorf("%s: got %v, want %v", step.name, got, step.want)
		}
	}
}

func TestCoarseTimestampsAreSpreadEvenly(t *testing.T) {
	start := time.Date(2026, 1, 1, 12, 0, 0, 3e8, time.UTC)
	for _, fps := range []float64{1.5, 5, 12.5, 25, 29.97, 60} {
		clock := Clock{FPS: 25}
		var last, settledAt, truthThen time.Duration
		for n := range int64(600 * fps) {
			truth := duration(float64(n) / fps)
			now := clock.Advance(&Frame{Number: n, Time: start.Add(truth).Truncate(time.Second)})
			if truth < 5*time.Second {
				settledAt, truthThen = now, truth
			} else if speed := (now - last).Seconds() * fps; fps >= 5 && math.Abs(speed-1) > 0.1 {
				t.Fatalf("%v a second: frame %d comes after %v", fps, n, now-last)
			}
			if drift := (now - settledAt) - (truth - truthThen); drift.Abs() > time.Second {
				t.Fatalf("%v a second: at %v the clock is off by %v", fps, truth, drift)
			}
			last = now
		}
	}
}

func TestAStrayTimestampIsNoPause(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for name, strays := range map[string]map[int64]time.Time{
		"in the past":       {5: time.Unix(0, 0)},
		"twice in the past": {5: time.Unix(0, 0), 6: time.Unix(0, 0)},
		"seconds ahead":     {5: noon.Add(10 * time.Second)},
		"centuries ahead":   {5: noon.AddDate(500, 0, 0)},
	} {
		clock := Clock{FPS: 10}
		found := 0
		for n := range int64(10) {
			want := time.Duration(n) * 100 * time.Millisecond
			frame := Frame{Number: n, Time: cmp.Or(strays[n], noon.Add(want))}
			if got := clock.Advance(&frame); got != want {
				t.Fatalf("%s: frame %d: got %v, want %v", name, n, got, want)
			}
			if clock.FollowsStray() {
				found++
			}
		}
		if found != 1 {
			t.Errorf("%s: found %d times", name, found)
		}
	}
}

func TestARealPauseCountsInFull(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	// Only the frame that the pause ends with may be timed otherwise.
	const endsPause = 2
	for _, seconds := range [][]float64{{0, 0.1, 60, 60.1, 60.2}, {0, 0.1, 40, 80, 120, 160}} {
		clock := Clock{FPS: 10}
		for n, s := range seconds {
			got := clock.Advance(&Frame{Number: int64(n), Time: noon.Add(duration(s))})
			if clock.FollowsStray() || clock.InDoubt() != (n == endsPause) || n != endsPause && got != duration(s) {
				t.Errorf("%v: frame %d is at %v, in doubt %v", seconds, n, got, clock.InDoubt())
			}
		}
	}
}
