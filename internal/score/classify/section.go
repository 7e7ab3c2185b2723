package classify

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	sectionName = "classifier"
	// Version is that of the sections that this release writes.
	Version = 1
	// MaxFolds and MaxClasses are far above real use.
	MaxFolds   = 20
	MaxClasses = 1000
)

// ErrNone is the error of a model without a classifier.
var ErrNone = errors.New("the model has no classifier (the embedded one has none): " +
	"train one with skelwatch-train classify fit, and pass it as --model")

// Section is a classifier as a checkpoint holds it.
type Section struct {
	Version int    `json:"version"`
	Recipe  Recipe `json:"recipe"`
	// Model is the ID of the network underneath.
	Model string   `json:"model"`
	Names []string `json:"classes"`
	// ActNetwork is a copy of the one that the recipe reads, if any. So the checkpoint's own may change.
	ActNetwork *acts.Network `json:"act_network,omitempty"`
	// Center and Scale standardise the summaries of a linear recipe, as (value - center) * scale.
	Center []float32 `json:"center,omitempty"`
	Scale  []float32 `json:"scale,omitempty"`
	// Folds holds the weights that each fold learned.
	Folds [][]float32 `json:"folds"`
	// Temperature divides the logits, so that the probabilities are calibrated.
	Temperature float64 `json:"temperature"`
	// UnknownBelow is the least probability for which a class is named.
	UnknownBelow float64 `json:"unknown_below"`

	// The rest is for evaluation.

	Augment []string `json:"augment"`
	// Threshold is the score above which a training trajectory counted as abnormal, or 0 if none were relabelled.
	Threshold float64 `json:"threshold,omitempty"`
	// WholeVideos says that it learned who the actors are by itself, so that only videos have labels to measure by.
	WholeVideos bool `json:"whole_videos,omitempty"`
	// Videos holds a hash of each training video's skeletons, sorted. The first release did not store them.
	Videos []uint64 `json:"videos,omitempty"`
	// Resolution is that of the first training video.
	Resolution pose.Resolution `json:"resolution"`
	// Data is a hash of the training trajectories.
	Data string `json:"data"`
	// Split is a hash of which video was held out in which fold.
	Split string `json:"split"`
}

// Attach returns a copy of the model that holds the section.
func (s *Section) Attach(m *model.Model) (*model.Model, error) {
	data, err := json.Marshal(s)
	if err != nil {
		return nil, fmt.Errorf("storing the classifier: %w", err)
	}
	m = m.Clone()
	if m.Sections == nil {
		m.Sections = map[string]json.RawMessage{}
	}
	m.Sections[sectionName] = data
	return m, nil
}

// Load opens a checkpoint that must have a classifier. An empty path means the embedded model.
func Load(path string) (*model.Model, *Classifier, error) {
	m, err := model.Load(path)
	if err != nil {
		return nil, nil, err
	}
	c, err := FromModel(m)
	if err == nil && c == nil {
		err = ErrNone
	}
	return m, c, err
}

// FromModel returns a checkpoint's classifier, or nil if it has none.
func FromModel(m *model.Model) (*Classifier, error) {
	data, ok := m.Sections[sectionName]
	if !ok {
		return nil, nil
	}
	var s Section
	err := json.Unmarshal(data, &s)
	if s.Version > Version {
		err = fmt.Errorf("its format is version %d and this release reads up to %d: upgrade skelwatch", s.Version, Version)
	} else if err == nil {
		err = s.check(m)
	}
	if err != nil {
		return nil, fmt.Errorf("the checkpoint's classifier: %w", err)
	}
	return New(m, s), nil
}

func (s *Section) check(m *model.Model) error {
	if err := s.Recipe.Check(m); err != nil {
		return err
	}
	statistics := 0
	if s.Recipe.Linear() {
		statistics = s.Recipe.RecordSize(m)
	}
	switch {
	case s.Recipe.ReadsActs() && s.ActNetwork == nil:
		return errors.New("it lacks the act network that it was trained on")
	case s.WholeVideos && !slices.Contains(s.Names, Normal):
		return fmt.Errorf("it goes by whole videos, and has no class %s", Normal)
	case !s.Recipe.Linear() && s.Model != m.ID():
		return fmt.Errorf("it was trained on network %.20q, and this is %s: run classify fit again", s.Model, m.ID())
	case len(s.Names) < 2 || len(s.Names) > MaxClasses:
		return fmt.Errorf("it has %d classes: want 2 to %d", len(s.Names), MaxClasses)
	case len(s.Folds) < 1 || len(s.Folds) > MaxFolds:
		return fmt.Errorf("it has %d folds: want 1 to %d", len(s.Folds), MaxFolds)
	case s.Temperature <= 0:
		return fmt.Errorf("its temperature is %v: want more than 0", s.Temperature)
	case len(s.Center) != statistics || len(s.Scale) != statistics:
		return fmt.Errorf("it has %d centres and %d scales: want %d", len(s.Center), len(s.Scale), statistics)
	}
	size := len(s.Recipe.InitialWeights(m, make([]float32, len(s.Names)), 0))
	if i := slices.IndexFunc(s.Folds, func(weights []float32) bool { return len(weights) != size }); i >= 0 {
		return fmt.Errorf("fold %d has %d weights: want %d", i+1, len(s.Folds[i]), size)
	}
	return nil
}
