package tracker_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

const tick = 40 * time.Millisecond

// follow tracks a scene, each frame as spoil leaves it and in a random order.
func follow(s *scene.Scene, seconds float64, spoil func(*pose.Frame, *rand.Rand)) tracker.Accuracy {
	tracks, random := tracker.New(tracker.Config{}), rand.New(rand.NewPCG(1, 2))
	var identities tracker.Identities
	for frame := range s.Frames(int(seconds * s.FPS())) {
		spoil(&frame, random)
		d := frame.Detections
		random.Shuffle(len(d), func(i, j int) { d[i], d[j] = d[j], d[i] })
		for i, label := range tracks.Update(s.Time(frame.Number), d) {
			identities.Add(d[i].Track, label.Track)
		}
	}
	return identities.Accuracy()
}

func shifted(d pose.Detection, x, y float32) pose.Detection {
	for j := range d.Skeleton {
		d.Skeleton[j].X += x
		d.Skeleton[j].Y += y
	}
	return d
}

func shiftAll(frame *pose.Frame, x, y float64) {
	for i, d := range frame.Detections {
		frame.Detections[i] = shifted(d, float32(x), float32(y))
	}
}

// somebody is one skeleton about 100 pixels tall.
func somebody() pose.Detection {
	return scene.New(scene.Config{Actors: []scene.Actor{{Act: scene.Poster}}}).Frame(0).Detections[0]
}

func TestScenes(t *testing.T) {
	troubles := map[string]func(*pose.Frame, *rand.Rand){
		"none": func(*pose.Frame, *rand.Rand) {},
		"lost people and joints": func(frame *pose.Frame, random *rand.Rand) {
			frame.Detections = slices.DeleteFunc(frame.Detections, func(pose.Detection) bool { return random.IntN(8) == 0 })
			for i := range frame.Detections {
				for range 4 {
					frame.Detections[i].Skeleton[random.IntN(pose.Joints)] = pose.Joint{}
				}
			}
		},
		"shake": func(frame *pose.Frame, random *rand.Rand) {
			shiftAll(frame, 25*random.NormFloat64(), 25*random.NormFloat64())
		},
		"pan":  func(frame *pose.Frame, _ *rand.Rand) { shiftAll(frame, 400*math.Sin(float64(frame.Number)/12), 0) },
		"jolt": func(frame *pose.Frame, _ *rand.Rand) { shiftAll(frame, 130*float64(frame.Number/10%2), 0) },
	}
	actors := []scene.Actor{
		{Act: scene.Run, From: time.Second},
		{Act: scene.Fall, From: 2 * time.Second},
		{Act: scene.Flail},
	}
	for name, trouble := range troubles {
		for _, fps := range []float64{5, 12, 25, 60} {
			var got tracker.Accuracy
			for seed := range uint64(5) {
				got = got.Plus(follow(scene.New(scene.Config{Seed: seed, FPS: fps, Walkers: 5, Actors: actors}), 4, trouble))
			}
			if got.IDF1() < 0.96 {
				t.Errorf("%s, %v frames a second: %+v, want IDF1 0.96", name, fps, got)
			}
		}
	}
}

func TestResolutionDoesNotMatter(t *testing.T) {
	for _, resolution := range []pose.Resolution{{Width: 214, Height: 120}, {Width: 7680, Height: 4320}} {
		got := follow(
			scene.New(scene.Config{Resolution: resolution, FPS: 8, Walkers: 8}),
			4,
			func(*pose.Frame, *rand.Rand) {},
		)
		if got.Kept != got.Poses {
			t.Errorf("%v: %+v", resolution, got)
		}
	}
}

func TestOcclusionIsSurvived(t *testing.T) {
	for seed := range uint64(10) {
		s := scene.New(
			scene.Config{
				Seed:       seed,
				Walkers:    4,
				Actors:     []scene.Actor{{Act: scene.Run}},
				Resolution: pose.Resolution{Width: 4000, Height: 480},
			},
		)
		got := follow(s, 3, func(frame *pose.Frame, _ *rand.Rand) {
			if frame.Number >= 25 && frame.Number < 25+35 {
				frame.Detections = frame.Detections[2:] // the runner and a walker, for 1.4 seconds
			}
		})
		if got.Switches > 0 {
			t.Errorf("seed %d: %+v", seed, got)
		}
	}
}

