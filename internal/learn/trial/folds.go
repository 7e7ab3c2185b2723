package trial

import (
	"context"
	"fmt"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

// Fit trains all of a model's networks on normal videos, and calibrates it. None may have seen those left out.
type Fit func(ctx context.Context, videos, leftOut []*dataset.Video) (*model.Model, error)

// OnVideos deals the normal videos into folds, and scores each fold live with a model fitted to the others.
// A camera's level is learned from its videos in the other folds, and then counts alarms in this one.
// The labelled videos are scored by the last model, at the level learned from all their camera's normal ones.
func OnVideos(
	ctx context.Context, set *dataset.Dataset, folds int, rates []float64, retrack bool, fit Fit,
) ([]Outcome, error) {
	normal, labelled, err := recordFolds(ctx, set, folds, retrack, fit)
	if err != nil {
		return nil, err
	}
	outcomes := newOutcomes(rates)
	for i := range outcomes {
		outcomes[i].measure(normal, labelled, folds)
	}
	return summarize(outcomes), nil
}

func recordFolds(
	ctx context.Context, set *dataset.Dataset, folds int, retrack bool, fit Fit,
) (normal, labelled []trace, _ error) {
	if folds < 2 || folds > len(set.Training) {
		return nil, nil, fmt.Errorf("%d folds: want at least 2, and no more than the %d normal videos", folds,
			len(set.Training))
	}
	var scorer *pipeline.Scorer
	for fold := range folds {
		var kept, leftOut []*dataset.Video
		for i, video := range set.Training {
			if i%folds == fold {
				leftOut = append(leftOut, video)
			} else {
				kept = append(kept, video)
			}
		}
		m, err := fit(ctx, kept, leftOut)
		if err != nil {
			return nil, nil, err
		}
		if scorer, err = pipeline.New(m); err != nil {
			return nil, nil, err
		}
		traces, err := recordAll(ctx, scorer, leftOut, fold, retrack)
		if err != nil {
			return nil, nil, err
		}
		normal = append(normal, traces...)
	}
	labelled, err := recordAll(ctx, scorer, set.Testing, folds-1, retrack)
	return normal, labelled, err
}

func recordAll(
	ctx context.Context, scorer *pipeline.Scorer, videos []*dataset.Video, fold int, retrack bool,
) ([]trace, error) {
	var traces []trace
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
	rules := event.Rules{PerHour: o.Asked}
	var histories map[string]event.History
	// watch plays a trace as a new stream of its camera, which learns as it goes.
	watch := func(t trace) *eventLog {
		d := newDetector(t.Video, rules, histories[t.Camera])
		log := t.play(d)
		histories[t.Camera] = *d.History()
		return log
	}
	for fold := range folds {
		histories = map[string]event.History{}
		for _, t := range normal {
			if t.fold != fold {
				watch(t)
			}
		}
		for _, t := range normal {
			if t.fold == fold {
				o.Alarms += watch(t).alarms()
				o.Hours += t.hours()
			}
		}
	}
	for _, t := range labelled {
		incidents, delays := t.play(newDetector(t.Video, rules, histories[t.Camera].Clone())).catches(t.Video)
		o.Incidents += incidents
		o.delays = append(o.delays, delays...)
	}
}
