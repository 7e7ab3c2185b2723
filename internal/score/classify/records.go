package classify

import (
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Reader turns windows into records, for one goroutine.
type Reader struct {
	model   *model.Model
	section *Section
	// For a recipe that runs the model: an engine for windows that share rows, and one for those that do not.
	sliding, independent *model.Engine
	// acts is set for a recipe that runs the act network.
	acts *acts.Reader

	values, features []float32
	records, rows    [][]float32
}

// NewReader returns a reader for the section's recipe.
// Until the section has a Center, summaries are not standardised.
func NewReader(m *model.Model, s *Section) *Reader {
	r := &Reader{model: m, section: s}
	if details, runs := map[Recipe]model.Detail{Encoded: model.States, Decoded: model.Outputs}[s.Recipe]; runs {
		r.sliding = m.NewEngine(details)
		r.independent = m.NewEngine(details | model.Unembedded)
	}
	if s.Recipe.ReadsActs() {
		r.acts = s.ActNetwork.NewReader()
	}
	return r
}

// Read returns a record for each window, valid until the next call.
func (r *Reader) Read(windows [][]pose.Skeleton) [][]float32 {
	r.values = r.values[:0]
	switch r.section.Recipe {
	case Pooled, Acts, Logits, Combined:
		return r.summaries(windows)
	case FineTuned:
		return r.featureWindows(windows, model.FeatureSize)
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

// summaries returns the records of a linear recipe.
func (r *Reader) summaries(windows [][]pose.Skeleton) [][]float32 {
	recipe := r.section.Recipe
	for _, window := range windows {
		if !recipe.readsOnlyActs() {
			r.values = summarise(r.values, window)
		}
		if recipe.ReadsActs() {
			r.values = append(r.values, make([]float32, recipe.actsSummarySize())...)
		}
	}
	r.records = slices.AppendSeq(r.records[:0], slices.Chunk(r.values, recipe.RecordSize(r.model)))
	if recipe.ReadsActs() {
		r.summariseStates(windows, r.records)
	}
	for _, record := range r.records {
		r.section.standardise(record)
		if recipe.readsOnlyActs() && r.section.Center != nil {
			emphasiseLogits(record)
		}
	}
	return r.records
}

func (r *Reader) run(windows [][]pose.Skeleton) *model.Results {
	inputs := r.featureWindows(windows, r.model.RowSize())
	r.rows = slices.AppendSeq(r.rows[:0], slices.Chunk(r.features, r.model.RowSize()))
	if len(r.rows) == len(windows)*r.model.Window {
		return r.independent.Run(inputs)
	}
	r.sliding.Embed(r.rows)
	return r.sliding.Run(inputs)
}

// featureWindows returns the windows as the model's feature rows.
// One that slides on from the window before it shares that one's rows.
func (r *Reader) featureWindows(windows [][]pose.Skeleton, rowSize int) [][]float32 {
	length := r.model.Window
	r.features = slices.Grow(r.features[:0], len(windows)*length*rowSize)
	r.records = r.records[:0]
	for w, window := range windows {
		if w > 0 && length > 1 && &window[0] == &windows[w-1][1] {
			window = window[length-1:]
		}
		for i := range window {
			r.features = r.features[:len(r.features)+rowSize]
			r.model.Features(r.features[len(r.features)-rowSize:], &window[i])
		}
		r.records = append(r.records, r.features[len(r.features)-length*rowSize:])
	}
	return r.records
}

// maxDeviations is the most standard deviations that a statistic counts for, so that one misplaced joint cannot decide.
const maxDeviations = 3

// standardise gives what was not seen the mean value, 0.
func (s *Section) standardise(summary []float32) {
	for i, center := range s.Center {
		value := (summary[i] - center) * s.Scale[i]
		if math.IsNaN(float64(value)) {
			value = 0
		}
		summary[i] = min(max(value, -maxDeviations), maxDeviations)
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
				total += float64(e)
				steps++
			}
		}
	}
	return total / max(steps, 1)
}
