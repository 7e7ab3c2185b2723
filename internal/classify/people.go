package classify

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Person is the verdict on one track.
type Person struct {
	Track int64 `json:"track"`
	Verdict
}

// Classify gives one verdict on all the people together, such as those in an event.
// They are in a camera's pixels and frame numbers. An fps of 0 means the model's.
func (c *Classifier) Classify(resolution pose.Resolution, fps float64, people ...pose.Trajectory) (Verdict, error) {
	var runs [][]pose.Skeleton
	for _, person := range people {
		tracks, err := Tracks(context.Background(), c.model, resolution, fps, framesOf(person))
		if err != nil {
			return Verdict{}, err
		}
		for _, track := range tracks {
			runs = append(runs, track.Runs...)
		}
	}
	return c.Verdict(Mean(c.Logits(runs, AllFolds))), nil
}

// People gives a verdict on each person in a clip, by rising track. Detections without ids are tracked.
func (c *Classifier) People(ctx context.Context, resolution pose.Resolution, fps float64, frames iter.Seq2[pose.Frame, error]) ([]Person, error) {
	tracks, err := Tracks(ctx, c.model, resolution, fps, frames)
	if err != nil {
		return nil, err
	}
	people := make([]Person, len(tracks))
	for i, track := range tracks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		people[i] = Person{track.ID, c.Verdict(Mean(c.Logits(track.Runs, AllFolds)))}
	}
	return people, nil
}

// Track is one person as the model is shown them.
type Track struct {
	ID int64
	// First and Last are the video's own frame numbers.
	First, Last int64
	// Runs are the unbroken stretches, in the model's resolution and rate.
	Runs [][]pose.Skeleton
}

// Tracks returns the people in a clip, by rising id.
func Tracks(ctx context.Context, m *model.Model, resolution pose.Resolution, fps float64, frames iter.Seq2[pose.Frame, error]) ([]Track, error) {
	origin, byID := int64(-1), map[int64]Track{}
	recording := pipeline.Recording{Config: pipeline.Config{Resolution: resolution, FPS: fps}, Frames: func(yield func(pose.Frame, error) bool) {
		for frame, err := range frames {
			if origin < 0 {
				origin = frame.Number
			}
			if !yield(frame, cmp.Or(err, ctx.Err())) {
				return
			}
		}
	}}
	inVideo := func(row int64) int64 { return origin + int64(math.Round(float64(row)*cmp.Or(fps, m.FPS)/m.FPS)) }
	for run, err := range pipeline.Segments(recording, m.Resolution, m.FPS) {
		if err != nil {
			return nil, err
		}
		track, known := byID[run.Track]
		if !known {
			track = Track{ID: run.Track, First: inVideo(run.Frames[0])}
		}
		track.Last, track.Runs = inVideo(run.Frames[len(run.Frames)-1]), append(track.Runs, run.Skeletons)
		byID[run.Track] = track
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b Track) int { return cmp.Compare(a.ID, b.ID) }), nil
}

func framesOf(t pose.Trajectory) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		for i, number := range t.Frames {
			if !yield(pose.Frame{Number: number, Detections: []pose.Detection{{Skeleton: t.Skeletons[i], Track: t.Track, Tracked: true}}}, nil) {
				return
			}
		}
	}
}
