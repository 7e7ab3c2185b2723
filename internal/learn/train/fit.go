// Package train fits networks to normal movement.
package train

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/skelwatch/skelwatch/internal/version"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// recordSection is the checkpoint's section that holds a Record.
const recordSection = "training"

// Recipe is what decides a run's outcome.
type Recipe struct {
	Settings Settings    `json:"settings"`
	Data     DataSummary `json:"data"`
	// Start is the ID of the model that the run began with: random weights, unless FineTuned.
	Start     string `json:"start"`
	FineTuned bool   `json:"fine_tuned"`
}

// Record says how a checkpoint was made.
type Record struct {
	Recipe
	Source         string  `json:"source"`
	Version        string  `json:"version"`
	BestEpoch      int     `json:"best_epoch"`
	ValidationLoss float64 `json:"validation_loss"`
	History        []Epoch `json:"history"`
}

// RecordOf returns how a model was made, or nil if its checkpoint does not say.
func RecordOf(m *model.Model) (*Record, error) {
	var record *Record
	if section, ok := m.Sections[recordSection]; ok {
		if err := json.Unmarshal(section, &record); err != nil {
			return nil, fmt.Errorf("section %s: %w", recordSection, err)
		}
	}
	return record, nil
}

// NewModel returns the untrained model that the settings ask for.
func NewModel(s Settings, resolution pose.Resolution, fps float64) (*model.Model, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return model.New(s.Shape, resolution, fps, s.Seed)
}

// Run is one training of a model.
type Run struct {
	Settings Settings
	Data     *Data
	// Source names the data in the checkpoint.
	Source    string
	FineTuned bool
	// StatePath, unless empty, is the file that is saved after every epoch. Resume goes on from it, if it exists.
	StatePath string
	Resume    bool
	// Progress may be nil.
	Progress Progress
}

// Fit changes m's weights to those of the best epoch. Its sections belong to the old weights and give way
// to a Record, all but the act network.
func (r Run) Fit(ctx context.Context, m *model.Model) (*Record, error) {
	s := r.Settings
	if err := s.Validate(); err != nil {
		return nil, err
	}
	training, validation, err := r.Data.split(s)
	if err != nil {
		return nil, err
	}
	m.Scaler = r.Data.scaler
	maps.DeleteFunc(m.Sections, func(name string, _ json.RawMessage) bool { return name != acts.Section })
	recipe := Recipe{Settings: s, Data: r.Data.Summary, Start: m.ID(), FineTuned: r.FineTuned}
	state := &State{}
	if r.Resume {
		if err := resume(r.StatePath, recipe, m, state); err != nil {
			return nil, err
		}
	}

	windows := len(windowsOf(training, s.Shape, 1, 0))
	stride := min(s.Stride, windows)
	loop := Loop{
		Schedule:  s.schedule(windows / stride),
		Objective: m.Objective(s.Lambda),
		Training: func(epoch int, _ *rand.Rand) [][]float32 {
			return windowsOf(training, s.Shape, stride, (epoch-1)%stride)
		},
		Validation: windowsOf(validation, s.Shape, stride, 0),
		Progress:   r.Progress,
	}
	if r.StatePath != "" {
		loop.AfterEpoch = func(state *State) error { return saveState(r.StatePath, recipe, m, state) }
	}
	if err := loop.Run(ctx, state); err != nil {
		return nil, err
	}
	if state.Best().Number == 0 && !r.FineTuned {
		return nil, fmt.Errorf("no epoch did better than random weights on the %d trajectories held out: "+
			"train on more people, for more epochs, or at a learning rate below %g", len(validation), s.Rate)
	}

	record := &Record{Recipe: recipe, Source: r.Source, Version: version.String(), History: state.History}
	record.BestEpoch = state.Best().Number
	record.ValidationLoss = state.Best().Validation
	m.Sections[recordSection], err = json.Marshal(record)
	return record, err
}
