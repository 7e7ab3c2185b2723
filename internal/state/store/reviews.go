package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// A review is what people have said of an event. It is stored in the table of marks, as an Event that has only
// a mark, its version and an acknowledgement. Clearing a mark writes a review without one, and never purges.
const reviewFormat = "2"

// A camera's settings remember this many events that were marked as real, and this many that were closed.
const (
	maxIncidents = 64
	maxClosed    = 64
)

// reviewSummary is what the index keeps of a review.
type reviewSummary struct {
	label        string
	falseAlarm   bool
	acknowledged bool
}

func (r reviewSummary) isMarked() bool { return r.falseAlarm || r.label != "" }

func (s *Store) summariseReview(summary *reviewSummary, r record) {
	review, err := s.decodeReview(r)
	if err != nil {
		s.log.Warn("a mark cannot be read", "error", err)
	}
	mark := review.GetMark()
	*summary = reviewSummary{mark.GetLabel(), mark.GetFalseAlarm(), review.GetAcknowledgement() != nil}
}

func (s *Store) decodeReview(r record) (*pb.Event, error) {
	review := new(pb.Event)
	if r.header.Get(formatHeader) == reviewFormat {
		return review, proto.Unmarshal(r.data, review)
	}
	data, err := r.bytes()
	if err != nil || s.isRevivedMark(r) {
		return review, err
	}
	return decodeFirstMark(data)
}

// readReview returns an event's review, which is empty if it has none.
func (s *Store) readReview(ctx context.Context, key string) (*pb.Event, record, error) {
	r, err := s.marks.last(ctx, key)
	if err != nil {
		return new(pb.Event), r, optional(err)
	}
	review, err := s.decodeReview(r)
	return review, r, err
}

// modifyReview stores what change makes of an event's review, by compare-and-set.
func (s *Store) modifyReview(ctx context.Context, event *pb.Event, change func(review *pb.Event) error) error {
	key := eventKey{token(event.GetCamera()), event.GetId()}.String()
	for {
		review, r, err := s.readReview(ctx, key)
		if err == nil {
			err = change(review)
		}
		if errors.Is(err, errUnchanged) {
			return nil
		}
		if err != nil {
			return err
		}
		err = s.marks.putWithHeader(ctx, key, nats.Header{formatHeader: {reviewFormat}}, review, unchangedSince(r))
		if !isConflict(err) {
			s.marks.notify()
			return err
		}
	}
}

// MarkEvent replaces the mark of an event that Event returned, or removes it if mark is empty, and returns the mark's
// new version. With the version that the caller saw, it fails with ErrConflict if that is not the latest.
// Giving a mark acknowledges the event.
func (s *Store) MarkEvent(ctx context.Context, event *pb.Event, mark *pb.Mark, seen *int64) (version int64, err error) {
	if mark.GetLabel() == "" && !mark.GetFalseAlarm() {
		mark = nil
	}
	err = s.modifyReview(ctx, event, func(review *pb.Event) error {
		if seen != nil && *seen != review.GetMarkVersion() {
			return ErrConflict
		}
		review.Mark = mark
		review.MarkVersion++
		version = review.GetMarkVersion()
		if mark != nil && review.GetAcknowledgement() == nil {
			review.Acknowledgement = &pb.Acknowledgement{Time: timestamppb.Now()}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return version, s.updateIncidentTimes(ctx, event)
}

// updateIncidentTimes keeps an event among the incidents that the camera's alarm level leaves out while it has a label.
func (s *Store) updateIncidentTimes(ctx context.Context, event *pb.Event) error {
	key := eventKey{token(event.GetCamera()), event.GetId()}
	return s.noteInSettings(ctx, event, func(settings *pb.CameraSettings) error {
		// Read again, so that the later of two marks holds whichever comes here last.
		review, _, err := s.readReview(ctx, key.String())
		if err != nil {
			return err
		}
		isPeak := func(t *timestamppb.Timestamp) bool { return proto.Equal(t, event.GetPeakTime()) }
		isReal := review.GetMark().GetLabel() != ""
		switch {
		case isReal == slices.ContainsFunc(settings.GetIncidentTimes(), isPeak):
			return errUnchanged
		case isReal:
			settings.IncidentTimes = appendBounded(settings.GetIncidentTimes(), event.GetPeakTime(), maxIncidents)
		default:
			settings.IncidentTimes = slices.DeleteFunc(settings.GetIncidentTimes(), isPeak)
		}
		return nil
	})
}

// noteInSettings tells the replica that streams an event's camera something about the event.
// It is no operator's change of the settings, so their version stays, and a deleted camera does not come back.
func (s *Store) noteInSettings(ctx context.Context, event *pb.Event, change func(*pb.CameraSettings) error) error {
	_, err := s.modifySettings(ctx, token(event.GetCamera()), func(settings *Settings) error {
		if settings.deletes(event.GetServerStartTime().AsTime()) {
			return ErrNotFound
		}
		settings.id = event.GetCamera()
		return change(settings.CameraSettings)
	})
	return err
}

// appendBounded drops the oldest items to stay within limit.
func appendBounded[T any](items []T, item T, limit int) []T {
	return append(items[max(0, len(items)+1-limit):], item)
}

// Acknowledge records that somebody has seen an event that Event returned. The first acknowledgement is kept.
func (s *Store) Acknowledge(ctx context.Context, event *pb.Event, by string) error {
	return s.modifyReview(ctx, event, func(review *pb.Event) error {
		if review.GetAcknowledgement() != nil {
			return errUnchanged
		}
		review.Acknowledgement = &pb.Acknowledgement{Time: timestamppb.Now(), By: by}
		return nil
	})
}

// CloseEvent acknowledges an event that Event returned and, if it is open, asks the replica that has it to end it.
// An interrupted "down" that is closed is not raised again when its camera returns.
func (s *Store) CloseEvent(ctx context.Context, event *pb.Event, by string) error {
	if err := s.Acknowledge(ctx, event, by); err != nil || !isOpen(event) && !IsInterruptedDown(event) {
		return err
	}
	return s.noteInSettings(ctx, event, func(settings *pb.CameraSettings) error {
		if slices.Contains(settings.GetClosedEvents(), event.GetId()) {
			return errUnchanged
		}
		settings.ClosedEvents = appendBounded(settings.GetClosedEvents(), event.GetId(), maxClosed)
		return nil
	})
}

// Labels lists the labels of the events that match, the most used first.
func (s *Store) Labels(ctx context.Context, query Query) ([]string, error) {
	uses := map[string]int{}
	err := s.eachEvent(ctx, func(event indexedEvent) {
		if event.label != "" && query.matches(&event) {
			uses[event.label]++
		}
	})
	return slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
		return cmp.Or(uses[b]-uses[a], strings.Compare(a, b))
	}), err
}
