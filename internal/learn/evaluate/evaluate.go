package evaluate

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/present/render"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

// The protocols, which differ in what a frame's score may know.
const (
	// Live knows nothing after the frame: the score is that of the frame's reply on a stream.
	Live = "live"
	// Batch knows the whole video, as the Score RPCs do.
	Batch = "batch"
	// Paper follows the published figures, and so knows all of the camera's test videos.
	Paper = "paper"
)

// Options say how to evaluate. The zero value is the live protocol on all test videos.
type Options struct {
	Protocol string `json:"protocol" enum:"live,batch,paper" default:"live" help:"What a frame's score may know: the past (live), the whole video (batch), or as in the published figures (paper)."`
	Split    string `json:"split" enum:"all,tuning,rest" default:"all" help:"Which test videos: all, tuning (every third, for choosing settings) or rest."`
	Score    string `json:"score" enum:"default,plain,reconstruction,prediction" default:"default" help:"Which score: default, or plain (the model's raw error). The paper protocol can also take reconstruction or prediction alone."`
	LeaveOut string `json:"leave_out,omitzero" placeholder:"FACTOR" help:"Score without one factor, to see what it is worth: prediction, motion, gait or acts."`
	Retrack  bool   `json:"retrack" help:"Throw the data's ids away and track anew."`
	Stride   int    `json:"stride,omitzero" placeholder:"N" help:"Frames between windows in the batch protocol (default: 1)."`

	Conditions `embed:"" group:"As another camera would see the videos"`

	// KeepClips keeps every skeleton in Scored.Clip, for a report.
	KeepClips bool `json:"-" kong:"-"`
}

// Validate reports options that do not go together.
func (o Options) Validate() error {
	switch {
	case o.Protocol != Paper && (o.Score == "reconstruction" || o.Score == "prediction"):
		return fmt.Errorf("--score %s needs --protocol paper", o.Score)
	case o.LeaveOut != "" && (o.Protocol == Paper || o.Score == "plain"):
		return errors.New("--leave-out needs the default score, under --protocol live or batch")
	case o.Protocol != Batch && o.Stride != 0:
		return errors.New("--stride needs --protocol batch")
	case o.Protocol == Paper && (o.AsFPS != 0 || o.Jitter != 0):
		return errors.New("--as-fps and --jitter need --protocol live or batch: the paper protocol knows no time")
	}
	return o.Conditions.Validate()
}

// Score runs the model over the labelled test videos of the chosen split, each afresh.
func Score(ctx context.Context, data *dataset.Dataset, m *model.Model, o Options) ([]Scored, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if o.Protocol == Paper {
		frameErrors, err := RunPaper(ctx, data, m, o)
		if err != nil {
			return nil, err
		}
		return frameErrors.Scores(o.Score)
	}
	scorer, err := pipeline.New(m)
	if err != nil {
		return nil, err
	}
	return eachVideo(ctx, data, o.Split, func(ctx context.Context, video *dataset.Video) (Scored, error) {
		return scoreServed(ctx, scorer, video, o)
	})
}

// eachVideo does work for each labelled test video of the split, on all cores, and returns the outcomes in order.
func eachVideo[T any](
	ctx context.Context, data *dataset.Dataset, split string, work func(context.Context, *dataset.Video) (T, error),
) ([]T, error) {
	var videos []*dataset.Video
	for _, video := range data.Testing {
		if leftOut := split == "tuning" && !video.Tuning || split == "rest" && video.Tuning; video.Mask != nil && !leftOut {
			videos = append(videos, video)
		}
	}
	if len(videos) == 0 {
		return nil, fmt.Errorf("no test video of split %q has labels: "+
			"want them as testing/frame_level_masks/CAMERA/CAMERA_VIDEO.npy", split)
	}
	outcomes := make([]T, len(videos))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, video := range videos {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				err = video.RequireResolution()
			}
			if err != nil {
				return err
			}
			if outcomes[i], err = work(ctx, video); err != nil {
				return fmt.Errorf("video %s: %w", video.ID(), err)
			}
			return nil
		})
	}
	return outcomes, group.Wait()
}

// newScored returns the video's labels beside scores of zero.
func newScored(video *dataset.Video, o Options) Scored {
	scored := Scored{
		Camera:  video.Camera,
		Name:    video.Name,
		Scores:  make([]float64, len(video.Mask)),
		Labels:  video.Mask,
		Ignored: video.Ignored,
	}
	if o.KeepClips {
		scored.Clip = &render.Clip{Title: video.ID(), Resolution: o.Resolution(video)}
	}
	return scored
}
