package pipeline

import (
	"slices"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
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
	// ScoreFactors are the factors that made the default score, the largest first. Their shares sum to 1.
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
	movement     movement
}

func (s *Scorer) explain(w *worker, config *Config, camera *calibration.Camera, questions ...question) []Explanation {
	m := s.model
	run := func(detail model.Detail, firstRow int) *model.Results {
		for i := range questions {
			w.windows = append(w.windows, questions[i].rows[firstRow*s.rowSize:])
		}
		defer func() { w.windows = emptied(w.windows) }()
		return w.engine(m, detail).Run(w.windows)
	}
	recalled, foreseen := run(model.LastReconstructed, m.Horizon), run(model.LastPredicted, 0)

	view := newView(config.Resolution, m.Resolution)
	explanations := make([]Explanation, len(questions))
	for i := range questions {
		e, q := &explanations[i], &questions[i]
		row := q.rows[len(q.rows)-s.rowSize:]
		observed := s.decode(view, row, func(p model.Part) []float32 { return p.Of(row) })
		e.Reconstructed = s.decode(view, row, func(p model.Part) []float32 { return recalled.Reconstructed(i, p) })
		e.Predicted = s.decode(view, row, func(p model.Part) []float32 { return foreseen.Predicted(i, p) })
		expected := &e.Predicted
		if !expected.Known {
			expected = &e.Reconstructed
		}
		for joint, seen := range observed.Skeleton {
			e.JointErrors[joint] = finite(length(seen.X-expected.Skeleton[joint].X, seen.Y-expected.Skeleton[joint].Y))
		}
		share := q.movement.globalShare()
		if !config.Plain {
			share = camera.GlobalShare(q.observations, share)
		}
		e.Factors = []Factor{{Global, share}, {Local, 1 - share}}
	}
	return explanations
}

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
			copy(values, p.Of(observed))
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
	for i, seen := 0, model.Image.Of(observed); i < pose.Joints; i++ {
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
	s, w := l.scorer, l.scorer.borrow()
	defer s.giveBack(w)
	var people []*Person
	questions := make([]question, 0, end-first)
	w.features = slices.Grow(w.features[:0], (end-first)*s.span*s.rowSize)
	for i := first; i < end; i++ {
		if p, t := &l.result.People[i], l.inView[i]; p.Scored && p.Explanation == nil {
			start := len(w.features)
			w.features, w.rows = l.keeping.appendWhole(w.features, w.rows, t, s.rowSize)
			people, questions = append(people, p), append(questions, question{w.features[start:], t.observations[:], total(t.movements[:])})
		}
	}
	w.engine(s.model, model.LastPredicted).Embed(w.rows)
	w.rows = emptied(w.rows)
	explanations := s.explain(w, l.config, l.calibration, questions...)
	for i, p := range people {
		p.Explanation = &explanations[i]
	}
}
