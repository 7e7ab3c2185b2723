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
	var shared pose.JointSet
	for joint := pose.Joints - 1; joint >= 0; joint-- {
		// A feature is either 0 or far from underflow, so one product tells whether both rows have the joint.
		var both pose.JointSet
		if from[2*joint]*to[2*joint] != 0 {
			both = 1
		}
		shared = 2*shared + both
	}
	if shared == 0 {
		return moved
	}
	width, height := float32(m.Resolution.Width), float32(m.Resolution.Height)
	// means returns the mean of some joints' movements, and that of their squares.
	means := func(joints pose.JointSet) (x, y, square float32) {
		for joint := range joints.All() {
			dx := (to[2*joint] - from[2*joint]) * scale[2*joint] * width
			dy := (to[2*joint+1] - from[2*joint+1]) * scale[2*joint+1] * height
			x += dx
			y += dy
			square += dx*dx + dy*dy
		}
		share := 1 / float32(joints.Len())
		return x * share, y * share, square * share
	}
	x, y, square := means(shared)
	bodyX, bodyY := x, y
	if hips := shared & (1<<pose.LeftHip | 1<<pose.RightHip); hips != 0 {
		bodyX, bodyY, _ = means(hips)
	}
	moved.global = bodyX*bodyX + bodyY*bodyY
	moved.local = max(0, square-2*(bodyX*x+bodyY*y)+moved.global)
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
