package kernel

import (
	"math"
	"unsafe"
)

// Activation is what a layer applies to its sums.
type Activation int

// The activations.
const (
	Linear Activation = iota
	ReLU
	HardSigmoid // clip(0.2x + 0.5, 0, 1)
	Tanh
)

func (a Activation) apply(x float32) float32 {
	switch a {
	case ReLU:
		return max(x, 0)
	case HardSigmoid:
		return min(max(0.2*x+0.5, 0), 1)
	case Tanh:
		return float32(math.Tanh(float64(x)))
	default:
		return x
	}
}

// Term is an input tile and the weights that it is multiplied by.
type Term struct {
	Input, Weights []float32
	// Rows is nil, or what NonZeroRows gave for this input and layer.
	Rows *RowList
}

// Layer is Out = Activation(start + Σ Input·Weights).
// The start is Bias, one value an output; or Addend, a tile that may be Out itself; or zero.
type Layer struct {
	Out          []float32
	Bias, Addend []float32
	Terms        []Term
	Activation   Activation
	// Operands, if there are any, make Out their Product with that result (one) or their Blend with it (two).
	Operands [][]float32
}

// term is a Term as the assembly reads it.
type term struct {
	input, weights *float32
	entries        *uint64
	count          *int
}

// The assembly's startKind.
const (
	startAtZero = iota
	startAtBias
	startAtTile
)

// Dense returns the call that computes a layer.
func (s *Set) Dense(l Layer, lanes int) func() {
	outputs := s.rowsOf(l.Out, lanes)
	terms := make([]term, len(l.Terms))
	for i, t := range l.Terms {
		rows := s.rowsOf(t.Input, lanes)
		mustHave(rows*outputs, t.Weights)
		if t.Rows == nil {
			t.Rows = allRows(rows, lanes, outputs)
		}
		terms[i] = term{&t.Input[0], &t.Weights[0], &t.Rows.entries[0], &t.Rows.count}
	}
	mustHave(len(l.Out), l.Operands...)
	startKind := startAtZero
	if l.Bias != nil {
		mustHave(outputs, l.Bias)
		startKind = startAtBias
	} else if l.Addend != nil {
		mustHave(len(l.Out), l.Addend)
		startKind = startAtTile
	}
	if s.simd == nil {
		return func() { plainDense(&l, terms, outputs, lanes) }
	}
	return s.denseInStrips(&l, terms, outputs, lanes, startKind)
}

// denseInStrips returns the call that runs the assembly on each strip of up to three vectors of lanes.
func (s *Set) denseInStrips(l *Layer, terms []term, outputs, lanes, startKind int) func() {
	termBytes := (*byte)(unsafe.Pointer(unsafe.SliceData(terms)))
	var strips []func()
	for lane := 0; lane < lanes; lane += len(s.simd.dense) * s.Width {
		strip := s.simd.dense[min((lanes-lane)/s.Width, len(s.simd.dense))-1]
		out := &l.Out[lane]
		start := unsafe.SliceData(l.Bias)
		if startKind == startAtTile {
			start = &l.Addend[lane]
		}
		var operands [2]*float32
		for i, tile := range l.Operands {
			operands[i] = &tile[lane]
		}
		strips = append(strips, func() {
			strip(out, start, operands[0], operands[1], termBytes, len(terms), outputs,
				lanes*floatBytes, lane*floatBytes, startKind, int(l.Activation), len(l.Operands))
		})
	}
	if len(strips) == 1 {
		return strips[0]
	}
	return func() {
		for _, strip := range strips {
			strip()
		}
	}
}

func plainDense(l *Layer, terms []term, outputs, lanes int) {
	for j := range outputs {
		for lane := 0; lane < lanes; lane += 8 {
			var s [8]float32
			if l.Bias != nil {
				b := l.Bias[j]
				s = [8]float32{b, b, b, b, b, b, b, b}
			} else if l.Addend != nil {
				s = [8]float32(l.Addend[j*lanes+lane:])
			}
			// Eight named sums stay in registers, which an array's elements do not.
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
			for i, t := range l.Terms {
				input, weights := t.Input[lane:], t.Weights[j:]
				for _, entry := range unsafe.Slice(terms[i].entries, *terms[i].count) {
					w, x := weights[entry>>32/floatBytes], (*[8]float32)(input[uint32(entry)/floatBytes:])
					s0, s1, s2, s3 = s0+w*x[0], s1+w*x[1], s2+w*x[2], s3+w*x[3]
					s4, s5, s6, s7 = s4+w*x[4], s5+w*x[5], s6+w*x[6], s7+w*x[7]
				}
			}
			for i, sum := range [8]float32{s0, s1, s2, s3, s4, s5, s6, s7} {
				l.finish(j*lanes+lane+i, l.Activation.apply(sum))
			}
		}
	}
}

func (l *Layer) finish(at int, result float32) {
	switch o := l.Operands; len(o) {
	case 1:
		result = plainFormulas[Product](o[0][at], result, 0)
	case 2:
		result = plainFormulas[Blend](o[0][at], o[1][at], result)
	}
	l.Out[at] = result
}
