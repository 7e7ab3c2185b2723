// Package posefile reads what pose estimators write, and writes skelwatch's own JSON lines and the paper's layout.
//
// Open lists the files of an input (files.go), recognises their formats (format.go) and groups them into videos
// (input.go). Reading a video takes three steps. A format's parser hands frames and people to a reader (reader.go).
// The reader holds the first of them, puts them in order (order.go), learns their pace (timing.go), layout and units
// (survey.go), and refuses what would be misread (checks.go).
// The rest of a long file in frame order then streams through.
package posefile

import (
	"fmt"
	"os"

	"github.com/skelwatch/skelwatch/pose"
)

const (
	// DefaultFPS is the frame rate of a video when neither the options nor the file give one.
	DefaultFPS = 25
	// DefaultCamera is the camera of a video whose place and name tell none.
	DefaultCamera = "default"
	// defaultFloor is the confidence under which an estimator's joint is a guess at something that it did not see.
	defaultFloor = 0.1
)

// Options say what the files do not. Commands embed them as flags. The zero value recognises all that it can.
type Options struct {
	Resolution    pose.Resolution `group:"Pose files" placeholder:"WxH" help:"Size of the video's images in pixels."`
	FPS           float64         `group:"Pose files" name:"fps" placeholder:"N" help:"Frame numbers a second (default: by the file's times, or else 25)."`
	Format        string          `group:"Pose files" placeholder:"NAME" help:"alphapose, coco, coco-annotations, tracked-person, openpose, kinetics, ultralytics, ultralytics-json, mmpose, openpifpaf, deepstream, csv, lists, numpy, paper or skelwatch (default: recognised from the content)."`
	Layout        pose.Layout     `group:"Pose files" placeholder:"NAME" help:"Order of the joints: a name such as coco17 or body25, or the joints' names with commas (default: told by their number and the bodies that they make)."`
	Axes          string          `group:"Pose files" placeholder:"xy|yx" help:"Order of each joint's coordinates (default: xy, checked)."`
	Units         string          `group:"Pose files" placeholder:"UNIT" help:"pixels, fractions (0 to 1) or signed (-1 to 1) (default: told by the values)."`
	MinConfidence *float32        `group:"Pose files" placeholder:"C" help:"Joints of lower confidence count as missing (default: 0.1)."`
	Video         string          `group:"Pose files" placeholder:"NAME" help:"Read only this video of a folder or zip."`
	Source        string          `group:"Pose files" placeholder:"NAME" help:"Read only this video or stream of a file that holds several."`

	// Warn is told of what was left out or looks doubtful. When it is nil, that goes to standard error.
	Warn func(error) `kong:"-"`
}

// The units of a file's coordinates.
const (
	pixels    = "pixels"
	fractions = "fractions"
	signed    = "signed"
)

func (o *Options) check() error {
	switch {
	case o.Format != "" && formatByName(o.Format) == nil:
		return fmt.Errorf("--format %q: want one of %s", o.Format, formatNames())
	case o.Axes != "" && o.Axes != "xy" && o.Axes != "yx":
		return fmt.Errorf("--axes %q: want xy or yx", o.Axes)
	case o.Units != "" && o.Units != pixels && o.Units != fractions && o.Units != signed:
		return fmt.Errorf("--units %q: want pixels, fractions or signed", o.Units)
	case !(o.FPS >= 0 && o.FPS <= pose.MaxFPS):
		return fmt.Errorf("--fps %v: want a rate above 0 and up to %d", o.FPS, pose.MaxFPS)
	case o.MinConfidence != nil && !(*o.MinConfidence >= 0 && *o.MinConfidence <= 1):
		return fmt.Errorf("--min-confidence %v: want 0 to 1", *o.MinConfidence)
	case o.Resolution != pose.Resolution{}:
		return o.Resolution.Validate()
	}
	return nil
}

// layout is nil unless one was given.
func (o *Options) layout() *pose.Layout {
	if o.Layout.Size == 0 {
		return nil
	}
	return &o.Layout
}

func (o *Options) warn(err error) {
	if o.Warn != nil {
		o.Warn(err)
		return
	}
	fmt.Fprintln(os.Stderr, "warning:", err)
}
