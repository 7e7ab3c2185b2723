package pipeline

import (
	"math"
	"slices"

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

// question asks about the last of a span of embedded rows.
type question struct {
	rows        []float32
	observation *calibration.Observation
}

func (s *Scorer) explain(w *worker, config *Config, camera *calibration.Camera, questions ...question) []Explanation {
	m := s.model
	for _, q := range questions {
		w.windows = append(w.windows, q.rows[len(q.rows)-m.Window*s.rowSize:], q.rows)
	}
	results := w.engine(m, model.Outputs).Run(w.windows)
	w.windows = emptied(w.windows)

	view := newView(config.Resolution, m.Resolution)
	explanations := make([]Explanation, len(questions))
	for i, q := range questions {
		e, row := &explanations[i], q.rows[len(q.rows)-s.rowSize:]
		observed := s.decode(view, row, func(p model.Part) []float32 { return p.Of(row) })
		e.Reconstructed = s.decode(view, row, func(p model.Part) []float32 { return results.Reconstructed(2*i, p) })
		e.Predicted = s.decode(view, row, func(p model.Part) []float32 { return results.Predicted(2*i+1, p) })
		expected := &e.Predicted
		if !expected.Known {
			expected = &e.Reconstructed
		}
		missed := misses(&observed, expected)
		for _, miss := range missed {
			e.JointErrors[miss.joint] = float32(math.Hypot(miss.x, miss.y))
		}
		// The error is put down to what the body did since the prediction was made. The misses themselves
		// would mislead: the model answers a strange posture by misplacing the whole body.
		if e.Predicted.Known {
			from := q.rows[(m.Window-1)*s.rowSize:]
			before := s.decode(view, from, func(p model.Part) []float32 { return p.Of(from) })
			missed = misses(&observed, &before)
		}
		share := globalShare(missed)
		if !config.Plain {
			ofModel, global, local := camera.Parts(q.observation)
			if total := ofModel + global + local; total > 0 {
				share = (share*ofModel + global) / total
			}
		}
		e.Factors = []Factor{{Global, share}, {Local, 1 - share}}
	}
	return explanations
}

// miss is how far one joint is from where it was expected.
type miss struct {
	joint int
	x, y  float64
}

func misses(observed, expected *Expected) (list []miss) {
	list = make([]miss, 0, pose.Joints)
	for i, joint := range observed.Skeleton {
		if other := expected.Skeleton[i]; joint.Present() && other.Present() {
			list = append(list, miss{i, float64(joint.X - other.X), float64(joint.Y - other.Y)})
		}
	}
	return list
}

// bodyMiss is the whole body's: that of the hips, about which the rest moves, or without them that of all joints.
func bodyMiss(list []miss) (mean miss) {
	hips := slices.DeleteFunc(slices.Clone(list), func(m miss) bool { return m.joint != pose.LeftHip && m.joint != pose.RightHip })
	if len(hips) > 0 {
		list = hips
	}
	for _, m := range list {
		mean.x, mean.y = mean.x+m.x/float64(len(list)), mean.y+m.y/float64(len(list))
	}
	return mean
}

// globalShare weighs the whole body's squared miss against the joints' about the body.
func globalShare(list []miss) float32 {
	mean := bodyMiss(list)
	global, local := math.Hypot(mean.x, mean.y), 0.0
	for _, m := range list {
		local += ((m.x-mean.x)*(m.x-mean.x) + (m.y-mean.y)*(m.y-mean.y)) / float64(len(list))
	}
	if local == 0 {
		return 1
	}
	return float32(global * global / (global*global + local))
}

// decode turns the last step of some outputs into a body. The observed row
// says which joints to give, and supplies the box to a model that has none.
func (s *Scorer) decode(view view, observed []float32, outputs func(model.Part) []float32) (e Expected) {
	m := s.model
	if len(outputs(m.Scored())) == 0 {
		return e
	}
	unscaled := func(p model.Part) []float32 {
		values := outputs(p)
		if len(values) == 0 {
			values = p.Of(observed)
		}
		values = slices.Clone(values[len(values)-len(p.Of(observed)):])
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
