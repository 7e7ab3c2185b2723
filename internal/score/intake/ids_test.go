package intake_test

import (
	"math"
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

func TestAReusedIDStartsAfresh(t *testing.T) {
	got := admitAll(t, camera, film(25, 4, func(t float64) []pose.Detection { return walker(math.Mod(t, 2)) }))
	got.expectOnly(t)
	if person := got.frames[50].People[0]; got.starts != 2 || !person.Fresh || person.Track != 1 {
		t.Errorf("%d starts; after the jump %+v", got.starts, person)
	}
}

func TestIDsThatKeepJumpingAreReplaced(t *testing.T) {
	// Side by side, a swap is no faster than a cyclist.
	for name, apart := range map[string]float64{"far apart": 400, "side by side": 45} {
		frames := film(25, 6, func(t float64) []pose.Detection {
			first := 1 + int64(t*2)%2
			return []pose.Detection{figure(first, 100+70*t, 500, 0), figure(3-first, 100+apart+70*t, 500, 0)}
		})
		got := admitAll(t, camera, frames)
		got.expectOnly(t, intake.UnstableIDs)
		owners := map[int]int{} // by slot
		for _, frame := range got.frames {
			for index, person := range frame.People {
				if !person.Fresh && owners[person.Slot] != index {
					t.Fatalf("%s: in frame %d, a track passes to another person", name, frame.Number)
				}
				if owners[person.Slot] = index; frame.Number > 50 && (person.Fresh || person.Track >= 0) {
					t.Fatalf("%s: frame %d has %+v, want a lasting id of ours", name, frame.Number, person)
				}
			}
		}
	}
}

func TestFastPeopleKeepTheirTracks(t *testing.T) {
	// In body heights a second: 10 and 15 metres.
	for name, speed := range map[string]float64{"sprinter": 6, "cyclist": 9} {
		for _, fps := range []float64{5, 25, 60} {
			config := intake.Config{Resolution: pose.Resolution{Width: 3840, Height: 2160}, FPS: fps}
			got := admitAll(t, config, film(fps, 3, func(t float64) []pose.Detection {
				// The second follows in the first one's steps, and both pass a third.
				x := 400 + speed*height*t
				return []pose.Detection{figure(1, x, 500, 0.3), figure(2, x-2*height, 500, 0.3), figure(3, 1000+t, 500, 0)}
			}))
			if got.starts != 3 || len(got.firstSeen) > 0 {
				t.Errorf("%s at %v a second: %d starts of 3 people; problems %v", name, fps, got.starts, got.firstSeen)
			}
		}
	}
}

// crowd returns a function that admits the next frame of ten people who pace to and fro.
func crowd(tb testing.TB, edit jointEdit) func() {
	frames := edited(film(25, 8, func(t float64) (people []pose.Detection) {
		for i := range 10 {
			people = append(people, figure(int64(i+1), 100+70*math.Abs(t-4)+40*float64(i), 120+80*float64(i), 0))
		}
		return people
	}), edit)
	in := intake.New(camera)
	var frame pose.Frame
	next := func() {
		frame.Number++
		frame.Detections = frames[int(frame.Number)%len(frames)].Detections
		if _, err := in.Admit(&frame); err != nil {
			tb.Fatal(err)
		}
		in.NoteScored(true)
	}
	for range frames {
		next()
	}
	return next
}

var crowdEdits = map[string]jointEdit{"clean": scaled(1), "fractions": scaled(1. / 960), "sideways": transposed}

func TestAFrameAllocatesNothing(t *testing.T) {
	for name, edit := range crowdEdits {
		next := crowd(t, edit)
		allocations := testing.AllocsPerRun(1, func() {
			for range 200 {
				next()
			}
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations in 200 frames", name, allocations)
		}
	}
}

func BenchmarkAdmit(b *testing.B) {
	for name, edit := range crowdEdits {
		b.Run(name, func(b *testing.B) {
			next := crowd(b, edit)
			b.ReportAllocs()
			for b.Loop() {
				next()
			}
		})
	}
}
