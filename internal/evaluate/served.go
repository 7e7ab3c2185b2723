package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/dataset"
	"github.com/skelwatch/skelwatch/internal/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// scoreServed scores one video under the live or the batch protocol, through the pipeline that the server uses.
func scoreServed(ctx context.Context, scorer *pipeline.Scorer, video *dataset.Video, o Options) (Scored, error) {
	scored := newScored(video, o)
	// A frame counts once it has been sent.
	scored.Ignored = slices.Repeat([]bool{true}, len(video.Mask))
	score := scoreLive
	if o.Protocol == Batch {
		score = scoreBatch
	}
	err := score(ctx, scorer, video, o, func(frame *pose.Frame, result *pipeline.Result) {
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
	})
	return scored, err
}

func scoreLive(ctx context.Context, scorer *pipeline.Scorer, video *dataset.Video, o Options, take func(*pose.Frame, *pipeline.Result)) error {
	stream, err := scorer.NewStream(o.config(video))
	if err != nil {
		return err
	}
	for frame, err := range o.frames(video) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		result, err := stream.Score(&frame)
		if err != nil {
			return fmt.Errorf("frame %d: %w", o.source(video, frame.Number), err)
		}
		take(&frame, result)
	}
	return nil
}

func scoreBatch(ctx context.Context, scorer *pipeline.Scorer, video *dataset.Video, o Options, take func(*pose.Frame, *pipeline.Result)) error {
	var frames []pose.Frame
	results, err := scorer.ScoreClip(ctx, pipeline.Batch{Config: o.config(video), Stride: o.Stride}, func(yield func(pose.Frame, error) bool) {
		for frame, err := range o.frames(video) {
			if frames = append(frames, frame); !yield(frame, err) {
				return
			}
		}
	})
	for i := range results {
		take(&frames[i], &results[i])
	}
	return err
}

func (o Options) config(video *dataset.Video) pipeline.Config {
	return pipeline.Config{Camera: video.Camera, Resolution: o.resolution(video), FPS: o.fps(video), Plain: o.Score == "plain", Retrack: o.Retrack}
}
