package pipeline_test

import (
	"iter"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

var camera = pipeline.Config{Resolution: pose.Resolution{Width: 856, Height: 480}, FPS: 25}

func plain(config pipeline.Config) pipeline.Config {
	config.Plain = true
	return config
}

// must is for calls whose failure is a mistake in the test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var embedded = sync.OnceValue(func() *pipeline.Scorer { return must(pipeline.New(must(model.Load("")))) })

// untrained is a small model, for tests in which accuracy plays no part.
func untrained(seed uint64) *model.Model {
	shape := model.Shape{Architecture: model.MPED, Window: 4, Horizon: 3, HiddenGlobal: 2, HiddenLocal: 2}
	return must(model.New(shape, camera.Resolution, 25, seed))
}

func film(config scene.Config, count int) []pose.Frame {
	return slices.Collect(scene.New(config).Frames(count))
}

// withIDs has the frames send their true ids.
func withIDs(frames []pose.Frame) []pose.Frame {
	for _, frame := range frames {
		for i := range frame.Detections {
			frame.Detections[i].Tracked = true
		}
	}
	return frames
}

func sequence(frames []pose.Frame) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		for _, frame := range frames {
			if !yield(frame, nil) {
				return
			}
		}
	}
}

func live(scorer *pipeline.Scorer, config pipeline.Config, frames []pose.Frame) (results []pipeline.Result) {
	stream := must(scorer.NewStream(config))
	for i := range frames {
		results = append(results, must(stream.Score(&frames[i])).Clone())
	}
	return results
}

func near(got, want, tolerance float32) bool {
	return math.Abs(float64(got-want)) <= float64(tolerance)
}

// wantSame compares two runs. The tolerance is absolute.
func wantSame(t *testing.T, got, want []pipeline.Result, tolerance float32) {
	t.Helper()
	samePerson := func(a, b pipeline.Person) bool {
		return a.Track == b.Track && a.Scored == b.Scored && near(a.Score, b.Score, tolerance)
	}
	if len(got) != len(want) {
		t.Fatalf("%d results, want %d", len(got), len(want))
	}
	for i := range want {
		if got[i].Scored != want[i].Scored || !near(got[i].Score, want[i].Score, tolerance) ||
			!slices.EqualFunc(got[i].People, want[i].People, samePerson) {
			t.Fatalf("result %d:\n got %+v\nwant %+v", i, got[i], want[i])
		}
	}
}

// meanScore is that of one detection's index, over the results in which it is scored.
func meanScore(results []pipeline.Result, detection int) float32 {
	var sum, count float32
	for _, r := range results {
		if p := r.People[detection]; p.Scored {
			sum, count = sum+p.Score, count+1
		}
	}
	return sum / count
}
