package store

import (
	"context"

	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// An outage is a time in which a camera cannot do its job. Its start and its end have the form of an event's
// revisions and stand among them, so they reach the destinations in the same way. Lists and watchers leave them out.
// All of a camera's outages share one key, so a compare-and-set lets only one replica start or end each.

// OutageKind is the kind of an outage's messages. It also stands for the event's id in their key.
const OutageKind = "outage"

func (k eventKey) isOutage() bool { return k.id == OutageKind }

// IsOutage reports whether the delivery is the start or the end of an outage.
func (d Delivery) IsOutage() bool { return d.key.isOutage() }

// Series is the same for the deliveries that have an order: one event's revisions, or one camera's outages.
func (d Delivery) Series() string { return d.key.String() }

// StartOutage stores the start of an outage, unless its camera is in one already. It also leaves out one that began
// longer ago than events are kept, since that may have been stored before and have expired.
func (s *Store) StartOutage(ctx context.Context, start *pb.Event) error {
	if s.events.hasExpired(start.GetServerStartTime().AsTime()) {
		return nil
	}
	return s.changeOutage(ctx, start.GetCamera(), func(latest *pb.Event) *pb.Event {
		if isOpen(latest) {
			return nil
		}
		return start
	})
}

// EndOutage ends the outage that a camera is in, if any. The fields that end has replace those of the start.
func (s *Store) EndOutage(ctx context.Context, end *pb.Event) error {
	return s.changeOutage(ctx, end.GetCamera(), func(latest *pb.Event) *pb.Event {
		if !isOpen(latest) {
			return nil
		}
		// Merging would keep the start's nanoseconds where the end's are zero.
		latest.EndTime = nil
		latest.ServerEndTime = nil
		proto.Merge(latest, end)
		latest.Revision++
		latest.Phase = pb.EventPhase_EVENT_PHASE_END
		return latest
	})
}

// changeOutage stores what next makes of a camera's latest outage, unless that is nil or another replica comes first.
func (s *Store) changeOutage(ctx context.Context, camera string, next func(latest *pb.Event) *pb.Event) error {
	key := eventKey{token(camera), OutageKind}.String()
	latest := new(pb.Event)
	r, err := s.events.read(ctx, key, latest)
	if optional(err) != nil {
		return err
	}
	revision := next(latest)
	if revision == nil {
		return nil
	}
	err = s.events.put(ctx, key, revision, unchangedSince(r))
	if isConflict(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if isOpen(revision) {
		s.log.Warn("outage started", "camera", camera, "summary", revision.GetSummary())
	} else {
		s.log.Info("outage ended", "camera", camera)
	}
	return nil
}

// CamerasInOutage returns the ids of the cameras whose outage has not ended.
func (s *Store) CamerasInOutage(ctx context.Context) (map[string]bool, error) {
	cameras := map[string]bool{}
	return cameras, s.eachEvent(ctx, func(event indexedEvent) {
		if event.key.isOutage() && event.open {
			cameras[event.camera] = true
		}
	})
}

// OpenOutages returns the starts of the outages that have not ended.
func (s *Store) OpenOutages(ctx context.Context) ([]*pb.Event, error) {
	return s.openEvents(ctx, Query{outages: true})
}
