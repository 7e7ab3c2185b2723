package trial

import (
	"context"
	"fmt"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

// Fit trains and calibrates a model on normal videos.
type Fit func(context.Context, []*dataset.Video) (*model.Model, error)

// OnVideos deals the normal videos into folds, and scores each fold live with a model fitted to the others.
// A camera's level is learned from its videos in the other folds, and then counts alarms in this one.
// The labelled videos are scored by the last model, at the level learned from all their camera's normal ones.
func OnVideos(ctx context.Context, set *dataset.Dataset, folds int, rates []float64, retrack bool, fit Fit) ([]Outcome, error) {
	if folds < 2 || folds > len(set.Training) {
		return nil, fmt.Errorf("%d folds: want at least 2, and no more than the %d normal videos", folds, len(set.Training))
	}
	var normal, labelled []trace
	for fold := range folds {
		var kept, leftOut []*dataset.Video
		for i, video := range set.Training {
			if i%folds == fold {
				leftOut = append(leftOut, video)
			} else {
				kept = append(kept, video)
			}
		}
		m, err := fit(ctx, kept)
		if err != nil {
			return nil, err
		}
		scorer, err := pipeline.New(m)
		if err == nil {
			normal, err = recordAll(ctx, normal, scorer, leftOut, fold, retrack)
		}
		if err == nil && fold == folds-1 {
			labelled, err = recordAll(ctx, nil, scorer, set.Testing, fold, retrack)
		}
		if err != nil {
			return nil, err
		}
	}
	outcomes := newOutcomes(rates)
	for i := range outcomes {
		outcomes[i].measure(normal, labelled, folds)
	}
	return summarize(outcomes), nil
}

func recordAll(ctx context.Context, traces []trace, scorer *pipeline.Scorer, videos []*dataset.Video, fold int, retrack bool) ([]trace, error) {
	for _, video := range videos {
		t, err := record(ctx, scorer, video, fold, retrack)
		if err != nil {
			return nil, err
		}
		traces = append(traces, t)
	}
	return traces, nil
}

func (o *Outcome) measure(normal, labelled []trace, folds int) {
	rules := alarm.Rules{PerHour: o.Asked}
	// watch plays the traces that it is to take, each as a new stream of its camera, which learns as it goes.
	watch := func(histories map[string]alarm.History, take func(trace) bool) (alarms int, hours float64) {
		for _, t := range normal {
			if take(t) {
				d := alarm.NewDetector(t.Resolution, rules, histories[t.Camera])
				alarms, hours = alarms+t.play(d, nil), hours+float64(len(t.results))/t.FPS/3600
				histories[t.Camera] = *d.History()
			}
		}
		return alarms, hours
	}
	var histories map[string]alarm.History
	for fold := range folds {
		histories = map[string]alarm.History{}
		watch(histories, func(t trace) bool { return t.fold != fold })
		alarms, hours := watch(histories, func(t trace) bool { return t.fold == fold })
		o.Alarms, o.Hours = o.Alarms+alarms, o.Hours+hours
	}
	for _, t := range labelled {
		alarming := map[int]bool{}
		t.play(alarm.NewDetector(t.Resolution, rules, histories[t.Camera].Clone()), func(frame int64) { alarming[int(frame)] = true })
		o.countIncidents(t.Video, alarming)
	}
}

// countIncidents takes each run of anomalous frames as an incident, which is caught at its first alarming frame.
func (o *Outcome) countIncidents(video *dataset.Video, alarming map[int]bool) {
	start, caught := -1, false
	for frame, anomalous := range video.Mask {
		if !anomalous || video.Ignored != nil && video.Ignored[frame] {
			start = -1
			continue
		}
		if start < 0 {
			start, caught = frame, false
			o.Incidents++
		}
		if alarming[frame] && !caught {
			caught, o.delays = true, append(o.delays, float64(frame-start)/video.FPS)
		}
	}
}
