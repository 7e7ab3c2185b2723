package filescore

import (
	"bufio"
	"context"
	"encoding/json"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// eventFinder is an Output that takes each video as a new camera, and hands its events' revisions to found.
// An event's last revision has its class.
type eventFinder struct {
	ctx    context.Context
	scorer Scorer
	rules  event.Rules
	found  func(*event.Event) error

	video    *posefile.Video
	detector *event.Detector
}

func (f *eventFinder) Begin(video *posefile.Video) error {
	config := event.Config{Camera: video.Camera, Resolution: video.Resolution, FPS: video.FPS}
	f.video = video
	f.detector = event.NewDetector(config, f.rules, event.History{})
	return nil
}

func (f *eventFinder) Add(frame *pose.Frame, result *pipeline.Result) error {
	// A file has no wall-clock time, and its rules have no schedule.
	return f.handOver(f.detector.Step(frame, result, time.Time{}.Add(result.Time)))
}

func (f *eventFinder) End() error {
	f.detector.End()
	return f.handOver(f.detector.Changes())
}

func (f *eventFinder) handOver(revisions []event.Event) error {
	for i := range revisions {
		e := &revisions[i]
		if e.Ended() {
			err := e.CompleteWith(func(fps float64, people []pose.Trajectory) (*classify.Verdict, error) {
				return f.scorer.Classify(f.ctx, f.video, fps, people)
			})
			if err != nil {
				return err
			}
		}
		if err := f.found(e); err != nil {
			return err
		}
	}
	return nil
}

type jsonEvent struct {
	Video        string       `json:"video"`
	Kind         event.Kind   `json:"kind"`
	StartFrame   int64        `json:"start_frame"`
	EndFrame     int64        `json:"end_frame"`
	PeakFrame    int64        `json:"peak_frame"`
	StartSeconds float64      `json:"start_seconds"`
	EndSeconds   float64      `json:"end_seconds"`
	Summary      string       `json:"summary"`
	ID           string       `json:"id"`
	Incident     string       `json:"incident"`
	Alarm        bool         `json:"alarm"`
	Ending       event.Ending `json:"ending"`
	Track        int64        `json:"track"`
	Tracks       []int64      `json:"tracks"`
	Score        float32      `json:"score"`

	// Name is what the file calls Track, if not a number.
	Name           string            `json:"name,omitempty"`
	Act            string            `json:"act,omitempty"`
	ActProbability float32           `json:"act_probability,omitempty"`
	Class          *classify.Verdict `json:"class,omitempty"`
}

// NewEvents returns an output of a JSON object for each event, as it ends.
func NewEvents(ctx context.Context, out *bufio.Writer, scorer Scorer, rules event.Rules) Output {
	finder := &eventFinder{ctx: ctx, scorer: scorer, rules: rules}
	finder.found = func(e *event.Event) error {
		if !e.Ended() {
			return nil
		}
		err := json.NewEncoder(out).Encode(jsonEvent{
			Video: finder.video.Path, Kind: e.Kind,
			StartFrame: e.Start.Frame, EndFrame: e.Last.Frame, PeakFrame: e.Peak.Frame,
			StartSeconds: e.Start.Offset.Seconds(), EndSeconds: e.Last.Offset.Seconds(),
			Summary: e.Summary, ID: e.ID, Incident: e.Incident, Alarm: e.Alarm, Ending: e.Ending,
			Track: e.Track, Tracks: e.Tracks, Score: e.Score, Name: finder.video.TrackName(e.Track),
			Act: e.Act, ActProbability: e.ActProbability, Class: e.Classification,
		})
		if err != nil {
			return err
		}
		return out.Flush()
	}
	return finder
}
