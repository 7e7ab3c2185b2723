package render

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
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

// FromEvent returns an event's frames numbered first to last. Only its peak has an expected pose.
func FromEvent(event *skelwatchv1.Event, first, last int64) (*Clip, error) {
	stored := event.GetClip()
	if stored == nil {
		return nil, fmt.Errorf("event %s: its skeletons are no longer stored", event.GetId())
	}
	clip := &Clip{Title: event.GetCamera(), Resolution: pose.Resolution{Width: int(stored.Width), Height: int(stored.Height)}, Level: event.GetLevel()}
	if err := clip.Resolution.Validate(); err != nil {
		return nil, fmt.Errorf("event %s: %w", event.GetId(), err)
	}
	for _, f := range stored.Frames {
		if f.Number < first || f.Number > last {
			continue
		}
		frame := Frame{Number: f.Number, Time: time.Duration(f.Seconds * float64(time.Second))}
		for _, p := range f.People {
			person := Person{Track: p.Track, Skeleton: wire.Skeleton(p.Joints), Score: p.GetScore(), Scored: p.Score != nil}
			if predicted := event.GetExplanation().GetPredictedJoints(); len(predicted) > 0 && f.Number == event.PeakFrame && p.Track == event.Track {
				person.Expected = new(wire.Skeleton(predicted))
			}
			frame.Score = max(frame.Score, person.Score)
			frame.Scored = frame.Scored || person.Scored
			frame.People = append(frame.People, person)
		}
		clip.Frames = append(clip.Frames, frame)
	}
	return clip, nil
}
