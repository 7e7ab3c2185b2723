package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

type calibrateCommand struct {
	Videos normalVideos `embed:""`
	Model  string       `placeholder:"FILE" help:"The checkpoint (default: the embedded one)."`
	Output outputFlags  `embed:""`
}

func (c *calibrateCommand) Run(ctx context.Context) error {
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	m = m.Clone()
	return c.Videos.with(func(set *dataset.Dataset) error {
		if err := c.Output.saveCalibrated(ctx, m, set.Training, c.Videos.Retrack); err != nil {
			return err
		}
		cameras := map[string]bool{}
		for _, video := range set.Training {
			cameras[video.Camera] = true
		}
		if c.Output.GeneralOnly {
			cameras = nil
		}
		return printCalibrations(m, slices.Sorted(maps.Keys(cameras)))
	})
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
