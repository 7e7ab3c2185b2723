package main

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
)

type actsCommands struct {
	Fit  actsFitCommand  `cmd:"" help:"Train the act network on videos that are labelled as a whole."`
	Eval actsEvalCommand `cmd:"" help:"Count the falls and fights that are caught, and the false events, with default settings."`
}

type actsFitCommand struct {
	Inputs   acttrain.Inputs   `embed:""`
	Mocap    []string          `placeholder:"DATA" sep:"none" help:"Motion captures without falls, which are filmed from random angles: .npy files of frames x 17 x 3 metres, y up, 30 frames a second."`
	Model    string            `placeholder:"FILE" help:"The checkpoint to put it in (default: the embedded one)."`
	Out      string            `required:"" placeholder:"FILE" help:"Checkpoint to write."`
	Settings acttrain.Settings `embed:""`
	HoldOut  acttrain.HoldOut  `embed:""`
}

// Validate finds wrong flags before the training, not after it.
func (c *actsFitCommand) Validate() error {
	if c.Settings.Steps < 1 || !(c.Settings.Rate > 0) {
		return errors.New("--steps and --rate must be above 0")
	}
	return errors.Join(c.HoldOut.Validate(), outputFlags{Out: c.Out}.Validate())
}

func (c *actsFitCommand) Run(ctx context.Context) error {
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	var skipped error
	c.Inputs.Skipped = &skipped
	videos, err := c.load(ctx)
	if err != nil {
		return err
	}
	run := acttrain.Trainer{Settings: c.Settings}
	run.Training, run.HeldOut = c.HoldOut.Split(videos)
	logLine("learning from %d videos; %d are held out", len(run.Training), len(run.HeldOut))
	started := time.Now()
	run.Progress = func(step int, loss float64) {
		left := time.Since(started) / time.Duration(step) * time.Duration(run.Steps-step)
		logLine("step %d/%d  loss %.4f  %v left", step, run.Steps, loss, left.Round(time.Second))
	}
	network := acts.New(run.Seed)
	if err := run.Fit(ctx, network); err != nil {
		return err
	}
	if network.Record, err = json.Marshal(acttrain.NewRecord(run, c.HoldOut)); err != nil {
		return err
	}
	if err := network.AddTo(m); err != nil {
		return err
	}
	return errors.Join(m.Save(c.Out), skipped)
}

func (c *actsFitCommand) load(ctx context.Context) ([]*acttrain.Video, error) {
	if err := checkNotTestVideos(slices.Concat(c.Inputs.Data, c.Inputs.Normal, c.Mocap)); err != nil {
		return nil, err
	}
	videos, err := c.Inputs.Load(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range c.Mocap {
		filmed, err := c.Inputs.LoadMocap(name)
		if err != nil {
			return nil, err
		}
		videos = append(videos, filmed...)
	}
	return videos, nil
}
