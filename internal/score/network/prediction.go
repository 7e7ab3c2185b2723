package network

import (
	"math"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Prediction returns the network whose Error is the log of MPED-RNN's error for the newest row. That is the
// prediction from a horizon back, which tells anomalies best, or the reconstruction if the model does not predict.
func Prediction(m *model.Model, schedule Schedule) Network {
	// A live row's features are last read a horizon before it is first embedded.
	overlaid := schedule == Live && m.CanOverlay()
	return &prediction{model: m, overlaid: overlaid, spare: newPool[predictionTrack]()}
}

type prediction struct {
	model    *model.Model
	overlaid bool
	spare    pool[predictionTrack]
}

type predictionTrack struct {
	history
	// The next window is run once there are dueAt rows. Until then the last one's error stands.
	stride, dueAt int
	logError      float32
}

func (n *prediction) FPS() float64 { return n.model.FPS }

func (n *prediction) NewTrack(stride int) Track {
	t := n.spare.get()
	*t = predictionTrack{history: t.restarted(n.model, n.overlaid), stride: stride}
	return t
}

func (n *prediction) NewEngine() Engine {
	details := model.NewestOnly
	if n.overlaid {
		details |= model.Overlaid
	}
	return &predictionEngine{prediction: n, windows: newWindowQueue(n.model, details)}
}

type predictionEngine struct {
	*prediction
	windows  windowQueue
	requests []predictionRequest
	ended    []*predictionTrack
	// windowsRun counts those since the last Run.
	windowsRun int
}

type predictionRequest struct {
	track *predictionTrack
	out   *Output
	// window is an index into the results, or noWindow.
	window int
}

const noWindow = -1

func (e *predictionEngine) Add(track Track, rows []pose.Skeleton) {
	for i := range rows {
		track.(*predictionTrack).add(e.model, &rows[i])
	}
}

func (e *predictionEngine) Ask(track Track, out *Output) {
	t, window := track.(*predictionTrack), noWindow
	if t.count >= t.dueAt {
		window = e.windows.add(&t.history, t.count-e.model.Span(), t.count)
		t.dueAt = t.count + t.stride
	}
	e.requests = append(e.requests, predictionRequest{t, out, window})
	// A full tile runs at once, while its rows are in the cache.
	if len(e.windows.waiting) == model.TileSize() {
		e.runWindows()
	}
}

func (*predictionEngine) EndScene() {}

func (e *predictionEngine) End(track Track) {
	if t := track.(*predictionTrack); t.fitsPool() {
		e.ended = append(e.ended, t)
	}
}

func (e *predictionEngine) Run() (windows int) {
	e.runWindows()
	for _, t := range e.ended {
		e.spare.put(t)
	}
	e.ended = emptied(e.ended)
	windows = e.windowsRun
	e.windowsRun = 0
	return windows
}

func (e *predictionEngine) runWindows() {
	results, windows := e.windows.run()
	e.windowsRun += windows
	for _, r := range e.requests {
		if r.window != noWindow {
			r.track.logError = newestLogError(results, r.window)
		}
		r.out.Error = r.track.logError
		r.out.HasError = true
	}
	e.requests = emptied(e.requests)
}

func newestLogError(results *model.Results, window int) float32 {
	errors, predicted := results.Errors(window)
	if len(predicted) > 0 {
		errors = predicted
	}
	return float32(math.Log(float64(finite(errors[len(errors)-1]) + 1e-9)))
}
