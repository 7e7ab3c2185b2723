// Package trackreport runs the tracker alone over pose files, and writes its tracks or measures them.
package trackreport

import (
	"context"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

// Visitor is given each frame with its detections' labels, which it must not keep.
type Visitor func(*pose.Frame, []tracker.Label) error

// Follow tracks a video from its start, whatever ids it has.
func Follow(ctx context.Context, video *posefile.Video, config tracker.Config, visit Visitor) error {
	tracks := tracker.New(config)
	clock := pose.Clock{FPS: video.FPS}
	for frame, err := range video.Frames() {
		if err != nil {
			return err
		}
		if err := visit(&frame, tracks.Update(clock.Advance(&frame), frame.Detections)); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
