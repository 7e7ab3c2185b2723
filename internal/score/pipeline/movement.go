package pipeline

import (
	"cmp"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// movement is how far, in square pixels, the hips went over a horizon, and the joints about them. It divides
// a score among its factors. The model's errors would mislead, because it answers a strange posture by misplacing the whole body.
type movement struct{ global, local float32 }

// lag is the number of rows over which a movement is measured.
func (s *Scorer) lag() int { return min(cmp.Or(s.model.Horizon, (s.span+1)/2), s.span-1) }

// movedRows is how many rows' movements count in an explanation.
func (s *Scorer) movedRows() int { return min(explainedRows, s.span-s.lag()) }

// movementIn returns the movement that ends with the last of rows. It reads only features.
func (s *Scorer) movementIn(rows []float32, rowSize int) (m movement) {
	last := len(rows) - rowSize
	from, to := model.Image.Of(rows[last-s.lag()*rowSize:]), model.Image.Of(rows[last:])
	scale := model.Image.Of(s.model.Scaler.Scale[:])
	for axis, side := range [...]int{s.model.Resolution.Width, s.model.Resolution.Height} {
		var count, sum, squares, hips, hipSum float32
		for i := axis; i < 2*pose.Joints; i += 2 {
			if from[i] == 0 || to[i] == 0 {
				continue
			}
			move := (to[i] - from[i]) * scale[i]
			if count, sum, squares = count+1, sum+move, squares+move*move; i/2 == pose.LeftHip || i/2 == pose.RightHip {
				hips, hipSum = hips+1, hipSum+move
			}
		}
		if count == 0 {
			continue
		}
		moved, area := sum/count, float32(side)*float32(side)
		if hips > 0 {
			moved = hipSum / hips
		}
		m.global += area * moved * moved
		m.local += area * max(0, (squares-2*moved*sum)/count+moved*moved)
	}
	return m
}

func total(movements []movement) (sum movement) {
	for _, m := range movements {
		sum.global, sum.local = sum.global+m.global, sum.local+m.local
	}
	return sum
}

func (m movement) globalShare() float32 {
	if m.global+m.local == 0 {
		return 0.5
	}
	return m.global / (m.global + m.local)
}
