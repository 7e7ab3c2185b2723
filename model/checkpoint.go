package model

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/nlpodyssey/safetensors"

	"github.com/skelwatch/skelwatch/pose"
)

// FormatVersion is the newest checkpoint format that this package reads, and the one that it writes.
const FormatVersion = 1

// MaxCheckpointBytes is the size of the largest checkpoint that Load reads.
const MaxCheckpointBytes = 128 << 20

// Keys of a checkpoint's metadata. A file with a shape alone is a bare network, as the paper's authors released it.
const (
	shapeKey      = "shape"
	versionKey    = "format_version"
	checksumKey   = "checksum"
	sectionPrefix = "section."
)

// header is the JSON under shapeKey.
type header struct {
	Shape
	Width  int     `json:"width"`
	Height int     `json:"height"`
	FPS    float64 `json:"fps"`
}

// Load reads a checkpoint file. An empty path stands for the embedded model.
func Load(path string) (*Model, error) {
	if path == "" {
		return Default(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("checkpoint: %w", err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, MaxCheckpointBytes+1))
	if err != nil {
		return nil, fmt.Errorf("checkpoint: %w", err)
	}
	m, err := Unmarshal(data)
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", path, err)
	}
	return m, nil
}

// Save writes a checkpoint atomically: the path holds the old file or the whole new one, whatever happens.
func (m *Model) Save(path string) error {
	data, err := m.Marshal()
	if err == nil {
		err = renameio.WriteFile(path, data, 0o644)
	}
	if err != nil {
		return fmt.Errorf("saving checkpoint %s: %w", path, err)
	}
	return nil
}

// Marshal returns the model as a safetensors file. It refuses what Unmarshal would.
func (m *Model) Marshal() ([]byte, error) {
	shape, err := json.Marshal(header{m.Shape, m.Resolution.Width, m.Resolution.Height, m.FPS})
	if err != nil {
		return nil, err
	}
	metadata := map[string]string{shapeKey: string(shape), versionKey: strconv.Itoa(FormatVersion)}
	for name, section := range m.Sections {
		metadata[sectionPrefix+name] = string(section)
	}
	metadata[checksumKey] = m.checksum(metadata)

	l := layoutOf(m.Shape)
	values := l.unpack(m.Weights)
	views := map[string]safetensors.TensorView{}
	for _, t := range m.storedTensors(l, values) {
		views[t.name], err = safetensors.NewTensorView(safetensors.F32, t.shape(), littleEndian(values[t.name]))
		if err != nil {
			return nil, err
		}
	}
	data, err := safetensors.Serialize(views, metadata)
	if err == nil {
		_, err = Unmarshal(data)
	}
	return data, err
}

// Unmarshal reads a checkpoint's bytes. Its errors name the field at fault.
func Unmarshal(data []byte) (*Model, error) {
	if len(data) > MaxCheckpointBytes {
		return nil, fmt.Errorf("size: more than the limit of %d MiB", MaxCheckpointBytes>>20)
	}
	headerBytes, file, err := safetensors.ReadMetadata(data)
	if err != nil {
		return nil, fmt.Errorf("header: cut short, damaged or not a safetensors file: %w", err)
	}
	metadata := file.Metadata()
	m, err := fromMetadata(metadata)
	if err != nil {
		return nil, err
	}
	if err := m.readTensors(file.Tensors(), data[8+headerBytes:]); err != nil {
		return nil, err
	}
	if (metadata[versionKey] != "" || metadata[checksumKey] != "") && metadata[checksumKey] != m.checksum(metadata) {
		return nil, errors.New("checksum: does not match the content, so the file is damaged")
	}
	return m, nil
}

func fromMetadata(metadata map[string]string) (*Model, error) {
	if text, ok := metadata[versionKey]; ok {
		if version, err := strconv.Atoi(text); err != nil || version < 1 || version > FormatVersion {
			return nil, fmt.Errorf("%s is %q: this skelwatch reads up to %d", versionKey, text, FormatVersion)
		}
	}
	if metadata[shapeKey] == "" {
		return nil, fmt.Errorf("metadata %s: missing, so this is no skelwatch checkpoint", shapeKey)
	}
	h := header{Shape: Shape{Architecture: MPED}, FPS: 25}
	if err := json.Unmarshal([]byte(metadata[shapeKey]), &h); err != nil {
		return nil, fmt.Errorf("metadata %s: %w", shapeKey, err)
	}
	m := &Model{
		Shape: h.Shape, Resolution: pose.Resolution{Width: h.Width, Height: h.Height}, FPS: h.FPS,
		Sections: map[string]json.RawMessage{},
	}
	if err := m.validate(); err != nil {
		return nil, fmt.Errorf("metadata %s: %w", shapeKey, err)
	}
	for key, value := range metadata {
		if name, ok := strings.CutPrefix(key, sectionPrefix); ok {
			m.Sections[name] = json.RawMessage(value)
		}
	}
	return m, nil
}

func (m *Model) readTensors(stored map[string]*safetensors.TensorInfo, data []byte) error {
	l := layoutOf(m.Shape)
	values := map[string][]float32{}
	for _, t := range m.storedTensors(l, values) {
		info, ok := stored[t.name]
		if !ok {
			return fmt.Errorf("tensor %s: missing", t.name)
		}
		if info.DType != safetensors.F32 || !slices.Equal(info.Shape, t.shape()) {
			return fmt.Errorf("tensor %s: is %v %v, want F32 %v", t.name, info.DType, info.Shape, t.shape())
		}
		if values[t.name] == nil {
			values[t.name] = make([]float32, t.size())
		}
		encoded := data[info.DataOffsets[0]:info.DataOffsets[1]]
		if _, err := binary.Decode(encoded, binary.LittleEndian, values[t.name]); err != nil {
			return fmt.Errorf("tensor %s: %w", t.name, err)
		}
		for i, value := range values[t.name] {
			size := math.Abs(float64(value))
			if !(size <= maxWeight) || size < 1/maxWeight && strings.HasSuffix(t.name, ".scale") {
				return fmt.Errorf("tensor %s: value %d is %v, which no trained model has", t.name, i, value)
			}
		}
	}
	m.Weights = l.pack(values)
	return nil
}

// maxWeight keeps every sum in the network finite.
const maxWeight = 1e6

// storedTensors lists the weights' tensors and the scaler's, and points values at the latter.
func (m *Model) storedTensors(l *layout, values map[string][]float32) []tensorSpec {
	tensors := slices.Clone(l.tensors)
	for p := range parts {
		center, scale := "scaler."+p.String()+".center", "scaler."+p.String()+".scale"
		values[center] = p.Of(m.Scaler.Center[:])
		values[scale] = p.Of(m.Scaler.Scale[:])
		tensors = append(tensors, tensorSpec{center, 0, p.Size()}, tensorSpec{scale, 0, p.Size()})
	}
	return tensors
}

func (t tensorSpec) shape() []uint64 {
	if t.inputs == 0 {
		return []uint64{uint64(t.outputs)}
	}
	return []uint64{uint64(t.inputs), uint64(t.outputs)}
}

// checksum covers the network and all other metadata.
func (m *Model) checksum(metadata map[string]string) string {
	hash := sha256.New()
	_, _ = io.WriteString(hash, m.ID())
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if key != checksumKey {
			_, _ = fmt.Fprintln(hash, key, len(metadata[key]), metadata[key])
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
