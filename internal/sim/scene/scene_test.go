package scene

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

var troupe = Config{Seed: 5, Walkers: 3, Actors: []Actor{
	{Act: Run, From: time.Second, Until: 3 * time.Second, Every: 5 * time.Second},
	{Act: Fall, From: time.Second, Until: 3 * time.Second, Every: 5 * time.Second},
	{Act: Flail, From: time.Second},
	{Act: Poster},
	{Act: Collapse, From: time.Second, Until: 8 * time.Second, Every: 10 * time.Second},
	{Act: LieDown, From: time.Second},
	{Act: Fight, From: time.Second, Until: 8 * time.Second, Every: 10 * time.Second},
	{Act: Fight},
	{Act: Loiter, From: time.Second},
}}

func TestFramesAreValidAndRepeatable(t *testing.T) {
	again := New(troupe)
	for frame := range New(troupe).Frames(300) {
		if err := frame.Validate(); err != nil || !reflect.DeepEqual(frame, again.Frame(frame.Number)) {
			t.Fatalf("frame %d is invalid (%v) or differs between two scenes", frame.Number, err)
		}
	}
}

func TestNobodyJumpsUnderOneID(t *testing.T) {
	s := New(troupe)
	before, newcomers := s.Frame(0), 0
	for frame := range s.Frames(1500) {
		for i, now := range frame.Detections {
			was := before.Detections[i]
			if now.Track != was.Track {
				newcomers++
				continue
			}
			if step := now.Skeleton[pose.LeftHip].X - was.Skeleton[pose.LeftHip].X; math.Abs(float64(step)) > 20 {
				t.Fatalf("frame %d: person %d moved %v pixels", frame.Number, i, step)
			}
		}
		before = frame
	}
	if newcomers == 0 {
		t.Error("nobody left the image in a minute")
	}
}

func TestTheFallerLiesDownEachTime(t *testing.T) {
	s := New(troupe)
	for n, want := range map[int64]Act{0: Walk, 50: Fall, 100: Walk, 175: Fall} {
		box, _ := s.Frame(n).Detections[1].Skeleton.Extent()
		if got := s.Act(n, 1); got != want || box.Width() > box.Height() != (want == Fall) {
			t.Errorf("frame %d: %v in %+v, want %v", n, got, box, want)
		}
	}
}

func TestACollapseEndsOnTheGroundAndRisesInTime(t *testing.T) {
	s := New(troupe)
	for n, lying := range map[int64]bool{24: false, 50: true, 130: true, 200: false, 300: true} {
		if box, _ := s.Frame(n).Detections[4].Skeleton.Extent(); box.Width() > box.Height() != lying {
			t.Errorf("frame %d: the body is in %+v, want lying %v", n, box, lying)
		}
	}
}

func TestFightersFaceEachOtherWithinReach(t *testing.T) {
	s := New(troupe)
	for n := int64(50); n < 200; n++ {
		people := s.Frame(n).Detections
		first, second := people[6].Skeleton, people[7].Skeleton
		box, _ := first.Extent()
		gap := second[pose.LeftHip].X - first[pose.LeftHip].X
		// The head hides the far eye.
		facing := first[pose.LeftEye].Present() != second[pose.LeftEye].Present()
		if !facing || max(gap, -gap) > box.Height() {
			t.Fatalf("frame %d: facing %v, %v pixels apart at a height of %v", n, facing, gap, box.Height())
		}
	}
}
