package pipeline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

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
	// LeaveOut names a factor that the default score does without, to measure its worth.
	LeaveOut string
	// Retrack ignores the ids that come with detections.
	Retrack bool
	// Calibration replaces the checkpoint's, unless it was made with another model.
	Calibration *calibration.Camera
	// MaxTracks bounds the people remembered. Zero means pose.MaxDetections.
	MaxTracks int
}

// withDefaults also checks the settings.
func (c Config) withDefaults(modelFPS float64) (Config, error) {
	if c.FPS == 0 {
		c.FPS = modelFPS
	}
	if c.MaxTracks <= 0 {
		c.MaxTracks = pose.MaxDetections
	}
	if !(c.FPS > 0 && c.FPS <= pose.MaxFPS) {
		return c, fmt.Errorf("fps is %v: want more than 0 and at most %d", c.FPS, pose.MaxFPS)
	}
	if c.LeaveOut != "" && !slices.Contains(ScoreFactorNames(), c.LeaveOut) {
		return c, fmt.Errorf("the score has no factor %q: want one of %v", c.LeaveOut, ScoreFactorNames())
	}
	if c.Resolution == (pose.Resolution{}) {
		return c, errors.New("the camera's resolution is not given")
	}
	return c, c.Resolution.Validate()
}

func (c Config) newIntake() *intake.Intake {
	return intake.New(intake.Config{
		Resolution:   c.Resolution,
		FPS:          c.FPS,
		AxesDeclared: c.AxesDeclared,
		Retrack:      c.Retrack,
		MaxTracks:    c.MaxTracks,
	})
}
