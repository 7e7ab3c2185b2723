package store

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
)

// Change says which kind of record has changed.
type Change int

const (
	// EventsChanged stands for a revision, a mark, an acknowledgement or a removal.
	EventsChanged Change = iota
	// CamerasChanged stands for settings, a status or a deletion.
	CamerasChanged
)

// WatchChanges calls changed after each change that any replica makes, until ctx ends.
// Changes that come close together may share a call, and status reports share one a second.
func (s *Store) WatchChanges(ctx context.Context, changed func(Change)) error {
	events, stopEvents, err := s.subscribe(s.events, s.marks)
	if err != nil {
		return err
	}
	defer stopEvents()
	settings, stopSettings, err := s.subscribe(s.settings)
	if err != nil {
		return err
	}
	defer stopSettings()

	// Polling finds the status reports, what has expired, and what was announced while the connection was down.
	polled := map[*table]Change{
		s.events: EventsChanged, s.marks: EventsChanged, s.settings: CamerasChanged, s.status: CamerasChanged,
	}
	type position struct{ last, count uint64 }
	seen := map[*table]position{}
	poll := time.NewTicker(checkInterval)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-events:
			changed(EventsChanged)
		case <-settings:
			changed(CamerasChanged)
		case <-poll.C:
			for t, change := range polled {
				state, err := t.state(ctx, "")
				if now := (position{state.LastSeq, state.Msgs}); err == nil && now != seen[t] {
					seen[t] = now
					changed(change)
				}
			}
		}
	}
}

// subscribe returns a channel that holds a value once any replica has called notify on one of the tables.
func (s *Store) subscribe(tables ...*table) (notices <-chan struct{}, stop func(), err error) {
	noticed := make(chan struct{}, 1)
	var subscriptions []*nats.Subscription
	stop = func() {
		for _, subscription := range subscriptions {
			_ = subscription.Unsubscribe() // It fails only on a closed connection.
		}
	}
	for _, t := range tables {
		subscription, err := s.conn.Subscribe(t.changes(), func(*nats.Msg) { wake(noticed) })
		if err != nil {
			stop()
			return nil, nil, err
		}
		subscriptions = append(subscriptions, subscription)
	}
	return noticed, stop, nil
}
