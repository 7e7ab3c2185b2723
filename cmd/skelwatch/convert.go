package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

type convertCommand struct {
	Input            string `arg:"" help:"A pose file, a folder or a zip of them, or - for standard input."`
	To               string `enum:"jsonl,paper" default:"jsonl" help:"jsonl, or paper: a CSV file a person, and for several videos the whole data set's layout."`
	Out              string `placeholder:"PATH" help:"The file to write (default: standard output), or for paper a new folder."`
	Retrack          bool   `help:"Give people new ids. For paper, people without ids are always tracked."`
	posefile.Options `embed:""`
}

func (c *convertCommand) Run(ctx context.Context) error {
	if c.To == "paper" {
		return c.writePaper(ctx)
	}
	input, err := posefile.Open(c.Input, c.Options)
	if err != nil {
		return err
	}
	defer input.Close()
	video, err := input.One()
	if err != nil {
		return err
	}
	header := posefile.Header{Camera: video.Camera, Resolution: video.Resolution, FPS: video.FPS}
	return writeOutput(c.Out, c.Input, func(out *bufio.Writer) error {
		lines, err := posefile.NewFrameWriter(out, header)
		if err != nil {
			return err
		}
		if !c.Retrack {
			lines.TrackName = video.TrackName
		}
		for frame, err := range c.frames(ctx, video, c.Retrack) {
			if err == nil {
				err = lines.Write(frame)
			}
			if err == nil && video.Live() {
				err = out.Flush()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *convertCommand) writePaper(ctx context.Context) error {
	if c.Out == "" {
		return errors.New("--to paper writes a folder: name it with --out")
	}
	if entries, _ := os.ReadDir(c.Out); len(entries) > 0 {
		return fmt.Errorf("--out %s: the folder is not empty", c.Out)
	}
	data, err := dataset.Open(c.Input, c.Options)
	if err != nil {
		return err
	}
	defer data.Close()
	trajectories := func(video *posefile.Video) ([]pose.Trajectory, error) {
		return posefile.Group(c.frames(ctx, video, true))
	}
	if len(data.Training) != 1 || len(data.Testing) > 0 {
		if err := data.Write(c.Out, trajectories); err != nil {
			return err
		}
		return data.Skipped()
	}
	people, err := trajectories(data.Training[0].Video)
	if err != nil {
		return err
	}
	return posefile.WriteTrajectories(c.Out, people)
}

// frames yields the video's frames. With track, it gives ids to a video that has none, or with --retrack to any.
func (c *convertCommand) frames(ctx context.Context, video *posefile.Video, track bool) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		people, clock := tracker.New(tracker.Config{}), pose.Clock{FPS: video.FPS}
		for frame, err := range video.Frames() {
			for i := range frame.Detections {
				track = track && (c.Retrack || !frame.Detections[i].Tracked)
			}
			if track && err == nil {
				people.Relabel(clock.Advance(&frame), frame.Detections)
			}
			if !yield(frame, errors.Join(err, ctx.Err())) {
				return
			}
		}
	}
}
