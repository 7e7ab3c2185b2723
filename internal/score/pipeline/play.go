package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/skelwatch/skelwatch/pose"
)

// Playback says how to score a recording: as a new Stream of its Config would, or with Whole as ScoreClip does.
type Playback struct {
	Batch
	Whole bool
}

// Visitor is given each frame as it was scored, with its result, which it must not keep. An error ends the playback.
type Visitor func(*pose.Frame, *Result) error

// Play scores a recording afresh.
func (s *Scorer) Play(ctx context.Context, p Playback, frames iter.Seq2[pose.Frame, error], visit Visitor) error {
	if p.Whole {
		return s.playWhole(ctx, p.Batch, frames, visit)
	}
	stream, err := s.NewStream(p.Config)
	if err != nil {
		return err
	}
	for frame, err := range frames {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		result, err := stream.Score(&frame)
		if err != nil {
			return fmt.Errorf("frame %d: %w", frame.Number, err)
		}
		frame = cloneFrame(result.Admitted)
		if err := visit(&frame, result); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scorer) playWhole(ctx context.Context, batch Batch, frames iter.Seq2[pose.Frame, error], visit Visitor) error {
	var kept []pose.Frame
	results, err := s.scoreClip(ctx, batch, frames, func(frame *pose.Frame) { kept = append(kept, cloneFrame(frame)) })
	for i := 0; err == nil && i < len(results); i++ {
		err = visit(&kept[i], &results[i])
	}
	return err
}

func cloneFrame(frame *pose.Frame) pose.Frame {
	clone := *frame
	clone.Detections = slices.Clone(frame.Detections)
	return clone
}
