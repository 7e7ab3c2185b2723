package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"path/filepath"
	"strings"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/convert"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/present/render"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

type renderCommand struct {
	Input   string           `arg:"" optional:"" help:"A pose file, folder or zip with one video."`
	Event   string           `placeholder:"ID" help:"Draw this event of a server instead."`
	Out     string           `required:"" placeholder:"FILE" help:"The .gif or .png to write."`
	From    int64            `placeholder:"N" help:"The first frame to draw."`
	To      *int64           `placeholder:"N" xor:"end" help:"The last frame to draw."`
	Frame   *int64           `placeholder:"N" xor:"end" help:"The frame of a PNG (default: the one with the highest score)."`
	Size    int              `default:"856" help:"The image's longer side in pixels."`
	Level   float32          `placeholder:"SCORE" help:"Draw people as alarming from this score (default: an event's own people, or 3)."`
	Model   string           `placeholder:"FILE" help:"The checkpoint (default: the embedded one)."`
	Retrack bool             `help:"Throw the input's ids away and track anew."`
	Files   posefile.Options `embed:""`
	remote
}

func (c *renderCommand) animated() bool { return strings.EqualFold(filepath.Ext(c.Out), ".gif") }

func (c *renderCommand) Validate() error {
	switch {
	case (c.Input == "") == (c.Event == ""):
		return errors.New("give either an input or --event")
	case !c.animated() && !strings.EqualFold(filepath.Ext(c.Out), ".png"):
		return fmt.Errorf("--out %q: want a name that ends in .gif or .png", c.Out)
	case c.animated() && c.Frame != nil:
		return errors.New("--frame is for a PNG: choose a GIF's frames with --from and --to")
	case c.Size < 64 || c.Size > 4096:
		return fmt.Errorf("--size %d: want 64 to 4096", c.Size)
	case !(c.Level >= 0):
		return fmt.Errorf("--level %v: want a score above 0", c.Level)
	}
	return nil
}

func (c *renderCommand) Run(ctx context.Context) error {
	load := c.scoreInput
	if c.Event != "" {
		load = c.fetchEvent
	}
	clip, err := load(ctx, *cmp.Or(c.Frame, c.To, new(int64(pose.MaxFrameNumber))))
	if err != nil {
		return err
	}
	last := len(clip.Frames) - 1
	if last < 0 || c.Frame != nil && clip.Frames[last].Number != *c.Frame {
		return fmt.Errorf("%s has none of the frames asked for", cmp.Or(c.Event, c.Input))
	}
	if c.Level > 0 {
		clip.Kind = ""
	}
	clip.Level = cmp.Or(c.Level, clip.Level, render.DefaultLevel)
	return writeOutput(c.Out, c.Input, func(w *bufio.Writer) error {
		switch {
		case c.animated():
			return clip.WriteGIF(ctx, w, c.Size)
		case c.Frame != nil:
			return png.Encode(w, clip.Still(last, c.Size))
		}
		return png.Encode(w, clip.Still(clip.LastOfEvent(clip.Peak()), c.Size))
	})
}

func (c *renderCommand) scoreInput(ctx context.Context, last int64) (*render.Clip, error) {
	m, err := model.Load(c.Model)
	if err != nil {
		return nil, err
	}
	scorer, err := pipeline.New(m)
	if err != nil {
		return nil, err
	}
	input, err := posefile.Open(c.Input, c.Files)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	video, err := input.One()
	if err != nil {
		return nil, err
	}
	if err := video.RequireResolution(); err != nil {
		return nil, err
	}
	config := pipeline.Config{
		Camera: video.Camera, Resolution: video.Resolution, FPS: video.FPS, AxesDeclared: video.AxesDeclared,
		Retrack: c.Retrack,
	}
	clip := &render.Clip{Title: video.ID(), Resolution: video.Resolution, TrackName: video.TrackName}
	return clip, clip.AddScored(ctx, scorer, config, video.Frames(), c.From, last)
}

func (c *renderCommand) fetchEvent(ctx context.Context, last int64) (*render.Clip, error) {
	var answer *skelwatchv1.GetEventResponse
	err := c.call(func(server *client.Client) (err error) {
		answer, err = skelwatchv1.NewEventServiceClient(server).GetEvent(ctx, &skelwatchv1.GetEventRequest{Id: c.Event})
		return err
	})
	if err != nil {
		return nil, err
	}
	return convert.Drawing(answer.GetEvent(), c.From, last)
}
