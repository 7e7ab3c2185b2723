package calibration

import (
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// passBy shows a camera one person after another, each for 5 seconds.
func passBy(c *Camera, s *street, span time.Duration) (rarities []float32) {
	for range span / (5 * time.Second) {
		rarities = append(rarities, watch(c, s.walkers(5*time.Second))...)
	}
	return rarities
}

func TestAMovedCameraWarmsUpAnew(t *testing.T) {
	s := newStreet(20, -1.5)
	c := calibrated(t, s, 20*time.Minute)
	passBy(c, s, time.Hour)
	if status := c.Status(); status.Restarts != 0 {
		t.Fatalf("before it moved: %+v", status)
	}
	s.size, s.x = -0.5, 0.3
	passBy(c, s, 40*time.Second)
	c = restarted(t, c, func(*state) {})
	if status := c.Status(); !status.WarmingUp || status.Restarts != 1 || status.RestartCause != Moved {
		t.Fatalf("40 seconds after it moved: %+v", status)
	}
	passBy(c, s, 6*time.Minute)
	wantRarities(t, passBy(c, s, 20*time.Minute), 2, 0.25)
	if status := c.Status(); status.WarmingUp || status.Restarts != 1 {
		t.Errorf("later: %+v", status)
	}
}

func TestACameraThatMovesBackLosesNothing(t *testing.T) {
	s := newStreet(21, -1.5)
	c := calibrated(t, s, 20*time.Minute)
	s.x = 0.6
	passBy(c, s, time.Minute)
	if !c.Status().WarmingUp {
		t.Fatal("the move was not noticed")
	}
	s.x = 0
	passBy(c, s, time.Minute)
	if status := c.Status(); status.WarmingUp || status.Observed < 20*time.Minute {
		t.Errorf("a minute after it moved back: %+v", status)
	}
}

func TestOddPeopleAreNoMove(t *testing.T) {
	s := newStreet(22, -1.5)
	c := calibrated(t, s, 20*time.Minute)
	s.x = 0.6
	watch(c, s.walkers(10*time.Minute)) // One person paces where nobody has walked.
	for range 100 {
		standing := s.walkers(5 * time.Second)
		for i := range standing {
			standing[i].Motion[0], standing[i].Motion[1] = 0, 0
		}
		watch(c, standing)
	}
	if status := c.Status(); status.Restarts != 0 {
		t.Errorf("%+v", status)
	}
	c.Freeze(true)
	passBy(c, s, 5*time.Minute)
	if status := c.Status(); status.Restarts != 0 {
		t.Errorf("frozen: %+v", status)
	}
}

func TestAnotherResolutionWarmsUpAnew(t *testing.T) {
	before := pose.Resolution{Width: 1280, Height: 720}
	for _, c := range []struct {
		after        pose.Resolution
		frozen, anew bool
	}{
		{after: before},
		{after: pose.Resolution{Width: 1920, Height: 1080}, anew: true},
		{after: pose.Resolution{Width: 720, Height: 1280}, anew: true},
		{after: pose.Resolution{Width: 720, Height: 1280}, frozen: true},
	} {
		saved := calibrated(t, newStreet(23, -1.5), 2*time.Minute)
		saved.SetResolution(before)
		saved.Freeze(c.frozen)
		returned := uncalibrated()
		returned.SetResolution(c.after)
		if err := returned.Restore(restarted(t, saved, func(*state) {})); err != nil {
			t.Fatal(err)
		}
		if status := returned.Status(); status.WarmingUp != c.anew || (status.RestartCause == OtherResolution) != c.anew {
			t.Errorf("%+v: %+v", c, status)
		}
	}
}
