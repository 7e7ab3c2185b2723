package main

import (
	"errors"

	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/model"
)

// settingsFlags choose a preset and change single settings of it.
type settingsFlags struct {
	Preset       string              `group:"Network" default:"default" enum:"default,paper,paper-avenue" help:"Recipe that the other flags change: ${enum}."`
	Architecture *model.Architecture `group:"Network" placeholder:"NAME" help:"mped, residual, no-messages, global, local or autoencoder."`
	Decoders     string              `group:"Network" default:"both" enum:"both,reconstruction,prediction" help:"What the network learns to output: ${enum}."`
	Window       *int                `group:"Network" placeholder:"N" help:"Frames that the network reads."`
	Horizon      *int                `group:"Network" placeholder:"N" help:"Frames that it predicts."`
	HiddenGlobal *int                `group:"Network" placeholder:"N" help:"Size of the global state."`
	HiddenLocal  *int                `group:"Network" placeholder:"N" help:"Size of the local state."`

	Epochs       *int     `group:"Training" placeholder:"N" help:"Most passes over the data (default: by its size)."`
	Patience     *int     `group:"Training" placeholder:"N" help:"Stop after this many epochs without gain."`
	Batch        *int     `group:"Training" placeholder:"N" help:"Windows in a step."`
	Rate         *float64 `group:"Training" placeholder:"R" help:"Adam's learning rate."`
	Anneal       *bool    `group:"Training" negatable:"" help:"Lower the rate to nearly nothing by the last epoch."`
	Stride       *int     `group:"Training" placeholder:"N" help:"Train on every N-th window in an epoch."`
	HeldOut      *float64 `group:"Training" placeholder:"SHARE" help:"Share of the trajectories kept for validation."`
	LambdaGlobal *float32 `group:"Training" placeholder:"W" help:"Weight of the global loss."`
	LambdaLocal  *float32 `group:"Training" placeholder:"W" help:"Weight of the local loss."`
	LambdaImage  *float32 `group:"Training" placeholder:"W" help:"Weight of the image (perceptual) loss."`
	Seed         *uint64  `group:"Training" placeholder:"N" help:"Seed of the first weights, the split and the order."`
}

// settings applies the flags to their preset, or to a base model's network with the preset's training.
func (f settingsFlags) settings(base *model.Model) (train.Settings, error) {
	s, err := train.Preset(f.Preset)
	if err != nil {
		return s, err
	}
	if base != nil {
		s = s.ForFineTuning(base)
	}
	if f.Architecture != nil {
		s.Shape = train.Variant(s.Shape, *f.Architecture, train.Both)
	}
	override(&s.Window, f.Window)
	override(&s.Horizon, f.Horizon)
	override(&s.HiddenGlobal, f.HiddenGlobal)
	override(&s.HiddenLocal, f.HiddenLocal)
	if f.Epochs != nil {
		s.Epochs = *f.Epochs
		s.Budget = 0
	}
	override(&s.Patience, f.Patience)
	override(&s.Batch, f.Batch)
	override(&s.Rate, f.Rate)
	override(&s.Anneal, f.Anneal)
	override(&s.Stride, f.Stride)
	override(&s.HeldOut, f.HeldOut)
	override(&s.Lambda[model.Global], f.LambdaGlobal)
	override(&s.Lambda[model.Local], f.LambdaLocal)
	override(&s.Lambda[model.Image], f.LambdaImage)
	override(&s.Seed, f.Seed)
	if decoders := train.Decoders(f.Decoders); decoders != train.Both {
		s.Shape = train.Variant(s.Shape, s.Architecture, decoders)
	}
	if base != nil && s.Shape != base.Shape {
		return s, errors.New("fine-tuning keeps the network of --from: leave out the flags that change it")
	}
	return s, s.Validate()
}

func override[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}
