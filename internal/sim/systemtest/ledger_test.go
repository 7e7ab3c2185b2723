//go:build integration

package systemtest

import (
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

// eventful is two minutes of walkers, beside whom somebody runs for three seconds in every pause.
func eventful(walkers int, pause time.Duration) *load.Footage {
	config := scene.Config{Walkers: walkers}
	for from := pause / 2; from < 2*time.Minute; from += pause {
		config.Actors = append(config.Actors, scene.Actor{Act: scene.Run, From: from, Until: from + 3*time.Second})
	}
	return load.Generate(config)
}

// ledger is the event messages that one party has seen. The API lets a message come twice.
type ledger struct {
	mu   sync.Mutex
	seen map[string]bool
}

func newLedger() *ledger { return &ledger{seen: map[string]bool{}} }

func (l *ledger) add(events ...*skelwatchv1.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, event := range events {
		l.seen[fmt.Sprintf("revision %d of event %s", event.Revision, event.Id)] = true
	}
}

// addJSON leaves out what is not an event, which then shows as missing.
func (l *ledger) addJSON(body []byte) {
	if event := new(skelwatchv1.Event); protojson.Unmarshal(body, event) == nil {
		l.add(event)
	}
}

func (l *ledger) messages() map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.seen)
}

// awaitMore waits until it has seen n more messages than it has now.
func (l *ledger) awaitMore(t *testing.T, n int) {
	t.Helper()
	want := len(l.messages()) + n
	eventually(t, "more events", func() error {
		return expect(len(l.messages()) >= want, "%d of %d", len(l.messages()), want)
	})
}

// awaitAll waits until it has seen all that the other has.
func (l *ledger) awaitAll(t *testing.T, who string, other *ledger) {
	t.Helper()
	eventually(t, who, func() error { return l.hasAll(other) })
}

// hasAll names a message that the other has seen and it has not, if there is one.
func (l *ledger) hasAll(other *ledger) error {
	seen := l.messages()
	for message := range other.messages() {
		if !seen[message] {
			return fmt.Errorf("it lacks %s", message)
		}
	}
	return nil
}

// watch follows all events from now until the test ends. Those stored earlier count as seen.
func watch(t *testing.T, c *client.Client) *ledger {
	watched, started := newLedger(), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		begin := sync.OnceFunc(func() { close(started) })
		for message, err := range c.Watch(t.Context(), &skelwatchv1.WatchEventsRequest{}) {
			if err != nil && t.Context().Err() == nil {
				t.Errorf("watching: %v", err)
			}
			begin()
			if message.GetEvent() != nil {
				watched.add(message.Event)
			}
		}
	})
	t.Cleanup(running.Wait)
	<-started
	earlier := stored(t, c).messages()
	watched.mu.Lock()
	defer watched.mu.Unlock()
	maps.Copy(watched.seen, earlier)
	return watched
}

// stored returns every event in the store, at its latest revision.
func stored(t *testing.T, c *client.Client) *ledger {
	t.Helper()
	listed, request := newLedger(), &skelwatchv1.ListEventsRequest{PageSize: 500}
	eventually(t, "the list of events", func() error {
		for {
			page, err := skelwatchv1.NewEventServiceClient(c).ListEvents(t.Context(), request)
			if err != nil {
				return err
			}
			listed.add(page.Events...)
			request.PageToken = page.NextPageToken
			if request.PageToken == "" {
				return nil
			}
		}
	})
	return listed
}
