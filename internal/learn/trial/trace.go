package trial

import (
	"context"
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// trace is a video's frames with their live scores, kept so that they can be played to many detectors.
type trace struct {
	*dataset.Video
	fold    int
	frames  []pose.Frame
	results []pipeline.Result
}

func liveConfig(video *dataset.Video, retrack bool) pipeline.Config {
	return pipeline.Config{
		Camera: video.Camera, Resolution: video.Resolution, FPS: video.FPS, AxesDeclared: video.AxesDeclared,
		Retrack: retrack,
	}
}

func newDetector(video *dataset.Video, rules event.Rules, history event.History) *event.Detector {
	return event.NewDetector(event.Config{Resolution: video.Resolution, FPS: video.FPS, NoClips: true}, rules, history)
}

func record(ctx context.Context, scorer *pipeline.Scorer, video *dataset.Video, fold int, retrack bool) (trace, error) {
	t := trace{Video: video, fold: fold}
	playback := pipeline.Playback{Batch: pipeline.Batch{Config: liveConfig(video, retrack)}}
	err := scorer.Play(ctx, playback, video.Frames(), func(frame *pose.Frame, result *pipeline.Result) error {
		kept := *frame
		kept.Detections = append([]pose.Detection(nil), frame.Detections...)
		t.frames = append(t.frames, kept)
		t.results = append(t.results, result.Clone())
		return nil
	})
	if err != nil {
		return t, fmt.Errorf("video %s: %w", video.ID(), err)
	}
	return t, nil
}

// play gives the trace to a detector as a stream of its own.
func (t trace) play(d *event.Detector) *eventLog {
	var log eventLog
	for i := range t.results {
		log.observe(d, &t.frames[i], &t.results[i], t.frames[i].Number)
	}
	d.End()
	log.add(d.Changes())
	return &log
}

func (t trace) hours() float64 {
	if len(t.results) == 0 {
		return 0
	}
	return t.results[len(t.results)-1].Time.Hours() + 1/t.FPS/3600
}

// eventLog is what a detector made of one video. Frames go by the video's own numbers.
type eventLog struct {
	detections []detection
	// events holds each event's latest revision.
	events []event.Event
}

// detection is a frame in which something was happening. Somebody had been told of it, or would be, after wait.
type detection struct {
	frame int64
	wait  time.Duration
}

func (l *eventLog) observe(d *event.Detector, frame *pose.Frame, result *pipeline.Result, number int64) {
	l.add(d.Step(frame, result, time.Time{}.Add(result.Time)))
	if wait, happening := d.Happening(); happening {
		l.detections = append(l.detections, detection{number, wait})
	}
}

func (l *eventLog) add(revisions []event.Event) {
	for _, revision := range revisions {
		if revision.Revision == 1 {
			l.events = append(l.events, revision)
			continue
		}
		for i := range l.events {
			if l.events[i].ID == revision.ID {
				l.events[i] = revision
			}
		}
	}
}

// alarms counts the events for which somebody would be woken.
func (l *eventLog) alarms() (count int) {
	for _, e := range l.events {
		if e.Alarm {
			count++
		}
	}
	return count
}

// catches takes each run of anomalous frames as an incident, which is caught if something was happening in one of
// them. It returns their number, and for each that was caught the seconds from its first frame to the alarm.
func (l *eventLog) catches(video *dataset.Video) (incidents int, delays []float64) {
	waits := map[int]time.Duration{}
	for _, d := range l.detections {
		waits[int(d.frame)] = d.wait
	}
	start, caught := -1, false
	for frame, anomalous := range video.Mask {
		if !anomalous || video.Ignored != nil && video.Ignored[frame] {
			start = -1
			continue
		}
		if start < 0 {
			start, caught = frame, false
			incidents++
		}
		if wait, detected := waits[frame]; detected && !caught {
			caught = true
			delays = append(delays, float64(frame-start)/video.FPS+wait.Seconds())
		}
	}
	return incidents, delays
}
