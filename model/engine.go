package model

import (
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

// servingGraph is the network with its layers folded.
type servingGraph struct {
	*unrolled
	graph *nn.Graph
}

func (m *Model) servingGraph() *servingGraph {
	m.serving.once.Do(func() {
		n := newNetwork(m.Shape, &layout{graph: nn.NewGraph(), weights: m.Weights})
		n.fold()
		m.serving.graph = &servingGraph{n.unroll(), n.graph}
	})
	return m.serving.graph
}

// Engine runs a model for one goroutine. Once warm, it does not allocate.
type Engine struct {
	rowSize, embeddingAt int
	embedder, scorer     *nn.Runner
	results              Results
}

// NewEngine returns an engine whose results hold the step errors and the details asked for.
// The model must not change from here on.
func (m *Model) NewEngine(details Detail) *Engine {
	s := m.servingGraph()
	e := &Engine{rowSize: m.RowSize(), embeddingAt: FeatureSize, results: Results{shape: m.Shape}}
	if details&Overlaid != 0 {
		e.rowSize = m.OverlaidRowSize()
		e.embeddingAt = 0
	}
	// The graph is cut in two at the embeddings: one program ends there, and the other reads them from the rows.
	var embed nn.Program
	score := nn.Program{Fields: fieldsOf(s.rows, e.rowSize), Outputs: e.results.choose(s.unrolled, details)}
	for t, embeddings := range s.embeddings {
		if t == 0 {
			embed = nn.Program{Fields: fieldsOf(s.rows[:1], e.rowSize), Outputs: embeddings}
		}
		offset := t*e.rowSize + e.embeddingAt
		for _, node := range embeddings {
			if details&Unembedded == 0 {
				score.Fields[node] = offset
			}
			offset += nn.Rows(node)
		}
	}
	e.embedder = s.graph.NewRunner(embed)
	e.scorer = s.graph.NewRunner(score)
	return e
}

// Embed completes rows whose features are written. Each slice is one row.
func (e *Engine) Embed(rows [][]float32) {
	for tile := range slices.Chunk(rows, e.embedder.TileSize()) {
		values, stride := e.embedder.Run(tile)
		for i, row := range tile {
			copy(row[e.embeddingAt:e.rowSize], values[i*stride:][:stride])
		}
	}
}

// Run scores windows of embedded rows, from any mix of people. The results are valid until the next Run.
// It is fastest on multiples of TileSize.
func (e *Engine) Run(windows [][]float32) *Results {
	e.results.values, e.results.stride = e.scorer.Run(windows)
	return &e.results
}

// TileSize is the number of windows that an engine computes at once.
func TileSize() int { return nn.TileVectors * kernel.Current().Width }
