package nn

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestGaussianLossIsANegativeLogLikelihood(t *testing.T) {
	g := NewGraph()
	squaredError, spread := g.Input(1), g.Input(1)
	loss := g.GaussianLoss(squaredError, spread)
	runner := g.NewRunner(Program{Fields: map[*Node]int{squaredError: 0, spread: 1}, Outputs: []*Node{loss}})
	records := [][]float32{{0.01, 0}, {0.01, 2}, {3, -1}, {0, 1}}
	got, stride := runner.Run(records)
	for i, r := range records {
		normal, narrowest := distuv.Normal{Sigma: math.Sqrt(float64(varianceOf(r[1])))}, distuv.Normal{Sigma: 1e-3}
		want := 2 * (narrowest.LogProb(0) - normal.LogProb(math.Sqrt(float64(r[0]))))
		if r[0] == 0 {
			want = 0
		}
		if math.Abs(float64(got[i*stride])-want) > 1e-5*want {
			t.Errorf("error and spread %v: loss %v, want %v", r, got[i*stride], want)
		}
	}
}
