package evaluate

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/present/render"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// PaperErrors are a data set's frame errors as the published figures have them, before they are ranked within a camera.
type PaperErrors struct {
	shape  model.Shape
	videos []videoErrors
}

// videoErrors holds, for each frame, the highest error over its people. A frame with nobody has 0.
type videoErrors struct {
	Scored
	reconstruction, prediction []float64
}

// RunPaper runs the model once for all of the paper protocol's scores.
func RunPaper(ctx context.Context, data *dataset.Dataset, m *model.Model, o Options) (*PaperErrors, error) {
	workers := sync.Pool{New: func() any { return newPersonErrors(m) }}
	videos, err := eachVideo(ctx, data, o.Split, func(ctx context.Context, video *dataset.Video) (videoErrors, error) {
		worker := workers.Get().(*personErrors)
		defer workers.Put(worker)
		return worker.video(ctx, video, o)
	})
	return &PaperErrors{m.Shape, videos}, err
}

// Scores returns the frame scores from the "reconstruction" or the "prediction" errors, or under
// any other name from the sum of those that the model has. With several cameras, a score is the
// frame's quantile among its camera's.
func (p *PaperErrors) Scores(name string) ([]Scored, error) {
	if name == "reconstruction" && p.shape.PredictOnly || name == "prediction" && p.shape.Horizon == 0 {
		return nil, fmt.Errorf("the model makes no %s", name)
	}
	videos := make([]Scored, len(p.videos))
	for i, video := range p.videos {
		videos[i] = video.Scored
		videos[i].Scores = make([]float64, len(video.Labels))
		if name != "prediction" {
			floats.Add(videos[i].Scores, video.reconstruction)
		}
		if name != "reconstruction" {
			floats.Add(videos[i].Scores, video.prediction)
		}
	}
	if cameras := byCamera(videos); len(cameras) > 1 {
		for _, videos := range cameras {
			toQuantiles(videos)
		}
	}
	for _, video := range videos {
		if video.Clip != nil {
			showScores(video.Clip, video.Scores)
		}
	}
	return videos, nil
}

// toQuantiles replaces each score by the share of all the videos' scores that lie below it.
func toQuantiles(videos []Scored) {
	var all []float64
	for _, video := range videos {
		for frame, score := range video.Scores {
			if video.Counts(frame) {
				all = append(all, score)
			}
		}
	}
	slices.Sort(all)
	for _, video := range videos {
		for frame, score := range video.Scores {
			video.Scores[frame] = float64(sort.SearchFloat64s(all, score)) / float64(max(len(all)-1, 1))
		}
	}
}

// showScores puts the frame scores into a clip. The protocol gives people none on that scale,
// so they share the frame's in proportion to their errors.
func showScores(clip *render.Clip, scores []float64) {
	for i, score := range scores {
		frame := &clip.Frames[i]
		frame.Score, frame.Scored = float32(score), true
		var highest float32
		for _, person := range frame.People {
			highest = max(highest, person.Score)
		}
		for p := range frame.People {
			if highest > 0 {
				frame.People[p].Score = frame.Score * (frame.People[p].Score / highest)
			}
		}
	}
}

func (e *personErrors) video(ctx context.Context, video *dataset.Video, o Options) (videoErrors, error) {
	frames := len(video.Mask)
	v := videoErrors{newScored(video, o), make([]float64, frames), make([]float64, frames)}
	if v.Clip != nil {
		for number := range int64(frames) {
			v.Clip.Frames = append(v.Clip.Frames, render.Frame{Number: number, Time: timeOf(number, video)})
		}
	}
	people, err := o.trajectories(video)
	for i := 0; i < len(people) && err == nil; i++ {
		v.add(people[i], e.measure(people[i].Skeletons, o.Resolution(video)))
		err = ctx.Err()
	}
	return v, err
}

// add takes one person's errors, which are nil for a trajectory that is too short.
func (v *videoErrors) add(person pose.Trajectory, errors []rowErrors) {
	for row, frame := range person.Frames {
		var reconstruction, prediction float64
		if errors != nil {
			reconstruction = errors[row].reconstruction.value()
			prediction = errors[row].prediction.value()
		}
		v.reconstruction[frame] = max(v.reconstruction[frame], reconstruction)
		v.prediction[frame] = max(v.prediction[frame], prediction)
		if v.Clip != nil {
			shown := render.Person{
				Track:    person.Track,
				Skeleton: person.Skeletons[row],
				Score:    float32(reconstruction + prediction),
				Scored:   errors != nil,
			}
			v.Clip.Frames[frame].People = append(v.Clip.Frames[frame].People, shown)
		}
	}
}
