// Package adapt makes a model better at one site, from the recordings and the marked events on its server.
//
// It sorts the marks into classes and holds some out (marks.go), does the same with the recordings (recordings.go),
// fine-tunes the act network and calibrates (adapt.go), and compares the new model with the old (compare.go).
package adapt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
)

// Site is what a server has to learn from.
type Site struct {
	// Model is the one in use.
	Model *model.Model
	// Marked holds the marked events, the oldest first.
	Marked []*MarkedEvent
	// Recordings have no events in them.
	Recordings []pipeline.Recording
}

// Settings say how long to learn. Commands embed them as flags.
type Settings struct {
	Steps int    `group:"Training" default:"1000" help:"Batches to fine-tune the act network on."`
	Seed  uint64 `group:"Training" default:"1" help:"Seed of the clips."`
}

// Run returns the site's model, adapted, and how it compares with the one in use. It says what it does through log.
// The MPED-RNN stays as it is, so the server keeps each camera's calibration and level.
func Run(ctx context.Context, site Site, s Settings, log func(string, ...any)) (*model.Model, *Comparison, error) {
	old, err := acts.FromModel(site.Model)
	if err != nil {
		return nil, nil, err
	}
	classes := sortMarks(site.Marked, old.Taught, log)
	recordings := split(site.Recordings, false)
	sample, inView, err := samplePeople(ctx, recordings)
	if err != nil {
		return nil, nil, err
	}
	if len(classes) == 0 && inView < calibration.Enough {
		return nil, nil, errors.New("there is nothing to learn from: mark some events, or record a camera for longer")
	}
	adapted := site.Model.Clone()
	if len(classes) > 0 {
		tuner, err := newTuner(classes, sample, s, log)
		if err != nil {
			return nil, nil, err
		}
		tuned, err := tuner.Tune(ctx, old)
		if err == nil {
			err = tuned.AddTo(adapted)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("fine-tuning: %w", err)
		}
	}
	if inView < calibration.Enough {
		log("The recordings have under %v of people in view, so the calibration stays as it is.", calibration.Enough)
	} else {
		log("Calibrating on %v of people in view.", inView)
		if err := pipeline.Calibrate(ctx, adapted, recordings); err != nil {
			return nil, nil, fmt.Errorf("calibrating: %w", err)
		}
	}
	if mayLoseFalls(classes) {
		log("warning: falls were marked as false alarms, so real falls that look like them may now be missed. " +
			"To protect and measure those, act some falls in front of these cameras and mark them as Fall.")
	}
	comparison, err := compare(ctx, site, adapted, classes)
	return adapted, comparison, err
}

func newTuner(
	classes []class, recorded []*acttrain.Video, s Settings, log func(string, ...any),
) (acttrain.Tuner, error) {
	t := acttrain.Tuner{Steps: s.Steps, Seed: s.Seed, Taught: map[string][]*acttrain.Video{}, Harmless: harmless(classes)}
	for _, c := range classes {
		log("Learning %q from %d marked events; %d are held out.", c.name, len(c.training), len(c.heldOut))
		before, after := c.margins()
		for _, e := range c.training {
			origin := acttrain.Origin{Source: e.Clip.Camera, Label: c.label}
			video, err := acttrain.ReadRecording(origin, e.recording(before, after, false))
			if err != nil {
				return t, fmt.Errorf("the clip of incident %s: %w", e.Incident, err)
			}
			switch c.label {
			case acttrain.Normal:
				t.FalseAlarms = append(t.FalseAlarms, video)
			case acttrain.Other:
				t.Taught[c.name] = append(t.Taught[c.name], video)
			default:
				t.Incidents = append(t.Incidents, video)
			}
		}
	}
	generated, err := generatedRehearsal()
	t.Rehearsal = slices.Concat(generated, recorded)
	return t, err
}

// mayLoseFalls reports whether there are false falls to learn from, and no real ones to measure on.
func mayLoseFalls(classes []class) bool {
	var falseFalls, realFalls bool
	for _, c := range classes {
		isFalseFall := func(e *MarkedEvent) bool { return e.FalseAlarm && e.Kind == event.Fall }
		falseFalls = falseFalls || slices.ContainsFunc(c.training, isFalseFall)
		realFalls = realFalls || c.label == acttrain.Fall && len(c.heldOut) > 0
	}
	return falseFalls && !realFalls
}

// harmless returns running and riding, as far as false alarms looked like them.
func harmless(classes []class) []acts.Act {
	return slices.DeleteFunc([]acts.Act{acts.Run, acts.Ride}, func(act acts.Act) bool {
		lookedLikeIt := func(e *MarkedEvent) bool { return e.FalseAlarm && e.Act == act.String() }
		return !slices.ContainsFunc(classes, func(c class) bool { return slices.ContainsFunc(c.training, lookedLikeIt) })
	})
}
