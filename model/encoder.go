package model

import "github.com/skelwatch/skelwatch/internal/compute/nn"

// Encoder is the network's encoder as a part of another graph, such as a classifier's.
type Encoder struct {
	// Fields places the inputs in a record that starts with a window.
	Fields map[*nn.Node]int
	// States are the branches' last states, global before local.
	States []*nn.Node
	// Weights are backed, end to end, by the values given to AddEncoder.
	Weights []*nn.Node
}

// EncoderWeights returns the start of m.Weights, which is the encoder's. An autoencoder has none.
func (m *Model) EncoderWeights() []float32 {
	l := &layout{}
	newStage(m.Shape, l, "encoder")
	return m.Weights[:l.size]
}

// AddEncoder adds the encoder to a graph, with weights laid out like EncoderWeights,
// for windows whose rows are rowSize apart.
func (m *Model) AddEncoder(g *nn.Graph, weights []float32, rowSize int) Encoder {
	l := &layout{graph: g, weights: weights}
	n := &network{Shape: m.Shape, graph: g, encoder: newStage(m.Shape, l, "encoder")}
	rows := inputRows(g, m.Window)
	last, _ := n.encode(rows)
	return Encoder{Fields: fieldsOf(rows, rowSize), States: present(last[:]), Weights: l.nodes}
}

func present(nodes []*nn.Node) (kept []*nn.Node) {
	for _, n := range nodes {
		if n != nil {
			kept = append(kept, n)
		}
	}
	return kept
}
