package model

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/skelwatch/skelwatch/pose"
)

// Model is a network with all that is needed to feed it.
type Model struct {
	Shape
	// Resolution and FPS are those of the skeletons that the network expects.
	Resolution pose.Resolution
	FPS        float64
	Scaler     Scaler
	// Weights are all the network's weights, the encoder's first.
	Weights []float32
	// Sections are what others keep in the checkpoint, as JSON: calibrations, a classifier, how it was trained.
	Sections map[string]json.RawMessage

	serving struct {
		once  sync.Once
		graph *servingGraph
	}
}

// MaxFPS is the highest frame rate that a model may have.
const MaxFPS = pose.MaxFPS

// New returns an untrained model with a Scaler that changes nothing.
func New(shape Shape, resolution pose.Resolution, fps float64, seed uint64) (*Model, error) {
	m := &Model{Shape: shape, Resolution: resolution, FPS: fps, Sections: map[string]json.RawMessage{}}
	if err := m.validate(); err != nil {
		return nil, err
	}
	for i := range m.Scaler.Scale {
		m.Scaler.Scale[i] = 1
	}
	layout := layoutOf(shape)
	m.Weights = layout.pack(layout.randomTensors(rand.New(rand.NewPCG(seed, 0))))
	return m, nil
}

func (m *Model) validate() error {
	if !(m.FPS > 0 && m.FPS <= MaxFPS) {
		return fmt.Errorf("fps is %v: want more than 0 and at most %d", m.FPS, MaxFPS)
	}
	if err := m.Resolution.Validate(); err != nil {
		return err
	}
	return m.Validate()
}

// Clone returns a copy that may be changed until its first Engine is made.
func (m *Model) Clone() *Model {
	return &Model{
		Shape: m.Shape, Resolution: m.Resolution, FPS: m.FPS, Scaler: m.Scaler,
		Weights: slices.Clone(m.Weights), Sections: maps.Clone(m.Sections),
	}
}

// ID names the network by a hash of all that decides its outputs. Sections do not count,
// so a network keeps its ID when it is calibrated. It takes about 0.1 ms.
func (m *Model) ID() string {
	const idBytes = 6
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, string(m.Architecture), m.Window, m.Horizon, m.HiddenGlobal, m.HiddenLocal, m.PredictOnly,
		m.Resolution.Width, m.Resolution.Height, m.FPS)
	for _, values := range [][]float32{m.Scaler.Center[:], m.Scaler.Scale[:], m.Weights} {
		hash.Write(littleEndian(values))
	}
	return hex.EncodeToString(hash.Sum(nil)[:idBytes])
}

func littleEndian(values []float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for other types
	return data
}
