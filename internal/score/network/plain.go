package network

import (
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Plain returns the network whose Error is the paper's score. A person has one once they fill a window.
//
// Live, it is the mean of the newest window's reconstruction error and the error of the earlier predictions of
// the newest row. In a batch it is equation 16, and outputs are filled in by the first Run after a track's End.
func Plain(m *model.Model, schedule Schedule) Network {
	if schedule == Batch {
		return &batchPlain{model: m, spare: newPool[batchPlainTrack]()}
	}
	return &livePlain{model: m, spare: newPool[livePlainTrack]()}
}

type livePlain struct {
	model *model.Model
	spare pool[livePlainTrack]
}

type livePlainTrack struct {
	history
	// predictions is a ring of what the last windows expect, and scoredRows the count of rows at the last score.
	predictions []float32
	scoredRows  int
	score       float32
	scored      bool
}

func (n *livePlain) FPS() float64 { return n.model.FPS }

func (n *livePlain) NewTrack(int) Track {
	m, t := n.model, n.spare.get()
	if t.predictions == nil {
		t.predictions = make([]float32, (m.Horizon+1)*m.Horizon*m.Scored().Size())
	}
	*t = livePlainTrack{history: t.restarted(m, false), predictions: t.predictions}
	return t
}

func (n *livePlain) NewEngine() Engine {
	return &livePlainEngine{livePlain: n, windows: newWindowQueue(n.model, model.Predictions)}
}

type livePlainEngine struct {
	*livePlain
	windows  windowQueue
	requests []livePlainRequest
}

// livePlainRequest has a range of the results, oldest first.
type livePlainRequest struct {
	track                *livePlainTrack
	out                  *Output
	firstWindow, windows int
}

func (e *livePlainEngine) Add(track Track, rows []pose.Skeleton) {
	for i := range rows {
		track.(*livePlainTrack).add(e.model, &rows[i])
	}
}

// Ask queues the newest window, and those of this frame's other rows that predict the newest row.
func (e *livePlainEngine) Ask(track Track, out *Output) {
	m, t := e.model, track.(*livePlainTrack)
	windows := max(0, min(t.count-t.scoredRows, t.count-m.Window+1, m.Horizon+1))
	e.requests = append(e.requests, livePlainRequest{t, out, len(e.windows.waiting), windows})
	for end := t.count - windows + 1; end <= t.count; end++ {
		e.windows.add(&t.history, end-m.Window, end)
	}
	t.scoredRows = t.count
}

func (*livePlainEngine) EndScene() {}

func (e *livePlainEngine) End(track Track) { e.spare.put(track.(*livePlainTrack)) }

func (e *livePlainEngine) Run() int {
	results, windows := e.windows.run()
	for _, r := range e.requests {
		if r.windows > 0 {
			e.score(r, results)
		}
		r.out.Error = r.track.score
		r.out.HasError = r.track.scored
	}
	e.requests = emptied(e.requests)
	return windows
}

func (e *livePlainEngine) score(r livePlainRequest, results *model.Results) {
	m, t := e.model, r.track
	row := m.Scored().Of(t.rows(t.count-1, t.count))
	size := m.Horizon * len(row)
	madeAt := func(count int) []float32 { return t.predictions[count%(m.Horizon+1)*size:][:size] }
	for i := range r.windows {
		copy(madeAt(t.count-r.windows+1+i), results.Predicted(r.firstWindow+i, m.Scored()))
	}
	var prediction term
	for step := range min(m.Horizon, t.count-m.Window) {
		prediction.add(stepError(row, madeAt(t.count - 1 - step)[step*len(row):]))
	}
	reconstruction, _ := results.Errors(r.firstWindow + r.windows - 1)
	t.score, t.scored = loss(termOf(reconstruction), prediction)
}

// stepError is the engine's step error, for a prediction that was made before its row was known.
func stepError(row, predicted []float32) float32 {
	var sum, present float32
	for i, value := range row {
		if value != 0 && predicted[i] != 0 {
			sum += (predicted[i] - value) * (predicted[i] - value)
			present++
		}
	}
	return sum / max(present, 1)
}

// term is a mean of errors.
type term struct{ sum, count float32 }

func termOf(errors []float32) (t term) {
	for _, value := range errors {
		t.add(value)
	}
	return t
}

func (t *term) add(value float32) {
	t.sum += value
	t.count++
}

func (t term) mean() float32 { return t.sum / max(t.count, 1) }

// loss is the paper's loss of a window (equation 14): the mean of its two terms, or the one that it has.
func loss(reconstruction, prediction term) (value float32, known bool) {
	value = reconstruction.mean() + prediction.mean()
	if reconstruction.count > 0 && prediction.count > 0 {
		value /= 2
	}
	return finite(value), reconstruction.count+prediction.count > 0
}
