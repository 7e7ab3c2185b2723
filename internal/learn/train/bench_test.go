package train

import (
	"math/rand/v2"
	"testing"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// BenchmarkStep is the forward pass, the backward pass and Adam, on shuffled batches of the paper's size and network.
func BenchmarkStep(b *testing.B) {
	s, err := Preset("paper")
	must(b, err)
	m, err := NewModel(s, pose.Resolution{Width: 856, Height: 480}, 25)
	must(b, err)
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]float32, 200_000*model.FeatureSize)
	for i := range rows {
		rows[i] = float32(random.NormFloat64())
	}
	windows := windowsOf([][]float32{rows}, s.Shape, 1, 0)
	random.Shuffle(len(windows), func(i, j int) { windows[i], windows[j] = windows[j], windows[i] })

	learner := nn.NewLearner(m.Objective(s.Lambda))
	learner.Start(s.Rate, 0)
	step := func(i int) {
		_, err := learner.Step(windows[i%(len(windows)/s.Batch)*s.Batch:][:s.Batch])
		must(b, err)
	}
	step(0)
	for i := 1; b.Loop(); i++ {
		step(i)
	}
	b.ReportMetric(float64(b.N*s.Batch)/b.Elapsed().Seconds(), "windows/s")
}