func TestFastNewcomerIsHeld(t *testing.T) {
	for _, fps := range []int{5, 10, 25, 60} {
		tracks, step := tracker.New(tracker.Config{}), time.Second/time.Duration(fps)
		for n := range 60 {
			detections := []pose.Detection{shifted(somebody(), 0, 300)}
			if n >= 50 { // five body heights a second, in a scene that has been still
				detections = append(detections, shifted(somebody(), float32((n-50)*500/fps), 0))
			}
			if labels := tracks.Update(time.Duration(n)*step, detections); n >= 50 && labels[1].Track != 2 {
				t.Fatalf("%d frames a second, frame %d: %+v", fps, n, labels)
			}
		}
	}
}

func TestLifeCycle(t *testing.T) {
	faint, half := somebody(), shifted(somebody(), 2, -2)
	for j := range faint.Skeleton {
		faint.Skeleton[j].Confidence /= 5
	}
	clear(half.Skeleton[pose.LeftKnee:])
	kept, born, dropped := tracker.Label{Track: 1}, tracker.Label{Track: 1, Fresh: true}, tracker.Label{}
	tracks := tracker.New(tracker.Config{})
	for _, step := range []struct {
		name       string
		at         time.Duration
		detections []pose.Detection
		want       []tracker.Label
		ended      []int64
	}{
		{"faint or empty starts nothing", 0, []pose.Detection{faint, {}}, []tracker.Label{dropped, dropped}, nil},
		{"the fuller of two skeletons starts", tick, []pose.Detection{half, somebody()}, []tracker.Label{dropped, born}, nil},
		{"faint continues", 2 * tick, []pose.Detection{faint}, []tracker.Label{kept}, nil},
		{"a duplicate raises no doubt", 3 * tick, []pose.Detection{somebody(), half}, []tracker.Label{kept, dropped}, nil},
		{"time stands still", 3 * tick, []pose.Detection{somebody()}, []tracker.Label{kept}, nil},
		{"time runs backwards", tick, []pose.Detection{somebody()}, []tracker.Label{kept}, nil},
		{"unseen", time.Second, nil, nil, nil},
		{"ended", 3 * time.Second, []pose.Detection{somebody()}, []tracker.Label{{Track: 2, Fresh: true}}, []int64{1}},
	} {
		if got := tracks.Update(
			step.at,
			step.detections,
		); !slices.Equal(got, step.want) ||
			!slices.Equal(tracks.Ended(), step.ended) {
			t.Fatalf("%s: labels %+v and ended %v, want %+v and %v", step.name, got, tracks.Ended(), step.want, step.ended)
		}
	}
}

func TestDoubtfulReturnIsFresh(t *testing.T) {
	for _, c := range []struct {
		name  string
		x     float32
		fresh bool
	}{{"where one of the twins was", -30, false}, {"midway between them", 0, true}} {
		tracks := tracker.New(tracker.Config{})
		for n := range 25 {
			tracks.Update(time.Duration(n)*tick, []pose.Detection{shifted(somebody(), -30, 0), shifted(somebody(), 30, 0)})
		}
		got := tracks.Update(40*tick, []pose.Detection{shifted(somebody(), c.x, 0)})[0]
		if got.Track > 2 || got.Fresh != c.fresh {
			t.Errorf("%s: %+v, want an old track with Fresh %v", c.name, got, c.fresh)
		}
	}
}

func TestFlowTellsTwinsApart(t *testing.T) {
	for vectors, want := range map[int]int64{0: 1, 1: 2, pose.Joints: 2} {
		tracks := tracker.New(tracker.Config{})
		twins := []pose.Detection{somebody(), shifted(somebody(), 150, 0)}
		for n := range 5 {
			tracks.Update(time.Duration(n)*tick, twins)
		}
		// They trade places, which only the flow reveals.
		twins[0].Flow = slices.Repeat([]pose.Vector{{X: -150}}, vectors)
		twins[1].Flow = slices.Repeat([]pose.Vector{{X: 150}}, vectors)
		if got := tracks.Update(5*tick, twins); got[0].Track != want || got[1].Track != 3-want {
			t.Errorf("%d vectors: %+v, want track %d first", vectors, got, want)
		}
	}
}

