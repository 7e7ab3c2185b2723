package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/skelwatch/skelwatch/internal/calibration"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Recording is one video of normal movement.
type Recording struct {
	Config
	Frames iter.Seq2[pose.Frame, error]
	// KeepGaps has Segments leave a skeleton empty where the person was lost, instead of filling it in.
	KeepGaps bool
}

// Segments yields a recording's unbroken trajectories as a model of this resolution and rate is shown them.
// Their frames are numbered at that rate, from the recording's start.
func Segments(r Recording, resolution pose.Resolution, fps float64) iter.Seq2[pose.Trajectory, error] {
	return func(yield func(pose.Trajectory, error) bool) {
		stopped := errors.New("stopped")
		config, err := r.complete(fps)
		if err != nil {
			yield(pose.Trajectory{}, err)
			return
		}
		clip := segmenter{intake: newIntake(config), finish: func(appearances []appearance) error {
			resampler := newResampler(config.Resolution, resolution, fps)
			first := int64(math.Round(appearances[0].at.Seconds() * fps))
			rows := 2 + int((appearances[len(appearances)-1].at-appearances[0].at)/resampler.period)
			t := pose.Trajectory{Track: appearances[0].person.Track, Frames: make([]int64, 0, rows), Skeletons: make([]pose.Skeleton, 0, rows)}
			for i := range appearances {
				inGap := r.KeepGaps && i > 0 && (appearances[i].at-appearances[i-1].at).Seconds()*config.FPS > 1.5
				for row := range resampler.rows(&appearances[i].skeleton, appearances[i].at, i == 0) {
					if inGap && appearances[i].at-resampler.rowAt > seconds(0.5/config.FPS) {
						row = &pose.Skeleton{}
					}
					t.Frames, t.Skeletons = append(t.Frames, first+int64(len(t.Frames))), append(t.Skeletons, *row)
				}
			}
			if !yield(t, nil) {
				return stopped
			}
			return nil
		}}
		if err := clip.read(context.Background(), r.Frames, nil); err != nil && !errors.Is(err, stopped) {
			yield(pose.Trajectory{}, err)
		}
	}
}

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
