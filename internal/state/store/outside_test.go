package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// startNATS starts one outside server with an empty folder. Port -1 takes a free one.
func startNATS(t testing.TB, port int, config string) *server.Server {
	file := filepath.Join(t.TempDir(), "nats.conf")
	config = fmt.Sprintf("host: 127.0.0.1\nport: %d\njetstream {store_dir: %q}\n%s", port, t.TempDir(), config)
	check(os.WriteFile(file, []byte(config), 0o600))
	options := must(server.ProcessConfigFile(file))
	options.NoSigs = true
	nats := must(server.NewServer(options))
	nats.Start()
	t.Cleanup(func() { nats.Shutdown(); nats.WaitForShutdown() })
	if !nats.ReadyForConnections(time.Minute) {
		t.Fatal("the NATS server did not start")
	}
	return nats
}

func outsideOptions(nats *server.Server) Options {
	return Options{URL: nats.ClientURL(), CameraMiB: 8, EventMiB: 8, RecordingMiB: 8}
}

func TestWatchersAndSettingsGoOnWhenNATSComesBackEmpty(t *testing.T) {
	t.Parallel()
	ctx, nats := t.Context(), startNATS(t, -1, "")
	s := open(t, outsideOptions(nats))
	var watched sync.Map
	watch := func(name string, from Cursor) {
		_ = s.WatchEvents(ctx, "", from, func(event *pb.Event, _ Cursor) error {
			watched.Store(name+" "+event.GetCamera(), true)
			return nil
		})
	}
	hasWatched := func(what string) func() bool {
		return func() bool { _, ok := watched.Load(what); return ok }
	}
	go watch("running", must(s.Cursor(ctx)))
	// As a camera does, this takes settings only if their version is higher.
	var inUse atomic.Pointer[Settings]
	inUse.Store(&Settings{})
	go func() {
		_ = s.FollowSettings(ctx, func(settings Settings) {
			if settings.Version > inUse.Load().Version {
				inUse.Store(&settings)
			}
		})
	}()
	for rate := range 3 {
		putEnded(t, s, fmt.Sprint("before", rate), 0)
		must(s.UpdateSettings(ctx, "a", nil, setRate(float64(rate))))
	}
	eventually(t, "the events are watched", hasWatched("running before2"))
	eventually(t, "the settings apply", func() bool { return inUse.Load().GetFalseAlarmsPerHour() == 2 })
	oldCursor, _ := must(s.Cursor(ctx)), listIDs(t, s, Query{})

	port := nats.Addr().(*net.TCPAddr).Port
	nats.Shutdown()
	nats.WaitForShutdown()
	eventually(t, "health shows the outage", func() bool { return s.Health() != nil })
	startNATS(t, port, "")
	eventually(t, "the streams are back", func() bool { return s.Health() == nil })

	// More than before, so that sequence numbers alone cannot tell the new stream from the old.
	for i := range 5 {
		putEnded(t, s, fmt.Sprint("after", i), 0)
	}
	go watch("resumed", must(ParseCursor(oldCursor.String())))
	eventually(t, "the running watcher has the first new event", hasWatched("running after0"))
	eventually(t, "a resumed watcher has the first new event", hasWatched("resumed after0"))
	if listed := listIDs(t, s, Query{}); len(listed) != 5 {
		t.Errorf("%d events are listed, want the 5 new ones", len(listed))
	}
	check(s.KeepSettings(ctx, "a", *inUse.Load()))
	if got := must(s.Camera(ctx, "a")).GetSettings().GetFalseAlarmsPerHour(); got != 2 {
		t.Errorf("the settings that were written back have the rate %v", got)
	}
	must(s.UpdateSettings(ctx, "a", nil, setRate(9)))
	eventually(t, "new settings apply", func() bool { return inUse.Load().GetFalseAlarmsPerHour() == 9 })
}

func TestAnAccountMayRequireASizeForEveryStream(t *testing.T) {
	t.Parallel()
	nats := startNATS(t, -1, `no_auth_user: u
		accounts { A { users: [{user: u}], jetstream: {max_bytes_required: true, max_file: 32MB, max_mem: 0} } }`)
	for range 2 {
		s := must(Open(outsideOptions(nats), quiet, "test"))
		eventually(t, "the streams exist", func() bool { return s.Health() == nil })
		event, _ := fill(t, s, "a")
		if got := must(s.Event(t.Context(), event.GetId())); got.GetMark() == nil || countClips(t, s, got) != 1 {
			t.Errorf("the event is %v", got)
		}
		check(s.Close())
	}
}

func TestARequestSaysWhyTheStreamsWereRefused(t *testing.T) {
	t.Parallel()
	nats := startNATS(t, -1, `no_auth_user: u
		accounts { A { users: [{user: u}], jetstream: {max_file: 1MB} } }`)
	s := must(Open(outsideOptions(nats), quiet))
	defer s.Close()
	eventually(t, "the refusal is given", func() bool {
		_, err := s.Cameras(t.Context())
		return strings.Contains(err.Error(), "insufficient storage")
	})
}

func TestAReplicaEndsTheEventsOfOneThatIsGoneAndNoOthers(t *testing.T) {
	t.Parallel()
	ctx, options := t.Context(), outsideOptions(startNATS(t, -1, ""))
	gone, alive, s := open(t, options), open(t, options), open(t, options)
	abandoned, held := newEvent("a", noon), newEvent("a", noon)
	check(gone.PutEvent(ctx, abandoned, nil))
	check(alive.PutEvent(ctx, held, nil))
	check(gone.Close())

	events := s.newAbandonedEvents()
	check(events.end(ctx))
	if open := must(s.OpenEvents(ctx)); len(open) != 2 {
		t.Fatalf("one unanswered ping leaves %d events open, want 2", len(open))
	}
	longAgo := time.Now().Add(-Silence)
	eventually(t, "the abandoned event ends", func() bool {
		events.silentSince = map[string]time.Time{gone.writer: longAgo}
		check(events.end(ctx))
		return must(s.Event(ctx, abandoned.GetId())).GetInterrupted()
	})
	eventually(t, "the living writer answers", func() bool {
		return !events.isGone(ctx, alive.writer, map[string]time.Time{alive.writer: longAgo})
	})
	if !isOpen(must(s.Event(ctx, held.GetId()))) {
		t.Error("the living replica's event has ended")
	}
}

func TestAnotherReplicasChangesAreAnnouncedAndThenSeen(t *testing.T) {
	t.Parallel()
	options := outsideOptions(startNATS(t, -1, ""))
	writer, reader := open(t, options), open(t, options)
	event := putEnded(t, writer, "a", 0)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	acknowledge := sync.OnceFunc(func() { check(writer.Acknowledge(ctx, event, "")) })
	err := reader.WatchChanges(ctx, func(change Change) {
		if change == EventsChanged && len(listIDs(t, reader, Query{Unacknowledged: true})) == 0 {
			cancel()
		}
		acknowledge()
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the acknowledgement was never seen: %v", err)
	}
}
