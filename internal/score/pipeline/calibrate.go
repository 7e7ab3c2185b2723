package pipeline

import (
	"context"
	"encoding/json"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/model"
)

// section is where a checkpoint keeps its starting calibrations.
const section = "calibration"

// Calibrate replaces the model's starting calibrations with those of the recordings:
// one for each camera that has calibration.Enough, and a general one from them all.
// People are left out while the act network recognises an act.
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
	for name, profile := range set.Cameras {
		profile.Aspect = commonAspect(recordings, name)
	}
	return store(m, set)
}

// commonAspect is that of a camera's recordings, or 0 if they differ.
func commonAspect(recordings []Recording, camera string) (aspect float64) {
	for _, r := range recordings {
		if r.Camera != camera {
			continue
		}
		if aspect != 0 && aspect != calibration.AspectOf(r.Resolution) {
			return 0
		}
		aspect = calibration.AspectOf(r.Resolution)
	}
	return aspect
}

// observe returns the observations that a live stream of the recording would learn from, track by track.
func (s *Scorer) observe(ctx context.Context, r Recording) (observations []calibration.Observation, err error) {
	r.Plain = false
	var c *clip
	err = s.withJob(ctx, Batch{Config: r.Config}, func(j *job) error {
		c = j.newClip()
		var clock learningClock
		return c.read(r.Frames, func(frame *intake.Frame) bool { return clock.due(frame.At) && !c.intake.WithholdAlarms() })
	})
	if err != nil {
		return nil, err
	}
	for _, t := range c.tracks {
		var acted actTimes
		for _, s := range t.sightings {
			acted.note(s.at, &s.Acts)
		}
		for _, s := range t.sightings {
			if s.scorable && !s.person.Static && !t.poster && !acted.near(s.at) {
				observations = append(observations, s.observation())
			}
		}
	}
	return observations, nil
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
