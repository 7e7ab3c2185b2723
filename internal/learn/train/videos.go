package train

import (
	"context"
	"fmt"
	"iter"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Trajectories returns the people in the videos as m is to be shown them. Unless the settings follow the paper,
// it leaves out the stretches in which the act network recognises an act.
func Trajectories(videos []*dataset.Video, m *model.Model, s Settings) iter.Seq2[pose.Trajectory, error] {
	return func(yield func(pose.Trajectory, error) bool) {
		// The copy leaves m free to be trained.
		scorer, err := pipeline.New(m.Clone())
		if err != nil {
			yield(pose.Trajectory{}, err)
			return
		}
		for _, video := range videos {
			for t, err := range trajectoriesOf(video, scorer, s) {
				if err != nil {
					err = fmt.Errorf("video %s: %w", video.ID(), err)
				}
				if !yield(t, err) {
					return
				}
			}
		}
	}
}

func trajectoriesOf(video *dataset.Video, scorer *pipeline.Scorer, s Settings) iter.Seq2[pose.Trajectory, error] {
	if !s.AsPublished {
		return scorer.NormalSegments(recording(video, s.Retrack))
	}
	m := scorer.Model()
	if !s.Retrack && video.Resolution == m.Resolution && video.FPS == m.FPS {
		// A video that cannot be read fails again below, with the same error.
		if tracked, _ := video.HasIDs(); tracked {
			return video.Trajectories()
		}
	}
	return pipeline.Segments(recording(video, s.Retrack), m.Resolution, m.FPS)
}

// FromScratch returns a new model that is fitted to the videos and calibrated on them. progress may be nil.
func FromScratch(ctx context.Context, videos []*dataset.Video, s Settings, progress Progress) (*model.Model, error) {
	m, err := NewModel(s, videos[0].Resolution, videos[0].FPS)
	if err != nil {
		return nil, err
	}
	data, err := Load(ctx, m, Trajectories(videos, m, s), true)
	if err != nil {
		return nil, err
	}
	if _, err := (Run{Settings: s, Data: data, Progress: progress}).Fit(ctx, m); err != nil {
		return nil, err
	}
	return m, Calibrate(ctx, m, videos, s.Retrack)
}

// Calibrate gives m starting calibrations for the videos' cameras. With retrack, the videos' own ids are not used.
func Calibrate(ctx context.Context, m *model.Model, videos []*dataset.Video, retrack bool) error {
	recordings := make([]pipeline.Recording, len(videos))
	for i, video := range videos {
		recordings[i] = recording(video, retrack)
	}
	if err := pipeline.Calibrate(ctx, m, recordings); err != nil {
		return fmt.Errorf("calibrating: %w", err)
	}
	return nil
}

func recording(video *dataset.Video, retrack bool) pipeline.Recording {
	config := pipeline.Config{
		Camera: video.Camera, Resolution: video.Resolution, FPS: video.FPS,
		AxesDeclared: video.AxesDeclared, Retrack: retrack,
	}
	// A filled-in skeleton is no measurement to learn from, and a network that has met gaps is not startled by one.
	return pipeline.Recording{Config: config, Frames: video.Frames(), KeepGaps: true}
}
