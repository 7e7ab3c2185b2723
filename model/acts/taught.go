package acts

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

const (
	// MaxTaught is how many acts of its own a site can teach.
	MaxTaught = 8
	// HeadInputSize is the size of what the head for taught acts reads: a row's features, and the state after it.
	HeadInputSize = FeatureSize + StateSize

	headHiddenSize = 32
	maxNameBytes   = 100
	// taughtMemory is how long, in seconds, a taught act's logit is averaged over.
	taughtMemory = 0.4
)

// TaughtAct is the place in Probabilities of the act named Network.Taught[i].
func TaughtAct(i int) Act { return Count + Act(i) }

// NameOf turns a label into an act's name: its letters and digits in lower case, with a hyphen between words.
func NameOf(label string) string {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
	return strings.Join(words, "-")
}

// CheckName reports a name that a taught act cannot have.
func CheckName(name string) error {
	if name == "" || len(name) > maxNameBytes || name != NameOf(name) {
		return fmt.Errorf("%.120q cannot name an act: want up to %d bytes of lower-case letters, digits and hyphens",
			name, maxNameBytes)
	}
	if slices.Contains(names[:], name) {
		return fmt.Errorf("%q is a built-in act", name)
	}
	return nil
}

// Teach makes room for an act, unless it has some, and returns its index in n.Taught. The head has yet to learn it.
func (n *Network) Teach(name string) (int, error) {
	if i := slices.Index(n.Taught, name); i >= 0 {
		return i, nil
	}
	if err := CheckName(name); err != nil {
		return 0, err
	}
	if len(n.Taught) == MaxTaught {
		return 0, fmt.Errorf("a model holds at most %d taught acts", MaxTaught)
	}
	if n.Head == nil {
		weights := &layout{random: rand.New(rand.NewPCG(0, 0))}
		newHeadLayers(weights)
		n.Head = weights.values
	}
	n.Taught = append(slices.Clip(n.Taught), name)
	return len(n.Taught) - 1, nil
}

func (n *Network) parseTaught(s *stored) (err error) {
	if len(s.Taught) == 0 {
		return nil
	}
	if len(s.Taught) > MaxTaught {
		return fmt.Errorf("there are %d, and the limit is %d", len(s.Taught), MaxTaught)
	}
	for i, name := range s.Taught {
		if err := CheckName(name); err != nil {
			return err
		}
		if slices.Index(s.Taught, name) != i {
			return errors.New("two have one name")
		}
	}
	var head layout
	newHeadLayers(&head)
	n.Taught = s.Taught
	n.Head, err = decodeWeights(s.Head, head.used)
	return err
}

// headLayers is the network for taught acts. It reads the features too, as the state keeps only what the built-in
// acts need.
type headLayers struct{ hidden, logits dense }

func newHeadLayers(l *layout) *headLayers {
	return &headLayers{
		hidden: l.dense(0.1, headHiddenSize, FeatureSize, StateSize),
		logits: l.dense(-2, MaxTaught, headHiddenSize),
	}
}

func (h *headLayers) apply(g *nn.Graph, features, state *nn.Node) *nn.Node {
	return h.logits.apply(g, nn.Linear, h.hidden.apply(g, nn.ReLU, features, state))
}

// HeadObjective returns the loss of records that hold HeadInputSize values, then MaxTaught targets, then as many
// weights. Learning from it changes n.Head.
func (n *Network) HeadObjective() nn.Objective {
	g := nn.NewGraph()
	layers := &layout{graph: g, values: n.Head}
	features, state := g.Input(FeatureSize), g.Input(StateSize)
	targets, weights := g.Input(MaxTaught), g.Input(MaxTaught)
	loss := g.LogisticLoss(newHeadLayers(layers).apply(g, features, state), targets, weights)
	return nn.Objective{
		Graph: g, Losses: []*nn.Node{loss}, Weights: layers.nodes, Values: n.Head,
		Fields: map[*nn.Node]int{
			features: 0, state: FeatureSize, targets: HeadInputSize, weights: HeadInputSize + MaxTaught,
		},
		Importance: func([]float32, int) float32 { return 1 },
	}
}
