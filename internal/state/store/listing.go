package store

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// eventSummary is what the index keeps of an event.
type eventSummary struct {
	key                    eventKey
	camera, kind, incident string
	// start is by the server's clock.
	start        time.Time
	open, alarm  bool
	firstRelease bool
	writer       string
}

func (s *Store) summariseEvent(summary *eventSummary, r record) {
	var event pb.Event
	if err := r.decode(&event); err != nil {
		s.log.Warn("an event cannot be read", "error", err)
	}
	firstRelease := isFirstRelease(&event)
	upgradeEvent(&event, cmp.Or(summary.start, r.time))
	*summary = eventSummary{
		key: parseEventKey(r.key), camera: event.GetCamera(), kind: event.GetKind(), incident: event.GetIncident(),
		start: event.GetServerStartTime().AsTime(), open: isOpen(&event), firstRelease: firstRelease,
		alarm: event.GetAlarm(), writer: r.header.Get(writerHeader),
	}
}

func isOpen(event *pb.Event) bool {
	return event.GetPhase() == pb.EventPhase_EVENT_PHASE_START || event.GetPhase() == pb.EventPhase_EVENT_PHASE_UPDATE
}

// indexedEvent is what the indexes know of an event.
type indexedEvent struct {
	eventSummary
	reviewSummary
	// latest is its latest revision.
	latest extent
}

// eachEvent visits, in no order, every event that has not been deleted. visit must not use the store.
func (s *Store) eachEvent(ctx context.Context, visit func(indexedEvent)) error {
	return s.settingsIndex.read(ctx, func(settings map[string]*entry[Settings]) error {
		return s.reviewIndex.read(ctx, func(reviews map[string]*entry[reviewSummary]) error {
			return s.eventIndex.read(ctx, func(events map[string]*entry[eventSummary]) error {
				for key, e := range events {
					event := indexedEvent{eventSummary: e.summary, latest: e.last()}
					if camera := settings[event.key.camera]; camera != nil && camera.summary.deletes(event.start) {
						continue
					}
					if review := reviews[key]; review != nil {
						event.reviewSummary = review.summary
					}
					visit(event)
				}
				return nil
			})
		})
	})
}

// Query selects events or recordings. A zero field does not narrow it.
type Query struct {
	Camera string
	// Allows says which cameras the caller may see.
	Allows func(camera string) bool
	// Since is inclusive and Until exclusive. Both are by the server's clock.
	Since, Until time.Time

	// The rest are for events only.
	Kinds    []string
	Incident string
	// Marked, Unmarked and Unacknowledged select by review. A mark counts as an acknowledgement.
	Marked, Unmarked, Unacknowledged bool
	Open, Alarms                     bool
	// outages selects the cameras' outages in place of their events.
	outages bool
}

func (q *Query) allows(camera string) bool {
	return (q.Camera == "" || q.Camera == camera) && (q.Allows == nil || q.Allows(camera))
}

func (q *Query) matches(event *indexedEvent) bool {
	start := event.start.UnixMilli()
	switch {
	case q.outages != event.key.isOutage(),
		!q.Since.IsZero() && start < q.Since.UnixMilli(),
		!q.Until.IsZero() && start >= q.Until.UnixMilli(),
		len(q.Kinds) > 0 && !slices.Contains(q.Kinds, event.kind),
		q.Incident != "" && q.Incident != event.incident,
		q.Marked && !event.isMarked(),
		q.Unmarked && event.isMarked(),
		q.Unacknowledged && (event.acknowledged || event.firstRelease || event.isMarked()),
		q.Open && !event.open,
		q.Alarms && !event.alarm:
		return false
	}
	return q.allows(event.camera)
}

// listed is an event's place in a list.
type listed struct {
	key   eventKey
	start int64 // in Unix milliseconds
}

// pageToken sorts as the list does. The id alone would not: the first release made ids from the camera's clock.
func (l listed) pageToken() string { return idPrefix(time.UnixMilli(l.start)) + l.key.id }

// IsPageToken reports whether text has the form of a Page.Next.
var IsPageToken = regexp.MustCompile(`^[0-9a-f]{36}$`).MatchString

// list returns the events that match, the latest start first.
func (s *Store) list(ctx context.Context, query Query) ([]listed, error) {
	var found []listed
	err := s.eachEvent(ctx, func(event indexedEvent) {
		if query.matches(&event) {
			found = append(found, listed{event.key, event.start.UnixMilli()})
		}
	})
	slices.SortFunc(found, func(a, b listed) int {
		if a.start != b.start {
			return cmp.Compare(b.start, a.start)
		}
		return strings.Compare(b.key.id, a.key.id)
	})
	return found, err
}

// Page is a part of a list of events.
type Page struct {
	Events []*pb.Event
	// Next asks for the page after this one. It is empty on the last.
	Next string
	// Total counts the events of all pages.
	Total int
}

// Events returns up to limit events that match, the latest start first. token is the previous page's Next, if any.
func (s *Store) Events(ctx context.Context, query Query, token string, limit int) (Page, error) {
	found, err := s.list(ctx, query)
	if err != nil {
		return Page{}, err
	}
	page := Page{Total: len(found)}
	if token != "" {
		shown, isStored := slices.BinarySearchFunc(found, token, func(l listed, token string) int {
			return strings.Compare(token, l.pageToken())
		})
		if isStored {
			shown++
		}
		found = found[shown:]
	}
	if len(found) > limit {
		found = found[:limit]
		page.Next = found[limit-1].pageToken()
	}
	err = s.readListed(ctx, found, func(event *pb.Event) error {
		page.Events = append(page.Events, event)
		return nil
	})
	return page, err
}

// VisitEvents passes on all events that match, the latest start first, without clips, until visit fails.
func (s *Store) VisitEvents(ctx context.Context, query Query, visit func(*pb.Event) error) error {
	found, err := s.list(ctx, query)
	if err != nil {
		return err
	}
	return s.readListed(ctx, found, visit)
}

func (s *Store) readListed(ctx context.Context, found []listed, visit func(*pb.Event) error) error {
	for _, l := range found {
		event, err := s.readEvent(ctx, l.key)
		if errors.Is(err, ErrNotFound) {
			continue // It has been removed since it was listed.
		}
		if err == nil {
			err = visit(event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// OpenEvents returns all events that have not ended, the latest start first.
func (s *Store) OpenEvents(ctx context.Context) ([]*pb.Event, error) {
	return s.openEvents(ctx, Query{})
}

func (s *Store) openEvents(ctx context.Context, query Query) (open []*pb.Event, err error) {
	query.Open = true
	err = s.VisitEvents(ctx, query, func(event *pb.Event) error {
		if isOpen(event) {
			open = append(open, event)
		}
		return nil
	})
	return open, err
}
