package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/skelwatch/skelwatch/internal/dataset"
	"github.com/skelwatch/skelwatch/internal/posefile"
	"github.com/skelwatch/skelwatch/internal/train"
	"github.com/skelwatch/skelwatch/model"
)

func init() { register("fit", "Train a model on normal videos, and calibrate it.", &fitCommand{}) }

type fitCommand struct {
	Data   string `arg:"" help:"Normal videos: a pose file, a folder or a zip."`
	Out    string `required:"" placeholder:"FILE" help:"Checkpoint to write."`
	Resume bool   `help:"Go on with the unfinished run for --out."`

	Poses    posefile.Options `embed:""`
	Settings settingsFlags    `embed:""`
}

func (c *fitCommand) Run(ctx context.Context) (err error) {
	debug.SetGCPercent(25)
	s, err := c.Settings.settings(nil)
	if err != nil {
		return err
	}
	set, err := dataset.Open(c.Data, c.Poses)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, set.Close()) }()
	var m *model.Model
	if m, err = train.NewModel(s, c.Poses.Resolution, set.Training[0].FPS); err != nil {
		return err
	}
	data, err := train.Load(ctx, m, train.Trajectories(set.Training, m, s), true)
	if err != nil {
		return err
	}
	display := train.NewDisplay(os.Stderr)
	defer display.Close()
	_, _ = fmt.Fprintf(display, "%d trajectories, %d rows\n", data.Summary.Trajectories, data.Summary.Rows)
	run := train.Run{Settings: s, Data: data, Source: filepath.Base(c.Data), StatePath: c.Out + ".unfinished", Resume: c.Resume, Progress: display}
	record, err := run.Fit(ctx, m)
	if err != nil {
		return err
	}
	return errors.Join(m.Save(c.Out), os.Remove(run.StatePath), train.SaveHistory(strings.TrimSuffix(c.Out, filepath.Ext(c.Out)), record.History))
}
