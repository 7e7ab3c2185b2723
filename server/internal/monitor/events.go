package monitor

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/event/footage"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

// What may wait for a stalled store. A take of 10 people is up to 200 KB, an event without one 2 KB.
const (
	queuedEvents = 10_000
	queuedClips  = 200
	// maxAnnounced bounds the events that wait for a stream's next reply.
	maxAnnounced = 256
)

type queuedEvent struct {
	camera *Camera
	scorer *pipeline.Scorer
	event  *pb.Event
	take   *footage.Take // nil when too many wait
}

// raise hands the detector's events to the store. It is called with c.mu held.
func (c *Camera) raise(events []alarm.Event, interrupted bool) {
	m := c.monitor
	for _, event := range events {
		if event.Revision == 1 {
			c.eventID = store.NewID(event.Start.Time)
			c.tape.StartEvent()
			m.metrics.events.Inc()
		}
		queued := queuedEvent{camera: c, scorer: c.scorer, event: eventMessage(event)}
		queued.event.Id, queued.event.Camera, queued.event.Interrupted = c.eventID, c.config.Camera, interrupted
		if m.events.waiting.Load() < queuedClips {
			queued.take = c.tape.Take()
		}
		if !m.events.offer(queued) {
			m.metrics.droppedEvents.Inc()
		}
		if event.Ended {
			c.tape.EndEvent()
		}
	}
}

func (c *Camera) isLatestEvent(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return id == c.eventID
}

func (c *Camera) clip(frames []*pb.ClipFrame) *pb.Clip {
	return &pb.Clip{
		Camera: c.config.Camera, Width: int32(c.config.Resolution.Width), Height: int32(c.config.Resolution.Height),
		Fps: c.config.FPS, Frames: frames,
	}
}

func eventMessage(e alarm.Event) *pb.Event {
	phase := pb.EventPhase_EVENT_PHASE_UPDATE
	if e.Ended {
		phase = pb.EventPhase_EVENT_PHASE_END
	} else if e.Revision == 1 {
		phase = pb.EventPhase_EVENT_PHASE_START
	}
	return &pb.Event{
		Revision: int32(e.Revision), Phase: phase, Track: e.Track, Tracks: e.Tracks,
		StartFrame: e.Start.Frame, PeakFrame: e.Peak.Frame, EndFrame: e.Last.Frame,
		StartTime: timestamppb.New(e.Start.Time), PeakTime: timestamppb.New(e.Peak.Time), EndTime: timestamppb.New(e.Last.Time),
		PeakScore: e.Score, Level: e.Level, Model: e.Model, WarmingUp: e.WarmingUp, Explanation: reply.Explanation(e.Explanation),
	}
}

// storeEvent cuts an event's clip, classifies it, stores it, and only then lets its stream announce it.
func (m *Monitor) storeEvent(queued queuedEvent) {
	c, event := queued.camera, queued.event
	var clip *pb.Clip
	if queued.take != nil {
		clip = c.clip(queued.take.Cut(append([]int64{event.Track}, event.Tracks...)))
	}
	var err error
	if event.Classification, err = m.classes.classify(queued.scorer.Model(), event, clip); err != nil {
		m.log.Warn("an event could not be classified", "camera", event.GetCamera(), "event", event.GetId(), "error", err)
	}
	err = persist(m.running, func(ctx context.Context) error { return m.store.PutEvent(ctx, event, clip) })
	if err != nil {
		m.metrics.droppedEvents.Inc()
		m.log.Error("an event could not be stored", "camera", event.GetCamera(), "event", event.GetId(), "error", err)
		return
	}
	if event.GetRevision() == 1 {
		m.log.Info("event", "camera", event.GetCamera(), "event", event.GetId(), "score", event.GetPeakScore(), "level", event.GetLevel())
	}
	event.Clip = clip
	c.mu.Lock()
	defer c.mu.Unlock()
	// Only the latest keeps its clip, so that a reply stays small whatever has piled up.
	if n := len(c.announced); n > 0 {
		c.announced[n-1].Clip = nil
	}
	c.announced = append(c.announced[max(0, len(c.announced)+1-maxAnnounced):], event)
}
