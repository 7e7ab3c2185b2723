package nn

import "github.com/skelwatch/skelwatch/internal/compute/kernel"

// The gates of a GRU.
const (
	UpdateGate = iota
	ResetGate
	CandidateGate
	GRUGates
)

// GRU returns the next state of a gated recurrent unit. layer builds one gate's dense layer, over the
// unit's input and the given recurrent input.
func (g *Graph) GRU(state *Node, layer func(gate int, activation kernel.Activation, recurrent *Node) *Node) *Node {
	reset := layer(ResetGate, HardSigmoid, state)
	update := layer(UpdateGate, HardSigmoid, state)
	candidate := layer(CandidateGate, Tanh, g.Product(state, reset))
	return g.Blend(update, state, candidate)
}
