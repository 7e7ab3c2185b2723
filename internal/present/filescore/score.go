// Package filescore scores the videos of pose files, in this process or on a server, and writes the results.
package filescore

import (
	"context"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// Method says how to score. The zero value gives the default live score.
type Method struct {
	// Batch lets a frame's score draw on later frames, with a window every Stride rows.
	Batch  bool
	Stride int
	Plain  bool
	// Retrack ignores the input's ids.
	Retrack bool
	// Explain makes sure that the results can explain their people.
	Explain bool
}

// Scorer is Local or Remote. With one checkpoint they give equal results.
type Scorer interface {
	// Score starts afresh and calls visit for each frame of the video, in order.
	Score(ctx context.Context, video *posefile.Video, method Method, visit pipeline.Visitor) error
	// Classify says what kind of act the person's is. Without a classifier the verdict is empty.
	Classify(ctx context.Context, video *posefile.Video, person pose.Trajectory) (classify.Verdict, error)
}

// Output takes the scores of one video after another.
type Output interface {
	Begin(video *posefile.Video) error
	Add(frame *pose.Frame, result *pipeline.Result) error
	End() error
}

// Run scores each video and hands it to the outputs.
func Run(ctx context.Context, scorer Scorer, videos []*posefile.Video, method Method, outputs ...Output) error {
	each := func(do func(Output) error) error {
		for _, output := range outputs {
			if err := do(output); err != nil {
				return err
			}
		}
		return nil
	}
	for _, video := range videos {
		if err := video.RequireResolution(); err != nil {
			return err
		}
		err := each(func(o Output) error { return o.Begin(video) })
		if err == nil {
			err = scorer.Score(ctx, video, method, func(frame *pose.Frame, result *pipeline.Result) error {
				return each(func(o Output) error { return o.Add(frame, result) })
			})
		}
		if err == nil {
			err = each(Output.End)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
