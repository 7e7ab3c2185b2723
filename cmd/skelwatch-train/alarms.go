package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/learn/trial"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

type alarmsCommand struct {
	Videos    alarmsOnVideos `cmd:"" default:"withargs" help:"On normal videos left out of training, fold by fold, and on labelled test videos."`
	LongRun   alarmsLongRun  `cmd:"" help:"With the defaults, on one live camera that sees its normal and then its labelled videos."`
	Generated alarmsOnScenes `cmd:"" help:"On new cameras that see generated walkers."`
}

type trialFlags struct {
	PerHour []float64 `default:"0.1,1,6,30" help:"The rates to ask for."`
	JSON    bool      `help:"Print JSON."`
}

func (f trialFlags) Validate() (err error) {
	for _, rate := range f.PerHour {
		err = errors.Join(err, event.ValidateRate(rate))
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
	Folds      int      `default:"3" help:"Parts to deal the normal videos into. Each costs a training of both networks."`
	Ignore     string   `placeholder:"CSV" help:"Frames whose anomaly shows no person, as for eval."`
	ActSteps   int      `default:"3000" help:"Batches that each fold's act network learns from."`
	Acts       []string `placeholder:"DATA" sep:"none" help:"Labelled videos that it also learns from, as for acts fit. They must state their resolution."`
	ActsNormal []string `placeholder:"DATA" sep:"none" help:"The same for videos that are all normal."`
	trialFlags
	trainingFlags
}

func (c *alarmsOnVideos) Run(ctx context.Context) error {
	s, err := c.Settings.settings(nil)
	if err != nil {
		return err
	}
	s.Retrack = c.Videos.Retrack
	if c.ActSteps < 1 {
		return fmt.Errorf("--act-steps %d: want 1 or more", c.ActSteps)
	}
	if err := checkNotTestVideos(slices.Concat(c.Acts, c.ActsNormal)); err != nil {
		return err
	}
	recipe := trial.Recipe{Movement: s, Acts: acttrain.DefaultSettings}
	recipe.Acts.Steps = c.ActSteps
	if recipe.Labelled, err = (acttrain.Inputs{Data: c.Acts, Normal: c.ActsNormal}).Load(ctx); err != nil {
		return err
	}
	fit := func(ctx context.Context, videos, leftOut []*dataset.Video) (*model.Model, error) {
		logLine("fitting both networks to %d videos", len(videos))
		return recipe.Fit(ctx, videos, leftOut)
	}
	return c.Videos.with(func(set *dataset.Dataset) error {
		if err := prepareLabelled(set, c.Videos.Camera, c.Ignore); err != nil {
			return err
		}
		return c.print(trial.OnVideos(ctx, set, c.Folds, c.PerHour, s.Retrack, fit))
	})
}

type alarmsLongRun struct {
	Videos  normalVideos `embed:""`
	Model   string       `placeholder:"FILE" help:"Checkpoint, instead of the embedded one."`
	PerHour float64      `default:"0.1" help:"The rate to ask for."`
	Ignore  string       `placeholder:"CSV" help:"Frames whose anomaly shows no person, as for eval."`
	JSON    bool         `help:"Print JSON."`
}

func (c *alarmsLongRun) Validate() error { return event.ValidateRate(c.PerHour) }

func (c *alarmsLongRun) Run(ctx context.Context) error {
	scorer, err := loadScorer(c.Model)
	if err != nil {
		return err
	}
	return c.Videos.with(func(set *dataset.Dataset) error {
		if err := prepareLabelled(set, c.Videos.Camera, c.Ignore); err != nil {
			return err
		}
		run, err := trial.RunLong(ctx, scorer, set, event.Rules{PerHour: c.PerHour}, c.Videos.Retrack)
		if err != nil {
			return err
		}
		return printAs(c.JSON, run, run.Print)
	})
}

// prepareLabelled does for the test videos what normalVideos does for the others.
func prepareLabelled(set *dataset.Dataset, camera, ignore string) (err error) {
	if ignore != "" {
		if err := set.Ignore(ignore); err != nil {
			return err
		}
	}
	if len(set.Testing) == 0 {
		return nil
	}
	set.Testing, err = dataset.Readable(set.Testing)
	for _, video := range set.Testing {
		video.Camera = cmp.Or(camera, video.Camera)
	}
	return err
}

func loadScorer(checkpoint string) (*pipeline.Scorer, error) {
	m, err := model.Load(checkpoint)
	if err != nil {
		return nil, err
	}
	return pipeline.New(m)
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
	scorer, err := loadScorer(c.Model)
	if err != nil {
		return err
	}
	return c.print(trial.OnScenes(ctx, scorer, c.Cameras, c.Walkers, c.Each, c.PerHour))
}
