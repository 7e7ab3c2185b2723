// Command gen writes the kernels' assembly: one description, for AVX2 and for AVX-512.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("amd64,!noasm")
	for _, set := range []isa{
		{name: "AVX2", bytes: 32, wideBlock: 4},
		{name: "AVX512", bytes: 64, wideBlock: 8},
	} {
		set.dense(1, 8)
		set.dense(2, set.wideBlock)
		set.dense(3, set.wideBlock)
		for n := 1; n <= 3; n++ {
			set.outer(n)
			set.listRows(n)
		}
		set.elementwiseKernels()
		set.stepError()
		set.stepErrorGradient()
	}
	gather()
	Generate()
}

// isa is all that differs between the instruction sets.
type isa struct {
	name      string
	bytes     int // in a vector
	wideBlock int // outputs whose three vectors of sums fit in registers
}

// vector returns the i-th vector register. They are placed by hand because the dense kernel needs all of them.
func (s isa) vector(i int) reg.VecPhysical {
	if s.bytes == 64 {
		return register(i, reg.S512)
	}
	return register(i, reg.S256)
}

func register(i int, size reg.Spec) reg.VecPhysical {
	return reg.Vector.Lookup(reg.Index(i), size).(reg.VecPhysical)
}

func (s isa) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

// Predicates of VCMPPS.
const (
	less     = 1
	notEqual = 4
	greater  = 14
)

// keepWhere zeroes the lanes of value in which "a predicate b" is false. It may overwrite scratch.
func (s isa) keepWhere(value, a reg.Register, predicate uint8, b Op, scratch reg.Register) {
	if s.bytes == 64 {
		VCMPPS(U8(predicate), b, a, reg.K1)
		VMOVAPS_Z(value, reg.K1, value)
		return
	}
	VCMPPS(U8(predicate), b, a, scratch)
	VANDPS(scratch, value, value)
}

var constants = map[float32]Mem{}

// constant returns memory that holds value in every lane of the widest vector.
func constant(value float32) Mem {
	if _, ok := constants[value]; !ok {
		constants[value] = GLOBL(fmt.Sprintf("constant%d", len(constants)), RODATA|NOPTR)
		for lane := range 16 {
			DATA(4*lane, F32(value))
		}
	}
	return constants[value]
}

var labels int

func newLabel(purpose string) string {
	labels++
	return fmt.Sprintf("%s%d", purpose, labels)
}

func load(parameter string) reg.Register { return Load(Param(parameter), GP64()) }

func copyOf(source Op) reg.Register {
	r := GP64()
	MOVQ(source, r)
	return r
}

// whileAtLeast repeats body, taking step from count each time, as long as count holds that much.
func whileAtLeast(count reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, U8(step))
	JL(LabelRef(done))
	Label(loop)
	body()
	SUBQ(U8(step), count)
	CMPQ(count, U8(step))
	JGE(LabelRef(loop))
	Label(done)
}

// choose runs the case whose index the parameter holds.
func choose(parameter string, cases ...func()) {
	value, done := load(parameter), newLabel("chosen")
	for i, body := range cases[:len(cases)-1] {
		next := newLabel("otherwise")
		CMPQ(value, U8(i))
		JNE(LabelRef(next))
		body()
		JMP(LabelRef(done))
		Label(next)
	}
	cases[len(cases)-1]()
	Label(done)
}
