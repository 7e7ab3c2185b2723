//go:build integration

package systemtest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// register is a value that is known, apart from the writes whose answers never came.
type register[T comparable] struct {
	value T
	maybe []T
}

// write notes the outcome of a request to set the value.
func (r *register[T]) write(value T, err error) {
	if err == nil {
		*r = register[T]{value: value}
	} else {
		r.maybe = append(r.maybe, value)
	}
}

// observe reports whether the server may have this value. Once it has shown it, it cannot go back to the old one.
func (r *register[T]) observe(value T) bool {
	if value != r.value && !slices.Contains(r.maybe, value) {
		return false
	}
	r.value = value
	return true
}

// modelEvent is what the server has confirmed of an event, by announcing or listing it.
type modelEvent struct {
	revisions    []int32
	mark         register[string]
	acknowledged register[bool]
	hasClip      bool
}

// modelCamera is one camera with its operator, and what the server must hold for it. Its requests come one at a time.
type modelCamera struct {
	test    *robustness
	id      string
	scoring pb.ScoringServiceClient
	events  pb.EventServiceClient
	cameras pb.CameraServiceClient

	stream grpc.BidiStreamingClient[pb.StreamRequest, pb.StreamResponse]
	// nextFrame never goes back, so a frame's number tells whether it was sent before a deletion.
	nextFrame int64
	// deletedBefore is nextFrame at the latest deletion. mayBeDeletedBefore is that of one without an answer.
	deletedBefore, mayBeDeletedBefore int64

	// name is set before anything else is done with the camera, so it is empty only after a deletion.
	name    register[string]
	names   int
	version int64
	// streamed says that frames have been sent since the latest deletion.
	streamed bool
	held     map[string]*modelEvent
	// observed is how much each stored calibration has learned from.
	observed map[string]time.Duration
}

func newModelCamera(test *robustness, id string, streams, manages *grpc.ClientConn) *modelCamera {
	return &modelCamera{
		test: test, id: id, scoring: pb.NewScoringServiceClient(streams),
		events: pb.NewEventServiceClient(manages), cameras: pb.NewCameraServiceClient(manages),
		held: map[string]*modelEvent{}, observed: map[string]time.Duration{},
	}
}

func (c *modelCamera) violation(format string, args ...any) {
	c.test.t.Helper()
	c.test.t.Errorf("%s: %s", c.id, fmt.Sprintf(format, args...))
}

func (c *modelCamera) noteDeleted(before int64) {
	c.deletedBefore = before
	c.streamed = c.nextFrame > before
	clear(c.held)
	clear(c.observed)
}

// confirm notes a revision that the server has shown.
func (c *modelCamera) confirm(event *pb.Event) *modelEvent {
	if c.held[event.GetId()] == nil {
		c.held[event.GetId()] = new(modelEvent)
	}
	known := c.held[event.GetId()]
	if !slices.Contains(known.revisions, event.GetRevision()) {
		known.revisions = append(known.revisions, event.GetRevision())
	}
	return known
}

func (c *modelCamera) addConfirmedRevisions(to *ledger) {
	for id, event := range c.held {
		for _, revision := range event.revisions {
			to.add(&pb.Event{Id: id, Revision: revision})
		}
	}
}

// check fails the test where the server differs from the model. It returns an error if the server does not answer.
func (c *modelCamera) check(ctx context.Context) error {
	response, err := c.cameras.GetCamera(ctx, &pb.GetCameraRequest{Camera: c.id})
	if err != nil && status.Code(err) != codes.NotFound {
		return err
	}
	settings := response.GetCamera().GetSettings()
	before := c.name
	if !c.name.observe(settings.GetDisplayName()) {
		c.violation("its name is %q, want %+v", settings.GetDisplayName(), before)
	}
	if before.value != "" && c.name.value == "" {
		// The deletion that had no answer took place, so all of it must have.
		c.noteDeleted(c.mayBeDeletedBefore)
	}
	if err == nil && c.name.value == "" && !c.streamed {
		c.violation("it was deleted, but is back: %v", response.GetCamera())
	}
	c.version = settings.GetVersion()
	return c.checkEvents(ctx)
}

func (c *modelCamera) checkEvents(ctx context.Context) error {
	page, err := c.events.ListEvents(ctx, &pb.ListEventsRequest{Camera: c.id, PageSize: 500})
	if err != nil {
		return err
	}
	for id := range c.held {
		if !slices.ContainsFunc(page.GetEvents(), func(e *pb.Event) bool { return e.GetId() == id }) {
			c.violation("event %s is lost", id)
		}
	}
	for _, event := range page.GetEvents() {
		known := c.confirm(event)
		if event.GetStartFrame() < c.deletedBefore {
			c.violation("event %s from frame %d is back after the deletion at %d",
				event.GetId(), event.GetStartFrame(), c.deletedBefore)
		}
		if highest := slices.Max(known.revisions); event.GetRevision() < highest {
			c.violation("event %s is at revision %d, but has had %d", event.GetId(), event.GetRevision(), highest)
		}
		if !known.mark.observe(markText(event.GetMark())) || !known.acknowledged.observe(event.Acknowledgement != nil) {
			c.violation("event %s has the mark %v and the acknowledgement %v, want %+v",
				event.GetId(), event.GetMark(), event.GetAcknowledgement(), *known)
		}
	}
	return nil
}

const falseAlarm = "(false alarm)"

func markText(mark *pb.Mark) string {
	if mark.GetFalseAlarm() {
		return falseAlarm
	}
	return mark.GetLabel()
}

// checkBackup checks the clips, the recordings and the calibrations, which a backup gives all at once.
func (c *modelCamera) checkBackup(records []*pb.BackupRecord) {
	calibrations := map[string]time.Duration{}
	for _, record := range records {
		for _, clip := range []*pb.Clip{record.GetEvent().GetClip(), record.GetRecording().GetClip()} {
			if frames := clip.GetFrames(); clip.GetCamera() == c.id && frames[0].GetNumber() < c.deletedBefore {
				c.violation("frame %d is back after the deletion at %d, in %.100v", frames[0].GetNumber(), c.deletedBefore, record)
			}
		}
		if known := c.held[record.GetEvent().GetId()]; known != nil {
			// In a cluster an alarm does not wait for a stream of clips that has lost its leader.
			if record.GetEvent().GetClip() == nil && (known.hasClip || c.test.nats == nil) {
				c.violation("the clip of event %s is lost", record.GetEvent().GetId())
			}
			known.hasClip = record.GetEvent().GetClip() != nil
		}
		if key := record.GetCalibration().GetKey(); strings.HasPrefix(key, store.Key(c.id)) {
			var learned store.Learned
			must(c.test.t, json.Unmarshal(record.GetCalibration().GetData(), &learned))
			saved, err := calibration.Unmarshal(learned.Calibration)
			must(c.test.t, err)
			calibrations[key] = saved.Status().Observed
		}
	}
	if len(calibrations) > 0 && !c.streamed {
		c.violation("it was deleted, but its calibrations are back: %v", calibrations)
	}
	for key, observed := range c.observed {
		if calibrations[key] < observed {
			c.violation("calibration %s has learned from %v, but had %v", key, calibrations[key], observed)
		}
	}
	c.test.done.add("calibration compared", len(c.observed))
	c.observed = calibrations
}
