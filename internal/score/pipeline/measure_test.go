package pipeline

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// numbers lists all that a measurement holds.
func (m *measurement) numbers() []float32 {
	o := m.observation()
	return slices.Concat([]float32{o.Age, o.Error, m.ActEvidence}, o.Motion[:], o.Gait[:], o.Place[:], m.Acts[:])
}

// measureInBatch returns each frame's measurements.
func measureInBatch(t *testing.T, scorer *Scorer, config Config, frames []pose.Frame) (measured [][]*measurement) {
	var c *clip
	sequence := func(yield func(pose.Frame, error) bool) {
		for n := 0; n < len(frames) && yield(frames[n], nil); n++ {
		}
	}
	err := scorer.withJob(t.Context(), Batch{Config: config}, func(j *job) error {
		c = j.newClip()
		return c.read(sequence, func(*intake.Frame) bool { return true })
	})
	if err != nil {
		t.Fatal(err)
	}
	byPerson := map[*Person]*measurement{}
	for _, track := range c.tracks {
		for _, s := range track.sightings {
			byPerson[s.person] = s.measurement
		}
	}
	measured = make([][]*measurement, len(c.results))
	for n, r := range c.results {
		for i := range r.People {
			measured[n] = append(measured[n], byPerson[&r.People[i]])
		}
	}
	return measured
}

func TestLiveAndBatchMeasureTheSame(t *testing.T) {
	scorer, err := New(model.Default())
	if err != nil {
		t.Fatal(err)
	}
	for _, fps := range []float64{8, 25, 60} {
		actors := []scene.Actor{{Act: scene.Run, From: time.Second}, {Act: scene.Fall, From: 2 * time.Second}}
		street := scene.New(scene.Config{FPS: fps, Walkers: 8, Actors: actors})
		frames := slices.Collect(street.Frames(int(6 * fps)))
		// One gap is filled in, and one cuts the tracks.
		frames = slices.Concat(frames[:int(fps)], frames[int(1.3*fps):int(3*fps)], frames[int(4*fps):])
		config := Config{Resolution: street.Resolution(), FPS: fps}

		inBatch := measureInBatch(t, scorer, config, frames)
		stream, _ := scorer.NewStream(config)
		compared := 0
		for n := range frames {
			if _, err := stream.Score(&frames[n]); err != nil {
				t.Fatal(err)
			}
			for i, live := range stream.current.measurements {
				if !live.scorable {
					continue
				}
				compared++
				// Tiles of another width may round differently.
				same := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }
				got, want := inBatch[n][i].numbers(), live.numbers()
				if !slices.EqualFunc(got, want, same) {
					t.Fatalf("%v a second, frame %d, person %d:\nbatch %v\n live %v", fps, n, i, got, want)
				}
			}
		}
		if compared < 8*len(frames) {
			t.Errorf("%v a second: only %d measurements", fps, compared)
		}
	}
}
