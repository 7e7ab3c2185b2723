package network

import (
	"cmp"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// ExplainedRows is how far back an explanation's shares look. A score is an average over time, so they must be too.
const ExplainedRows = 10

// movement is how far, in square pixels, the hips went over a horizon, and the joints about them. It divides a score
// into global and local. The model's errors would mislead: it answers a strange posture by misplacing the whole body.
type movement struct{ global, local float32 }

// movementLag is the number of rows over which a movement is measured.
func movementLag(m *model.Model) int { return min(cmp.Or(m.Horizon, (m.Span()+1)/2), m.Span()-1) }

// movedRows is how many rows' movements count in an explanation.
func movedRows(m *model.Model) int { return min(ExplainedRows, m.Span()-movementLag(m)) }

// movementTo returns the movement that ends with a row. It reads only features.
func (h *history) movementTo(m *model.Model, row int) (moved movement) {
	start := row - movementLag(m)
	from, to := imageOf(h.rows(start, start+1)), imageOf(h.rows(row, row+1))
	scale := imageOf(m.Scaler.Scale[:])
	for axis, side := range [...]int{m.Resolution.Width, m.Resolution.Height} {
		var joints, sum, squares, hips, hipSum float32
		for joint := range pose.Joints {
			i := 2*joint + axis
			if from[i] == 0 || to[i] == 0 {
				continue
			}
			move := (to[i] - from[i]) * scale[i]
			joints++
			sum += move
			squares += move * move
			if joint == pose.LeftHip || joint == pose.RightHip {
				hips++
				hipSum += move
			}
		}
		if joints == 0 {
			continue
		}
		body, area := sum/joints, float32(side)*float32(side)
		if hips > 0 {
			body = hipSum / hips
		}
		moved.global += area * body * body
		moved.local += area * max(0, (squares-2*body*sum)/joints+body*body)
	}
	return moved
}

func imageOf(row []float32) *[2 * pose.Joints]float32 {
	return (*[2 * pose.Joints]float32)(model.Image.Of(row))
}

// GlobalShare is the part of a track's recent movement that was the whole body's, and not the limbs'.
// The track is one of the model's Prediction or Plain network.
func GlobalShare(m *model.Model, track Track) float32 {
	h := historyOf(track)
	var global, local float32
	for i := range movedRows(m) {
		moved := h.movements[i]
		if !h.overlaid {
			moved = h.movementTo(m, h.count-1-i)
		}
		global += moved.global
		local += moved.local
	}
	if global+local == 0 {
		return 0.5
	}
	return global / (global + local)
}
