package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/internal/learn/trial"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

type alarmsCommand struct {
	Videos    alarmsOnVideos `cmd:"" default:"withargs" help:"On normal videos left out of training, fold by fold, and on labelled test videos."`
	Generated alarmsOnScenes `cmd:"" help:"On new cameras that see generated walkers."`
}

type trialFlags struct {
	PerHour []float64 `default:"0.1,1,6,30" help:"The rates to ask for."`
	JSON    bool      `help:"Print JSON."`
}

func (f trialFlags) Validate() (err error) {
	for _, rate := range f.PerHour {
		err = errors.Join(err, alarm.ValidateRate(rate))
	}
	return err
}

func (f trialFlags) print(outcomes []trial.Outcome, err error) error {
	if err != nil {
		return err
	}
	return printAs(f.JSON, outcomes, func(w io.Writer) error { return trial.Print(w, outcomes) })
}

type alarmsOnVideos struct {
	Folds int `default:"3" help:"Parts to deal the normal videos into. Each costs one training."`
	trialFlags
	trainingFlags
}

func (c *alarmsOnVideos) Run(ctx context.Context) error {
	s, err := c.Settings.settings(nil)
	if err != nil {
		return err
	}
	s.Retrack = c.Videos.Retrack
	fit := func(ctx context.Context, videos []*dataset.Video) (*model.Model, error) {
		logLine("fitting a model to %d videos", len(videos))
		return train.FromScratch(ctx, videos, s, nil)
	}
	return c.Videos.with(func(set *dataset.Dataset) error {
		return c.print(trial.OnVideos(ctx, set, c.Folds, c.PerHour, s.Retrack, fit))
	})
}

type alarmsOnScenes struct {
	Model   string        `placeholder:"FILE" help:"Checkpoint, instead of the embedded one."`
	Cameras int           `default:"4" help:"How many cameras."`
	Walkers int           `default:"1" help:"People in each camera's view."`
	Each    time.Duration `default:"50h" help:"How long each camera is watched."`
	trialFlags
}

func (c *alarmsOnScenes) Run(ctx context.Context) error {
	if c.Cameras < 1 || c.Walkers < 1 || c.Each < time.Second {
		return errors.New("--cameras, --walkers and --each must be at least 1, 1 and 1s")
	}
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	scorer, err := pipeline.New(m)
	if err != nil {
		return err
	}
	return c.print(trial.OnScenes(ctx, scorer, c.Cameras, c.Walkers, c.Each, c.PerHour))
}
