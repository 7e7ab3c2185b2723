package model

import (
	"fmt"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

// network is MPED-RNN, or as much of it as the shape's architecture has.
type network struct {
	Shape
	graph                             *nn.Graph
	encoder, reconstructor, predictor *stage
	autoencoder                       []dense
}

// stage is a global and a local branch that step together.
type stage struct {
	branches [Image]branch
	image    dense        // in a decoder: from both branches' outputs
	spread   [parts]dense // in a residual predictor: from both branches' states
	folded   bool         // image reads the branches' states instead
}

type branch struct {
	embed   dense // in the encoder
	message dense // from the other branch's state
	flipped bool  // the cell reads that state too: see flipMessage
	cell    gru
	out     dense // in a decoder
}

// states are the branches' hidden states, and step the outputs for one row. What a network lacks is nil.
type (
	states [Image]*nn.Node
	step   [parts]*nn.Node
)

func newNetwork(s Shape, l *layout) *network {
	n := &network{Shape: s, graph: l.graph}
	if s.Architecture == Autoencoder {
		sizes := []int{Image.Size(), 4 * s.HiddenLocal, s.HiddenLocal, 4 * s.HiddenLocal, Image.Size()}
		for i := range sizes[1:] {
			n.autoencoder = append(n.autoencoder, newDense(l, fmt.Sprint("autoencoder.", i), sizes[i+1], sizes[i]))
		}
		return n
	}
	n.encoder = newStage(s, l, "encoder")
	if !s.PredictOnly {
		n.reconstructor = newStage(s, l, "reconstructor")
	}
	if s.Horizon > 0 {
		n.predictor = newStage(s, l, "predictor")
	}
	if s.Horizon > 0 && s.Architecture == Residual {
		for p := range parts {
			n.predictor.spread[p] = newDense(l, "predictor."+p.String()+".spread", 1, s.HiddenGlobal, s.HiddenLocal)
		}
	}
	return n
}

func newStage(s Shape, l *layout, name string) *stage {
	st, isEncoder := &stage{}, name == "encoder"
	for _, p := range s.branches() {
		b, prefix, width := &st.branches[p], name+"."+p.String(), 2*p.Size()
		var inputs []int
		if isEncoder {
			b.embed = newDense(l, prefix+".embed", width, p.Size())
			inputs = append(inputs, width)
		} else {
			b.out = newDense(l, prefix+".out", p.Size(), s.hidden(p))
		}
		if s.passesMessages() {
			b.message = newDense(l, prefix+".message", width, s.hidden(p.other()))
			inputs = append(inputs, width)
		}
		b.cell = newGRU(l, prefix+".gru", s.hidden(p), inputs)
	}
	if !isEncoder && s.Has(Image) {
		st.image = newDense(l, name+".image", Image.Size(), Global.Size(), Local.Size())
	}
	return st
}

// advance updates both branches, each from the previous states.
func (n *network) advance(st *stage, previous states, embedded [Image]embedding) (next states) {
	for _, p := range n.branches() {
		b := st.branches[p]
		var messages []*nn.Node
		if n.passesMessages() {
			messages = append(messages, b.message.apply(n.graph, nn.ReLU, previous[p.other()]))
		}
		if b.flipped {
			messages = append(messages, previous[p.other()])
		}
		next[p] = b.cell.step(n.graph, previous[p], embedded[p], messages)
	}
	return next
}

// encode reads a window's rows. It returns the last states, and each row's embeddings in the order of a row.
func (n *network) encode(rows []step) (h states, embeddings [][]*nn.Node) {
	for _, p := range n.branches() {
		h[p] = n.graph.Constant(n.hidden(p), 0)
	}
	for _, row := range rows {
		var embedded [Image]embedding
		var inOrder []*nn.Node
		for _, p := range n.branches() {
			b := n.encoder.branches[p]
			embedded[p] = b.cell.project(n.graph, b.embed.apply(n.graph, nn.ReLU, row[p]))
			inOrder = append(inOrder, embedded[p][:]...)
		}
		h = n.advance(n.encoder, h, embedded)
		embeddings = append(embeddings, inOrder)
	}
	return h, embeddings
}

func (n *network) decode(st *stage, h states) (out step) {
	for _, p := range n.branches() {
		out[p] = st.branches[p].out.apply(n.graph, nn.Linear, h[p])
	}
	if st.folded {
		out[Image] = st.image.apply(n.graph, nn.Linear, h[Global], h[Local])
	} else if n.Has(Image) {
		out[Image] = st.image.apply(n.graph, nn.Linear, out[Global], out[Local])
	}
	return out
}

func (n *network) autoencode(x *nn.Node) step {
	hidden, last := n.autoencoder[:len(n.autoencoder)-1], n.autoencoder[len(n.autoencoder)-1]
	for _, layer := range hidden {
		x = layer.apply(n.graph, nn.ReLU, x)
	}
	return step{Image: last.apply(n.graph, nn.Linear, x)}
}

// unrolled is the network over one window. Its steps cover the window and then its future, oldest first.
type unrolled struct {
	rows, outputs, errors []step
	// spreads are a residual predictor's. They only weigh its loss: errors in units of them tell anomalies worse.
	spreads    []step
	embeddings [][]*nn.Node
	encoded    states
}

func (n *network) unroll() *unrolled {
	steps := n.Window + n.Horizon
	u := &unrolled{
		rows:    inputRows(n.graph, steps),
		outputs: make([]step, steps),
		errors:  make([]step, steps),
		spreads: make([]step, steps),
	}
	compare := func(t int, out step) {
		u.outputs[t] = out
		for p := range parts {
			if n.Has(p) {
				u.errors[t][p] = n.graph.StepError(out[p], u.rows[t][p])
			}
		}
	}
	if n.Architecture == Autoencoder {
		compare(0, n.autoencode(u.rows[0][Image]))
		return u
	}

	u.encoded, u.embeddings = n.encode(u.rows[:n.Window])
	// The reconstructor gives the newest row first.
	for t, h := n.Window-1, u.encoded; t >= 0 && !n.PredictOnly; t-- {
		h = n.advance(n.reconstructor, h, [Image]embedding{})
		compare(t, n.decode(n.reconstructor, h))
	}
	if n.Architecture == Residual && n.Horizon > 0 {
		n.predictChanges(u)
		return u
	}
	for t, h := n.Window, u.encoded; t < steps; t++ {
		h = n.advance(n.predictor, h, [Image]embedding{})
		compare(t, n.decode(n.predictor, h))
	}
	return u
}

// predictChanges adds the predictor's outputs to the window's last row. What that row lacks is not predicted.
func (n *network) predictChanges(u *unrolled) {
	// Changes are small beside the features, and this lets an untrained layer start near them.
	const changeScale = 0.1
	g, last := n.graph, u.rows[n.Window-1]
	var seen, scale step
	for p := range parts {
		seen[p] = g.Where(last[p], 1)
		scale[p] = g.Where(last[p], changeScale)
	}
	for t, h := n.Window, u.encoded; t < len(u.rows); t++ {
		h = n.advance(n.predictor, h, [Image]embedding{})
		for p, change := range n.decode(n.predictor, h) {
			u.outputs[t][p] = g.Sum(last[p], g.Product(change, scale[p]))
			u.errors[t][p] = g.StepError(u.outputs[t][p], g.Product(u.rows[t][p], seen[p]))
			u.spreads[t][p] = n.predictor.spread[p].apply(g, nn.Linear, h[Global], h[Local])
		}
	}
}

func inputRows(g *nn.Graph, count int) []step {
	rows := make([]step, count)
	for t := range rows {
		for p := range parts {
			rows[t][p] = g.Input(p.Size())
		}
	}
	return rows
}

// fieldsOf places the rows' inputs in a window whose rows are rowSize apart.
func fieldsOf(rows []step, rowSize int) map[*nn.Node]int {
	fields := map[*nn.Node]int{}
	for t, row := range rows {
		for p, node := range row {
			fields[node] = t*rowSize + partOffsets[p]
		}
	}
	return fields
}
