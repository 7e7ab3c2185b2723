package network

import (
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// spareRows lets a track's rows be moved up once in so many frames, not in each.
	spareRows = 3
	// A track that outgrew this many floats in a batch call does not go back to the pool.
	largestPooled = 1 << 15
	noRow         = math.MaxInt
)

// history is one person's recent rows of features for MPED-RNN, which are most of a camera's memory.
//
// Rows are numbered from 0. A span of copies of the first comes before it, so that the default score
// need not wait for a window to fill: fast people make short tracks.
type history struct {
	// values holds the rows from oldest up to count, each of rowSize floats.
	values        []float32
	rowSize       int
	oldest, count int
	// embedded is the number of the row after the last one that has its embedding.
	embedded int
	// pinned is the first row of a window that waits, or noRow.
	pinned int
	// overlaid says that embeddings are written over the features, which halves a row.
	// Explanations can then no longer measure the recent movements, so a ring keeps them.
	overlaid  bool
	movements [ExplainedRows]movement
}

// restarted returns an empty history in h's memory.
func (h *history) restarted(m *model.Model, overlaid bool) history {
	rowSize := m.RowSize()
	if overlaid {
		rowSize = m.OverlaidRowSize()
	}
	padding := m.Span() - 1
	values := h.values
	if values == nil {
		values = make([]float32, 0, (m.Span()+spareRows)*rowSize)
	}
	return history{
		values: values[:padding*rowSize], rowSize: rowSize,
		oldest: -padding, embedded: -padding, pinned: noRow, overlaid: overlaid,
	}
}

// recent lets an Explainer read any track that embeds one.
func (h *history) recent() *history { return h }

func historyOf(track Track) *history { return track.(interface{ recent() *history }).recent() }

// Prefetch leaves the rows to PrefetchRows, since it does not know where they are until this has arrived.
func (h *history) Prefetch() { prefetch.Value(h) }

// PrefetchRows prefetches what the next row of a Prediction or Plain track will need as it is added.
func PrefetchRows(m *model.Model, track Track) {
	h := historyOf(track)
	if h.isFull() {
		prefetch.Slice(h.values)
		return
	}
	prefetch.Slice(h.values[len(h.values):][:h.rowSize])
	moved := h.count - movementLag(m)
	prefetch.Slice(h.rows(moved, moved+1))
}

func (h *history) isFull() bool { return len(h.values)+h.rowSize > cap(h.values) }

// rows returns those from first up to end.
func (h *history) rows(first, end int) []float32 {
	return h.values[(first-h.oldest)*h.rowSize : (end-h.oldest)*h.rowSize]
}

func (h *history) add(m *model.Model, skeleton *pose.Skeleton) {
	if h.isFull() {
		h.makeRoom(m)
	}
	h.values = h.values[:len(h.values)+h.rowSize]
	row := h.rows(h.count, h.count+1)
	m.Features(row, skeleton)
	if h.count == 0 {
		for padding := range slices.Chunk(h.rows(h.oldest, 0), h.rowSize) {
			copy(padding, row[:model.FeatureSize])
		}
	}
	if h.overlaid {
		h.movements[h.count%movedRows(m)] = h.movementTo(m, h.count)
	}
	h.count++
}

// makeRoom drops the rows that nothing needs any more, and grows if that is not enough.
func (h *history) makeRoom(m *model.Model) {
	if needed := min(h.pinned, h.count+1-m.Span()); needed > h.oldest {
		h.values = h.values[:copy(h.values, h.rows(needed, h.count))]
		h.oldest = needed
	} else {
		h.values = slices.Grow(h.values, len(h.values)+h.rowSize)
	}
}

func (h *history) fitsPool() bool { return cap(h.values) <= largestPooled }

// window is a range of one person's rows: those that the network reads, then any of their future.
type window struct {
	history    *history
	first, end int
}

// windowQueue runs the windows of many people at once. Those of one person must come in order.
type windowQueue struct {
	model   *model.Model
	engine  *model.Engine
	waiting []window
	// unembedded and inputs are scratch memory.
	unembedded, inputs [][]float32
}

func newWindowQueue(m *model.Model, details model.Detail) windowQueue {
	return windowQueue{model: m, engine: m.NewEngine(details)}
}

// add returns the index that the window will have in the results.
func (q *windowQueue) add(h *history, first, end int) int {
	h.pinned = min(h.pinned, first)
	prefetch.Slice(h.rows(first, first+q.model.Window))
	q.waiting = append(q.waiting, window{h, first, end})
	return len(q.waiting) - 1
}

// run embeds each row that is read for the first time, and then runs the windows.
func (q *windowQueue) run() (results *model.Results, windows int) {
	for _, w := range q.waiting {
		h, readEnd := w.history, w.first+q.model.Window
		for row := max(h.embedded, w.first); row < readEnd; row++ {
			q.unembedded = append(q.unembedded, h.rows(row, row+1))
		}
		h.embedded = readEnd
		h.pinned = noRow
		q.inputs = append(q.inputs, h.rows(w.first, w.end))
	}
	q.engine.Embed(q.unembedded)
	results = q.engine.Run(q.inputs)
	windows = len(q.inputs)
	q.waiting = emptied(q.waiting)
	q.unembedded = emptied(q.unembedded)
	q.inputs = emptied(q.inputs)
	return results, windows
}

// finite bounds an error, which joints far outside the image can overflow.
func finite(value float32) float32 {
	const most = 1e12
	if value < most {
		return value
	}
	return most
}
