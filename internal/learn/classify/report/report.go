// Package report measures classifiers, compares two runs, and prints and draws the results.
package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// Report is how well a classifier did on videos that it did not learn from.
type Report struct {
	// Videos is "cross-validation" or "test".
	Videos  string          `json:"videos"`
	Recipe  classify.Recipe `json:"recipe"`
	Augment []string        `json:"augment"`
	Classes []string        `json:"classes"`
	Result
	// Named is the share of trajectories whose verdict is not unknown, and NamedAccuracy the accuracy among them.
	// All other figures take the likeliest class, however doubtful.
	Named         float64 `json:"named"`
	NamedAccuracy float64 `json:"named_accuracy"`
	// Folds are the results of each fold's network alone.
	Folds []Result `json:"folds"`
	// Split is equal for two runs whose folds held out the same videos.
	Split string   `json:"split"`
	Notes []string `json:"notes"`
}

// Result is the metrics per trajectory and per window.
type Result struct {
	stats.Metrics
	PerWindow stats.Metrics `json:"per_window"`
}

// CrossValidate classifies each training trajectory by the network of the fold that held it out.
func CrossValidate(ctx context.Context, c *classify.Classifier, training []*corpus.Trajectory) (*Report, error) {
	return measure(ctx, c, "cross-validation", training, func(t *corpus.Trajectory, whole *tally, folds []*tally) {
		if t.Fold != corpus.NeverHeldOut {
			logits := c.Logits(t.Runs, t.Fold)
			whole.add(t.Label, logits)
			folds[t.Fold].add(t.Label, logits)
		}
	})
}

// Test classifies each trajectory by the classifier as it is served, and by each fold's network.
func Test(ctx context.Context, c *classify.Classifier, people *corpus.Corpus) (*Report, error) {
	if corpus.Fingerprint(people.Testing) == c.Data {
		return nil, errors.New("these are the videos that the classifier learned from, so a test on them would flatter it: " +
			"put others under a folder named testing, or go by the cross-validation that classify fit reports")
	}
	r, err := measure(ctx, c, "test", people.Testing, func(t *corpus.Trajectory, whole *tally, folds []*tally) {
		whole.add(t.Label, c.Logits(t.Runs, classify.AllFolds))
		for fold := range folds {
			folds[fold].add(t.Label, c.Logits(t.Runs, fold))
		}
	})
	if err == nil && people.TooShort > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Left out: %d trajectories that are too short to classify.", people.TooShort))
	}
	return r, err
}

func measure(
	ctx context.Context, c *classify.Classifier, videos string, trajectories []*corpus.Trajectory,
	count func(*corpus.Trajectory, *tally, []*tally),
) (*Report, error) {
	r := &Report{Videos: videos, Recipe: c.Recipe, Augment: c.Augment, Classes: c.Names, Split: c.Split, Notes: []string{}}
	whole := newTally(c)
	folds := make([]*tally, len(c.Folds))
	for fold := range folds {
		folds[fold] = newTally(c)
	}
	var unknownClasses []string
	for _, t := range trajectories {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if slices.Contains(c.Names, t.Label) {
			count(t, whole, folds)
		} else if t.Label != corpus.Dropped {
			unknownClasses = append(unknownClasses, t.Label)
		}
	}
	if leftOut := len(unknownClasses); leftOut > 0 {
		slices.Sort(unknownClasses)
		r.Notes = append(r.Notes, fmt.Sprintf("Left out: %d trajectories of %q, for which the classifier has no class.",
			leftOut, slices.Compact(unknownClasses)))
	}
	r.Result = whole.result()
	if r.Cases == 0 {
		return nil, fmt.Errorf("no trajectory is in a folder named after one of the classes %q", c.Names)
	}
	r.Named = stats.Ratio(whole.named, r.Cases)
	r.NamedAccuracy = stats.Ratio(whole.namedRight, whole.named)
	for _, fold := range folds {
		r.Folds = append(r.Folds, fold.result())
	}
	return r, nil
}

type tally struct {
	classifier            *classify.Classifier
	trajectories, windows *stats.Tally
	named, namedRight     int
}

func newTally(c *classify.Classifier) *tally {
	return &tally{classifier: c, trajectories: stats.NewTally(len(c.Names)), windows: stats.NewTally(len(c.Names))}
}

// add counts one trajectory, given its windows' logits.
func (t *tally) add(label string, logits [][]float64) {
	if len(logits) == 0 {
		return
	}
	c := t.classifier
	mean := classify.Mean(logits)
	truth := slices.Index(c.Names, label)
	t.trajectories.Add(truth, classify.Probabilities(mean, c.Temperature))
	for _, window := range logits {
		t.windows.Add(truth, classify.Probabilities(window, c.Temperature))
	}
	switch c.Verdict(mean).Label {
	case classify.Unknown:
	case label:
		t.namedRight++
		t.named++
	default:
		t.named++
	}
}

func (t *tally) result() Result { return Result{t.trajectories.Metrics(), t.windows.Metrics()} }
