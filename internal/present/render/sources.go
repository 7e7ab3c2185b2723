package render

import (
	"context"
	"errors"
	"iter"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

var errPastLast = errors.New("past the last frame")

// AddScored appends the frames numbered first to last, with the poses that the model expected.
// The earlier frames are scored too, so that each score is the one that a whole stream gets.
func (c *Clip) AddScored(
	ctx context.Context, scorer *pipeline.Scorer, config pipeline.Config, frames iter.Seq2[pose.Frame, error],
	first, last int64,
) error {
	playback := pipeline.Playback{Batch: pipeline.Batch{Config: config}}
	err := scorer.Play(ctx, playback, frames, func(frame *pose.Frame, result *pipeline.Result) error {
		if frame.Number > last {
			return errPastLast
		}
		if frame.Number >= first {
			result.ExplainAll()
			c.Add(frame, result)
		}
		return nil
	})
	if errors.Is(err, errPastLast) {
		return nil
	}
	return err
}
