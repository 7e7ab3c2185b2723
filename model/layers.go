package model

import (
	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

// dense is a layer over one or more inputs, joined end to end.
type dense struct {
	bias    *nn.Node
	weights []*nn.Node // for each input
}

func newDense(l *layout, name string, outputs int, inputs ...int) dense {
	return newColumns(l, name, 1, outputs, inputs)[0]
}

// newColumns splits a tensor's outputs among several layers of equal size.
func newColumns(l *layout, name string, count, outputs int, inputs []int) []dense {
	rows := 0
	for _, size := range inputs {
		rows += size
	}
	bias := l.tensor(name+".bias", 0, count*outputs)
	var weight tensorSpec
	if rows > 0 {
		weight = l.tensor(name+".weight", rows, count*outputs)
	}
	layers := make([]dense, count)
	for i := range layers {
		layers[i].bias = l.add(block{bias, 0, 1, i * outputs, outputs})
		row := 0
		for _, size := range inputs {
			layers[i].weights = append(layers[i].weights, l.add(block{weight, row, size, i * outputs, outputs}))
			row += size
		}
	}
	return layers
}

func (d dense) apply(g *nn.Graph, activation kernel.Activation, inputs ...*nn.Node) *nn.Node {
	terms := make([]nn.Term, len(inputs))
	for i, input := range inputs {
		terms[i] = nn.Term{Input: input, Weights: d.weights[i]}
	}
	return g.Dense(activation, d.bias, terms...)
}

// gates is the number of a GRU's gates. Its tensors' columns have them in nn's order.
const gates = nn.GRUGates

// gru is a recurrent cell whose input is an embedded row, a message, both in that order, or neither.
type gru struct {
	input     []dense // for each gate
	recurrent [gates]*nn.Node
}

func newGRU(l *layout, name string, hidden int, inputs []int) gru {
	cell := gru{input: newColumns(l, name, gates, hidden, inputs)}
	recurrent := l.tensor(name+".recurrent", hidden, gates*hidden)
	for i := range gates {
		cell.recurrent[i] = l.add(block{recurrent, 0, hidden, i * hidden, hidden})
	}
	return cell
}

// embedding is a row's share of each gate's sum, bias included. It does not depend on the window.
type embedding [gates]*nn.Node

func (c gru) project(g *nn.Graph, embedded *nn.Node) (e embedding) {
	for i := range e {
		e[i] = c.input[i].apply(g, nn.Linear, embedded)
	}
	return e
}

// step returns the next state. The embedding is empty in a decoder. messages are the inputs that follow it.
func (c gru) step(g *nn.Graph, state *nn.Node, e embedding, messages []*nn.Node) *nn.Node {
	return g.GRU(state, func(gate int, activation kernel.Activation, recurrent *nn.Node) *nn.Node {
		start, weights := e[gate], c.input[gate].weights
		if start == nil {
			start = c.input[gate].bias
		}
		var terms []nn.Term
		for k, input := range messages {
			terms = append(terms, nn.Term{Input: input, Weights: weights[len(weights)-len(messages)+k]})
		}
		return g.Dense(activation, start, append(terms, nn.Term{Input: recurrent, Weights: c.recurrent[gate]})...)
	})
}
