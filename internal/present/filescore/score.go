// Package filescore scores the videos of pose files, in this process or on a server, and writes the results.
package filescore

import (
	"context"
	"errors"
	"fmt"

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

// ErrSomeVideos is the error of a Run that left out some of several videos. What it wrote of the others is whole.
var ErrSomeVideos = errors.New("could not be scored")

// fatalError is a failure of the output or the server, which the next video would meet too.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// Run scores each video and hands it to the outputs. It passes a fault in one of several videos to warn, goes on
// with the others, and fails at the end.
func Run(
	ctx context.Context, scorer Scorer, videos []*posefile.Video, method Method, warn func(error), outputs ...Output,
) error {
	var failed []*posefile.Video
	for _, video := range videos {
		err := runVideo(ctx, scorer, video, method, outputs)
		if err == nil {
			continue
		}
		if len(videos) == 1 || ctx.Err() != nil || errors.As(err, &fatalError{}) {
			return err
		}
		// A fault that every video has, such as a missing --resolution, is told once.
		if video.Resolution == (pose.Resolution{}) && noneHasResolution(videos) {
			return err
		}
		warn(err)
		failed = append(failed, video)
	}
	if len(failed) > 0 {
		return fmt.Errorf("%d of %d videos %w; the first is %s", len(failed), len(videos), ErrSomeVideos, failed[0].Path)
	}
	return nil
}

func noneHasResolution(videos []*posefile.Video) bool {
	for _, video := range videos {
		if video.Resolution != (pose.Resolution{}) {
			return false
		}
	}
	return true
}

func runVideo(ctx context.Context, scorer Scorer, video *posefile.Video, method Method, outputs []Output) error {
	each := func(do func(Output) error) error {
		for _, output := range outputs {
			if err := do(output); err != nil {
				return fatalError{err}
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
