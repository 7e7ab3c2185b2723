package model

import (
	_ "embed"
	"fmt"
)

//go:embed default.safetensors
var defaultCheckpoint []byte

// Default returns a fresh copy of the embedded model, which docs/model-card.md describes.
func Default() *Model {
	m, err := Unmarshal(defaultCheckpoint)
	if err != nil {
		panic(fmt.Errorf("the embedded checkpoint: %w", err))
	}
	return m
}
