package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/internal/learn/adapt"
)

type adaptCommand struct {
	Out        string         `required:"" placeholder:"FILE" help:"Checkpoint to write. A server that was started with it as --model reloads it."`
	Force      bool           `help:"Write it even if it is worse than the model in use."`
	Since      time.Duration  `placeholder:"72h" help:"Take only the recordings of this last stretch of time (default: all)."`
	JSON       bool           `name:"json" help:"Print the comparison as JSON."`
	Settings   adapt.Settings `embed:""`
	Connection client.Options `embed:""`
}

// Validate finds wrong flags before the training, not after it.
func (c *adaptCommand) Validate() error {
	if c.Settings.Steps < 1 || c.Since < 0 {
		return errors.New("--steps and --since must be above 0")
	}
	return outputFlags{Out: c.Out}.Validate()
}

func (c *adaptCommand) Run(ctx context.Context) error {
	fetcher, err := newFetcher(c.Connection)
	if err != nil {
		return err
	}
	defer fetcher.Close()
	var since *timestamppb.Timestamp
	if c.Since > 0 {
		since = timestamppb.New(time.Now().Add(-c.Since))
	}
	site, err := fetcher.site(ctx, since)
	if err != nil {
		return err
	}
	adapted, comparison, err := adapt.Run(ctx, site, c.Settings, logLine)
	if err != nil {
		return err
	}
	if err := printAs(c.JSON, comparison, comparison.Print); err != nil {
		return err
	}
	if comparison.Worse() && !c.Force {
		return fmt.Errorf("the new model is worse, so %s was not written: "+
			"check the marks or add more, or pass --force", c.Out)
	}
	if err := adapted.Save(c.Out); err != nil {
		return err
	}
	logLine("Wrote %s. A server that has it as its --model reloads it by itself.", c.Out)
	return nil
}
