package store

import (
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// An open event is abandoned when the process that wrote it is gone, so that nobody will write its end.
// Neither the event's age nor its camera can tell that: a person can lie for hours, and a camera can have moved
// to another replica while the true end waits in the first one's backlog. So the process itself is asked.

func pingSubject(writer string) string { return "skelwatch.ping." + writer }

// answerPings tells other replicas that this process still looks after its open events.
func (s *Store) answerPings() error {
	_, err := s.conn.Subscribe(pingSubject(s.writer), func(ping *nats.Msg) {
		_ = ping.Respond(nil) // The asker tries again.
	})
	return err
}

// abandonedEvents finds and ends abandoned events.
type abandonedEvents struct {
	store *Store
	// silentSince is when each writer of open events first left a ping unanswered.
	silentSince map[string]time.Time
}

func (s *Store) newAbandonedEvents() *abandonedEvents { return &abandonedEvents{store: s} }

func (a *abandonedEvents) end(ctx context.Context) error {
	s := a.store
	// An outage of the store is no silence of the writers, so the times survive only a round that succeeds.
	earlier := a.silentSince
	a.silentSince = nil
	byWriter := map[string][]eventKey{}
	err := s.eventIndex.read(ctx, func(entries map[string]*entry[eventSummary]) error {
		for _, e := range entries {
			if event := &e.summary; event.open && event.writer != s.writer && !event.key.isOutage() {
				byWriter[event.writer] = append(byWriter[event.writer], event.key)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.silentSince = map[string]time.Time{}
	for writer, keys := range byWriter {
		// An embedded store has had no other writer since this process locked its folder.
		if s.embedded == nil && !a.isGone(ctx, writer, earlier) {
			continue
		}
		for _, key := range keys {
			if err := s.interrupt(ctx, key, writer); err != nil {
				return err
			}
		}
	}
	return nil
}

// isGone pings a writer, and reports whether it has been silent for long enough.
func (a *abandonedEvents) isGone(ctx context.Context, writer string, earlier map[string]time.Time) bool {
	// An event from the first release or from a backup names no writer.
	if writer != "" {
		ctx, cancel := context.WithTimeout(ctx, checkInterval)
		defer cancel()
		if _, err := a.store.conn.RequestWithContext(ctx, pingSubject(writer), nil); err == nil {
			return false
		}
	}
	since, wasSilent := earlier[writer]
	if !wasSilent {
		since = time.Now()
	}
	a.silentSince[writer] = since
	return time.Since(since) >= Silence
}

// interrupt ends an event, unless somebody has written to it since the writer that is gone.
func (s *Store) interrupt(ctx context.Context, key eventKey, writer string) error {
	event := new(pb.Event)
	r, err := s.events.read(ctx, key.String(), event)
	if err != nil || !isOpen(event) || r.header.Get(writerHeader) != writer {
		return optional(err)
	}
	if err := s.upgradeStoredEvent(ctx, r.key, event); err != nil {
		return optional(err)
	}
	settings, err := s.latestSettings(ctx, key.camera)
	if err != nil || settings.deletes(event.GetServerStartTime().AsTime()) {
		return err
	}
	event.Revision++
	event.Phase = pb.EventPhase_EVENT_PHASE_END
	event.Closed = slices.Contains(settings.GetClosedEvents(), key.id)
	event.Interrupted = !event.Closed
	if IsInterruptedDown(event) {
		event.Summary += ". They were still on the ground when the server stopped"
	}
	header := nats.Header{}
	if written := r.header.Get(writtenHeader); written != "" {
		header.Set(writtenHeader, written)
	}
	if err := s.events.putWithHeader(ctx, r.key, header, event, unchangedSince(r)); err != nil && !isConflict(err) {
		return err
	}
	s.events.notify()
	return nil
}
