package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/calibration"
	"github.com/skelwatch/skelwatch/internal/dataset"
	"github.com/skelwatch/skelwatch/internal/pipeline"
	"github.com/skelwatch/skelwatch/internal/posefile"
	"github.com/skelwatch/skelwatch/model"
)

func init() {
	register("calibrate", "Calibrate a model on your cameras' normal videos, without training it.", &calibrateCommand{})
}

type calibrateCommand struct {
	Data        string `arg:"" help:"Normal videos: a pose file, a folder or a zip. The folder around a video names its camera."`
	Model       string `placeholder:"FILE" help:"The checkpoint (default: the embedded one)."`
	Out         string `required:"" placeholder:"FILE" help:"Checkpoint to write."`
	Camera      string `placeholder:"NAME" help:"Take all the videos as this camera's."`
	Retrack     bool   `help:"Throw the data's ids away and track anew."`
	GeneralOnly bool   `help:"Keep no calibration by camera name, for a model that goes to other sites."`

	Poses posefile.Options `embed:""`
}

func (c *calibrateCommand) Run(ctx context.Context) (err error) {
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	m = m.Clone()
	set, err := dataset.Open(c.Data, c.Poses)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, set.Close()) }()
	if len(set.Training) == 0 {
		return fmt.Errorf("%s has only test videos: calibration needs normal ones", c.Data)
	}
	var recordings []pipeline.Recording
	cameras := map[string]bool{}
	for _, video := range set.Training {
		if err := video.RequireResolution(); err != nil {
			return err
		}
		config := pipeline.Config{Camera: cmp.Or(c.Camera, video.Camera), Resolution: video.Resolution, FPS: video.FPS, Retrack: c.Retrack}
		recordings, cameras[config.Camera] = append(recordings, pipeline.Recording{Config: config, Frames: video.Frames()}), true
	}
	if err := pipeline.Calibrate(ctx, m, recordings); err != nil {
		return err
	}
	if c.GeneralOnly {
		clear(cameras)
		if err := pipeline.ForgetCameras(m); err != nil {
			return err
		}
	}
	if err := m.Save(c.Out); err != nil {
		return err
	}
	return printCalibrations(m, slices.Sorted(maps.Keys(cameras)))
}

func printCalibrations(m *model.Model, cameras []string) error {
	set, err := pipeline.Calibrations(m)
	if err != nil {
		return err
	}
	inView := func(p *calibration.Profile) time.Duration { return time.Duration(p.Seconds) * time.Second }
	fmt.Printf("general calibration: %v of people in view\n", inView(set.General))
	for _, name := range cameras {
		switch profile := set.Cameras[name]; {
		case name == "":
			fmt.Println("videos outside a camera's folder count for the general calibration only; --camera names their camera")
		case profile == nil:
			fmt.Printf("camera %q: under %v, too little: it will warm up on its stream\n", name, calibration.Enough)
		default:
			fmt.Printf("camera %q: %v\n", name, inView(profile))
		}
	}
	return nil
}
