package acts

import (
	"math/rand/v2"
	"testing"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

func fillRandomly(values []float32) {
	for i := range values {
		values[i] = float32(rand.NormFloat64())
	}
}

// BenchmarkActs is the network alone: from people's features and states to their next states and logits.
func BenchmarkActs(b *testing.B) {
	runner := New(1).newPersonRunner()
	records := make([][]float32, 2*runner.TileSize())
	for i := range records {
		records[i] = make([]float32, FeatureSize+StateSize)
		fillRandomly(records[i])
	}
	for b.Loop() {
		runner.Run(records)
	}
	b.ReportMetric(float64(b.N*len(records))/b.Elapsed().Seconds(), "rows/s")
}

// BenchmarkActsTraining is gradients and AdamW on a batch of the size that training uses, without making the batch.
func BenchmarkActsTraining(b *testing.B) {
	const sequences, rows, rate = 192, 48, 1e-4
	batch := make([][]float32, sequences)
	for i := range batch {
		batch[i] = NewSequence(rows)
		for row := range rows {
			var lesson Lesson
			fillRandomly(lesson.Features[:])
			for logit := range Logits {
				lesson.Targets[logit] = float32(rand.IntN(2))
				lesson.Weights[logit] = 1
			}
			lesson.Put(batch[i], row)
		}
	}
	learner := nn.NewLearner(New(1).PersonObjective(rows))
	learner.Start(rate, 0)
	learn := func() {
		if _, err := learner.StepAdamW(batch, rate, 0.01); err != nil {
			b.Fatal(err)
		}
	}
	learn()
	for b.Loop() {
		learn()
	}
	b.ReportMetric(float64(b.N*sequences*rows)/b.Elapsed().Seconds(), "rows/s")
}
