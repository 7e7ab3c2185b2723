package monitor

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// BenchmarkObserve is what the monitor adds to a frame of 10 people.
func BenchmarkObserve(b *testing.B) {
	m := must(Open(Options{Store: store.Options{Dir: b.TempDir()}}, slog.New(slog.DiscardHandler), nil))
	s := scene.New(scene.Config{Walkers: 10})
	camera := m.Attach(b.Context(), must(defaultScorer().NewStream(pipeline.Config{Camera: "door", Resolution: s.Resolution()})))
	frame := s.Frame(0)
	result := must(camera.stream.Score(&frame))
	b.ReportAllocs()
	for b.Loop() {
		result.Frame++
		result.Time += 40 * time.Millisecond
		camera.Observe(&frame, result)
	}
	camera.Detach(b.Context())
	must(0, m.Close(context.Background()))
}
