// Package fit trains a classifier: one network for each fold, stopped early on the videos that the fold holds out.
package fit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
)

// The augmentations.
const (
	None   = "none"
	Mirror = "mirror"
	Shift  = "shift"
	SMOTE  = "smote"
)

// Auto is the recipe that stands for the best of the linear ones.
const Auto classify.Recipe = "auto"

// Settings decide, with the trajectories, what is learned. Commands embed them as flags.
type Settings struct {
	Recipe       classify.Recipe `enum:"auto,logits,acts,pooled,combined,encoded,fine-tuned,decoded" default:"auto" help:"The kind of classifier: ${enum}. With auto, cross-validation chooses among the next four."`
	Augment      []string        `enum:"none,mirror,shift,smote" placeholder:"NAME" help:"Augmentations of the training folds: ${enum} (default: the recipe's)."`
	NoNormal     bool            `help:"Leave the Normal class out, as the paper's MPED-C and decoded classifier do."`
	Folds        int             `default:"3" help:"Folds of the cross-validation."`
	Epochs       int             `placeholder:"N" help:"The most epochs that a fold takes (default: the recipe's)."`
	UnknownBelow float64         `default:"0.5" help:"The least probability for which a class is named."`
	Seed         uint64          `default:"1" help:"Decides the folds, the augmentations and the starting weights."`
	// WholeVideos has the classifier find each video's actors, whatever the trajectories' labels. It needs a Normal class.
	WholeVideos bool `kong:"-"`
}

// Validate names the first setting that cannot work.
func (s Settings) Validate() error {
	switch {
	case s.Folds < 2 || s.Folds > classify.MaxFolds:
		return fmt.Errorf("--folds %d: want 2 to %d", s.Folds, classify.MaxFolds)
	case s.Epochs < 0:
		return fmt.Errorf("--epochs %d: want 1 or more", s.Epochs)
	case !(s.UnknownBelow >= 0 && s.UnknownBelow <= 1):
		return fmt.Errorf("--unknown-below %v: want 0 to 1", s.UnknownBelow)
	case slices.Contains(s.Augment, None) && len(s.Augment) > 1:
		return fmt.Errorf("--augment %s cannot go with others", None)
	case slices.Contains(s.Augment, SMOTE) && s.Linear():
		return fmt.Errorf("--augment %s needs windows of one length, which the %s recipe does not have: use %s",
			SMOTE, s.Recipe, Shift)
	}
	return nil
}

// Linear reports whether the recipe is a linear one, or the choice among them.
func (s Settings) Linear() bool { return s.Recipe == Auto || s.Recipe.Linear() }

var (
	paperSchedule  = train.Schedule{Batch: 256, Epochs: 25, Patience: 3, Rate: 1e-3}
	linearSchedule = train.Schedule{Batch: 128, Epochs: 60, Patience: 15, Rate: 2e-3, Anneal: true}
)

// defaults are how each recipe is trained.
var defaults = map[classify.Recipe]struct {
	augment  string
	schedule train.Schedule
	// prior is the L2 penalty on the weights for one window. It is shared among them, so more data is held back less.
	prior float64
}{
	classify.Logits:    {Mirror, linearSchedule, 5},
	classify.Acts:      {Mirror, linearSchedule, 5},
	classify.Pooled:    {Mirror, linearSchedule, 20},
	classify.Combined:  {Mirror, linearSchedule, 20},
	classify.Encoded:   {Shift, paperSchedule, 0},
	classify.FineTuned: {Mirror, paperSchedule, 0},
	classify.Decoded:   {SMOTE, paperSchedule, 0},
}

// trainer is one run's inputs.
type trainer struct {
	Settings
	model *model.Model
	// trajectories have their folds.
	trajectories []*corpus.Trajectory
}

// Run trains a classifier on top of a model, and sets the trajectories' folds. It says what it does through log.
func Run(
	ctx context.Context, m *model.Model, c *corpus.Corpus, s Settings, log func(format string, args ...any),
) (classify.Section, error) {
	common := classify.Section{
		Version: classify.Version, Model: m.ID(), UnknownBelow: s.UnknownBelow, Augment: s.Augment,
		Resolution: c.Resolution, Data: corpus.Fingerprint(c.Training), Videos: corpus.Contents(c.Training),
		WholeVideos: s.WholeVideos,
	}
	if err := s.Validate(); err != nil {
		return common, err
	}
	trajectories, err := s.choose(c, &common, log)
	if err != nil {
		return common, err
	}
	recipes := []classify.Recipe{s.Recipe}
	if s.Recipe == Auto {
		recipes = []classify.Recipe{classify.Logits, classify.Acts, classify.Pooled, classify.Combined}
	}
	t := &trainer{Settings: s, model: m, trajectories: trajectories}
	sections := make([]classify.Section, len(recipes))
	results := make([]stats.Metrics, len(recipes))
	for i, recipe := range recipes {
		sections[i] = common
		sections[i].Recipe = recipe
		if results[i], err = t.train(ctx, &sections[i]); err != nil {
			return common, err
		}
		log("recipe %s: balanced accuracy %.3f ± %.3f in %d-fold cross-validation",
			recipe, results[i].BalancedAccuracy, standardError(results[i]), s.Folds)
	}
	return sections[simplestGood(results)], nil
}

