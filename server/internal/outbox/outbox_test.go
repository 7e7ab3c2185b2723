package outbox

import (
	"log/slog"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

func TestAFullOutboxShedsClipsThenEventsButNoEnd(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	s, err := store.Open(store.Options{Dir: t.TempDir()}, log)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	o := Start(s, log, prometheus.NewRegistry())
	// The writer stalls on the first revision, as it does on a store that is down.
	stalled, release := make(chan struct{}), make(chan struct{})
	first := &pb.Event{Id: store.NewID(time.Now()), Camera: "door", Revision: 1}
	o.AddRevision(Revision{Message: first, Stored: func(StoredEvent) {
		close(stalled)
		<-release
	}}, false)
	<-stalled
	defer o.workers.Wait()
	defer close(release)
	defer o.stop()

	revision := Revision{Event: event.Event{Footage: new(clip.Snapshot)}}
	for waiting := 1; waiting < maxEvents; waiting++ {
		if !o.AddRevision(revision, false) {
			t.Fatalf("no room with %d waiting", waiting)
		}
	}
	if got := testutil.ToFloat64(o.droppedClips); got != maxEvents-maxWithFootage {
		t.Errorf("%v clips are counted as dropped", got)
	}
	if o.AddRevision(revision, false) || testutil.ToFloat64(o.droppedEvents) != 1 {
		t.Error("one more was taken, or its loss was not counted")
	}
	if !o.AddRevision(revision, true) || o.events.len() != maxEvents+1 {
		t.Error("the end of an event was not taken")
	}
}
