package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"path/filepath"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/present/filescore"
	"github.com/skelwatch/skelwatch/internal/present/render"
	"github.com/skelwatch/skelwatch/internal/present/report"
)

type scoreCommand struct {
	Input              string  `arg:"" help:"A pose file, a folder or a zip of them, or - for standard input."`
	Model              string  `placeholder:"FILE" help:"A checkpoint (default: the embedded model)."`
	Camera             string  `placeholder:"NAME" help:"Use the checkpoint's calibration for this camera (default: the name of the folder around the video)."`
	Retrack            bool    `help:"Ignore the input's ids."`
	Batch              bool    `help:"Let a frame's score draw on later frames too, instead of scoring as a live stream does."`
	Stride             int     `placeholder:"N" help:"With --batch: frames from one window to the next (default: 1)."`
	Plain              bool    `help:"Give the model's error as published, instead of its rarity."`
	JSON               bool    `xor:"output" help:"Print a line of JSON for each frame, instead of a summary."`
	CSV                bool    `xor:"output" help:"Print a row of CSV for each person in each frame."`
	Events             bool    `xor:"output" help:"Print a line of JSON for each event that a new camera would raise."`
	Explain            bool    `help:"With --json: add what each score is owed to."`
	Out                string  `placeholder:"FILE" help:"The file to write (default: standard output)."`
	Report             string  `placeholder:"FILE" help:"Also write an HTML report."`
	FalseAlarmsPerHour float64 `placeholder:"0.1" help:"For events: false alarms an hour to aim for."`

	Files      posefile.Options `embed:""`
	Connection remote           `embed:""`
}

func (c *scoreCommand) Validate() error {
	switch {
	case c.Model != "" && c.Connection.Server != "":
		return errors.New("--model cannot be used with --server, which has its own")
	case c.Stride != 0 && !c.Batch:
		return errors.New("--stride needs --batch")
	case c.Stride < 0 || c.Stride > math.MaxInt32:
		return fmt.Errorf("--stride %d: want a number of frames from 1", c.Stride)
	case c.Events && c.Batch:
		return errors.New("--events cannot be used with --batch: events are raised from live scores")
	case c.Explain && !c.JSON:
		return errors.New("--explain needs --json")
	case c.FalseAlarmsPerHour != 0:
		return event.ValidateRate(c.FalseAlarmsPerHour)
	}
	return nil
}

func (c *scoreCommand) Run(ctx context.Context) error {
	if c.Connection.Server != "" {
		// The input's problems are told as they are without a server.
		c.Connection.Logger = slog.New(slog.DiscardHandler)
		return c.Connection.call(func(server *client.Client) error {
			return c.score(ctx, filescore.Remote{Client: server})
		})
	}
	local, err := filescore.NewLocal(c.Model)
	if err != nil {
		return err
	}
	return c.score(ctx, local)
}

func (c *scoreCommand) score(ctx context.Context, scorer filescore.Scorer) error {
	if err := checkOutput(c.Report, c.Input); err != nil {
		return err
	}
	input, err := posefile.Open(c.Input, c.Files)
	if err != nil {
		return err
	}
	defer input.Close()
	for _, video := range input.Videos {
		if c.Camera != "" {
			video.Camera = c.Camera
		}
	}
	summary := !c.JSON && !c.CSV && !c.Events
	method := filescore.Method{
		Batch: c.Batch, Stride: c.Stride, Plain: c.Plain, Retrack: c.Retrack, Explain: c.Explain || summary,
	}
	var clips filescore.Clips
	if !c.Plain {
		clips.Level = render.DefaultLevel
	}
	err = writeOutput(c.Out, c.Input, func(out *bufio.Writer) error {
		outputs := []filescore.Output{filescore.NewProblems(), c.output(ctx, out, scorer, len(input.Videos) > 1)}
		if c.Report != "" {
			outputs = append(outputs, &clips)
		}
		return filescore.Run(ctx, scorer, input.Videos, method, outputs...)
	})
	if err == nil && c.Report != "" {
		err = report.WriteScores(c.Report, filepath.Base(c.Input), clips.Clips)
	}
	return errors.Join(err, input.Skipped())
}

func (c *scoreCommand) output(
	ctx context.Context, out *bufio.Writer, scorer filescore.Scorer, named bool,
) filescore.Output {
	rules := event.Rules{PerHour: c.FalseAlarmsPerHour, Plain: c.Plain}
	switch {
	case c.JSON:
		return filescore.NewJSON(out, named, c.Explain)
	case c.CSV:
		return filescore.NewCSV(out, named)
	case c.Events:
		return filescore.NewEvents(ctx, out, scorer, rules)
	}
	return filescore.NewSummary(ctx, out, scorer, rules)
}
