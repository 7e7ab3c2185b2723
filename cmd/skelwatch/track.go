package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/present/trackreport"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

type trackCommand struct {
	Input            string        `arg:"" help:"A pose file, a folder or a zip of them, or - for standard input."`
	JSON             bool          `xor:"json" help:"Print a line of JSON for each frame, or with --evaluate the figures as JSON."`
	MOT              bool          `xor:"json,evaluate" help:"Print MOTChallenge text."`
	FirstFrame       int64         `placeholder:"N" help:"For --mot: the input's number for the video's first frame (default: 0)."`
	Evaluate         bool          `xor:"evaluate" help:"Give IDF1 and switches against the input's own ids."`
	Out              string        `placeholder:"FILE" help:"The file to write (default: standard output)."`
	MaxGap           time.Duration `placeholder:"TIME" help:"How long a person may go unseen and keep their id (default: 2s)."`
	StartConfidence  float32       `placeholder:"C" help:"The least mean joint confidence that starts a track (default: 0.3)."`
	posefile.Options `embed:""`
}

func (c *trackCommand) Run(ctx context.Context) error {
	if c.MaxGap < 0 {
		return fmt.Errorf("--max-gap %v: must not be negative", c.MaxGap)
	}
	input, err := posefile.Open(c.Input, c.Options)
	if err != nil {
		return err
	}
	defer input.Close()
	config := tracker.Config{MaxGap: c.MaxGap, StartConfidence: c.StartConfidence}
	err = writeOutput(c.Out, c.Input, func(out *bufio.Writer) error {
		if !c.Evaluate && (c.JSON || c.MOT) {
			return c.writeTracks(ctx, out, input, config)
		}
		summary, err := trackreport.Summarize(ctx, input.Videos, config, c.Evaluate)
		if err != nil {
			return err
		}
		if c.JSON {
			return json.NewEncoder(out).Encode(summary)
		}
		return summary.WriteTable(out)
	})
	return cmp.Or(err, input.Skipped())
}

func (c *trackCommand) writeTracks(
	ctx context.Context,
	out *bufio.Writer,
	input *posefile.Input,
	config tracker.Config,
) error {
	video, err := input.One()
	if err != nil {
		return err
	}
	write := trackreport.JSON(out)
	if c.MOT {
		write = trackreport.MOT(out, c.FirstFrame)
	}
	return trackreport.Follow(ctx, video, config, func(frame *pose.Frame, labels []tracker.Label) error {
		if err := write(frame, labels); err != nil || !video.Live() {
			return err
		}
		return out.Flush()
	})
}
