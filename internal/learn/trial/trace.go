package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// trace is a video's live scores, kept so that they can be played to many detectors.
type trace struct {
	*dataset.Video
	fold    int
	results []pipeline.Result
}

func record(ctx context.Context, scorer *pipeline.Scorer, video *dataset.Video, fold int, retrack bool) (trace, error) {
	t := trace{Video: video, fold: fold}
	config := pipeline.Config{Camera: video.Camera, Resolution: video.Resolution, FPS: video.FPS, Retrack: retrack}
	err := scorer.Play(ctx, pipeline.Playback{Batch: pipeline.Batch{Config: config}}, video.Frames(), func(_ *pose.Frame, result *pipeline.Result) error {
		t.results = append(t.results, result.Clone())
		return nil
	})
	if err != nil {
		return t, fmt.Errorf("video %s: %w", video.ID(), err)
	}
	return t, nil
}

// play counts the trace's events. It calls alarming, if set, with each frame in which somebody is at the level.
func (t trace) play(d *alarm.Detector, alarming func(frame int64)) (events int) {
	// Only zones look at the skeletons, and a trial has none.
	var frame pose.Frame
	for i := range t.results {
		result := &t.results[i]
		frame.Detections = slices.Grow(frame.Detections[:0], len(result.People))[:len(result.People)]
		events += started(d.Observe(&frame, result, time.Time{}))
		if open := d.Open(); alarming != nil && open != nil && open.Last.Frame == result.Frame {
			alarming(result.Frame)
		}
	}
	d.End()
	return events
}

func started(changed []alarm.Event) (count int) {
	for _, event := range changed {
		if event.Revision == 1 {
			count++
		}
	}
	return count
}
