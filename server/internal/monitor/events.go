package monitor

import (
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/server/internal/links"
	"github.com/skelwatch/skelwatch/server/internal/outbox"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

// Bounds on the events that wait for a stream's next reply, and on those of them that keep their clips.
const (
	maxAnnouncements = 256
	announcedClips   = 3
)

// openEvent is what the server knows of an event besides what the detector does.
type openEvent struct {
	// raised is when it started, by the server's clock.
	raised time.Time
	// queued is set once the outbox has taken a revision of it.
	queued bool
}

// publish hands the detector's revisions to the outbox.
func (c *Camera) publish(revisions []event.Event) {
	for _, e := range revisions {
		state, known := c.open[e.ID]
		if !known {
			state.raised = c.now
			c.series.CountEvent(e.Kind)
		}
		message := c.message(&e, state.raised)
		message.Explanation = reply.Explanation(e.Explanation)
		revision := outbox.Revision{Event: e, Message: message, Model: c.scorer.Model(), Stored: c.announcements.add}
		if c.monitor.outbox.AddRevision(revision, e.Ended() && state.queued) {
			state.queued = true
		}
		c.open[e.ID] = state
		if e.Ended() {
			delete(c.open, e.ID)
		}
		if !known || e.Ended() {
			c.series.OpenEvents.Set(float64(len(c.open)))
			c.reportSoon()
		}
	}
}

// message is an event as the API carries it, without its explanation, clip and class.
func (c *Camera) message(e *event.Event, raised time.Time) *pb.Event {
	message := &pb.Event{
		Id: e.ID, Revision: int32(e.Revision), Phase: phase(e), Camera: c.config.Camera,
		CameraName: c.settings.GetDisplayName(),

		Kind: string(e.Kind), Summary: e.Summary, Act: e.Act, ActProbability: e.ActProbability, Zone: e.Zone,
		Incident: e.Incident, Alarm: e.Alarm,
		Track: e.Track, Tracks: e.Tracks,

		StartFrame: e.Start.Frame, StartTime: timestamppb.New(e.Start.Time),
		PeakFrame: e.Peak.Frame, PeakTime: timestamppb.New(e.Peak.Time),
		EndFrame: e.Last.Frame, EndTime: timestamppb.New(e.Last.Time),
		ServerStartTime: timestamppb.New(raised),
		ServerEndTime:   timestamppb.New(c.serverTime(e.Last.Time, raised)),

		PeakScore: e.Score, Level: e.Level, Model: e.Model, WarmingUp: e.WarmingUp,
		Interrupted: e.Ending == event.Interrupted, Closed: e.Ending == event.Closed,
	}
	for _, kind := range e.Earlier {
		message.EarlierKinds = append(message.EarlierKinds, string(kind))
	}
	message.Links = links.For(c.monitor.options.PublicURL, c.settings.GetFootageUrl(), message)
	return message
}

// serverTime turns a time on the camera's clock into one on the server's, between earliest and now.
func (c *Camera) serverTime(cameraTime, earliest time.Time) time.Time {
	corrected := cameraTime.Add(-c.activity.clockSkew)
	switch {
	case corrected.Before(earliest):
		return earliest
	case corrected.After(c.now):
		return c.now
	}
	return corrected
}

func phase(e *event.Event) pb.EventPhase {
	switch {
	case e.Ended():
		return pb.EventPhase_EVENT_PHASE_END
	case e.Revision == 1:
		return pb.EventPhase_EVENT_PHASE_START
	}
	return pb.EventPhase_EVENT_PHASE_UPDATE
}

// announcements holds one sender's stored events until its next reply. It is safe for concurrent use.
type announcements struct {
	mu      sync.Mutex
	waiting []outbox.StoredEvent
	// taken went out with the latest reply.
	taken []outbox.StoredEvent
}

func (a *announcements) add(event outbox.StoredEvent) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// Only the latest few keep their clips, so that a reply stays small whatever has piled up.
	if older := len(a.waiting) - announcedClips; older >= 0 {
		a.waiting[older].ReleaseClip()
	}
	if len(a.waiting) == maxAnnouncements {
		a.waiting = slices.Delete(a.waiting, 0, 1)
	}
	a.waiting = append(a.waiting, event)
}

// take returns the events that wait. They keep their clips until the next take.
func (a *announcements) take() (events []*pb.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for i := range a.taken {
		a.taken[i].ReleaseClip()
	}
	a.taken = a.waiting
	a.waiting = nil
	for _, stored := range a.taken {
		events = append(events, stored.Event)
	}
	return events
}

// leaveTaken lets the latest events keep their clips for good, for a stream that may still be encoding them.
func (a *announcements) leaveTaken() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.taken = nil
}
