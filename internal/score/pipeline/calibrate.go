package pipeline

import (
	"context"
	"encoding/json"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/model"
)

// Calibrate replaces the model's starting calibrations with those of the recordings:
// one for each camera that has calibration.Enough, and a general one from them all.
func Calibrate(ctx context.Context, m *model.Model, recordings []Recording) error {
	// The copy leaves m free to change, which a model that has had an engine is not.
	uncalibrated := m.Clone()
	delete(uncalibrated.Sections, section)
	scorer, err := New(uncalibrated)
	if err != nil {
		return err
	}
	observed := make([][]calibration.Observation, len(recordings))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range recordings {
		group.Go(func() (err error) {
			observed[i], err = scorer.observe(ctx, r)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	cameras := map[string][]calibration.Observation{}
	for i, r := range recordings {
		cameras[r.Camera] = append(cameras[r.Camera], observed[i]...)
	}
	set, err := calibration.FitSet(cameras)
	if err != nil {
		return err
	}
	return store(m, set)
}

// observe returns the observations that a live stream of the recording would learn from.
func (s *Scorer) observe(ctx context.Context, r Recording) (observations []calibration.Observation, err error) {
	r.Plain = false
	j, err := s.newJob(ctx, Batch{Config: r.Config, Stride: int(math.Round(calibration.Interval.Seconds() * s.model.FPS))})
	if err != nil {
		return nil, err
	}
	defer j.end()
	j.collect = func(o *calibration.Observation) { observations = append(observations, *o) }
	clip := segmenter{intake: newIntake(j.Config), finish: j.add}
	if err := clip.read(ctx, r.Frames, nil); err != nil {
		return nil, err
	}
	err = j.flush()
	return observations, err
}

// Calibrations returns the model's starting calibrations.
func Calibrations(m *model.Model) (*calibration.Set, error) {
	return calibration.ParseSet(m.Sections[section])
}

// ForgetCameras keeps only the general calibration, for a model that goes to other sites.
func ForgetCameras(m *model.Model) error {
	set, err := Calibrations(m)
	if err != nil {
		return err
	}
	set.Cameras = nil
	return store(m, set)
}

func store(m *model.Model, set *calibration.Set) error {
	data, err := json.Marshal(set)
	if err != nil {
		return err
	}
	if m.Sections == nil {
		m.Sections = map[string]json.RawMessage{}
	}
	m.Sections[section] = data
	return nil
}
