package network

import (
	"math"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Expectation is what MPED-RNN made of a person's newest row, in the model's pixels.
type Expectation struct {
	// Reconstructed is the row as the model recalls it, and Predicted as it foresaw it a horizon earlier.
	Reconstructed, Predicted Expected
	// JointErrors is each joint's distance from Predicted, or from Reconstructed if the model does not predict.
	JointErrors [pose.Joints]float32
}

// Expected is a body as the model has it. It has the joints that were observed.
type Expected struct {
	// Known is false if the model has no such output.
	Known    bool
	Skeleton pose.Skeleton
	Box      pose.Box
}

// Rows is a copy of a track's recent rows. An Explainer takes it as it does the track.
type Rows struct{ history }

// Copy replaces the rows with those of a track of a Prediction or Plain network.
func (r *Rows) Copy(track Track) {
	h := historyOf(track)
	values := append(r.values[:0], h.values...)
	r.history = *h
	r.values = values
}

// Explainer computes Expectations. One goroutine at a time may use it.
type Explainer struct {
	model                    *model.Model
	reconstructor, predictor *model.Engine
	// spans holds a copy of the last span of rows for each of outputs, a tile's worth at most.
	spans              []float32
	outputs            []*Expectation
	unembedded, inputs [][]float32
}

// NewExplainer returns an Explainer for the tracks of a model's Prediction and Plain networks.
func NewExplainer(m *model.Model) *Explainer {
	return &Explainer{
		model:         m,
		reconstructor: m.NewEngine(model.LastReconstructed),
		predictor:     m.NewEngine(model.LastPredicted),
		spans:         make([]float32, model.TileSize()*m.Span()*m.RowSize()),
	}
}

func (e *Explainer) span(i int) []float32 {
	size := e.model.Span() * e.model.RowSize()
	return e.spans[i*size:][:size]
}

// Ask has out filled in, by the next Run at the latest, as of the track's rows so far. There must be one.
func (e *Explainer) Ask(track Track, out *Expectation) {
	m, h := e.model, historyOf(track)
	span, rowSize := e.span(len(e.outputs)), m.RowSize()
	for i := range m.Span() {
		number, row := h.count-m.Span()+i, span[i*rowSize:][:rowSize]
		if h.overlaid && number < h.embedded {
			copy(row[model.FeatureSize:], h.rows(number, number+1))
		} else {
			copy(row[:model.FeatureSize], h.rows(number, number+1))
			e.unembedded = append(e.unembedded, row)
		}
	}
	e.outputs = append(e.outputs, out)
	if len(e.outputs)*len(span) == len(e.spans) {
		e.Run()
	}
}

// Run does the work that waits.
func (e *Explainer) Run() {
	m := e.model
	e.predictor.Embed(e.unembedded)
	reconstructed, predicted := e.runFrom(e.reconstructor, m.Horizon), e.runFrom(e.predictor, 0)
	for i, out := range e.outputs {
		row := e.span(i)[(m.Span()-1)*m.RowSize():]
		observed := e.decode(row, func(p model.Part) []float32 { return p.Of(row) })
		out.Reconstructed = e.decode(row, func(p model.Part) []float32 { return reconstructed.Reconstructed(i, p) })
		out.Predicted = e.decode(row, func(p model.Part) []float32 { return predicted.Predicted(i, p) })
		expected := &out.Predicted
		if !expected.Known {
			expected = &out.Reconstructed
		}
		for joint, seen := range observed.Skeleton {
			if !expected.Skeleton[joint].Present() {
				continue
			}
			dx, dy := seen.X-expected.Skeleton[joint].X, seen.Y-expected.Skeleton[joint].Y
			out.JointErrors[joint] = finite(float32(math.Sqrt(float64(dx*dx + dy*dy))))
		}
	}
	e.unembedded = e.unembedded[:0]
	e.outputs = emptied(e.outputs)
}

// runFrom runs the windows that start at a row of each span.
func (e *Explainer) runFrom(engine *model.Engine, firstRow int) *model.Results {
	e.inputs = e.inputs[:0]
	for i := range e.outputs {
		e.inputs = append(e.inputs, e.span(i)[firstRow*e.model.RowSize():])
	}
	return engine.Run(e.inputs)
}

// decode turns one row of outputs into a body. The observed row
// says which joints to give, and supplies the box to a model that has none.
func (e *Explainer) decode(observed []float32, outputs func(model.Part) []float32) (body Expected) {
	m := e.model
	if len(outputs(m.Scored())) == 0 {
		return body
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
		return x * float32(m.Resolution.Width), y * float32(m.Resolution.Height)
	}
	box := unscaled(model.Global)
	x, y := box[0], box[1]
	width, height := max(box[2], 0), max(box[3], 0)
	body.Box.Left, body.Box.Top = pixels(x-width/2, y-height/2)
	body.Box.Right, body.Box.Bottom = pixels(x+width/2, y+height/2)

	joints := unscaled(model.Image)
	if m.Scored() != model.Image {
		joints = unscaled(model.Local)
		for i := range pose.Joints {
			joints[2*i] = x + joints[2*i]*width
			joints[2*i+1] = y + joints[2*i+1]*height
		}
	}
	// A residual predictor has no output for a joint that was missing when it predicted.
	output := outputs(model.Image)
	for i := range body.Skeleton {
		if joint := &body.Skeleton[i]; hasJoint(model.Image.Of(observed), i) && (len(output) == 0 || hasJoint(output, i)) {
			joint.X, joint.Y = pixels(joints[2*i], joints[2*i+1])
			joint.Confidence = 1
		}
	}
	body.Known = true
	return body
}

func hasJoint(features []float32, joint int) bool {
	return features[2*joint] != 0 || features[2*joint+1] != 0
}