func TestTracksStayBoundedWhenTimeStops(t *testing.T) {
	tracks := tracker.New(tracker.Config{})
	for n := range 2000 {
		tracks.Update(0, []pose.Detection{shifted(somebody(), float32(n)*500, 0)})
	}
	if tracks.Len() > 300 {
		t.Errorf("%d tracks are held", tracks.Len())
	}
}

// After any nonsense, ids stay unique within a frame and ordinary people are tracked again.
func TestNonsenseLeavesNoTrace(t *testing.T) {
	values := []float32{0, 1, -1, 50, 300, 1e-30, 1e6, 1e18, -3e38, float32(math.Inf(1)), float32(math.NaN())}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		value := func() float32 { return values[random.IntN(2+int(seed)%(len(values)-1))] }
		tracks := tracker.New(tracker.Config{})
		for range 30 {
			detections := make([]pose.Detection, random.IntN(6))
			for i := range detections {
				for range random.IntN(20) {
					detections[i].Skeleton[random.IntN(pose.Joints)] = pose.Joint{X: value(), Y: value(), Confidence: 1}
				}
				detections[i].Flow = slices.Repeat([]pose.Vector{{X: value()}}, random.IntN(3))
			}
			seen := map[int64]bool{}
			for _, label := range tracks.Update(time.Duration(random.Int64N(1<<random.IntN(33))), detections) {
				if label.Track != tracker.None && seen[label.Track] {
					t.Fatalf("seed %d: track %d twice in a frame", seed, label.Track)
				}
				seen[label.Track] = true
			}
		}
		s := scene.New(scene.Config{Seed: 1, Walkers: 3})
		var identities tracker.Identities
		for frame := range s.Frames(50) {
			for i, label := range tracks.Update(time.Hour+s.Time(frame.Number), frame.Detections) {
				identities.Add(frame.Detections[i].Track, label.Track)
			}
		}
		if got := identities.Accuracy(); got.Kept != got.Poses {
			t.Fatalf("seed %d: afterwards %+v", seed, got)
		}
	}
}

func TestIdentities(t *testing.T) {
	var identities tracker.Identities
	// Person 7 is mostly track 1, but the best pairing gives that to person 8: 2 + 2 beats 3 + 0.
	for _, given := range [][2]int64{{7, 1}, {7, 1}, {7, 1}, {7, tracker.None}, {7, 2}, {7, 2}, {8, 1}, {8, 1}} {
		identities.Add(given[0], given[1])
	}
	if got, want := identities.Accuracy(), (tracker.Accuracy{Poses: 8, Kept: 4, Switches: 1}); got != want ||
		got.IDF1() != 0.5 {
		t.Errorf("got %+v with IDF1 %v, want %+v and 0.5", got, got.IDF1(), want)
	}
}

func TestFallKeepsItsHistory(t *testing.T) {
	for _, fps := range []float64{5, 8, 25, 60} {
		for seed := range uint64(5) {
			s := scene.New(scene.Config{Seed: seed, FPS: fps, Actors: []scene.Actor{{Act: scene.Fall, From: 2 * time.Second}}})
			tracks := tracker.New(tracker.Config{})
			for frame := range s.Frames(int(4 * fps)) {
				if got := tracks.Update(s.Time(frame.Number), frame.Detections)[0]; frame.Number > 0 &&
					got != (tracker.Label{Track: 1}) {
					t.Errorf("%v frames a second, seed %d, frame %d: %+v", fps, seed, frame.Number, got)
				}
			}
		}
	}
}

func TestEmptyFramesBetweenEstimatesChangeNothing(t *testing.T) {
	s := scene.New(scene.Config{Walkers: 6, Actors: []scene.Actor{{Act: scene.Fall, From: time.Second}, {Act: scene.Run}}})
	sparse, padded := tracker.New(tracker.Config{}), tracker.New(tracker.Config{})
	for frame := range s.Frames(200) {
		at := s.Time(frame.Number)
		if frame.Number%5 != 0 {
			padded.Update(at, nil)
			continue
		}
		got, want := padded.Update(at, frame.Detections), sparse.Update(at, frame.Detections)
		if !slices.Equal(got, want) {
			t.Fatalf("frame %d: got %+v, want %+v", frame.Number, got, want)
		}
	}
}
