package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
)

var testLambda = Lambda{0.5, 1, 2}

// Each block of weights is moved along its gradient's signs, with random sizes.
func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, shape := range testShapes {
		t.Run(name, func(t *testing.T) {
			onEveryKernel(t, func(t *testing.T) {
				m := randomModel(t, shape)
				learner, windows := nn.NewLearner(m.Objective(testLambda)), randomWindows(m, 5, FeatureSize)
				loss, gradient := learner.Gradient(windows)
				random, start := rand.New(rand.NewPCG(6, 7)), 0
				for _, b := range layoutOf(shape).blocks {
					weights := m.Weights[start:][:b.rows*b.columns]
					original, direction, predicted := slices.Clone(weights), make([]float32, len(weights)), 0.0
					for i := range direction {
						direction[i] = float32(
							math.Copysign(random.Float64()*1e-3/math.Sqrt(float64(len(weights))), float64(gradient[start+i])),
						)
						predicted += 2 * float64(direction[i]*gradient[start+i])
					}
					lossAt := func(sign float32) float64 {
						for i := range weights {
							weights[i] = original[i] + sign*direction[i]
						}
						return learner.Loss(windows)
					}
					// The relative part allows for the kinks of ReLU and the gates, and the rest for a float32 loss.
					measured := lossAt(1) - lossAt(-1)
					if math.Abs(measured-predicted) > 0.03*predicted+2.5e-7*max(loss, 4) {
						t.Errorf("%+v: the loss changes by %g, but by %g according to the gradient", b, measured, predicted)
					}
					copy(weights, original)
					start += len(weights)
				}
			})
		})
	}
}

// The trainer's loss is equation 14 of the step errors that the folded, served graph gives.
func TestTrainingAndServingAgree(t *testing.T) {
	for name, shape := range testShapes {
		if shape.Architecture == Residual {
			continue // Its loss is a likelihood.
		}
		m := randomModel(t, shape)
		const count = 300
		engine, want := m.NewEngine(PartErrors), float32(0)
		for _, window := range randomWindows(m, count, m.RowSize()) {
			embedAll(engine, window)
			results, future := engine.Run([][]float32{window}), len(window)/m.RowSize()-m.Window
			for p := range parts {
				reconstruction, prediction := results.PartErrors(0, p)
				want += testLambda[p] * (mean(reconstruction) + mean(prediction[:min(future, len(prediction))])) / 2 / count
			}
		}

		var windows [][]float32
		for _, window := range randomWindows(m, count, m.RowSize()) {
			var features []float32
			for row := range slices.Chunk(window, m.RowSize()) {
				features = append(features, row[:FeatureSize]...)
			}
			windows = append(windows, features)
		}
		got := nn.NewLearner(m.Objective(testLambda)).Loss(windows)
		wantClose(t, name+" loss", []float32{float32(got)}, []float32{want})
	}
}

func TestAResidualPredictorStartsFromTheLastRow(t *testing.T) {
	m := randomModel(t, testShapes["residual"])
	clear(m.Weights)
	window, engine := randomWindows(m, 1, m.RowSize())[0], m.NewEngine(Predictions)
	embedAll(engine, window)
	last := Image.Of(window[(m.Window-1)*m.RowSize():])
	wantClose(t, "prediction", engine.Run([][]float32{window}).Predicted(0, Image), slices.Repeat(last, m.Horizon))
}

func mean(values []float32) (m float32) {
	for _, v := range values {
		m += v / float32(len(values))
	}
	return m
}

func TestAnAddedEncoderGivesTheEnginesState(t *testing.T) {
	m := randomModel(t, testShapes["mped"])
	windows, engine := randomWindows(m, 1, m.RowSize()), m.NewEngine(States)
	embedAll(engine, windows[0])

	g := nn.NewGraph()
	encoder := m.AddEncoder(g, slices.Clone(m.EncoderWeights()), m.RowSize())
	machine := g.Compile(nn.Program{Fields: encoder.Fields, Outputs: encoder.States}, nn.TapeLanes)
	machine.Run(windows)
	got := make([]float32, machine.ResultSize())
	machine.Results(got)
	wantClose(t, "state", got[:m.HiddenGlobal+m.HiddenLocal], engine.Run(windows).State(0))
}
