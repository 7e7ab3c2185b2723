package scoring

import (
	"slices"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

// The share of refused frames is an exponential moving average. Refusals become a problem above one share,
// which ten in a row reach, and stop being one below another.
const (
	refusalGain      = 0.05
	manyRefusedShare = 0.4
	fewRefusedShare  = 0.1
)

// problems is what is wrong with one channel's input: what the pipeline finds, and frames that never reach it.
type problems struct {
	found        []intake.Problem
	refusedShare float32
	refusals     *pb.InputProblem
	// messages lists them all. It is replaced, never changed.
	messages []*pb.InputProblem
}

// accepted takes the problems of a frame that was scored, and reports whether the list has changed.
func (p *problems) accepted(found []intake.Problem) bool {
	recovered := false
	if p.refusedShare > 0 {
		p.refusedShare -= refusalGain * p.refusedShare
		if p.refusedShare < fewRefusedShare {
			recovered = p.refusals != nil
			p.refusals = nil
		}
		// Left to shrink for ever, the share would become a denormal number, which is slow.
		if p.refusedShare < 1e-6 {
			p.refusedShare = 0
		}
	}
	if !recovered && slices.Equal(found, p.found) {
		return false
	}
	p.found = found
	p.list()
	return true
}

// refused counts a frame that was not scored, and reports whether the list has changed.
func (p *problems) refused(refusal *pb.Refusal) bool {
	p.refusedShare += refusalGain * (1 - p.refusedShare)
	if p.refusals != nil || p.refusedShare < manyRefusedShare {
		return false
	}
	p.refusals = &pb.InputProblem{
		Code:     string(intake.FramesRefused),
		Severity: intake.Degraded.String(),
		Cause:    "many frames are refused, such as for " + refusal.Field + ": " + refusal.Message,
		Remedy:   "mend what the sender puts in that field, or the camera that it declares",
	}
	p.list()
	return true
}

func (p *problems) list() {
	p.messages = reply.Problems(p.found)
	if p.refusals != nil {
		p.messages = slices.Insert(p.messages, 0, p.refusals)
	}
}
