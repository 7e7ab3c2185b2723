// Package trackreport runs the tracker alone over pose files, and writes its tracks or measures them.
package trackreport

import (
	"context"
	"time"

	"github.com/skelwatch/skelwatch/internal/posefile"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

// Visitor is given each frame with its detections' labels, which it must not keep.
type Visitor func(*pose.Frame, []tracker.Label) error

// Follow tracks a video from its start, whatever ids it has.
func Follow(ctx context.Context, video *posefile.Video, config tracker.Config, visit Visitor) error {
	tracks := tracker.New(config)
	var previous pose.Frame
	var at time.Duration
	for frame, err := range video.Frames() {
		if err != nil {
			return err
		}
		if frame.Time.IsZero() || previous.Time.IsZero() {
			at += time.Duration(float64(frame.Number-previous.Number) / video.FPS * float64(time.Second))
		} else {
			at += frame.Time.Sub(previous.Time)
		}
		previous = frame
		if err := visit(&frame, tracks.Update(at, frame.Detections)); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
