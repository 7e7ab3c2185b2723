package evaluate

import (
	"context"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// scoreServed scores one video under the live or the batch protocol, through the pipeline that the server uses.
func scoreServed(ctx context.Context, scorer *pipeline.Scorer, video *dataset.Video, o Options) (Scored, error) {
	scored := newScored(video, o)
	// A frame counts once it has been sent.
	scored.Ignored = slices.Repeat([]bool{true}, len(video.Mask))
	batch := pipeline.Batch{Config: o.config(video), Stride: o.Stride}
	playback := pipeline.Playback{Batch: batch, Whole: o.Protocol == Batch}
	err := scorer.Play(ctx, playback, o.Frames(video), func(frame *pose.Frame, result *pipeline.Result) error {
		source := o.source(video, frame.Number)
		scored.Ignored[source] = video.Ignored != nil && video.Ignored[source]
		scored.Scores[source] = math.NaN()
		if result.Scored {
			scored.Scores[source] = float64(result.Score)
		}
		if clip := scored.Clip; clip != nil {
			clip.Add(frame, result)
			clip.Frames[len(clip.Frames)-1].Number = source
		}
		return nil
	})
	return scored, err
}

func (o Options) config(video *dataset.Video) pipeline.Config {
	return pipeline.Config{
		Camera:       video.Camera,
		Resolution:   o.Resolution(video),
		FPS:          o.FPS(video),
		AxesDeclared: video.AxesDeclared,
		Plain:        o.Score == "plain",
		LeaveOut:     o.LeaveOut,
		Retrack:      o.Retrack,
	}
}
