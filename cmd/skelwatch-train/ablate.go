package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/skelwatch/skelwatch/internal/learn/evaluate"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/model"
)

type ablateCommand struct {
	Training trainingFlags `embed:""`
	Ignore   string        `placeholder:"CSV" help:"Test frames to leave out, as rows of camera,video,first,last."`
	Keep     string        `placeholder:"FOLDER" type:"existingdir" help:"Save each network here."`
	JSON     bool          `help:"Print the figures as JSON."`
}

func (c *ablateCommand) Run(ctx context.Context) error {
	var cells []train.Cell
	err := c.Training.with(ctx, nil, func(t *training) (err error) {
		if len(t.set.Testing) == 0 {
			return fmt.Errorf("%s has no labelled test videos to measure the models on", c.Training.Videos.name())
		}
		if c.Ignore != "" {
			if err := t.set.Ignore(c.Ignore); err != nil {
				return err
			}
		}
		cells, err = t.Ablate(ctx, t.model, func(cell train.Cell, m *model.Model) (float64, error) {
			return c.measure(ctx, t, cell, m)
		})
		return err
	})
	if err != nil {
		return err
	}
	return printAs(c.JSON, cells, func(w io.Writer) error { return train.WriteAblation(w, cells) })
}

func (c *ablateCommand) measure(ctx context.Context, t *training, cell train.Cell, m *model.Model) (float64, error) {
	videos, err := evaluate.Score(ctx, t.set, m, evaluate.Options{Protocol: "paper"})
	if err != nil {
		return 0, err
	}
	metrics := evaluate.Measure(videos)
	if metrics == nil {
		return 0, errors.New("the test videos need both normal and anomalous frames")
	}
	name := fmt.Sprintf("%s-%s", cell.Architecture, cell.Decoders)
	t.say("%s: AUC %.3f", name, metrics.AUC)
	if c.Keep != "" {
		err = m.Save(filepath.Join(c.Keep, name+".safetensors"))
	}
	return metrics.AUC, err
}
