// Package filescore scores the videos of pose files, in this process or on a server, and writes the results.
package filescore

import (
	"context"
	"slices"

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
	// Classify says what kind of act the people's is, taken together. Their frame numbers rise by fps a second.
	// It returns nil if the model has no classifier.
	Classify(ctx context.Context, video *posefile.Video, fps float64, people []pose.Trajectory) (*classify.Verdict, error)
}

// Output takes the scores of one video after another. A video that fails midway gets no End.
type Output interface {
	Begin(video *posefile.Video) error
	Add(frame *pose.Frame, result *pipeline.Result) error
	End() error
}

// Run scores each video and hands it to the outputs. One of several that cannot be read is named and skipped,
// which the input remembers.
func Run(ctx context.Context, scorer Scorer, videos []*posefile.Video, method Method, outputs ...Output) error {
	// A flag that is missing for all the videos is told once.
	hasResolution := func(v *posefile.Video) bool { return v.Resolution != pose.Resolution{} }
	if len(videos) > 0 && !slices.ContainsFunc(videos, hasResolution) {
		if err := videos[0].RequireResolution(); err != nil {
			return err
		}
	}
	for _, video := range videos {
		if err := video.Skip(runVideo(ctx, scorer, video, method, outputs)); err != nil {
			return err
		}
	}
	return nil
}

func runVideo(ctx context.Context, scorer Scorer, video *posefile.Video, method Method, outputs []Output) error {
	each := func(do func(Output) error) error {
		for _, output := range outputs {
			if err := do(output); err != nil {
				return err
			}
		}
		return nil
	}
	if err := video.RequireResolution(); err != nil {
		return err
	}
	if err := each(func(o Output) error { return o.Begin(video) }); err != nil {
		return err
	}
	err := scorer.Score(ctx, video, method, func(frame *pose.Frame, result *pipeline.Result) error {
		return each(func(o Output) error { return o.Add(frame, result) })
	})
	if err != nil {
		return err
	}
	return each(Output.End)
}
