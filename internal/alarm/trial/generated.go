package trial

import (
	"cmp"
	"context"
	"time"

	"github.com/skelwatch/skelwatch/internal/alarm"
	"github.com/skelwatch/skelwatch/internal/pipeline"
	"github.com/skelwatch/skelwatch/internal/scene"
)

// OnScenes counts the alarms of new cameras, from their first frame on, that each see generated walkers for the given time.
func OnScenes(ctx context.Context, scorer *pipeline.Scorer, cameras, walkers int, each time.Duration, rates []float64) ([]Outcome, error) {
	outcomes := newOutcomes(rates)
	for camera := range cameras {
		s := scene.New(scene.Config{Seed: uint64(camera + 1), Walkers: walkers})
		stream, err := scorer.NewStream(pipeline.Config{Resolution: s.Resolution(), FPS: s.FPS()})
		if err != nil {
			return nil, err
		}
		detectors := make([]*alarm.Detector, len(rates))
		for i, rate := range rates {
			detectors[i] = alarm.NewDetector(s.Resolution(), alarm.Rules{PerHour: rate}, alarm.History{})
			outcomes[i].Hours += each.Hours()
		}
		for frame := range s.Frames(int(each.Seconds() * s.FPS())) {
			result, err := stream.Score(&frame)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			for i, d := range detectors {
				outcomes[i].Alarms += started(d.Observe(&frame, result, time.Time{}))
			}
		}
	}
	return summarize(outcomes), nil
}
