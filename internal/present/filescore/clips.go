package filescore

import (
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/present/render"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// Clips is an output that keeps every frame, for a report.
type Clips struct {
	// Level is the score from which a person is drawn as unusual.
	Level float32
	Clips []*render.Clip
}

// Begin implements Output.
func (c *Clips) Begin(video *posefile.Video) error {
	c.Clips = append(c.Clips, &render.Clip{Title: video.Path, Resolution: video.Resolution, Level: c.Level})
	return nil
}

// Add implements Output.
func (c *Clips) Add(frame *pose.Frame, result *pipeline.Result) error {
	c.Clips[len(c.Clips)-1].Add(frame, result)
	return nil
}

// End implements Output.
func (*Clips) End() error { return nil }
