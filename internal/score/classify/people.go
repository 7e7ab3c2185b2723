package classify

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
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
	var all runningMean
	for _, person := range people {
		var runs [][]pose.Skeleton
		for run, err := range Runs(context.Background(), c.model, resolution, fps, framesOf(person)) {
			if err != nil {
				return Verdict{}, err
			}
			runs = append(runs, run.Skeletons)
		}
		all = all.add(c.Logits(runs, AllFolds))
	}
	return c.Verdict(all.mean), nil
}

// People gives a verdict on each person in a clip, by rising track. Detections without ids are tracked.
func (c *Classifier) People(
	ctx context.Context, resolution pose.Resolution, fps float64, frames iter.Seq2[pose.Frame, error],
) (people []Person, _ error) {
	means := map[int64]runningMean{}
	// Only a recipe that reads a person as a whole needs their runs kept.
	kept := map[int64][][]pose.Skeleton{}
	for run, err := range Runs(ctx, c.model, resolution, fps, frames) {
		if err != nil {
			return nil, err
		}
		if c.Recipe == Acts {
			kept[run.Track] = append(kept[run.Track], run.Skeletons)
		} else {
			means[run.Track] = means[run.Track].add(c.Logits([][]pose.Skeleton{run.Skeletons}, AllFolds))
		}
	}
	for track, runs := range kept {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		means[track] = runningMean{}.add(c.Logits(runs, AllFolds))
	}
	for _, track := range slices.Sorted(maps.Keys(means)) {
		people = append(people, Person{track, c.Verdict(means[track].mean)})
	}
	return people, nil
}

// Mean pools windows' logits into their trajectory's. It is nil for no windows.
func Mean(logits [][]float64) []float64 { return runningMean{}.add(logits).mean }

// runningMean is the mean of windows' logits.
type runningMean struct {
	mean    []float64
	windows float64
}

func (p runningMean) add(logits [][]float64) runningMean {
	for _, window := range logits {
		p.windows++
		if p.mean == nil {
			p.mean = make([]float64, len(window))
		}
		floats.Scale(1-1/p.windows, p.mean)
		floats.AddScaled(p.mean, 1/p.windows, window)
	}
	return p
}

// Run is an unbroken stretch of one person, in the model's resolution and rate.
type Run struct {
	Track int64
	// First and Last are the video's own frame numbers.
	First, Last int64
	Skeletons   []pose.Skeleton
}

// Runs yields the people in a clip as the pipeline shows them to the model. A person's runs come in order.
func Runs(
	ctx context.Context, m *model.Model, resolution pose.Resolution, fps float64, frames iter.Seq2[pose.Frame, error],
) iter.Seq2[Run, error] {
	return func(yield func(Run, error) bool) {
		firstFrame := int64(-1)
		recording := pipeline.Recording{Config: pipeline.Config{Resolution: resolution, FPS: fps}}
		recording.Frames = func(yield func(pose.Frame, error) bool) {
			for frame, err := range frames {
				if firstFrame < 0 {
					firstFrame = frame.Number
				}
				if !yield(frame, cmp.Or(err, ctx.Err())) {
					return
				}
			}
		}
		// frameOf takes a time step at the model's rate to the video's frame number.
		frameOf := func(step int64) int64 { return firstFrame + int64(math.Round(float64(step)*cmp.Or(fps, m.FPS)/m.FPS)) }
		for t, err := range pipeline.Segments(recording, m.Resolution, m.FPS) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				yield(Run{}, err)
				return
			}
			if !yield(Run{t.Track, frameOf(t.Frames[0]), frameOf(t.Frames[len(t.Frames)-1]), t.Skeletons}, nil) {
				return
			}
		}
	}
}

func framesOf(t pose.Trajectory) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		detections := make([]pose.Detection, 1)
		for i, number := range t.Frames {
			detections[0] = pose.Detection{Skeleton: t.Skeletons[i], Track: t.Track, Tracked: true}
			if !yield(pose.Frame{Number: number, Detections: detections}, nil) {
				return
			}
		}
	}
}
