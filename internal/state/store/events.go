package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// abandonedAfter is longer than any event lasts. One that has not ended by then lost its server.
const abandonedAfter = 20 * time.Minute

// PutEvent stores one revision of an event, and its clip unless that is nil. Once it returns nil,
// the event is on disk and will be delivered. Repeating it after an error stores the revision once.
func (s *Store) PutEvent(ctx context.Context, event *pb.Event, clip *pb.Clip) error {
	key := eventKey{token(event.GetCamera()), event.GetId()}.String()
	clipFailed := clip != nil && s.clips.put(ctx, key, clip) != nil
	err := s.events.put(ctx, key, event, once(event))
	if err != nil {
		return err
	}
	s.events.notify()
	if clipFailed {
		// The store may just have come back. If not, the alarm goes without its clip, and health shows the failure.
		_ = s.clips.put(ctx, key, clip)
	}
	return nil
}

// once has JetStream drop a second write of a revision, whichever replica makes it.
func once(event *pb.Event) jetstream.PublishOpt {
	return jetstream.WithMsgID(fmt.Sprint(event.GetId(), ".", event.GetRevision()))
}

// EndAbandonedEvent ends a camera's latest event if it is still open and not mine, as after a crash.
func (s *Store) EndAbandonedEvent(ctx context.Context, camera string, mine func(id string) bool) error {
	var event pb.Event
	r, err := s.events.read(ctx, token(camera)+".*", &event)
	if err != nil || event.GetPhase() == pb.EventPhase_EVENT_PHASE_END || mine(event.GetId()) {
		return optional(err)
	}
	interrupt(&event)
	if err := s.events.put(ctx, r.key, &event, once(&event), jetstream.WithExpectLastSequencePerSubject(r.sequence)); err != nil && !isConflict(err) {
		return err
	}
	s.events.notify()
	return nil
}

func interrupt(event *pb.Event) {
	event.Revision++
	event.Phase, event.Interrupted = pb.EventPhase_EVENT_PHASE_END, true
}

// Event returns an event's latest state and its mark, or ErrNotFound.
func (s *Store) Event(ctx context.Context, id string) (*pb.Event, error) {
	if !IsID(id) {
		return nil, ErrNotFound
	}
	return s.readEvent(ctx, eventKey{"*", id})
}

func (s *Store) readEvent(ctx context.Context, key eventKey) (*pb.Event, error) {
	var event pb.Event
	r, err := s.events.read(ctx, key.String(), &event)
	if err != nil {
		return nil, err
	}
	if event.GetPhase() != pb.EventPhase_EVENT_PHASE_END && time.Since(r.time) > abandonedAfter {
		interrupt(&event)
	}
	var mark pb.Mark
	if _, err = s.marks.read(ctx, r.key, &mark); err == nil {
		event.Mark = &mark
	}
	return &event, optional(err)
}

// Clip returns an event's clip, or nil if it has none.
func (s *Store) Clip(ctx context.Context, event *pb.Event) (*pb.Clip, error) {
	var clip pb.Clip
	if _, err := s.clips.read(ctx, eventKey{token(event.GetCamera()), event.GetId()}.String(), &clip); err != nil {
		return nil, optional(err)
	}
	return &clip, nil
}

// Query selects events or recordings. A zero field does not narrow it.
type Query struct {
	Camera string
	// Since is inclusive, Until exclusive.
	Since, Until time.Time
}

// Events returns up to limit events that started within the query's times, the latest first.
// after is the id of the previous page's last event, if any. more says whether a page follows.
func (s *Store) Events(ctx context.Context, query Query, after string, limit int) (events []*pb.Event, more bool, err error) {
	keys, err := s.eventKeys(ctx)
	if err != nil {
		return nil, false, err
	}
	camera, since, until := token(query.Camera), idPrefix(query.Since), idPrefix(query.Until)
	for _, key := range keys {
		if key.id < since {
			break
		}
		if query.Camera != "" && key.camera != camera || !query.Until.IsZero() && key.id >= until || after != "" && key.id >= after {
			continue
		}
		if len(events) == limit {
			return events, true, nil
		}
		event, err := s.readEvent(ctx, key)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, false, err
		}
		events = append(events, event)
	}
	return events, false, nil
}

// Cursor is the position of the latest revision of any event.
func (s *Store) Cursor(ctx context.Context) (uint64, error) {
	state, err := s.events.state(ctx, "")
	return state.LastSeq, err
}

// WatchEvents passes on each revision stored after a cursor, with its own cursor,
// until ctx ends or visit fails. The empty camera stands for all.
func (s *Store) WatchEvents(ctx context.Context, camera string, after uint64, visit func(*pb.Event, uint64) error) error {
	return s.events.follow(ctx, tokenOrAny(camera)+".*", after, func(r record) error {
		var event pb.Event
		if err := r.decode(&event); err != nil {
			return err
		}
		return visit(&event, r.sequence)
	})
}
