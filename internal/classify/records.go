package classify

import (
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Reader turns windows into records, for one goroutine.
type Reader struct {
	model   *model.Model
	section *Section
	engine  *model.Engine // nil for a recipe that does not run the model

	values, features []float32
	records, rows    [][]float32
}

// NewReader returns a reader for the section's recipe. Until the section has a Center, summaries are not standardised.
func NewReader(m *model.Model, s *Section) *Reader {
	r := &Reader{model: m, section: s}
	switch s.Recipe {
	case Encoded:
		r.engine = m.NewEngine(model.States)
	case Decoded:
		r.engine = m.NewEngine(model.Outputs)
	}
	return r
}

// Read returns a record for each window, valid until the next call.
func (r *Reader) Read(windows [][]pose.Skeleton) [][]float32 {
	r.values = r.values[:0]
	switch r.section.Recipe {
	case Pooled:
		for _, window := range windows {
			r.values = summarise(r.values, window)
			r.section.standardise(r.values[len(r.values)-summarySize:])
		}
	case FineTuned:
		r.values = describe(r.values, r.model, windows, model.FeatureSize)
	case Encoded:
		results := r.run(windows)
		for i := range windows {
			r.values = append(r.values, results.State(i)...)
		}
	case Decoded:
		results := r.run(windows)
		for i := range windows {
			r.values = append(r.values, results.Reconstructed(i, model.Image)...)
		}
	}
	r.records = slices.AppendSeq(r.records[:0], slices.Chunk(r.values, r.section.Recipe.RecordSize(r.model)))
	return r.records
}

// run embeds each window's rows anew, because a window that SMOTE made shares none with another.
func (r *Reader) run(windows [][]pose.Skeleton) *model.Results {
	size := r.model.RowSize()
	r.features = describe(r.features, r.model, windows, size)
	r.rows = slices.AppendSeq(r.rows[:0], slices.Chunk(r.features, size))
	r.engine.Embed(r.rows)
	r.rows = slices.AppendSeq(r.rows[:0], slices.Chunk(r.features, size*r.model.Window))
	return r.engine.Run(r.rows)
}

// describe returns the model's features of the windows' skeletons, rowSize apart, in the buffer's memory.
func describe(buffer []float32, m *model.Model, windows [][]pose.Skeleton, rowSize int) []float32 {
	size := len(windows) * m.Window * rowSize
	rows := slices.Grow(buffer[:0], size)[:size]
	for w, window := range windows {
		for i := range window {
			m.Features(rows[(w*m.Window+i)*rowSize:], &window[i])
		}
	}
	return rows
}

// outlier is the most standard deviations that a statistic counts for, so that one misplaced joint cannot decide.
const outlier = 3

// standardise gives what was not seen the mean value, 0.
func (s *Section) standardise(summary []float32) {
	for i, center := range s.Center {
		value := (summary[i] - center) * s.Scale[i]
		if math.IsNaN(float64(value)) {
			value = 0
		}
		summary[i] = min(max(value, -outlier), outlier)
	}
}

// ReconstructionError is the mean over the runs' windows of the model's error. The reader's recipe must be Encoded.
func (r *Reader) ReconstructionError(runs [][]pose.Skeleton) float64 {
	var total, steps float64
	for tile := range slices.Chunk(Encoded.Windows(r.model, runs...), model.TileSize()) {
		results := r.run(tile)
		for i := range tile {
			errors, _ := results.Errors(i)
			for _, e := range errors {
				total, steps = total+float64(e), steps+1
			}
		}
	}
	return total / max(steps, 1)
}
