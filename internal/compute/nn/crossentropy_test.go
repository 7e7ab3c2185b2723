package nn

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestCrossEntropyAndItsGradient(t *testing.T) {
	const inputs, classes = 3, 4
	random := rand.New(rand.NewPCG(5, 5))
	values := make([]float32, inputs*classes)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	records := make([][]float32, 7)
	for i := range records {
		records[i] = []float32{random.Float32(), random.Float32(), random.Float32(), 0, 0, 0, 0}
		records[i][inputs+i%classes] = 1
	}
	definition := func() (loss float64) {
		for i, record := range records {
			var odds [classes]float64
			total := 0.0
			for class := range odds {
				logit := 0.0
				for j := range inputs {
					logit += float64(record[j]) * float64(values[j*classes+class])
				}
				odds[class] = math.Exp(logit)
				total += odds[class]
			}
			loss -= math.Log(odds[i%classes]/total) / float64(len(records))
		}
		return loss
	}

	g := NewGraph()
	input, target, weights := g.Input(inputs), g.Input(classes), g.Weights(inputs, classes, values)
	loss, gradient := NewLearner(Objective{
		Graph: g, Fields: map[*Node]int{input: 0, target: inputs}, Weights: []*Node{weights}, Values: values,
		Losses:     []*Node{g.CrossEntropy(g.Dense(Linear, nil, Term{input, weights}), target)},
		Importance: func([]float32, int) float32 { return 1 },
	}).Gradient(records)

	const tolerance, step = 1e-4, 1.0 / 128 // float32 rounding, and the differences' error of about step²
	if want := definition(); math.Abs(loss-want) > tolerance {
		t.Errorf("loss = %v, want %v", loss, want)
	}
	for i, value := range values {
		values[i] = value + step
		above := definition()
		values[i] = value - step
		want := (above - definition()) / (2 * step)
		values[i] = value
		if math.Abs(float64(gradient[i])-want) > tolerance {
			t.Errorf("gradient %d = %v, want %v", i, gradient[i], want)
		}
	}
}
