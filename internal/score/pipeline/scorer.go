// Package pipeline is the one path from frames to scores. The server, the command line, evaluation
// and training all take it:
//
//	validate, track   intake.go, still.go
//	resample          resample.go
//	features, window  track.go and body.go
//	model, calibrate  lane.go for a live Stream, batch.go and job.go for whole clips and trajectories
//
// Play takes a recording either way.
//
// There are two scores. The default is a rarity: minus the decimal log of the share of this camera's
// normal movement that is more unusual, so 3 is one in a thousand. The plain one is the paper's model error.
package pipeline

import (
	"errors"
	"fmt"
	"sync"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// section is where a checkpoint keeps its starting calibrations.
const section = "calibration"

// Config describes a camera and how to score it.
type Config struct {
	// Camera picks the checkpoint's calibration of that name, if it has one.
	Camera     string
	Resolution pose.Resolution
	// FPS times the frames that have no timestamp. Zero means the model's rate.
	FPS float64
	// AxesDeclared says that the sender stated the order of x and y.
	AxesDeclared bool
	// Plain asks for the paper's score.
	Plain bool
	// Retrack ignores the ids that come with detections.
	Retrack bool
	// Calibration replaces the checkpoint's, unless it was made with another model.
	Calibration *calibration.Camera
	// MaxTracks bounds the people remembered. Zero means pose.MaxDetections.
	MaxTracks int
}

// complete checks the settings and fills in the defaults.
func (c Config) complete(modelFPS float64) (Config, error) {
	if c.FPS == 0 {
		c.FPS = modelFPS
	}
	if c.MaxTracks <= 0 {
		c.MaxTracks = pose.MaxDetections
	}
	if !(c.FPS > 0 && c.FPS <= pose.MaxFPS) {
		return c, fmt.Errorf("fps is %v: want more than 0 and at most %d", c.FPS, pose.MaxFPS)
	}
	if c.Resolution == (pose.Resolution{}) {
		return c, errors.New("the camera's resolution is not given")
	}
	return c, c.Resolution.Validate()
}

// Scorer scores with one checkpoint. It is safe for concurrent use.
type Scorer struct {
	model        *model.Model
	id           string
	calibrations *calibration.Set
	// A window with its future has span rows of rowSize floats.
	span, rowSize int
	pace          pace
	// Live streams keep their rows in one of these ways, by their kind of score.
	rarity, plain keeping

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
	s := &Scorer{model: m, id: m.ID(), calibrations: calibrations, span: m.Window + m.Horizon, rowSize: m.RowSize(), pace: newPace(m)}
	s.rarity, s.plain = newKeeping(m, model.NewestOnly), newKeeping(m, model.Predictions)
	return s, nil
}

// Model returns the model that it scores with.
func (s *Scorer) Model() *model.Model { return s.model }

// ID returns the model's id, without hashing it again.
func (s *Scorer) ID() string { return s.id }

// NewCalibration returns the calibration that the named camera starts from.
func (s *Scorer) NewCalibration(camera string) *calibration.Camera {
	return s.calibrations.Start(s.id, camera)
}

// worker is the engines and scratch memory of one goroutine.
type worker struct {
	engines       map[model.Detail]*model.Engine
	rows, windows [][]float32
	lanes         []*lane
	features      []float32
}

func (s *Scorer) borrow() *worker {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.idle) == 0 {
		return &worker{engines: map[model.Detail]*model.Engine{}}
	}
	w := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return w
}

func (s *Scorer) giveBack(w *worker) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, w)
}

func (w *worker) engine(m *model.Model, details model.Detail) *model.Engine {
	if w.engines[details] == nil {
		w.engines[details] = m.NewEngine(details)
	}
	return w.engines[details]
}

// emptied also drops the references, so that an idle worker keeps no stream's memory alive.
func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}
