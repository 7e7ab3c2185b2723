package model

import (
	"errors"
	"fmt"
	"slices"
)

// Architecture is MPED-RNN, a variant of it, or one of the simpler networks of the paper's ablation.
type Architecture string

// The architectures.
const (
	MPED        Architecture = "mped"
	Residual    Architecture = "residual"    // MPED-RNN that predicts the change from the last skeleton, and its spread
	NoMessages  Architecture = "no-messages" // both branches, each on its own
	GlobalOnly  Architecture = "global"
	LocalOnly   Architecture = "local"
	Autoencoder Architecture = "autoencoder" // dense layers on the image features of single skeletons
)

// Limits on a Shape, far above what trains well.
const (
	MaxSteps  = 256
	MaxHidden = 512
)

// Shape is the layout and size of a network.
type Shape struct {
	Architecture Architecture `json:"architecture"`
	// Window is the number of rows read, and Horizon the number predicted, which may be 0.
	Window       int `json:"window"`
	Horizon      int `json:"horizon"`
	HiddenGlobal int `json:"hidden_global"`
	HiddenLocal  int `json:"hidden_local"`
	// PredictOnly leaves out the reconstructor.
	PredictOnly bool `json:"predict_only,omitempty"`
}

// Validate reports a shape that no network can have.
func (s Shape) Validate() error {
	all := []Architecture{MPED, Residual, NoMessages, GlobalOnly, LocalOnly, Autoencoder}
	if !slices.Contains(all, s.Architecture) {
		return fmt.Errorf("architecture %q: want one of %v", s.Architecture, all)
	}
	for _, size := range []struct {
		name             string
		value, low, high int
	}{
		{"window", s.Window, 1, MaxSteps},
		{"horizon", s.Horizon, 0, MaxSteps},
		{"hidden_global", s.HiddenGlobal, 1, MaxHidden},
		{"hidden_local", s.HiddenLocal, 1, MaxHidden},
	} {
		if size.value < size.low || size.value > size.high {
			return fmt.Errorf("%s is %d: want %d to %d", size.name, size.value, size.low, size.high)
		}
	}
	if s.PredictOnly && s.Horizon == 0 {
		return errors.New("horizon is 0 and there is no reconstructor: the network would have no output")
	}
	if s.Architecture == Autoencoder && (s.Window != 1 || s.Horizon != 0) {
		return fmt.Errorf("window is %d and horizon %d: an autoencoder sees single skeletons, so want 1 and 0",
			s.Window, s.Horizon)
	}
	return nil
}

// Span is the number of rows in a window with its whole future.
func (s Shape) Span() int { return s.Window + s.Horizon }

// Scored returns the features whose error is the network's score.
func (s Shape) Scored() Part {
	switch s.Architecture {
	case GlobalOnly:
		return Global
	case LocalOnly:
		return Local
	default:
		return Image
	}
}

// Has reports whether the network outputs a part.
func (s Shape) Has(p Part) bool {
	return p == s.Scored() || s.passesMessages() || s.Architecture == NoMessages
}

// RowSize is the number of floats in a row.
func (s Shape) RowSize() int {
	size := FeatureSize
	for _, p := range s.branches() {
		size += gates * s.hidden(p)
	}
	return size
}

// CanOverlay reports whether the error of a prediction needs no features of the rows that are read.
func (s Shape) CanOverlay() bool { return s.Horizon > 0 && s.Architecture != Residual }

// OverlaidRowSize is RowSize for an Engine with the detail Overlaid.
func (s Shape) OverlaidRowSize() int { return max(s.RowSize()-FeatureSize, FeatureSize) }

func (s Shape) passesMessages() bool { return s.Architecture == MPED || s.Architecture == Residual }

func (s Shape) branches() []Part {
	switch s.Architecture {
	case Autoencoder:
		return nil
	case GlobalOnly:
		return []Part{Global}
	case LocalOnly:
		return []Part{Local}
	default:
		return []Part{Global, Local}
	}
}

func (s Shape) hidden(branch Part) int {
	if branch == Global {
		return s.HiddenGlobal
	}
	return s.HiddenLocal
}
