package main

import (
	"context"

	"github.com/skelwatch/skelwatch/internal/learn/train"
)

type searchCommand struct {
	Output    outputFlags   `embed:""`
	Tolerance float64       `default:"0.05" help:"Share by which its validation loss may exceed the large network's."`
	Training  trainingFlags `embed:""`
}

func (c *searchCommand) Run(ctx context.Context) error {
	return c.Training.with(ctx, nil, func(t *training) error {
		chosen, err := t.Search(ctx, t.model, c.Tolerance, func(trial train.Trial) {
			m := trial.Model
			t.say("hidden sizes %d and %d, %d weights: validation loss %.5f",
				m.HiddenGlobal, m.HiddenLocal, len(m.Weights), trial.Record.ValidationLoss)
		})
		if err != nil {
			return err
		}
		t.say("chose --hidden-global %d --hidden-local %d", chosen.Model.HiddenGlobal, chosen.Model.HiddenLocal)
		return t.finish(ctx, c.Output, chosen)
	})
}
