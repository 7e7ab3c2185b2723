package trial

import (
	"cmp"
	"context"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

// OnScenes counts the alarms of new cameras, from their first frame on, that each see generated walkers for the
// given time.
func OnScenes(
	ctx context.Context, scorer *pipeline.Scorer, cameras, walkers int, each time.Duration, rates []float64,
) ([]Outcome, error) {
	outcomes := newOutcomes(rates)
	scenes := make([]*scene.Scene, cameras)
	streams := make([]*pipeline.Stream, cameras)
	detectors := make([][]*event.Detector, cameras) // by camera and rate
	for c := range cameras {
		scenes[c] = scene.New(scene.Config{Seed: uint64(c + 1), Walkers: walkers})
		config := event.Config{Resolution: scenes[c].Resolution(), FPS: scenes[c].FPS(), NoClips: true}
		stream, err := scorer.NewStream(pipeline.Config{Resolution: config.Resolution, FPS: config.FPS})
		if err != nil {
			return nil, err
		}
		streams[c] = stream
		for i, rate := range rates {
			detectors[c] = append(detectors[c], event.NewDetector(config, event.Rules{PerHour: rate}, event.History{}))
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
				outcomes[i].Alarms += newAlarms(d, &frames[c], stream.Result())
			}
		}
	}
	return summarize(outcomes), nil
}

func newAlarms(d *event.Detector, frame *pose.Frame, result *pipeline.Result) (count int) {
	for _, e := range d.Step(frame, result, time.Time{}.Add(result.Time)) {
		if e.Revision == 1 && e.Alarm {
			count++
		}
	}
	return count
}
