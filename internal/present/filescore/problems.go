package filescore

import (
	"fmt"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

type problems struct{ video *posefile.Video }

// NewProblems returns an output that warns of each problem with a video's input, unless its reader has done so.
func NewProblems() Output { return &problems{} }

func (p *problems) Begin(video *posefile.Video) error {
	p.video = video
	return nil
}

func (p *problems) Add(_ *pose.Frame, result *pipeline.Result) error {
	for _, problem := range result.Problems {
		p.video.WarnOfProblem(fmt.Sprintf("%s, frame %d", p.video.Path, result.Frame), problem)
	}
	return nil
}

func (*problems) End() error { return nil }
