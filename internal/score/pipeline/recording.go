package pipeline

import (
	"context"
	"errors"
	"iter"
	"math"

	"github.com/skelwatch/skelwatch/pose"
)

// Recording is one video of normal movement.
type Recording struct {
	Config
	Frames iter.Seq2[pose.Frame, error]
	// KeepGaps has Segments leave a skeleton empty where the person was lost, instead of filling it in.
	KeepGaps bool
}

// Segments yields a recording's unbroken trajectories as a model of this resolution and rate is shown them.
// Their frames are numbered at that rate, from the recording's start.
func Segments(r Recording, resolution pose.Resolution, fps float64) iter.Seq2[pose.Trajectory, error] {
	return func(yield func(pose.Trajectory, error) bool) {
		stopped := errors.New("stopped")
		config, err := r.complete(fps)
		if err != nil {
			yield(pose.Trajectory{}, err)
			return
		}
		clip := segmenter{intake: newIntake(config), finish: func(appearances []appearance) error {
			resampler := newResampler(config.Resolution, resolution, fps)
			first := int64(math.Round(appearances[0].at.Seconds() * fps))
			rows := 2 + int((appearances[len(appearances)-1].at-appearances[0].at)/resampler.period)
			t := pose.Trajectory{Track: appearances[0].person.Track, Frames: make([]int64, 0, rows), Skeletons: make([]pose.Skeleton, 0, rows)}
			for i := range appearances {
				inGap := r.KeepGaps && i > 0 && (appearances[i].at-appearances[i-1].at).Seconds()*config.FPS > 1.5
				for row := range resampler.rows(&appearances[i].skeleton, appearances[i].at, i == 0) {
					if inGap && appearances[i].at-resampler.rowAt > seconds(0.5/config.FPS) {
						row = &pose.Skeleton{}
					}
					t.Frames, t.Skeletons = append(t.Frames, first+int64(len(t.Frames))), append(t.Skeletons, *row)
				}
			}
			if !yield(t, nil) {
				return stopped
			}
			return nil
		}}
		if err := clip.read(context.Background(), r.Frames, nil); err != nil && !errors.Is(err, stopped) {
			yield(pose.Trajectory{}, err)
		}
	}
}
