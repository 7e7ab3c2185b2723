package filescore

import (
	"fmt"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

type problems struct {
	warn  func(error)
	video *posefile.Video
	told  map[intake.Code]bool
}

// NewProblems returns an output that warns of each problem with a video's input, once.
func NewProblems(warn func(error)) Output { return &problems{warn: warn} }

func (p *problems) Begin(video *posefile.Video) error {
	p.video = video
	p.told = map[intake.Code]bool{}
	return nil
}

func (p *problems) Add(_ *pose.Frame, result *pipeline.Result) error {
	for _, problem := range result.Problems {
		if p.told[problem.Code] {
			continue
		}
		p.told[problem.Code] = true
		consequence := ""
		if problem.Severity == intake.Unusable {
			consequence = " (no events are raised while this lasts)"
		}
		p.warn(fmt.Errorf("%s, frame %d: %v%s", p.video.Path, result.Frame, problem, consequence))
	}
	return nil
}

func (*problems) End() error { return nil }
