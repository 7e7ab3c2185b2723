package nn

import (
	"fmt"
	"hash"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
)

// op makes a kernel call a gorgonia.Op.
type op struct {
	name   string
	inputs []*Node
	rows   int
	// columns is set for a result that all lanes share, and 0 for a tile.
	columns int
	// bind returns the call that computes the op on the given memory.
	bind func(c call) func()
	// accumulates says that bind honours call.accumulate.
	accumulates bool
	// takesOperands says that bind treats further inputs as kernel.Layer.Operands, and fusible that
	// this op is what those do with its last input.
	takesOperands, fusible bool
	// sparse says that whole rows of the result are often zero.
	sparse bool
	// terms are a dense layer's.
	terms []Term
	// backward says that differentiation added the op.
	backward bool
	// gradient returns the gradients of the first differentiable inputs, given the result's.
	gradient       func(result, gradient *Node) []*Node
	differentiable int
	serial         int
}

// call is the memory that an op works on.
type call struct {
	kernels *kernel.Set
	lanes   int
	out     []float32
	in      [][]float32
	// accumulate asks for the result to be added to out.
	accumulate bool
	// nonZero returns the rows of an input that a layer with so many outputs needs, or nil for all.
	nonZero func(input, outputs int) *kernel.RowList
}

var (
	_ gorgonia.SDOp = (*op)(nil)

	matrixType = gorgonia.TensorType{Dims: 2, Of: tensor.Float32}
)

func (g *Graph) apply(o *op) *Node {
	// Gorgonia merges nodes whose 32-bit hashes and ops are equal. An op of its own keeps each node apart.
	g.serial++
	o.serial = g.serial
	o.backward = g.differentiated
	n, err := gorgonia.ApplyOp(o, o.inputs...)
	if err != nil {
		panic(fmt.Errorf("nn: %s: %w", o.name, err))
	}
	return n
}

func (o *op) shape() tensor.Shape {
	if o.columns > 0 {
		return tensor.Shape{o.rows, o.columns}
	}
	return tensor.Shape{o.rows, TapeLanes}
}

func (o *op) Do(values ...gorgonia.Value) (gorgonia.Value, error) {
	c := call{kernels: kernel.Current(), lanes: TapeLanes, out: make([]float32, o.shape().TotalSize())}
	c.nonZero = func(int, int) *kernel.RowList { return nil }
	for _, v := range values {
		c.in = append(c.in, v.(*tensor.Dense).Float32s())
	}
	o.bind(c)()
	return tensor.New(tensor.WithShape(o.shape()...), tensor.WithBacking(c.out)), nil
}

func (o *op) Type() hm.Type {
	types := make([]hm.Type, len(o.inputs)+1)
	for i := range types {
		types[i] = matrixType
	}
	return hm.NewFnType(types...)
}

func (o *op) DiffWRT(inputs int) []bool {
	wrt := make([]bool, inputs)
	for i := range o.differentiable {
		wrt[i] = true
	}
	return wrt
}

func (o *op) SymDiff(inputs gorgonia.Nodes, result, gradient *Node) (gorgonia.Nodes, error) {
	if o.gradient == nil {
		return nil, fmt.Errorf("%s has no gradient", o.name)
	}
	gradients := make(gorgonia.Nodes, len(inputs))
	copy(gradients, o.gradient(result, gradient))
	return gradients, nil
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return o.shape(), nil }

func (o *op) Arity() int            { return len(o.inputs) }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) WriteHash(h hash.Hash) { _, _ = fmt.Fprint(h, o.name, o.serial) }
func (o *op) Hashcode() uint32      { return uint32(o.serial) }
func (o *op) String() string        { return o.name }
