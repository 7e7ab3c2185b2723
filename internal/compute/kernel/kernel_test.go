package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// tolerance covers another order of summing up to 128 float32 products of size 1.
const tolerance = 3e-5

type source struct{ *rand.Rand }

// values are normal, with some exact zeros and ones, and start at an odd address.
func (r source) values(n int) []float32 {
	v := make([]float32, n+1)[1:]
	for i := range v {
		v[i] = [...]float32{0, 1, float32(r.NormFloat64())}[min(r.IntN(10), 2)]
	}
	return v
}

// compare runs a kernel on every set, into guarded memory that starts as initial, and checks it against want.
func compare(t *testing.T, name string, lanes int, initial []float32,
	want func(at int) float64, run func(s *Set, out []float32),
) {
	t.Helper()
	const guard, sentinel = 19, 12345
	for _, set := range sets {
		if lanes%set.Width != 0 {
			continue
		}
		padding := slices.Repeat([]float32{sentinel}, guard)
		memory := slices.Concat(padding, initial, padding)
		out := memory[guard : guard+len(initial)]
		run(set, out)
		if !slices.Equal(memory[:guard], padding) || !slices.Equal(memory[guard+len(out):], padding) {
			t.Fatalf("%s, %s: wrote outside its output", set.Name, name)
		}
		for at, got := range out {
			if w := want(at); !(math.Abs(float64(got)-w) <= tolerance*(1+math.Abs(w))) {
				t.Fatalf("%s, %s: out[%d] = %v, want %v", set.Name, name, at, got, w)
			}
		}
	}
}

func eachShape(body func(r source, name string, rows, columns, lanes int)) {
	r := source{rand.New(rand.NewPCG(1, 2))}
	for _, lanes := range []int{4, 8, 12, 16, 24, 32, 48, 64, 112} {
		for _, columns := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 35} {
			rows := 1 + r.IntN(14)
			body(r, fmt.Sprintf("%dx%d in %d lanes", rows, columns, lanes), rows, columns, lanes)
		}
	}
}

var exactActivations = map[Activation]func(float64) float64{
	Linear:      func(x float64) float64 { return x },
	ReLU:        func(x float64) float64 { return math.Max(x, 0) },
	HardSigmoid: func(x float64) float64 { return math.Min(1, math.Max(0, x/5+0.5)) },
	Tanh:        math.Tanh,
}

// layer has up to three terms and two operands. Half of its inputs' rows have one value or none.
func (r source) layer(activation Activation, rows, outputs, lanes int) Layer {
	layer := Layer{Activation: activation}
	for n := range r.IntN(4) {
		input := r.values((rows + n) * lanes)
		for row := range slices.Chunk(input, lanes) {
			if kind := r.IntN(4); kind < 2 {
				clear(row)
				row[r.IntN(lanes)] = float32(kind)
			}
		}
		layer.Terms = append(layer.Terms, Term{Input: input, Weights: r.values((rows + n) * outputs)})
	}
	for range r.IntN(3) {
		layer.Operands = append(layer.Operands, r.values(outputs*lanes))
	}
	return layer
}

// exactDense computes one value of a layer by its definition.
func exactDense(layer Layer, start float32, at, outputs, lanes int) float64 {
	sum := float64(start)
	for _, term := range layer.Terms {
		for k := range len(term.Input) / lanes {
			sum += float64(term.Input[k*lanes+at%lanes]) * float64(term.Weights[k*outputs+at/lanes])
		}
	}
	result := exactActivations[layer.Activation](sum)
	switch o := layer.Operands; len(o) {
	case 1:
		return float64(o[0][at]) * result
	case 2:
		return float64(o[0][at])*float64(o[1][at]) + (1-float64(o[0][at]))*result
	}
	return result
}

