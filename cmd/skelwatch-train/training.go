package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skelwatch/skelwatch/internal/cli"
	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/model"
)

// trainingFlags are shared by the commands that train networks.
type trainingFlags struct {
	Videos   normalVideos  `embed:""`
	Settings settingsFlags `embed:""`
}

// training is a run that is ready to start.
type training struct {
	train.Run
	model   *model.Model
	set     *dataset.Dataset
	display *train.Display
}

// with loads the data for a new model, or for base if that is not nil.
func (f trainingFlags) with(ctx context.Context, base *model.Model, use func(*training) error) error {
	// The features are most of the heap and never become garbage, so by default memory would double for nothing.
	cli.CollectAt(20)
	s, err := f.Settings.settings(base)
	if err != nil {
		return err
	}
	s.Retrack = f.Videos.Retrack
	return f.Videos.with(func(set *dataset.Dataset) (err error) {
		t := &training{model: base, set: set, display: train.NewDisplay(os.Stderr)}
		defer t.display.Close()
		t.Run = train.Run{Settings: s, Source: f.Videos.name(), FineTuned: base != nil, Progress: t.display}
		if base == nil {
			if t.model, err = train.NewModel(s, set.Training[0].Resolution, set.Training[0].FPS); err != nil {
				return err
			}
		}
		if t.Data, err = train.Load(ctx, t.model, train.Trajectories(set.Training, t.model, s), base == nil); err != nil {
			return err
		}
		t.say("videos: %d, trajectories: %d, rows: %d, left out as shorter than a window: %d",
			len(set.Training), t.Data.Summary.Trajectories, t.Data.Summary.Rows, t.Data.Summary.TooShort)
		return use(t)
	})
}

func (t *training) say(format string, args ...any) {
	_, _ = fmt.Fprintf(t.display, format+"\n", args...)
}

func (t *training) finish(ctx context.Context, output outputFlags, trial train.Trial) error {
	t.Data = nil
	t.say("calibrating")
	if err := output.saveCalibrated(ctx, trial.Model, t.set.Training, t.Settings.Retrack); err != nil {
		return err
	}
	t.say("wrote %s: model %s, epoch %d, validation loss %.5f",
		output.Out, trial.Model.ID(), trial.Record.BestEpoch, trial.Record.ValidationLoss)
	return train.SaveHistory(strings.TrimSuffix(output.Out, filepath.Ext(output.Out)), trial.Record.History)
}
