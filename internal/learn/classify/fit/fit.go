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
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/model"
)

// The augmentations.
const (
	None   = "none"
	Mirror = "mirror"
	Shift  = "shift"
	SMOTE  = "smote"
)

// Settings decide, with the trajectories, what is learned. Commands embed them as flags.
type Settings struct {
	Recipe       classify.Recipe `enum:"pooled,encoded,fine-tuned,decoded" default:"pooled" help:"The kind of classifier: ${enum}."`
	Augment      []string        `enum:"none,mirror,shift,smote" placeholder:"NAME" help:"Augmentations of the training folds: ${enum} (default: the recipe's)."`
	NoNormal     bool            `help:"Leave the Normal class out, as the paper's MPED-C and decoded classifier do."`
	Folds        int             `default:"3" help:"Folds of the cross-validation."`
	Epochs       int             `placeholder:"N" help:"The most epochs that a fold takes (default: the recipe's)."`
	UnknownBelow float64         `default:"0.5" help:"The least probability for which a class is named."`
	Seed         uint64          `default:"1" help:"Decides the folds, the augmentations and the starting weights."`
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
	case slices.Contains(s.Augment, SMOTE) && s.Recipe == classify.Pooled:
		return fmt.Errorf("--augment %s needs windows of one length, which the %s recipe does not have: use %s",
			SMOTE, s.Recipe, Shift)
	}
	return nil
}

var paperSchedule = train.Schedule{Batch: 256, Epochs: 25, Patience: 3, Rate: 1e-3}

// defaults are how each recipe is trained.
var defaults = map[classify.Recipe]struct {
	augment  string
	schedule train.Schedule
	// prior is the L2 penalty on the weights for one window. It is shared among them, so more data is held back less.
	prior float64
}{
	classify.Pooled:    {Mirror, train.Schedule{Batch: 128, Epochs: 60, Patience: 15, Rate: 2e-3, Anneal: true}, 20},
	classify.Encoded:   {Shift, paperSchedule, 0},
	classify.FineTuned: {Mirror, paperSchedule, 0},
	classify.Decoded:   {SMOTE, paperSchedule, 0},
}

// Run trains a classifier on top of a model, and sets the trajectories' folds. It says what it does through log.
func Run(
	ctx context.Context, m *model.Model, c *corpus.Corpus, s Settings, log func(format string, args ...any),
) (classify.Section, error) {
	section := classify.Section{
		Version: classify.Version, Recipe: s.Recipe, Model: m.ID(), UnknownBelow: s.UnknownBelow,
		Augment: s.Augment, Resolution: c.Resolution, Data: corpus.Fingerprint(c.Training),
	}
	if err := cmp.Or(s.Validate(), s.Recipe.Check(m)); err != nil {
		return section, err
	}
	if len(section.Augment) == 0 {
		section.Augment = []string{defaults[s.Recipe].augment}
	}
	trajectories, err := s.choose(c, &section, log)
	if err != nil {
		return section, err
	}
	if s.Recipe == classify.Pooled {
		fitStandardiser(m, &section, trajectories)
	}
	for fold := range s.Folds {
		weights, best, err := s.trainFold(ctx, m, &section, trajectories, fold)
		if err != nil {
			return section, fmt.Errorf("fold %d: %w", fold+1, err)
		}
		section.Folds = append(section.Folds, weights)
		log("fold %d/%d: validation loss %.3f in epoch %d", fold+1, s.Folds, best.Validation, best.Number)
		if best.Number == 0 {
			log("warning: fold %d learned nothing that holds for other videos, beyond how common each class is", fold+1)
		}
	}
	section.Temperature = fitTemperature(classify.New(m, section), trajectories)
	return section, nil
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

func (s Settings) trainFold(
	ctx context.Context, m *model.Model, section *classify.Section, trajectories []*corpus.Trajectory, fold int,
) ([]float32, train.Epoch, error) {
	random := rand.New(rand.NewPCG(s.Seed, uint64(fold)))
	training, validation, err := examplesOf(ctx, m, section, trajectories, fold, random)
	if err != nil {
		return nil, train.Epoch{}, err
	}
	classes := len(section.Names)
	recipe := defaults[s.Recipe]
	weights := s.Recipe.InitialWeights(m, training.logPriors, random.Uint64())
	n := s.Recipe.Network(m, classes, weights)
	target := n.Graph.Input(classes)
	n.Fields[target] = s.Recipe.RecordSize(m)

	// The loop's epoch is one part of the examples.
	parts := training.parts
	loop := train.Loop{
		Schedule: recipe.schedule,
		Decay:    recipe.prior / float64(len(training.examples)),
		Objective: nn.Objective{
			Graph: n.Graph, Fields: n.Fields, Weights: n.Weights, Values: weights,
			Losses:     []*nn.Node{n.Graph.CrossEntropy(n.Logits, target)},
			Importance: func([]float32, int) float32 { return 1 },
		},
		Training:   func(epoch int, _ *rand.Rand) [][]float32 { return training.part((epoch - 1) % parts) },
		Validation: validation.part(0),
	}
	loop.Epochs = cmp.Or(s.Epochs, loop.Epochs) * parts
	loop.Patience = loop.Patience * parts
	loop.Seed = random.Uint64()
	var state train.State
	if err := loop.Run(ctx, &state); err != nil {
		return nil, train.Epoch{}, err
	}
	best := state.Best()
	best.Number = (best.Number + parts - 1) / parts
	return weights, best, nil
}
