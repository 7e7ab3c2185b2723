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
	from, to := model.Image.Of(h.rows(start, start+1)), model.Image.Of(h.rows(row, row+1))
	scale := model.Image.Of(m.Scaler.Scale[:])
	for axis, side := range [...]int{m.Resolution.Width, m.Resolution.Height} {
		var joints, hips term
		var squares float32
		for i := axis; i < 2*pose.Joints; i += 2 {
			if from[i] == 0 || to[i] == 0 {
				continue
			}
			move := (to[i] - from[i]) * scale[i]
			joints.add(move)
			squares += move * move
			if i/2 == pose.LeftHip || i/2 == pose.RightHip {
				hips.add(move)
			}
		}
		if joints.count == 0 {
			continue
		}
		body, area := joints.mean(), float32(side)*float32(side)
		if hips.count > 0 {
			body = hips.mean()
		}
		moved.global += area * body * body
		moved.local += area * max(0, (squares-2*body*joints.sum)/joints.count+body*body)
	}
	return moved
}

// globalShare is the whole body's part of the recent movements.
func (h *history) globalShare(m *model.Model) float32 {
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
