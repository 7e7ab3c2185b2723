package filescore

import (
	"context"
	"fmt"

	"github.com/skelwatch/skelwatch/internal/classify"
	"github.com/skelwatch/skelwatch/internal/pipeline"
	"github.com/skelwatch/skelwatch/internal/posefile"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Local scores in this process.
type Local struct {
	scorer     *pipeline.Scorer
	classifier *classify.Classifier
}

// NewLocal loads a checkpoint, or the embedded model when path is empty.
func NewLocal(path string) (*Local, error) {
	m, err := model.Load(path)
	if err != nil {
		return nil, err
	}
	var l Local
	if l.scorer, err = pipeline.New(m); err != nil {
		return nil, err
	}
	l.classifier, err = classify.FromModel(m)
	return &l, err
}

// Score implements Scorer.
func (l *Local) Score(ctx context.Context, video *posefile.Video, method Method, visit func(Scored) error) error {
	config := pipeline.Config{Camera: video.Camera, Resolution: video.Resolution, FPS: video.FPS, Plain: method.Plain, Retrack: method.Retrack}
	if method.Batch {
		return l.scoreClip(ctx, video, pipeline.Batch{Config: config, Stride: method.Stride, Explain: method.Explain}, visit)
	}
	stream, err := l.scorer.NewStream(config)
	if err != nil {
		return err
	}
	scored := Scored{Explain: stream.Explain}
	for frame, err := range video.Frames() {
		if err != nil {
			return err
		}
		if scored.Result, err = stream.Score(&frame); err != nil {
			return fmt.Errorf("%s: frame %d: %w", video.Path, frame.Number, err)
		}
		scored.Frame = &frame
		if err := visit(scored); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (l *Local) scoreClip(ctx context.Context, video *posefile.Video, batch pipeline.Batch, visit func(Scored) error) error {
	var frames []pose.Frame
	results, err := l.scorer.ScoreClip(ctx, batch, func(yield func(pose.Frame, error) bool) {
		for frame, err := range video.Frames() {
			if frames = append(frames, frame); !yield(frame, err) {
				return
			}
		}
	})
	for i := 0; err == nil && i < len(results); i++ {
		err = visit(withExplanations(&frames[i], &results[i]))
	}
	return err
}

// Classify implements Scorer.
func (l *Local) Classify(_ context.Context, video *posefile.Video, person pose.Trajectory) (classify.Verdict, error) {
	if l.classifier == nil {
		return classify.Verdict{}, nil
	}
	return l.classifier.Classify(video.Resolution, video.FPS, person)
}
