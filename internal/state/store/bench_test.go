package store

import (
	"fmt"
	"strings"
	"testing"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// BenchmarkStart is what the first camera waits for: opening the store and reading its calibration.
func BenchmarkStart(b *testing.B) {
	used := b.TempDir()
	for name, folder := range map[string]func() string{"new": b.TempDir, "used": func() string { return used }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s := must(Open(Options{Dir: folder()}, quiet))
				must(s.Learned(b.Context(), "door", "model"))
				b.StopTimer()
				<-s.ready
				check(s.Close())
				b.StartTimer()
			}
		})
	}
}

// BenchmarkList is what the web page asks for after each change, among 20,000 events of 2 KB.
func BenchmarkList(b *testing.B) {
	ctx, options := b.Context(), Options{URL: startNATS(b, -1, "").ClientURL(), EventMiB: 512, RecordingMiB: 1}
	s := must(Open(options, quiet))
	defer s.Close()
	for i := range 20_000 {
		event := newEvent(fmt.Sprint("camera-", i%100), time.Now())
		event.Phase, event.Summary = pb.EventPhase_EVENT_PHASE_END, strings.Repeat(".", 2000)
		check(s.events.put(ctx, eventKey{token(event.GetCamera()), event.GetId()}.String(), event))
	}
	b.Run("first after a start", func(b *testing.B) {
		for b.Loop() {
			started := must(Open(options, quiet))
			must(started.OpenEvents(ctx))
			check(started.Close())
		}
	})
	for name, query := range map[string]Query{"open": {Open: true}, "unacknowledged": {Unacknowledged: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(s.Events(ctx, query, "", 50))
			}
		})
	}
}