// train completes a section that has its recipe and classes, and returns its cross-validation.
func (t *trainer) train(ctx context.Context, section *classify.Section) (metrics stats.Metrics, err error) {
	if err := section.Recipe.Check(t.model); err != nil {
		return metrics, err
	}
	if len(section.Augment) == 0 {
		section.Augment = []string{defaults[section.Recipe].augment}
	}
	if section.Recipe.ReadsActs() {
		network, err := acts.FromModel(t.model)
		if err != nil {
			return metrics, err
		}
		section.ActNetwork = &acts.Network{Person: network.Person, Pair: network.Pair, Calibration: network.Calibration}
	}
	if section.Recipe.Linear() {
		fitStandardiser(t.model, section, t.trajectories)
	}
	if t.WholeVideos {
		err = t.trainOnVideos(ctx, section)
	} else {
		err = t.trainFolds(ctx, section)
	}
	if err != nil {
		return metrics, err
	}
	logits, truths := heldOutLogits(classify.New(t.model, *section), t.trajectories)
	section.Temperature = bestTemperature(logits, truths)
	tally := stats.NewTally(len(section.Names))
	for i := range logits {
		tally.Add(truths[i], classify.Probabilities(logits[i], section.Temperature))
	}
	return tally.Metrics(), nil
}

func (t *trainer) trainFolds(ctx context.Context, section *classify.Section) error {
	section.Folds = nil
	for fold := range t.Folds {
		weights, err := t.trainFold(ctx, section, fold)
		if err != nil {
			return fmt.Errorf("fold %d: %w", fold+1, err)
		}
		section.Folds = append(section.Folds, weights)
	}
	return nil
}

// choose returns the trajectories to learn from, dealt into folds, and names their classes in the section.
func (s Settings) choose(
	c *corpus.Corpus, section *classify.Section, log func(string, ...any),
) (chosen []*corpus.Trajectory, err error) {
	wanted := func(class string) bool { return class != corpus.Dropped && (class != classify.Normal || !s.NoNormal) }
	classes := map[string]bool{}
	for _, t := range c.Training {
		if wanted(t.Label) {
			chosen = append(chosen, t)
			classes[t.Label] = true
		}
	}
	for _, class := range c.Classes {
		if wanted(class) && !classes[class] {
			log("warning: class %q is left out: its training trajectories are all too short, "+
				"or were relabelled (--relabel none keeps the folders' labels)", class)
		}
	}
	section.Names = slices.Sorted(maps.Keys(classes))
	if len(classes) < 2 {
		return nil, fmt.Errorf("a classifier needs two classes with trajectories, and there are only %q: "+
			"put each class's videos in a folder named after it; "+
			"--relabel none keeps the folders' labels", section.Names)
	}
	if len(classes) > classify.MaxClasses {
		return nil, fmt.Errorf("there are %d classes: the limit is %d", len(classes), classify.MaxClasses)
	}
	var unvalidated []string
	section.Split, unvalidated, err = corpus.AssignFolds(chosen, s.Folds, s.Seed)
	for _, class := range unvalidated {
		log("warning: class %q has one video, which every fold learns from, "+
			"so cross-validation says nothing about it", class)
	}
	return chosen, err
}

func (t *trainer) trainFold(ctx context.Context, section *classify.Section, fold int) ([]float32, error) {
	random := rand.New(rand.NewPCG(t.Seed, uint64(fold)))
	training, validation, err := examplesOf(ctx, t.model, section, t.trajectories, fold, random)
	if err != nil {
		return nil, err
	}
	classes, recipe := len(section.Names), section.Recipe
	weights := recipe.InitialWeights(t.model, training.logPriors, random.Uint64())
	n := recipe.Network(t.model, classes, weights)
	target := n.Graph.Input(classes)
	n.Fields[target] = recipe.RecordSize(t.model)

	// The loop's epoch is one part of the examples.
	parts := training.parts
	loop := train.Loop{
		Schedule: defaults[recipe].schedule,
		Decay:    defaults[recipe].prior / float64(len(training.examples)),
		Objective: nn.Objective{
			Graph: n.Graph, Fields: n.Fields, Weights: n.Weights, Values: weights,
			Losses:     []*nn.Node{n.Graph.CrossEntropy(n.Logits, target)},
			Importance: func(record []float32, _ int) float32 { return record[len(record)-1] },
		},
		Training:   func(epoch int, _ *rand.Rand) [][]float32 { return training.part((epoch - 1) % parts) },
		Validation: validation.part(0),
	}
	if recipe.Linear() {
		// Adam starts anew in each epoch, and its first step sees only the gradient's signs. So few examples are
		// repeated until an epoch has several steps.
		const fewestBatches = 8
		repeats := 1 + fewestBatches*loop.Batch/len(training.examples)
		loop.Training = func(epoch int, _ *rand.Rand) [][]float32 {
			return slices.Repeat(training.part((epoch-1)%parts), repeats)
		}
	}
	loop.Epochs = cmp.Or(t.Epochs, loop.Epochs) * parts
	loop.Patience *= parts
	loop.Seed = random.Uint64()
	return weights, loop.Run(ctx, &train.State{})
}
