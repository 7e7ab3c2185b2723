package main

import (
	"context"
	"errors"
	"os"

	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/model"
)

type fitCommand struct {
	Output   outputFlags   `embed:""`
	From     string        `placeholder:"FILE" help:"Fine-tune this checkpoint, or \"embedded\", instead of starting from random weights."`
	Resume   bool          `help:"Go on with the unfinished run for --out."`
	Training trainingFlags `embed:""`
}

func (c *fitCommand) Run(ctx context.Context) (err error) {
	var base *model.Model
	if c.From != "" {
		if base, err = loadNamed(c.From); err != nil {
			return err
		}
	}
	err = c.Training.with(ctx, base, func(t *training) error {
		t.StatePath = c.Output.Out + ".unfinished"
		t.Resume = c.Resume
		record, err := t.Fit(ctx, t.model)
		if err == nil {
			err = t.finish(ctx, c.Output, train.Trial{Model: t.model, Record: record})
		}
		if err != nil {
			return err
		}
		return os.Remove(t.StatePath)
	})
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted: the same command with --resume goes on from the last whole epoch")
	}
	return err
}

// loadNamed reads a checkpoint where an empty flag already means "none".
func loadNamed(name string) (*model.Model, error) {
	if name == "embedded" {
		return model.Default(), nil
	}
	return model.Load(name)
}
