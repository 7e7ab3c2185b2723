package adapt

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// split returns every fifth minute of the recordings, which is held out, or else the rest.
func split(recordings []pipeline.Recording, heldOut bool) (parts []pipeline.Recording) {
	const every = 5
	for _, r := range recordings {
		frames := func(yield func(pose.Frame, error) bool) {
			for frame, err := range r.Frames {
				minute := int(float64(frame.Number) / r.FPS / time.Minute.Seconds())
				if (err != nil || (minute%every == every-1) == heldOut) && !yield(frame, err) {
					return
				}
			}
		}
		parts = append(parts, pipeline.Recording{Config: r.Config, Frames: frames})
	}
	return parts
}

// samplePeople returns a reservoir sample of pieces of the recorded people, which bounds the memory,
// and how long all the people were in view.
func samplePeople(
	ctx context.Context, recordings []pipeline.Recording,
) (sample []*acttrain.Video, inView time.Duration, _ error) {
	const pieces, pieceRows = 2000, 10 * acts.FPS
	random := rand.New(rand.NewPCG(0, 0))
	seen := 0
	for _, r := range recordings {
		r.Stitch = true
		for track, err := range pipeline.Segments(r, r.Resolution, acts.FPS) {
			if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, 0, fmt.Errorf("a recording of %q: %w", r.Camera, err)
			}
			inView += time.Duration(len(track.Skeletons)) * time.Second / acts.FPS
			for piece := range slices.Chunk(track.Skeletons, pieceRows) {
				video := &acttrain.Video{
					Origin: acttrain.Origin{Source: r.Camera, Label: acttrain.Normal},
					Tracks: []pose.Trajectory{{Skeletons: slices.Clone(piece)}},
				}
				seen++
				if len(sample) < pieces {
					sample = append(sample, video)
				} else if i := random.IntN(seen); i < pieces {
					sample[i] = video
				}
			}
		}
	}
	return sample, inView.Round(time.Second), nil
}
