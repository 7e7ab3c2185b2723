package monitor

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
)

// benchCamera returns a camera of 10 people, and a function that shows it a frame with the first person's score.
func benchCamera(b *testing.B) (*Monitor, func(score float32)) {
	log, registry := slog.New(slog.DiscardHandler), prometheus.NewRegistry()
	state := must(store.Open(store.Options{Dir: b.TempDir()}, log))
	m := Start(Options{}, state, func(string) {}, log, registry)
	s := scene.New(scene.Config{Walkers: 10})
	stream := must(defaultScorer().NewStream(pipeline.Config{Camera: "door", Resolution: s.Resolution()}))
	camera := m.Attach(stream, metrics.New(registry, 1, memory.NewBudget(0)).Cameras.Connect("door"))
	b.Cleanup(func() {
		camera.Detach()
		m.Close(context.Background())
		must(0, state.Close())
	})
	var result *pipeline.Result
	for frame := range s.Frames(50) {
		result = must(stream.Score(&frame))
		camera.Observe(result, time.Time{}, time.Now())
	}
	return m, func(score float32) {
		result.Frame++
		result.Time += 40 * time.Millisecond
		result.People[0].Score = score
		camera.Observe(result, time.Time{}, time.Now())
	}
}

// BenchmarkObserve is what the monitor adds to a frame of 10 people.
func BenchmarkObserve(b *testing.B) {
	_, observe := benchCamera(b)
	b.ReportAllocs()
	for b.Loop() {
		observe(0.1)
	}
}

// BenchmarkEvent is an event of one second among 10 people, from its first frame until its end is stored.
func BenchmarkEvent(b *testing.B) {
	m, observe := benchCamera(b)
	b.ReportAllocs()
	for b.Loop() {
		for range 25 {
			observe(99)
		}
		for range 275 {
			observe(0.1)
		}
		m.outbox.Flush(b.Context())
	}
}
