package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// The headers of an event's revision.
const (
	// writerHeader names the process that has the event open.
	writerHeader = "Skelwatch-Writer"
	// writtenHeader is how many revisions that process has written, by its own count.
	writtenHeader = "Skelwatch-Written"
)

// PutEvent stores one revision of an event, and its clip unless that is nil. Once it returns nil, the event is on
// disk and will be delivered. Repeating it after an error stores the revision once. It fails with ErrDeleted for an
// event that began before its camera was deleted, and takes frames from before then out of the clip.
//
// The caller counts its revisions from 1. If the store has added one of its own, because it took the event for
// abandoned, PutEvent raises event.Revision above that, so that the true state holds.
func (s *Store) PutEvent(ctx context.Context, event *pb.Event, clip *pb.Clip) error {
	key := eventKey{token(event.GetCamera()), event.GetId()}
	start := idTime(key.id)
	if event.GetServerStartTime() != nil {
		start = event.GetServerStartTime().AsTime()
	}
	switch deleted, err := s.deletionTime(ctx, key.camera); {
	case err != nil:
		return err
	case Settings{Deleted: deleted}.deletes(start):
		return ErrDeleted
	case !deleted.IsZero():
		dropDeletedFrames(clip, event.GetStartFrame(), start, deleted)
	}
	clipFailed := clip != nil && s.putClip(ctx, key, nats.Header{}, clip) != nil
	err := s.putRevision(ctx, key, event)
	for isConflict(err) {
		err = s.putRevision(ctx, key, event)
	}
	if err != nil {
		return err
	}
	s.events.notify()
	if clipFailed {
		// The store may just have come back. If not, the alarm goes without its clip, and health shows the failure.
		_ = s.putClip(ctx, key, nats.Header{}, clip)
	}
	return nil
}

func (s *Store) putRevision(ctx context.Context, key eventKey, event *pb.Event) error {
	var stored pb.Event
	r, err := s.events.read(ctx, key.String(), &stored)
	if optional(err) != nil {
		return err
	}
	own := event.GetRevision()
	if written := r.numberIn(writtenHeader); written >= int64(own) {
		// An earlier attempt got through, but its confirmation did not.
		if written == int64(own) && r.header.Get(writerHeader) == s.writer {
			event.Revision = stored.GetRevision()
		}
		return nil
	}
	event.Revision = max(own, stored.GetRevision()+1)
	header := nats.Header{writerHeader: {s.writer}, writtenHeader: {strconv.Itoa(int(own))}}
	err = s.events.putWithHeader(ctx, key.String(), header, event, unchangedSince(r))
	if err != nil {
		event.Revision = own
	}
	return err
}

// event decodes one revision of an event, whichever release wrote it.
func (r *record) event() (*pb.Event, error) {
	event := new(pb.Event)
	if err := r.decode(event); err != nil {
		return nil, err
	}
	upgradeEvent(event, r.time)
	return event, nil
}

// Event returns an event's latest state with its mark and acknowledgement, or ErrNotFound.
func (s *Store) Event(ctx context.Context, id string) (*pb.Event, error) {
	if !IsID(id) {
		return nil, ErrNotFound
	}
	event, err := s.readEvent(ctx, eventKey{"*", id})
	if err != nil {
		return nil, err
	}
	err = s.checkNotDeleted(ctx, token(event.GetCamera()), event.GetServerStartTime().AsTime())
	if errors.Is(err, ErrDeleted) {
		return nil, ErrNotFound
	}
	return event, err
}

// readEvent is Event, but does not ask whether the camera has been deleted.
func (s *Store) readEvent(ctx context.Context, key eventKey) (*pb.Event, error) {
	event := new(pb.Event)
	r, err := s.events.read(ctx, key.String(), event)
	if err != nil {
		return nil, err
	}
	review, _, err := s.readReview(ctx, r.key)
	if err != nil {
		return nil, err
	}
	acknowledged := isFirstRelease(event)
	if err := s.upgradeStoredEvent(ctx, r.key, event); err != nil {
		return nil, err
	}
	event.Mark = review.GetMark()
	event.MarkVersion = review.GetMarkVersion()
	event.Acknowledgement = review.GetAcknowledgement()
	if acknowledged && event.Acknowledgement == nil {
		event.Acknowledgement = &pb.Acknowledgement{Time: event.GetServerEndTime()}
	}
	return event, nil
}

// upgradeStoredEvent is upgradeEvent with the time of the event's first revision.
func (s *Store) upgradeStoredEvent(ctx context.Context, key string, event *pb.Event) error {
	var stored time.Time
	if event.GetServerStartTime() == nil {
		first, err := s.events.next(ctx, key, 0)
		if err != nil {
			return err
		}
		stored = first.time
	}
	upgradeEvent(event, stored)
	return nil
}

// Cursor is the position of the latest revision of any event.
func (s *Store) Cursor(ctx context.Context) (Cursor, error) {
	info, err := s.events.info(ctx, "")
	if err != nil {
		return Cursor{}, err
	}
	return Cursor{epochOf(info), info.State.LastSeq}, nil
}

// WatchEvents passes on each revision stored after a cursor, with its own cursor, until ctx ends or visit fails.
// The empty camera stands for all. If the store has been replaced since the cursor, all its revisions are new.
func (s *Store) WatchEvents(
	ctx context.Context, camera string, after Cursor, visit func(*pb.Event, Cursor) error,
) error {
	return s.events.followFrom(ctx, tokenOrAny(camera)+".*", after, func(r record, cursor Cursor) error {
		if r.restored || parseEventKey(r.key).isOutage() {
			return nil
		}
		event, err := r.event()
		if err != nil {
			return err
		}
		// If the store fails just now, the event is passed on: it is far more likely to be news than to be deleted.
		err = s.checkNotDeleted(ctx, parseEventKey(r.key).camera, event.GetServerStartTime().AsTime())
		if errors.Is(err, ErrDeleted) {
			return nil
		}
		return visit(event, cursor)
	})
}