func TestDense(t *testing.T) {
	eachShape(func(r source, name string, rows, outputs, lanes int) {
		for i := range 3 * len(exactActivations) {
			layer, start := r.layer(Activation(i/3), rows, outputs, lanes), i%3
			initial, bias := r.values(outputs*lanes), r.values(outputs)
			compare(t, fmt.Sprint(name, ", case ", i), lanes, initial, func(at int) float64 {
				return exactDense(layer, [...]float32{0, bias[at/lanes], initial[at]}[start], at, outputs, lanes)
			}, func(s *Set, out []float32) {
				layer.Out = out
				layer.Bias = [...][]float32{nil, bias, nil}[start]
				layer.Addend = [...][]float32{nil, nil, out}[start]
				if len(layer.Terms) > 1 {
					var scan func()
					layer.Terms[0].Rows, scan = s.NonZeroRows(layer.Terms[0].Input, lanes, outputs)
					if scan != nil {
						scan()
					}
				}
				s.Dense(layer, lanes)()
			})
		}
	})
}

func TestAddOuter(t *testing.T) {
	eachShape(func(r source, name string, rows, columns, lanes int) {
		initial, x, y := r.values(rows*columns), r.values(rows*lanes), r.values(columns*lanes)
		compare(t, name, lanes, initial, func(at int) float64 {
			sum := float64(initial[at])
			for lane := range lanes {
				sum += float64(x[at/columns*lanes+lane]) * float64(y[at%columns*lanes+lane])
			}
			return sum
		}, func(s *Set, out []float32) { s.AddOuter(out, x, y, lanes)() })
	})
}

func TestElementwise(t *testing.T) {
	eachShape(func(r source, name string, rows, _, lanes int) {
		n := rows * lanes
		a, b, c := r.values(n), r.values(n), r.values(n)
		for f := range formulaCount {
			compare(t, fmt.Sprint(name, ", formula ", f), lanes, r.values(n),
				func(at int) float64 { return float64(plainFormulas[f](a[at], b[at], c[at])) },
				func(s *Set, out []float32) { s.Elementwise(f, out, a, b, c)() })
		}
	})
}

func TestTanhOverItsWholeRange(t *testing.T) {
	x := make([]float32, 4096)
	for i := range x {
		x[i] = float32(i-len(x)/2) / 150
	}
	x[0], x[1] = -math.MaxFloat32, math.MaxFloat32
	for _, set := range sets {
		out := make([]float32, len(x))
		set.Elementwise(TanhValue, out, x)()
		for i, got := range out {
			if want := math.Tanh(float64(x[i])); !(math.Abs(float64(got)-want) <= 4e-6) {
				t.Fatalf("%s: tanh(%v) = %v, want %v", set.Name, x[i], got, want)
			}
		}
	}
}

func TestStepErrorAndItsGradient(t *testing.T) {
	eachShape(func(r source, name string, rows, _, lanes int) {
		output, target, gradient := r.values(rows*lanes), r.values(rows*lanes), r.values(lanes)
		squares, present := make([]float64, lanes), make([]float64, lanes)
		for at, value := range target {
			if value != 0 {
				squares[at%lanes] += math.Pow(float64(output[at]-value), 2)
				present[at%lanes]++
			}
		}
		compare(t, name, lanes, r.values(lanes),
			func(lane int) float64 { return squares[lane] / max(present[lane], 1) },
			func(s *Set, out []float32) { s.StepError(out, output, target)() })
		compare(t, name+", gradient", lanes, r.values(rows*lanes), func(at int) float64 {
			if target[at] == 0 {
				return 0
			}
			return float64(2*(output[at]-target[at])*gradient[at%lanes]) / present[at%lanes]
		}, func(s *Set, out []float32) { s.StepErrorGradient(out, output, target, gradient)() })
	})
}

func TestGather(t *testing.T) {
	eachShape(func(r source, name string, offset, rows, lanes int) {
		records := make([][]float32, lanes)
		for i := range records[1:] {
			records[i+1] = r.values(offset + rows - 1 + r.IntN(4))
		}
		compare(t, name, lanes, r.values(rows*lanes), func(at int) float64 {
			if record := records[at%lanes]; len(record) >= offset+rows {
				return float64(record[offset+at/lanes])
			}
			return 0
		}, func(s *Set, out []float32) { s.Gather(out, rows, records, offset) })
	})
}

func TestUseRefusesAnUnknownSet(t *testing.T) {
	if before := Current(); Use("mmx") == nil || Current() != before {
		t.Error("an unknown set was accepted")
	}
}
