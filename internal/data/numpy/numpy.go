// Package numpy reads NumPy's arrays of numbers from .npy files of any version. It never unpickles.
package numpy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"

	"codeberg.org/sbinet/npyio/npy"
)

// Magic is how every .npy file starts.
const Magic = "\x93NUMPY"

// ErrPickled is the error for an array of Python objects, which NumPy stores as a pickle.
var ErrPickled = errors.New("the array holds pickled Python objects")

// Array is an array of booleans, integers or floats.
type Array struct {
	Shape []int

	// strides are the bytes from one index to the next along each axis.
	strides []int
	// kind is NumPy's letter for the type, and size the bytes of a value.
	kind      byte
	size      int
	bigEndian bool
	values    []byte
}

var numberType = regexp.MustCompile(`^'?([<>|=]?)(b1|[iu][1248]|f[248])'?$`)

// Shape returns the shape of the array whose file starts with head.
func Shape(head []byte) ([]int, error) {
	header, _, err := readHeader(head)
	return header.Descr.Shape, err
}

func readHeader(content []byte) (header npy.Header, length int, err error) {
	defer func() { // npy indexes into a damaged header without checking.
		if recover() != nil {
			err = errors.New("not a NumPy array: its header is damaged")
		}
	}()
	// From version 2 the header's length has four bytes, and npy allocates whatever they say.
	const majorAt = len(Magic)
	if len(content) < 12 || (content[majorAt] > 1 && content[10]|content[11] != 0) {
		return header, 0, errors.New("not a NumPy array")
	}
	// Version 3 differs from 2 only in that the names of fields may be UTF-8, and npy does not know it.
	start := slices.Clone(content[:majorAt+1])
	if start[majorAt] == 3 {
		start[majorAt] = 2
	}
	rest := bytes.NewReader(content[len(start):])
	reader, err := npy.NewReader(io.MultiReader(bytes.NewReader(start), rest))
	if err != nil {
		return header, 0, fmt.Errorf("not a NumPy array: %w", err)
	}
	if kind := reader.Header.Descr.Type; kind == "|O" || kind == "'|O'" {
		return header, 0, ErrPickled
	}
	return reader.Header, len(content) - rest.Len(), nil
}

// Parse reads a whole .npy file. The array shares its memory.
func Parse(content []byte) (*Array, error) {
	header, length, err := readHeader(content)
	if err != nil {
		return nil, err
	}
	described := header.Descr
	kind := numberType.FindStringSubmatch(described.Type)
	if kind == nil {
		return nil, fmt.Errorf("the array holds values of type %.40q, not plain numbers", described.Type)
	}
	a := &Array{
		Shape: described.Shape, strides: make([]int, len(described.Shape)),
		kind: kind[2][0], size: int(kind[2][1] - '0'), bigEndian: kind[1] == ">", values: content[length:],
	}
	needed := float64(a.size)
	for i := range a.Shape {
		axis := len(a.Shape) - 1 - i
		if described.Fortran {
			axis = i
		}
		if a.Shape[axis] < 0 {
			return nil, errors.New("not a NumPy array: its header is damaged")
		}
		a.strides[axis] = int(needed)
		needed *= float64(a.Shape[axis])
	}
	if !(needed <= float64(len(a.values))) {
		return nil, fmt.Errorf("the array is cut short: its shape %v takes %.0f bytes, and it has %d",
			a.Shape, needed, len(a.values))
	}
	return a, nil
}

// Empty returns an array that has a shape and no values, so At must not be called on it.
func Empty(shape []int) *Array { return &Array{Shape: shape, strides: make([]int, len(shape))} }

// Len is the number of values.
func (a *Array) Len() int {
	count := 1
	for _, length := range a.Shape {
		count *= length
	}
	return count
}

// Squeezed returns a view without the axes of length 1.
func (a *Array) Squeezed() *Array {
	var axes []int
	for axis, length := range a.Shape {
		if length != 1 {
			axes = append(axes, axis)
		}
	}
	return a.Transposed(axes...)
}

// Transposed returns a view with the axes in the given order. An axis that is left out is fixed at index 0.
func (a *Array) Transposed(axes ...int) *Array {
	view := *a
	view.Shape, view.strides = nil, nil
	for _, axis := range axes {
		view.Shape = append(view.Shape, a.Shape[axis])
		view.strides = append(view.strides, a.strides[axis])
	}
	return &view
}

// Expanded returns a view with a new axis of length 1 before the given one.
func (a *Array) Expanded(axis int) *Array {
	view := *a
	view.Shape = slices.Insert(slices.Clone(a.Shape), axis, 1)
	view.strides = slices.Insert(slices.Clone(a.strides), axis, 0)
	return &view
}

// Split returns a view in which the last axis is cut into rows of a width that divides it.
func (a *Array) Split(width int) *Array {
	last := len(a.Shape) - 1
	view := a.Expanded(last)
	view.Shape[last] = a.Shape[last] / width
	view.Shape[last+1] = width
	view.strides[last] = width * a.strides[last]
	return view
}

// At returns the value at an index, which must lie within the shape.
func (a *Array) At(index ...int) float64 {
	offset := 0
	for axis, i := range index {
		offset += i * a.strides[axis]
	}
	var raw [8]byte
	copy(raw[:], a.values[offset:offset+a.size])
	if a.bigEndian {
		slices.Reverse(raw[:a.size])
	}
	bits := binary.LittleEndian.Uint64(raw[:])
	switch unused := 64 - 8*a.size; {
	case a.kind == 'i':
		return float64(int64(bits<<unused) >> unused)
	case a.kind != 'f':
		return float64(bits)
	case a.size == 8:
		return math.Float64frombits(bits)
	case a.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return halfFloat(uint16(bits))
}

// halfFloat decodes IEEE 754 binary16, which estimators give when they run on a GPU at half precision.
func halfFloat(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}
