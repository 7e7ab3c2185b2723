package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/pose"
)

// testShapes has every architecture, with sizes that fill no vector or block evenly.
var testShapes = map[string]Shape{
	"mped":             {Architecture: MPED, Window: 4, Horizon: 3, HiddenGlobal: 3, HiddenLocal: 7},
	"predict only":     {Architecture: MPED, Window: 2, Horizon: 1, HiddenGlobal: 1, HiddenLocal: 2, PredictOnly: true},
	"reconstruct only": {Architecture: MPED, Window: 3, HiddenGlobal: 9, HiddenLocal: 4},
	"residual":         {Architecture: Residual, Window: 3, Horizon: 2, HiddenGlobal: 3, HiddenLocal: 5},
	"no messages":      {Architecture: NoMessages, Window: 3, Horizon: 2, HiddenGlobal: 2, HiddenLocal: 5},
	"global":           {Architecture: GlobalOnly, Window: 3, Horizon: 2, HiddenGlobal: 5, HiddenLocal: 1},
	"local":            {Architecture: LocalOnly, Window: 3, Horizon: 2, HiddenGlobal: 1, HiddenLocal: 6},
	"autoencoder":      {Architecture: Autoencoder, Window: 1, HiddenGlobal: 1, HiddenLocal: 5},
}

func onEveryKernel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	t.Cleanup(func() { must(t, kernel.Use(kernel.Available()[0])) })
	for _, name := range kernel.Available() {
		must(t, kernel.Use(name))
		t.Run(name, test)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// randomModel has no weight or bias at zero.
func randomModel(tb testing.TB, shape Shape) *Model {
	tb.Helper()
	m, err := New(shape, pose.Resolution{Width: 640, Height: 360}, 25, 1)
	must(tb, err)
	random := rand.New(rand.NewPCG(2, 3))
	for i := range m.Weights {
		m.Weights[i] += float32(random.NormFloat64() / 20)
	}
	return m
}

// randomWindows have missing features, and futures of every length.
func randomWindows(m *Model, count, rowSize int) [][]float32 {
	random := rand.New(rand.NewPCG(4, 5))
	windows := make([][]float32, count)
	for i := range windows {
		windows[i] = make([]float32, (m.Window+m.Horizon-i%(m.Horizon+1))*rowSize)
		for at := range windows[i] {
			if value := random.NormFloat64(); at%rowSize < FeatureSize && math.Abs(value) > 0.3 {
				windows[i][at] = float32(value)
			}
		}
	}
	return windows
}

func embedAll(e *Engine, rows []float32) {
	var each [][]float32
	for size := e.rowSize; len(rows) > 0; rows = rows[size:] {
		each = append(each, rows[:size])
	}
	e.Embed(each)
}

// wantClose allows for float32 rounding and the approximate tanh, over some twenty steps.
func wantClose(t *testing.T, what string, got, want []float32) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= 3e-5*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}
