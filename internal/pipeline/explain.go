package pipeline

import (
	"cmp"

	"github.com/skelwatch/skelwatch/internal/calibration"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// The names of the factors.
const (
	// Global is the whole body's place, speed and size.
	Global = "global"
	// Local is the posture, and the movement of the limbs about the body.
	Local = "local"
)

// Explanation tells why one person has their score in one frame. It is in the camera's pixels.
type Explanation struct {
	// Factors are Global and Local. Their shares sum to 1.
	Factors []Factor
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

// Expected is a body as the model has it. It has the joints that were observed.
type Expected struct {
	// Known is false if the model has no such output.
	Known    bool
	Skeleton pose.Skeleton
	Box      pose.Box
}

// explainedRows is how far back the shares look. A score is an average over time, so they must be too.
const explainedRows = 10

// question asks about the last of a span of embedded rows. Its observations are in any order, and may be zero.
type question struct {
	rows         []float32
	observations []calibration.Observation
}

func (s *Scorer) explain(w *worker, config *Config, camera *calibration.Camera, questions ...question) []Explanation {
	m := s.model
	run := func(detail model.Detail, firstRow int) *model.Results {
		for i := range questions {
			w.windows = append(w.windows, questions[i].rows[firstRow*s.row.Size:])
		}
		defer func() { w.windows = emptied(w.windows) }()
		return w.engine(m, detail).Run(w.windows)
	}
	recalled, foreseen := run(model.LastReconstructed, m.Horizon), run(model.LastPredicted, 0)

	view := newView(config.Resolution, m.Resolution)
	explanations := make([]Explanation, len(questions))
	for i := range questions {
		e, q := &explanations[i], &questions[i]
		row := q.rows[len(q.rows)-s.row.Size:]
		observed := s.decode(view, row, func(p model.Part) []float32 { return s.row.Of(p, row) })
		e.Reconstructed = s.decode(view, row, func(p model.Part) []float32 { return recalled.Reconstructed(i, p) })
		e.Predicted = s.decode(view, row, func(p model.Part) []float32 { return foreseen.Predicted(i, p) })
		expected := &e.Predicted
		if !expected.Known {
			expected = &e.Reconstructed
		}
		for joint, seen := range observed.Skeleton {
			e.JointErrors[joint] = finite(length(seen.X-expected.Skeleton[joint].X, seen.Y-expected.Skeleton[joint].Y))
		}
		share := s.globalMovement(q.rows)
		if !config.Plain {
			share = camera.GlobalShare(q.observations, share)
		}
		e.Factors = []Factor{{Global, share}, {Local, 1 - share}}
	}
	return explanations
}

// globalMovement is the share of the joints' squared movement, over a horizon, that is the hips'.
// The model's errors would mislead here, because it answers a strange posture by misplacing the whole body.
func (s *Scorer) globalMovement(rows []float32) float32 {
	m := s.model
	lag := cmp.Or(m.Horizon, (s.span+1)/2)
	scale := model.Image.Of(m.Scaler.Scale[:])
	var global, local float64
	for row := max(lag, s.span-explainedRows); row < s.span; row++ {
		from, to := s.row.Of(model.Image, rows[(row-lag)*s.row.Size:]), s.row.Of(model.Image, rows[row*s.row.Size:])
		for axis, side := range [...]int{m.Resolution.Width, m.Resolution.Height} {
			var all, hips moves
			for i := axis; i < len(to); i += 2 {
				if from[i] == 0 || to[i] == 0 {
					continue
				}
				move := float64(to[i]-from[i]) * float64(scale[i]) * float64(side)
				if all.add(move); i/2 == pose.LeftHip || i/2 == pose.RightHip {
					hips.add(move)
				}
			}
			if body := cmp.Or(hips, all); body.count > 0 {
				moved := body.sum / body.count
				global += moved * moved
				local += max(0, (all.squares-2*moved*all.sum)/all.count+moved*moved)
			}
		}
	}
	if global+local == 0 {
		return 0.5
	}
	return float32(global / (global + local))
}

type moves struct{ count, sum, squares float64 }

func (m *moves) add(move float64) { *m = moves{m.count + 1, m.sum + move, m.squares + move*move} }

// decode turns one row of outputs into a body. The observed row
// says which joints to give, and supplies the box to a model that has none.
func (s *Scorer) decode(view view, observed []float32, outputs func(model.Part) []float32) (e Expected) {
	m := s.model
	if len(outputs(m.Scored())) == 0 {
		return e
	}
	var row [model.FeatureSize]float32
	unscaled := func(p model.Part) []float32 {
		values := p.Of(row[:])
		if copy(values, outputs(p)) == 0 {
			copy(values, s.row.Of(p, observed))
		}
		m.Scaler.Undo(p, values)
		return values
	}
	pixels := func(x, y float32) (float32, float32) {
		return view.toCamera(x*float32(m.Resolution.Width), y*float32(m.Resolution.Height))
	}
	box := unscaled(model.Global)
	x, y, width, height := box[0], box[1], max(box[2], 0), max(box[3], 0)
	e.Box.Left, e.Box.Top = pixels(x-width/2, y-height/2)
	e.Box.Right, e.Box.Bottom = pixels(x+width/2, y+height/2)

	joints := unscaled(model.Image)
	if m.Scored() != model.Image {
		joints = unscaled(model.Local)
		for i := range pose.Joints {
			joints[2*i], joints[2*i+1] = x+joints[2*i]*width, y+joints[2*i+1]*height
		}
	}
	for i, seen := 0, s.row.Of(model.Image, observed); i < pose.Joints; i++ {
		if joint := &e.Skeleton[i]; seen[2*i] != 0 || seen[2*i+1] != 0 {
			joint.X, joint.Y = pixels(joints[2*i], joints[2*i+1])
			joint.Confidence = 1
		}
	}
	e.Known = true
	return e
}

// explain sets the explanations that are still missing among some of the frame's people.
func (l *lane) explain(first, end int) {
	var people []*Person
	questions := make([]question, 0, end-first)
	for i := first; i < end; i++ {
		if p, t := &l.result.People[i], l.inView[i]; p.Scored && p.Explanation == nil {
			people, questions = append(people, p), append(questions, question{t.newest(l.scorer, 0, l.scorer.span), t.observations[:]})
		}
	}
	w := l.scorer.borrow()
	defer l.scorer.giveBack(w)
	explanations := l.scorer.explain(w, l.config, l.calibration, questions...)
	for i, p := range people {
		p.Explanation = &explanations[i]
	}
}
