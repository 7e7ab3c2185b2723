// Package acteval measures the act network as users meet it: each video is a new camera with default settings,
// and what counts is the events that it raises.
package acteval

import (
	"context"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Camera turns the videos into what a poorer camera would have sent. The zero value changes nothing.
type Camera struct {
	AsFPS    float64 `group:"Another camera" name:"as-fps" placeholder:"N" help:"Keep at most N frames a second."`
	Slow     float64 `group:"Another camera" placeholder:"N" help:"Have everybody move N times as slowly."`
	HideLegs bool    `group:"Another camera" help:"Take away knees and ankles."`
	HideHead bool    `group:"Another camera" help:"Take away nose, eyes and ears."`
}

// Validate reports a camera that cannot be.
func (c Camera) Validate() error {
	if c.AsFPS >= 0 && c.Slow >= 0 {
		return nil
	}
	return fmt.Errorf("--as-fps %v and --slow %v must not be negative", c.AsFPS, c.Slow)
}

// frames keeps the frames' numbers, of which there are fps a second.
func (c Camera) frames(all iter.Seq2[pose.Frame, error], fps float64) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		lastTick := -1.0
		for frame, err := range all {
			tick := math.Floor(float64(frame.Number) * c.AsFPS / fps)
			if err == nil && c.AsFPS > 0 && tick == lastTick {
				continue
			}
			lastTick = tick
			c.alter(&frame)
			if !yield(frame, err) {
				return
			}
		}
	}
}

func (c Camera) alter(frame *pose.Frame) {
	if c.Slow > 0 {
		frame.Time = time.Time{}
	}
	for i := range frame.Detections {
		skeleton := &frame.Detections[i].Skeleton
		if c.HideLegs {
			clear(skeleton[pose.LeftKnee:])
		}
		if c.HideHead {
			clear(skeleton[:pose.LeftShoulder])
		}
	}
}

// Outcome is what one video raised.
type Outcome struct {
	acttrain.Origin
	FPS, Seconds float64
	// Peaks holds each act's highest probability.
	Peaks acts.Probabilities
	// Starts holds the first frames of its events, by kind.
	Starts map[event.Kind][]int64
}

// Watch plays a video as a new camera.
func Watch(ctx context.Context, scorer *pipeline.Scorer, camera Camera, video acttrain.Labelled) (*Outcome, error) {
	file := video.File
	if err := file.RequireResolution(); err != nil {
		return nil, err
	}
	o := &Outcome{Origin: video.Origin, FPS: file.FPS, Starts: map[event.Kind][]int64{}}
	if camera.Slow > 0 {
		o.FPS /= camera.Slow
	}
	var playback pipeline.Playback
	playback.Config = pipeline.Config{Resolution: file.Resolution, FPS: o.FPS}
	config := event.Config{Resolution: file.Resolution, FPS: o.FPS, NoClips: true}
	detector := event.NewDetector(config, event.Rules{}, event.History{})
	visit := func(frame *pose.Frame, result *pipeline.Result) error {
		o.Seconds = result.Time.Seconds()
		for i := range result.People {
			for act, probability := range result.People[i].Acts {
				o.Peaks[act] = max(o.Peaks[act], probability)
			}
		}
		o.add(detector.Step(frame, result, time.Time{}.Add(result.Time)))
		return nil
	}
	if err := scorer.Play(ctx, playback, camera.frames(file.Frames(), o.FPS), visit); err != nil {
		return nil, fmt.Errorf("video %s: %w", file.ID(), err)
	}
	detector.End()
	o.add(detector.Changes())
	return o, nil
}

func (o *Outcome) add(revisions []event.Event) {
	for i := range revisions {
		if e := &revisions[i]; e.Ended() {
			o.Starts[e.Kind] = append(o.Starts[e.Kind], e.Start.Frame)
		}
	}
}
