package pipeline

import (
	"github.com/skelwatch/skelwatch/internal/score/network"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// The names of an Explanation's Factors.
const (
	// Global is the whole body's place, speed and size.
	Global = "global"
	// Local is the posture, and the movement of the limbs about the body.
	Local = "local"
)

// Explanation tells why one person has their score in one frame. It is in the camera's pixels, and never changes.
type Explanation struct {
	// Factors are Global and Local. Their shares sum to 1.
	Factors []Factor
	// ScoreFactors are the factors that made the default score, the largest first. Their shares sum to 1.
	// The plain score has none, nor has a score of 0.
	ScoreFactors []Factor
	// Act names the act that the movement looks like, or is empty if none is likely.
	Act            string
	ActProbability float32
	// JointErrors is each joint's distance from where it was predicted, or from where it was
	// reconstructed if the model does not predict. A missing joint has 0.
	JointErrors [pose.Joints]float32
	// Reconstructed is this frame as the model recalls it, and Predicted as it foresaw it a horizon earlier.
	Reconstructed, Predicted Expected
}

// Factor is the part of a score that is owed to one cause.
type Factor struct {
	Name  string
	Share float32
}

// Expected is a body as the model has it.
type Expected = network.Expected

// newExplanation returns what is known of a track of MPED-RNN without running the model. setExpected adds the rest.
func (s *Scorer) newExplanation(track network.Track) *Explanation {
	e := new(Explanation)
	e.setGlobalShare(network.GlobalShare(s.model, track))
	return e
}

func (e *Explanation) setAct(probabilities *acts.Probabilities) {
	if act, ok := recognised(probabilities); ok {
		e.Act = act.String()
		e.ActProbability = probabilities[act]
	}
}

func (e *Explanation) setExpected(expectation *network.Expectation, v view) {
	e.Reconstructed = v.expectedInCamera(expectation.Reconstructed)
	e.Predicted = v.expectedInCamera(expectation.Predicted)
	for joint, distance := range expectation.JointErrors {
		e.JointErrors[joint] = distance / v.scale
	}
}

func (e *Explanation) setGlobalShare(share float32) {
	e.Factors = append(e.Factors[:0], Factor{Global, share}, Factor{Local, 1 - share})
}

func (v view) expectedInCamera(body Expected) Expected {
	if !body.Known {
		return body
	}
	body.Box.Left, body.Box.Top = v.toCamera(body.Box.Left, body.Box.Top)
	body.Box.Right, body.Box.Bottom = v.toCamera(body.Box.Right, body.Box.Bottom)
	for i := range body.Skeleton {
		if joint := &body.Skeleton[i]; joint.Present() {
			joint.X, joint.Y = v.toCamera(joint.X, joint.Y)
		}
	}
	return body
}
