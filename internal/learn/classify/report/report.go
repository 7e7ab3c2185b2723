// Package report measures classifiers, compares two runs, and prints and draws the results.
package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// Report is how well a classifier did on videos that it did not learn from.
type Report struct {
	// Videos is "cross-validation" or "test".
	Videos string `json:"videos"`
	// Unit is what the figures count: "trajectories", or "videos" where only those have labels.
	Unit    string          `json:"unit"`
	Recipe  classify.Recipe `json:"recipe"`
	Augment []string        `json:"augment"`
	Classes []string        `json:"classes"`
	Result
	// Named is the share of cases whose verdict is not unknown, and NamedAccuracy the accuracy among them.
	// All other figures take the likeliest class, however doubtful.
	Named         float64 `json:"named"`
	NamedAccuracy float64 `json:"named_accuracy"`
	// Folds are the results of each fold's network alone.
	Folds []Result `json:"folds"`
	// Split is equal for two runs whose folds held out the same videos.
	Split string   `json:"split"`
	Notes []string `json:"notes"`
}

// Result is the metrics per case and per window.
type Result struct {
	stats.Metrics
	PerWindow stats.Metrics `json:"per_window"`
}

// CrossValidate classifies each training case by the network of the fold that held it out.
func CrossValidate(ctx context.Context, c *classify.Classifier, training []*corpus.Trajectory) (*Report, error) {
	r := newReport(c, "cross-validation", c.WholeVideos)
	cases := corpus.Cases(training, c.WholeVideos)
	return r, r.measure(ctx, c, cases, func(held corpus.Case, whole *tally, folds []*tally) {
		if fold := held.Fold(); fold != corpus.NeverHeldOut {
			logits := held.Logits(c, fold)
			whole.add(held.Label, logits)
			folds[fold].add(held.Label, logits)
		}
	})
}

// ErrTrainingVideos is the error of a test that has no videos but those that the classifier learned from.
var ErrTrainingVideos = errors.New("these are the videos that the classifier learned from, " +
	"so a test on them would flatter it: " +
	"put others under a folder named testing, or go by the cross-validation that classify fit reports")

// Test classifies each trajectory or video by the classifier as it is served, and by each fold's network.
// It leaves out the videos that the classifier learned from.
func Test(ctx context.Context, c *classify.Classifier, people *corpus.Corpus, byVideo bool) (*Report, error) {
	var unseen, learned []*corpus.Trajectory
	for _, t := range people.Testing {
		if _, found := slices.BinarySearch(c.Videos, t.Content); found {
			learned = append(learned, t)
		} else {
			unseen = append(unseen, t)
		}
	}
	if len(learned) > 0 && len(unseen) == 0 || corpus.Fingerprint(people.Testing) == c.Data {
		return nil, ErrTrainingVideos
	}
	r := newReport(c, "test", byVideo)
	r.noteLeftOut(len(corpus.Cases(learned, true)), "videos that the classifier learned from")
	r.noteLeftOut(people.TooShort, "trajectories that are too short to classify")
	r.noteLeftOut(people.EmptyVideos, "videos that show nobody for long enough")
	return r, r.measure(ctx, c, corpus.Cases(unseen, byVideo), func(test corpus.Case, whole *tally, folds []*tally) {
		whole.add(test.Label, test.Logits(c, classify.AllFolds))
		for fold := range folds {
			folds[fold].add(test.Label, test.Logits(c, fold))
		}
	})
}

func newReport(c *classify.Classifier, videos string, byVideo bool) *Report {
	r := &Report{
		Videos: videos, Unit: "trajectories", Recipe: c.Recipe, Augment: c.Augment, Classes: c.Names, Split: c.Split,
		Notes: []string{},
	}
	if byVideo {
		r.Unit = "videos"
	}
	return r
}

func (r *Report) noteLeftOut(count int, what string) {
	if count > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Left out: %d %s.", count, what))
	}
}

// Failure reports the classes that had cases and of which the classifier recognised none.
func (r *Report) Failure() error {
	var missed []string
	for class, row := range r.Confusion {
		if cases := total(row); cases > 0 && row[class] == 0 {
			missed = append(missed, fmt.Sprintf("the %d %s of %q", cases, r.Unit, r.Classes[class]))
		}
	}
	if missed == nil {
		return nil
	}
	return fmt.Errorf("the classifier recognises none of %s", strings.Join(missed, ", nor "))
}

func (r *Report) measure(
	ctx context.Context, c *classify.Classifier, cases []corpus.Case, count func(corpus.Case, *tally, []*tally),
) error {
	whole := newTally(c)
	folds := make([]*tally, len(c.Folds))
	for fold := range folds {
		folds[fold] = newTally(c)
	}
	var unknownClasses []string
	for _, next := range cases {
		if err := ctx.Err(); err != nil {
			return err
		}
		if slices.Contains(c.Names, next.Label) {
			count(next, whole, folds)
		} else if next.Label != corpus.Dropped {
			unknownClasses = append(unknownClasses, next.Label)
		}
	}
	slices.Sort(unknownClasses)
	r.noteLeftOut(len(unknownClasses),
		fmt.Sprintf("%s of %q, for which the classifier has no class", r.Unit, slices.Compact(unknownClasses)))
	r.Result = whole.result()
	if r.Cases == 0 {
		return fmt.Errorf("no trajectory is in a folder named after one of the classes %q", c.Names)
	}
	r.Named = stats.Ratio(whole.named, r.Cases)
	r.NamedAccuracy = stats.Ratio(whole.namedRight, whole.named)
	for _, fold := range folds {
		r.Folds = append(r.Folds, fold.result())
	}
	return nil
}

type tally struct {
	classifier            *classify.Classifier
	trajectories, windows *stats.Tally
	named, namedRight     int
}

func newTally(c *classify.Classifier) *tally {
	return &tally{classifier: c, trajectories: stats.NewTally(len(c.Names)), windows: stats.NewTally(len(c.Names))}
}

// add counts one case, given its windows' logits.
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
