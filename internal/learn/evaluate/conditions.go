package evaluate

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/pose"
)

// Conditions turn the test videos into what a different camera would have sent. The zero value changes nothing.
type Conditions struct {
	AsResolution pose.Resolution `json:"as_resolution,omitzero" placeholder:"WxH" help:"Stretch the image to this size."`
	AsFPS        float64         `json:"as_fps,omitzero" name:"as-fps" placeholder:"N" help:"Keep only N frames a second. The others are left out of the figures."`
	Jitter       time.Duration   `json:"jitter_nanoseconds,omitzero" placeholder:"10ms" help:"Give each frame a timestamp that is wrong by up to this much, either way."`
	HideLegs     bool            `json:"hide_legs,omitzero" help:"Take away knees and ankles."`
	HideHead     bool            `json:"hide_head,omitzero" help:"Take away nose, eyes and ears."`
}

// Validate reports conditions that no camera can have.
func (c Conditions) Validate() error {
	if !(c.AsFPS >= 0) || c.Jitter < 0 {
		return fmt.Errorf("--as-fps %v and --jitter %v must not be negative", c.AsFPS, c.Jitter)
	}
	return nil
}

// Resolution is that at which the video is sent.
func (c Conditions) Resolution(video *dataset.Video) pose.Resolution {
	if c.AsResolution == (pose.Resolution{}) {
		return video.Resolution
	}
	return c.AsResolution
}

// FPS is the rate at which the video is sent.
func (c Conditions) FPS(video *dataset.Video) float64 {
	if c.AsFPS == 0 {
		return video.FPS
	}
	return c.AsFPS
}

func (c Conditions) alter(s *pose.Skeleton, video *dataset.Video) {
	if c.HideLegs {
		clear(s[pose.LeftKnee:])
	}
	if c.HideHead {
		clear(s[:pose.LeftShoulder])
	}
	stretch(s, video.Resolution, c.Resolution(video))
}

func stretch(s *pose.Skeleton, from, to pose.Resolution) {
	x, y := float32(to.Width)/float32(from.Width), float32(to.Height)/float32(from.Height)
	for i := range s {
		s[i].X *= x
		s[i].Y *= y
	}
}

// source is the video's frame that is sent as the given number: the one nearest in time.
func (c Conditions) source(video *dataset.Video, number int64) int64 {
	return int64(math.Round(float64(number) * video.FPS / c.FPS(video)))
}

// Frames yields what the camera sends, numbered from 0 without gaps.
func (c Conditions) Frames(video *dataset.Video) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		if c.FPS(video) > video.FPS {
			yield(pose.Frame{}, fmt.Errorf("--as-fps %v is above the video's %v frames a second", c.AsFPS, video.FPS))
			return
		}
		random := rand.New(rand.NewPCG(uint64(len(video.Mask)), 0))
		var sent int64
		for frame, err := range labelledFrames(video) {
			if err != nil {
				yield(frame, err)
				return
			}
			if frame.Number != c.source(video, sent) {
				continue
			}
			for i := range frame.Detections {
				c.alter(&frame.Detections[i].Skeleton, video)
			}
			if c.AsFPS != 0 || c.Jitter != 0 {
				wrong := time.Duration((2*random.Float64() - 1) * float64(c.Jitter))
				frame.Time = time.Unix(0, 0).Add(timeOf(frame.Number, video) + wrong)
			}
			frame.Number = sent
			sent++
			if !yield(frame, nil) {
				return
			}
		}
	}
}

func timeOf(frame int64, video *dataset.Video) time.Duration {
	return time.Duration(float64(frame) / video.FPS * float64(time.Second))
}

// labelledFrames yields one frame for each label: a camera also sends those before the first person and after
// the last. A video without a mask ends with its last frame.
func labelledFrames(video *dataset.Video) iter.Seq2[pose.Frame, error] {
	return func(yield func(pose.Frame, error) bool) {
		var next int64
		emptyUntil := func(number int64) bool {
			for ; next < number; next++ {
				if !yield(pose.Frame{Number: next}, nil) {
					return false
				}
			}
			return true
		}
		for frame, err := range video.Frames() {
			if err == nil {
				err = checkLabelled(frame.Number, video)
			}
			if err != nil {
				yield(frame, err)
				return
			}
			if !emptyUntil(frame.Number) || !yield(frame, nil) {
				return
			}
			next++
		}
		emptyUntil(int64(len(video.Mask)))
	}
}

func checkLabelled(frame int64, video *dataset.Video) error {
	if video.Mask != nil && frame >= int64(len(video.Mask)) {
		return fmt.Errorf("frame %d has no label: the mask covers frames 0 to %d", frame, len(video.Mask)-1)
	}
	return nil
}
