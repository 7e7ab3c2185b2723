package nn

import (
	"math"
	"math/rand/v2"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// A recurrent cell with every elementwise op, and values that several ops read, runs forwards and backwards
// on both machines.
func TestMachineAgreesWithTheTapeMachineOnGradients(t *testing.T) {
	const size, steps = 5, 3
	random := rand.New(rand.NewPCG(1, 2))
	values := func(n int) []float32 {
		v := make([]float32, n)
		for i := range v {
			v[i] = float32(random.NormFloat64() / 2)
		}
		return v
	}
	g := NewGraph()
	x, seed := g.Input(size), g.Input(1)
	bias := g.Weights(1, size, values(size))
	w := g.Weights(size, size, values(size*size))
	u := g.Weights(size, size, values(size*size))
	h := g.Dense(ReLU, bias, Term{x, w})
	for range steps {
		gate := g.Dense(HardSigmoid, bias, Term{x, w}, Term{h, u})
		h = g.Blend(gate, g.Tanh(g.Sum(h, gate)), g.Dense(Tanh, h, Term{g.Product(gate, h), u}))
	}
	loss := g.StepError(h, x)
	gradients := g.Gradients([]*Node{loss}, []*Node{seed}, []*Node{bias, w, u})

	machine := g.Compile(Program{Outputs: []*Node{loss}, Totals: gradients}, TapeLanes)
	for _, input := range []*Node{x, seed} {
		tile := values(input.DataSize())
		copy(machine.Input(input), tile)
		value := tensor.New(tensor.WithShape(input.Shape()...), tensor.WithBacking(tile))
		if err := gorgonia.Let(input, value); err != nil {
			t.Fatal(err)
		}
	}
	// The second round shows that Reset leaves nothing of the first.
	for _, vm := range []gorgonia.VM{machine, machine, gorgonia.NewTapeMachine(g.Expr)} {
		vm.Reset()
		if err := vm.RunAll(); err != nil {
			t.Fatal(err)
		}
	}

	var want []float32
	for _, n := range gradients {
		want = append(want, n.Value().(*tensor.Dense).Float32s()...)
	}
	for i, got := range machine.Totals() {
		// The two add the same float32 terms in different orders.
		if want[i] == 0 || math.Abs(float64(got-want[i])) > 1e-5 {
			t.Errorf("gradient %d is %v, but %v on the tape machine", i, got, want[i])
		}
	}
}
