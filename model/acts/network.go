package acts

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/skelwatch/skelwatch/model"
)

const (
	// Section is where a checkpoint keeps its act network.
	Section = "acts"
	// format is the version of that section. It covers the features and the layers too.
	format = 1
	// maxWeight keeps every sum in the network finite.
	maxWeight = 1e3
)

// Network is a trained act network. It must not change while an Engine of it runs.
type Network struct {
	// Person and Pair are the weights of the network for one person and of that for two.
	Person, Pair []float32
	// Taught names the acts that a site has taught, and Head is the weights that recognise them.
	Taught []string
	Head   []float32
	// Calibration turns each act's averaged logit into that of its probability.
	Calibration [Count]Platt
	// Record says how it was trained, as JSON.
	Record json.RawMessage
}

// Platt is Platt scaling: the probability is the logistic function of Slope times a logit, plus Offset.
type Platt struct {
	Slope  float32 `json:"slope"`
	Offset float32 `json:"offset"`
}

// stored is a Network in a checkpoint. The weights are little-endian float32, which JSON writes as Base64.
type stored struct {
	Format      int              `json:"format"`
	Person      []byte           `json:"person"`
	Pair        []byte           `json:"pair"`
	Taught      []string         `json:"taught,omitempty"`
	Head        []byte           `json:"head,omitempty"`
	Calibration map[string]Platt `json:"calibration"`
	Record      json.RawMessage  `json:"record,omitempty"`
}

// New returns an untrained network.
func New(seed uint64) *Network {
	random := rand.New(rand.NewPCG(seed, 0))
	person, pair := &layout{random: random}, &layout{random: random}
	newPersonLayers(person)
	newPairLayers(pair)
	n := &Network{Person: person.values, Pair: pair.values}
	for act := range n.Calibration {
		n.Calibration[act].Slope = 1
	}
	return n
}

// Clone returns a copy that shares no weights with n.
func (n *Network) Clone() *Network {
	clone := *n
	clone.Person = slices.Clone(n.Person)
	clone.Pair = slices.Clone(n.Pair)
	clone.Head = slices.Clone(n.Head)
	return &clone
}

// ID names the network by a hash of its weights.
func (n *Network) ID() string {
	const idBytes = 6
	sum := sha256.Sum256(encodeWeights(slices.Concat(n.Person, n.Pair, n.Head)))
	return hex.EncodeToString(sum[:idBytes])
}

// FromModel returns a checkpoint's act network. A checkpoint without one borrows the embedded model's.
func FromModel(m *model.Model) (*Network, error) {
	data, ok := m.Sections[Section]
	if !ok {
		return embedded()
	}
	n, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("the checkpoint's act network: %w", err)
	}
	return n, nil
}

var embedded = sync.OnceValues(func() (*Network, error) { return parse(model.Default().Sections[Section]) })

// MarshalJSON gives the network as a checkpoint stores it.
func (n *Network) MarshalJSON() ([]byte, error) {
	s := stored{
		Format: format, Person: encodeWeights(n.Person), Pair: encodeWeights(n.Pair),
		Calibration: map[string]Platt{}, Record: n.Record,
		Taught: n.Taught, Head: encodeWeights(n.Head),
	}
	for act := range Count {
		s.Calibration[act.String()] = n.Calibration[act]
	}
	return json.Marshal(s)
}

// UnmarshalJSON reads and checks what MarshalJSON wrote.
func (n *Network) UnmarshalJSON(data []byte) error {
	parsed, err := parse(data)
	if err == nil {
		*n = *parsed
	}
	return err
}

// AddTo stores the network in a checkpoint, in place of any that it has.
func (n *Network) AddTo(m *model.Model) error {
	data, err := n.MarshalJSON()
	if err == nil {
		_, err = parse(data)
	}
	if err != nil {
		return fmt.Errorf("storing the act network: %w", err)
	}
	m.Sections[Section] = data
	return nil
}

func parse(data []byte) (*Network, error) {
	var s stored
	err := json.Unmarshal(data, &s)
	if s.Format > format {
		return nil, fmt.Errorf("its format is %d and this release reads up to %d: upgrade skelwatch", s.Format, format)
	}
	if err != nil {
		return nil, err
	}
	var person, pair layout
	newPersonLayers(&person)
	newPairLayers(&pair)
	n := &Network{Record: s.Record}
	if n.Person, err = decodeWeights(s.Person, person.used); err != nil {
		return nil, fmt.Errorf("person: %w", err)
	}
	if n.Pair, err = decodeWeights(s.Pair, pair.used); err != nil {
		return nil, fmt.Errorf("pair: %w", err)
	}
	if err := n.parseTaught(&s); err != nil {
		return nil, fmt.Errorf("taught acts: %w", err)
	}
	for act := range Count {
		platt := s.Calibration[act.String()]
		if platt.Slope <= 0 || platt.Slope > maxWeight || abs(platt.Offset) > maxWeight {
			return nil, fmt.Errorf("the calibration of %s is missing or out of range", act)
		}
		n.Calibration[act] = platt
	}
	return n, nil
}

func encodeWeights(weights []float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, weights) // fails only for other types
	return data
}

func decodeWeights(data []byte, count int) ([]float32, error) {
	weights := make([]float32, count)
	if size := binary.Size(weights); len(data) != size {
		return nil, fmt.Errorf("%d bytes of weights: want %d", len(data), size)
	}
	if _, err := binary.Decode(data, binary.LittleEndian, weights); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(weights, func(w float32) bool { return !(abs(w) <= maxWeight) }) {
		return nil, errors.New("a weight has a value that no trained network has")
	}
	return weights, nil
}
