package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/internal/cli"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

type loadCommand struct {
	Input  string           `arg:"" optional:"" help:"A pose file, a folder or a zip to take the people from. Without it, they are generated."`
	People int              `default:"10" help:"People in every frame."`
	Load   load.Config      `embed:""`
	JSON   bool             `help:"Print the report as JSON."`
	Server client.Options   `embed:""`
	Files  posefile.Options `embed:""`
}

func (c *loadCommand) Run(ctx context.Context) error {
	footage, err := c.footage()
	if err != nil {
		return err
	}
	cli.CollectAt(load.GCPercent)
	report, err := load.Run(ctx, c.Server, c.Load, footage)
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(report)
	}
	_, err = fmt.Println(report)
	return err
}

func (c *loadCommand) footage() (*load.Footage, error) {
	if c.People < 1 || c.People > pose.MaxDetections {
		return nil, fmt.Errorf("--people %d: want 1 to %d", c.People, pose.MaxDetections)
	}
	if c.Input == "" {
		if !(c.Files.FPS >= 0) {
			return nil, fmt.Errorf("--fps %v: want a rate above 0", c.Files.FPS)
		}
		return load.Generate(scene.Config{Walkers: c.People, Resolution: c.Files.Resolution, FPS: c.Files.FPS}), nil
	}
	input, err := posefile.Open(c.Input, c.Files)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	return load.Compose(input.Videos, c.People)
}
