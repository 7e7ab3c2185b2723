package filescore

import (
	"context"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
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
func (l *Local) Score(ctx context.Context, video *posefile.Video, method Method, visit pipeline.Visitor) error {
	config := pipeline.Config{
		Camera: video.Camera, Resolution: video.Resolution, FPS: video.FPS, AxesDeclared: video.AxesDeclared,
		Plain: method.Plain, Retrack: method.Retrack,
	}
	batch := pipeline.Batch{Config: config, Stride: method.Stride, Explain: method.Explain && method.Batch}
	return l.scorer.Play(ctx, pipeline.Playback{Batch: batch, Whole: method.Batch}, video.Frames(), visit)
}

// Classify implements Scorer.
func (l *Local) Classify(
	_ context.Context, video *posefile.Video, fps float64, people []pose.Trajectory,
) (*classify.Verdict, error) {
	if l.classifier == nil {
		return nil, nil
	}
	verdict, err := l.classifier.Classify(video.Resolution, fps, people...)
	return &verdict, err
}
