package train

import (
	"fmt"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/model"
)

// Settings decide, with the data, what a run makes.
type Settings struct {
	model.Shape
	Schedule
	Lambda model.Lambda `json:"lambda"`
	// Budget, unless 0, lowers Epochs to as many as show the network about this many windows.
	// A large data set then costs little more time than a small one, which needs more passes.
	Budget int `json:"budget"`
	// Stride is the number of rows from one window to the next. Each epoch starts them a row later.
	Stride int `json:"stride"`
	// HeldOut is the share of the trajectories that is kept for validation.
	HeldOut float64 `json:"held_out"`
	// AsPublished trains on a file's own trajectories row by row, gaps and all,
	// and not on what the pipeline makes of them.
	AsPublished bool `json:"as_published"`
	// Retrack sets the data's own ids aside.
	Retrack bool `json:"retrack"`
}

// Preset returns the settings of a recipe: default, paper, or paper-avenue for the paper's smaller network.
func Preset(name string) (Settings, error) {
	s := Settings{
		Shape:       model.Shape{Architecture: model.MPED, Window: 12, Horizon: 6, HiddenGlobal: 8, HiddenLocal: 16},
		Schedule:    Schedule{Batch: 256, Epochs: 100, Patience: 3, Rate: 1e-3, Seed: 1},
		Lambda:      model.Lambda{1, 1, 1},
		Budget:      10_000_000,
		Stride:      1,
		HeldOut:     0.2,
		AsPublished: true,
	}
	switch name {
	case "paper":
	case "paper-avenue":
		s.Window = 8
		s.Horizon = 4
		s.HiddenGlobal = 4
	case "default":
		s.Budget = 6_000_000
		s.Epochs = 40
		s.Patience = 10
		s.Rate = 4e-3
		s.Anneal = true
		s.AsPublished = false
	default:
		return Settings{}, fmt.Errorf("preset %q: want default, paper or paper-avenue", name)
	}
	return s, nil
}

// schedule spends the budget on epochs of so many windows.
func (s Settings) schedule(windows int) Schedule {
	const fewest = 3
	if s.Budget > 0 {
		s.Epochs = min(s.Epochs, max(s.Budget/windows, fewest))
	}
	return s.Schedule
}

const maxBatch = 1 << 16

// Validate names the first setting that cannot work.
func (s Settings) Validate() error {
	lambdaWeighs := slices.Min(s.Lambda[:]) >= 0 && slices.Max(s.Lambda[:]) > 0
	for _, check := range []struct {
		ok          bool
		name, wants string
		value       any
	}{
		{s.Batch >= 1 && s.Batch <= maxBatch, "batch", fmt.Sprint("1 to ", maxBatch), s.Batch},
		{s.Epochs >= 1, "epochs", "1 or more", s.Epochs},
		{s.Patience >= 1, "patience", "1 or more", s.Patience},
		{s.Stride >= 1, "stride", "1 or more", s.Stride},
		{s.Rate > 0 && s.Rate < math.Inf(1), "the learning rate", "more than 0", s.Rate},
		{s.HeldOut > 0 && s.HeldOut < 1, "the share held out", "more than 0 and less than 1", s.HeldOut},
		{lambdaWeighs, "lambda", "no negative weight, and not all 0", s.Lambda},
	} {
		if !check.ok {
			return fmt.Errorf("%s is %v: want %s", check.name, check.value, check.wants)
		}
	}
	return s.Shape.Validate()
}

// ForFineTuning keeps a trained model's network, and takes smaller steps so as not to undo what it knows.
func (s Settings) ForFineTuning(base *model.Model) Settings {
	s.Shape = base.Shape
	s.Rate = min(s.Rate, 1e-3)
	return s
}

// Decoders is what a network outputs.
type Decoders string

// The choices of Decoders.
const (
	Reconstruction Decoders = "reconstruction"
	Prediction     Decoders = "prediction"
	Both           Decoders = "both"
)

// Variant returns a full shape with another architecture or fewer decoders.
func Variant(s model.Shape, architecture model.Architecture, decoders Decoders) model.Shape {
	s.Architecture = architecture
	s.PredictOnly = decoders == Prediction
	if decoders == Reconstruction {
		s.Horizon = 0
	}
	if architecture == model.Autoencoder {
		s.Window, s.Horizon = 1, 0
	}
	return s
}
