package main

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/learn/acteval"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
)

type actsEvalCommand struct {
	Inputs acttrain.Inputs `embed:""`
	Model  string          `placeholder:"FILE" help:"The checkpoint (default: the embedded one)."`
	Times  []string        `placeholder:"CSV" sep:"none" help:"When the acts happen, in the columns video, first, last (frames) and label. Events at other times are false."`
	Camera acteval.Camera  `embed:""`
	JSON   bool            `help:"Print it as JSON."`
}

func (c *actsEvalCommand) Validate() error { return c.Camera.Validate() }

func (c *actsEvalCommand) Run(ctx context.Context) error {
	m, err := model.Load(c.Model)
	if err != nil {
		return err
	}
	scorer, err := pipeline.New(m)
	if err != nil {
		return err
	}
	network, err := acts.FromModel(m)
	if err != nil {
		return err
	}
	record, err := acttrain.RecordOf(network)
	if err != nil {
		return err
	}
	times := acteval.Times{}
	for _, name := range c.Times {
		if err := times.Read(name); err != nil {
			return err
		}
	}
	var skipped error
	var learned atomic.Int64
	c.Inputs.Skipped = &skipped
	outcomes, err := acttrain.Each(ctx, c.Inputs, videosToMeasure, func(v acttrain.Labelled) (*acteval.Outcome, error) {
		if record.LearnedFrom(v.Origin) {
			learned.Add(1)
			return nil, nil
		}
		return acteval.Watch(ctx, scorer, c.Camera, v)
	})
	if err != nil {
		return err
	}
	if learned.Load() > 0 {
		logLine("left out %d videos that the network learned from", learned.Load())
	}
	if len(outcomes) == 0 {
		return errors.New("there is no video to measure")
	}
	report := acteval.NewReport(outcomes, times)
	return errors.Join(printAs(c.JSON, report, report.WriteText), skipped)
}

// videosToMeasure takes a data set's test videos if it has any that are labelled as a whole, and else all the others.
func videosToMeasure(set *dataset.Dataset) []*dataset.Video {
	testing := slices.DeleteFunc(slices.Clone(set.Testing), func(v *dataset.Video) bool { return v.Mask != nil })
	if len(testing) > 0 {
		return testing
	}
	return set.Training
}
