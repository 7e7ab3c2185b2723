package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// minConfidence is the lowest at which a joint counts as seen.
	minConfidence = 0.1
	// maxFrame is far beyond the longest video, and keeps a damaged frame number from filling the memory.
	maxFrame = 1_000_000
)

// video is one file of a data set.
type video struct {
	// folder is the video's place in the set, such as testing/Fight.
	folder, name string
	header       posefile.Header
	frames       []pose.Frame

	acts []span
	// lastAct is the act of the frame that was added last.
	lastAct string
}

// span is the frames of one act. Both ends belong to it.
type span struct {
	first, last int64
	act         string
}

// add appends a frame that shows an act, or "" for none. It leaves out the people of whom no joint was seen.
// Frames that the source skips become empty ones, and do not interrupt an act.
func (v *video) add(number int64, act string, people ...pose.Detection) error {
	if number < 0 || number > maxFrame {
		return fmt.Errorf("frame %d: want a number from 0 to %d", number, maxFrame)
	}
	if len(v.frames) > 0 {
		previous := v.frames[len(v.frames)-1].Number
		if number <= previous {
			return fmt.Errorf("frame %d follows frame %d: want rising numbers", number, previous)
		}
		for skipped := previous + 1; skipped < number; skipped++ {
			v.frames = append(v.frames, pose.Frame{Number: skipped})
		}
	}
	frame := pose.Frame{Number: number}
	for _, person := range people {
		if _, present := person.Skeleton.Extent(); present > 0 {
			frame.Detections = append(frame.Detections, person)
		}
	}
	v.frames = append(v.frames, frame)
	v.mark(number, act)
	return nil
}

func (v *video) mark(number int64, act string) {
	switch act {
	case "":
	case v.lastAct:
		v.acts[len(v.acts)-1].last = number
	default:
		v.acts = append(v.acts, span{number, number, act})
	}
	v.lastAct = act
}

// newJoint rounds as in the files that the manual's figures were measured on, whose confidences were rounded twice.
// Estimators put a joint that they did not find at the origin.
func newJoint(x, y, confidence float64) pose.Joint {
	confidence = round(confidence, 2)
	if !(confidence >= minConfidence) || math.IsNaN(x+y) || (x == 0 && y == 0) {
		return pose.Joint{}
	}
	return pose.Joint{X: float32(round(x, 1)), Y: float32(round(y, 1)), Confidence: float32(round(confidence, 1))}
}

// round goes through text to round the exact value, as Python does: 0.95 is stored a little lower, so it gives 0.9.
func round(value float64, decimals int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', decimals, 64), 64)
	return rounded
}

// count returns the number of skeletons in all frames, and of their joints that were seen.
func (v *video) count() (skeletons, joints int) {
	for _, frame := range v.frames {
		skeletons += len(frame.Detections)
		for _, person := range frame.Detections {
			_, present := person.Skeleton.Extent()
			joints += present
		}
	}
	return skeletons, joints
}
