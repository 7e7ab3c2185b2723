package trial

import (
	"cmp"
	"context"
	"time"

	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

// OnScenes counts the alarms of new cameras, from their first frame on, that each see generated walkers for the given time.
func OnScenes(ctx context.Context, scorer *pipeline.Scorer, cameras, walkers int, each time.Duration, rates []float64) ([]Outcome, error) {
	outcomes := newOutcomes(rates)
	scenes, streams, detectors := make([]*scene.Scene, cameras), make([]*pipeline.Stream, cameras), make([][]*alarm.Detector, cameras)
	for c := range cameras {
		scenes[c] = scene.New(scene.Config{Seed: uint64(c + 1), Walkers: walkers})
		var err error
		if streams[c], err = scorer.NewStream(pipeline.Config{Resolution: scenes[c].Resolution(), FPS: scenes[c].FPS()}); err != nil {
			return nil, err
		}
		for i, rate := range rates {
			detectors[c] = append(detectors[c], alarm.NewDetector(scenes[c].Resolution(), alarm.Rules{PerHour: rate}, alarm.History{}))
			outcomes[i].Hours += each.Hours()
		}
	}
	// The cameras go in step, because the model takes several windows in the time of one.
	frames := make([]pose.Frame, cameras)
	for n := int64(0); scenes[0].Time(n) < each; n++ {
		for c, stream := range streams {
			frames[c] = scenes[c].Frame(n)
			if err := cmp.Or(stream.Prepare(&frames[c]), ctx.Err()); err != nil {
				return nil, err
			}
		}
		pipeline.Run(streams...)
		for c, stream := range streams {
			for i, d := range detectors[c] {
				outcomes[i].Alarms += started(d.Observe(&frames[c], stream.Result(), time.Time{}))
			}
		}
	}
	return summarize(outcomes), nil
}
