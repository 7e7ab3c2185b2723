package kernel

import (
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
)

// checkTolerance covers another order of summing a few dozen float32 products of size 1, and the fit of tanh.
const checkTolerance = 1e-4

// firstCorrect returns the first set that passes the self-check, and warns of those before it.
func firstCorrect(candidates []*Set, log *slog.Logger) *Set {
	for _, set := range candidates {
		err := set.selfCheck()
		if err == nil {
			return set
		}
		log.Warn("falling back to a slower kernel", "error", err)
	}
	return plainGo
}

// selfCheck compares each of a set's assembly functions with plain Go, on a little made-up work.
// It guards against processors and emulators that the kernels were never run on. See BenchmarkSelfCheck for its cost.
func (s *Set) selfCheck() error {
	if s.simd == nil {
		return nil
	}
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, 2048)
	for i := range values {
		if i%7 != 0 {
			values[i] = 3*random.Float32() - 1.5
		}
	}
	for _, c := range checks() {
		lanes := c.vectors * s.Width
		got := c.work(newWorkspace(s, values, lanes))
		want := c.work(newWorkspace(plainGo, values, lanes))
		for i, value := range got {
			if !(math.Abs(float64(value-want[i])) <= checkTolerance) {
				return fmt.Errorf("kernel %s disagrees with plain Go: %s on %d lanes gives %v, not %v",
					s.Name, c.name, lanes, value, want[i])
			}
		}
	}
	return nil
}

// check is some work on tiles that are so many vectors wide. It returns its results.
type check struct {
	name    string
	vectors int
	work    func(w *workspace) []float32
}

// checks lists work that reaches every assembly function.
func checks() (list []check) {
	add := func(name string, vectors int, work func(w *workspace) []float32) {
		list = append(list, check{name, vectors, work})
	}
	for vectors := 1; vectors <= len(assembly{}.dense); vectors++ {
		for activation := range Tanh + 1 {
			add("a dense layer", vectors, func(w *workspace) []float32 { return w.dense(activation) })
		}
	}
	for rows := 1; rows <= len(assembly{}.outer); rows++ {
		add("a gradient of weights", 2, func(w *workspace) []float32 { return w.outer(rows) })
	}
	for formula := range formulaCount {
		add("an elementwise formula", 1, func(w *workspace) []float32 { return w.elementwise(formula) })
	}
	add("the step error", 2, (*workspace).stepError)
	add("gathering", 2, (*workspace).gather)
	return list
}

// workspace makes the same tiles for each set that runs a check.
type workspace struct {
	*Set
	// values are made up, and some of them are zero.
	values []float32
	taken  int
	// The stride is the lanes, padded with zeros to a multiple of the set's Width.
	lanes, stride int
}

func newWorkspace(s *Set, values []float32, lanes int) *workspace {
	return &workspace{Set: s, values: values, lanes: lanes, stride: (lanes + s.Width - 1) / s.Width * s.Width}
}

// take returns some of the values, from another place each time.
func (w *workspace) take(n int) []float32 {
	w.taken++
	return w.values[w.taken*53%(len(w.values)-n):][:n]
}

func (w *workspace) tile(rows int) []float32 {
	tile := make([]float32, rows*w.stride)
	for row := range slices.Chunk(tile, w.stride) {
		copy(row, w.take(w.lanes))
	}
	return tile
}

func (w *workspace) unpadded(tiles ...[]float32) (values []float32) {
	for _, tile := range tiles {
		values = slices.Grow(values, len(tile))
		for row := range slices.Chunk(tile, w.stride) {
			values = append(values, row[:w.lanes]...)
		}
	}
	return values
}

// dense has sizes that reach every block of outputs and every unrolled loop.
// The activation also picks the start and the number of operands, so that four layers have each of them.
func (w *workspace) dense(activation Activation) []float32 {
	const outputs, rows = 16 + 8 + 4 + 2 + 1, 12 + 4 + 1
	input := w.tile(rows)
	clear(input[3*w.stride : 9*w.stride])
	term := Term{Input: input, Weights: w.take(rows * outputs)}
	var scan func()
	term.Rows, scan = w.NonZeroRows(input, w.stride, outputs)
	if scan != nil {
		scan()
	}
	layer := Layer{Out: w.tile(outputs), Terms: []Term{term}, Activation: activation}
	switch activation {
	case ReLU:
		layer.Bias = w.take(outputs)
	case HardSigmoid:
		layer.Addend = layer.Out
		layer.Operands = [][]float32{w.tile(outputs)}
	case Tanh:
		layer.Operands = [][]float32{w.tile(outputs), w.tile(outputs)}
	}
	w.Dense(layer, w.stride)()
	return w.unpadded(layer.Out)
}

func (w *workspace) outer(rows int) []float32 {
	const columns = 4 + 1
	out := slices.Clone(w.take(rows * columns))
	w.AddOuter(out, w.tile(rows), w.tile(columns), w.stride)()
	return out
}

func (w *workspace) elementwise(formula Formula) []float32 {
	const rows = 4
	out := w.tile(rows)
	w.Elementwise(formula, out, w.tile(rows), w.tile(rows), w.tile(rows))()
	return w.unpadded(out)
}

func (w *workspace) stepError() []float32 {
	const rows = 2 + 1
	output, target := w.tile(rows), w.tile(rows)
	loss, gradient := w.tile(1), w.tile(rows)
	w.StepError(loss, output, target)()
	w.StepErrorGradient(gradient, output, target, w.tile(1))()
	return w.unpadded(loss, gradient)
}

// gather leaves the first record empty, for which zeros must stand in.
func (w *workspace) gather() []float32 {
	const offset, rows = 1, 4 + 2
	records := make([][]float32, w.stride)
	for lane := 1; lane < w.lanes; lane++ {
		records[lane] = w.take(offset + rows)
	}
	out := w.tile(rows)
	w.Gather(out, rows, records, offset)
	return w.unpadded(out)
}
