package train

import (
	"context"
	"slices"

	"github.com/skelwatch/skelwatch/model"
)

// capacities are the global and local hidden sizes that a search tries, smallest first. The last is the yardstick.
var capacities = [][2]int{{2, 4}, {4, 8}, {4, 16}, {8, 16}, {8, 24}, {8, 32}, {16, 32}, {16, 48}, {32, 64}}

// Trial is one network that was trained from scratch.
type Trial struct {
	Model  *model.Model
	Record *Record
}

// try trains another shape for the resolution and frame rate of like.
func (r Run) try(ctx context.Context, like *model.Model, shape model.Shape) (t Trial, err error) {
	r.Settings.Shape = shape
	r.StatePath = ""
	if t.Model, err = NewModel(r.Settings, like.Resolution, like.FPS); err == nil {
		t.Record, err = r.Fit(ctx, t.Model)
	}
	return t, err
}

// Search trains a large network, and returns the smallest one whose validation loss is within
// tolerance of it, as a share. The data was loaded for like. tried is told of each network, the large one first.
func (r Run) Search(ctx context.Context, like *model.Model, tolerance float64, tried func(Trial)) (Trial, error) {
	var large Trial
	last := len(capacities) - 1
	for _, hidden := range slices.Concat(capacities[last:], capacities[:last]) {
		shape := r.Settings.Shape
		shape.HiddenGlobal, shape.HiddenLocal = hidden[0], hidden[1]
		trial, err := r.try(ctx, like, shape)
		if err != nil {
			return Trial{}, err
		}
		tried(trial)
		if large.Model == nil {
			large = trial
		} else if trial.Record.ValidationLoss <= (1+tolerance)*large.Record.ValidationLoss {
			return trial, nil
		}
	}
	return large, nil
}
