package pipeline

import (
	"fmt"
	"sync"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/network"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Scorer scores with one checkpoint. It is safe for concurrent use.
type Scorer struct {
	model        *model.Model
	id, actsID   string
	taught       []string
	calibrations *calibration.Set
	gains        smoothingGains
	// prediction and plain go by network.Schedule.
	prediction, plain [2]network.Network
	acts              network.Network

	// Not a sync.Pool: an engine takes too long to build to be dropped at every collection.
	mutex sync.Mutex
	idle  []*worker
}

// New returns a Scorer for a model, which must not change afterwards.
func New(m *model.Model) (*Scorer, error) {
	calibrations, err := Calibrations(m)
	if err != nil {
		return nil, fmt.Errorf("checkpoint: %w", err)
	}
	actNetwork, err := acts.FromModel(m)
	if err != nil {
		return nil, err
	}
	s := &Scorer{
		model:        m,
		id:           m.ID(),
		actsID:       actNetwork.ID(),
		taught:       actNetwork.Taught,
		calibrations: calibrations,
		gains:        newSmoothingGains(m),
		acts:         network.Acts(actNetwork),
	}
	for _, schedule := range []network.Schedule{network.Live, network.Batch} {
		s.prediction[schedule] = network.Prediction(m, schedule)
		s.plain[schedule] = network.Plain(m, schedule)
	}
	return s, nil
}

// Model returns the model that it scores with.
func (s *Scorer) Model() *model.Model { return s.model }

// ID returns the model's id, without hashing it again. Calibrations belong to it, and not to the act network.
func (s *Scorer) ID() string { return s.id }

// Taught names the acts that a site has taught the model.
func (s *Scorer) Taught() []string { return s.taught }

// NewCalibration returns the calibration that the named camera starts from.
func (s *Scorer) NewCalibration(camera string) *calibration.Camera {
	return s.calibrations.Start(s.id, camera)
}

// worker is the engines and scratch memory of one goroutine.
type worker struct {
	// engines[i] runs networks[i]. Each is built on first use, as is the explainer.
	networks  []network.Network
	engines   []network.Engine
	explainer *network.Explainer

	rows    []pose.Skeleton
	cameras []*liveCamera
}

func (s *Scorer) borrowWorker() *worker {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.idle) == 0 {
		return &worker{}
	}
	w := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return w
}

// returnWorker takes one that has no work waiting.
func (s *Scorer) returnWorker(w *worker) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, w)
}

func (w *worker) engine(n network.Network) network.Engine {
	for i := range w.networks {
		if w.networks[i] == n {
			return w.engines[i]
		}
	}
	w.networks = append(w.networks, n)
	w.engines = append(w.engines, n.NewEngine())
	return w.engines[len(w.engines)-1]
}

func (w *worker) explain(m *model.Model, track network.Track, out *network.Expectation) {
	if w.explainer == nil {
		w.explainer = network.NewExplainer(m)
	}
	w.explainer.Ask(track, out)
}

// run does all the work that waits, and returns the number of MPED-RNN's windows in it.
func (w *worker) run() (windows int) {
	for _, engine := range w.engines {
		windows += engine.Run()
	}
	if w.explainer != nil {
		w.explainer.Run()
	}
	return windows
}
