package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86 is the target for AVX2 and for AVX-512. Go's assembler names the destination last.
type x86 struct {
	vectorBytes int
	// integers are virtual registers, which avo allocates.
	integers []reg.GPVirtual
}

// memoryBroadcast is the float at an address, in every lane.
type memoryBroadcast address

func (x *x86) isAVX512() bool { return x.vectorBytes == 64 }

func (x *x86) begin(name, signature string) {
	build.TEXT(name, build.NOSPLIT, "func"+signature)
}

func (x *x86) setResult(value integer) { build.Store(x.gp(value), build.ReturnIndex(0)) }

func (x *x86) end() {
	if x.vectorBytes > 0 {
		build.VZEROUPPER()
	}
	build.RET()
}

func (x *x86) scope(body func()) { body() }

func (x *x86) newInteger() integer {
	x.integers = append(x.integers, build.GP64())
	return integer(len(x.integers))
}

func (x *x86) gp(a integer) reg.GPVirtual { return x.integers[a-1] }

func (x *x86) memory(a address) op.Mem {
	m := op.Mem{Base: x.gp(a.base), Disp: a.offset}
	if a.index != 0 {
		return m.Idx(x.gp(a.index), 1)
	}
	return m
}

func (x *x86) parameter(name string) integer {
	a := x.newInteger()
	build.Load(build.Param(name), x.gp(a))
	return a
}

func (x *x86) zeroInteger() integer {
	a := x.newInteger()
	build.XORQ(x.gp(a), x.gp(a))
	return a
}

func (x *x86) plus(a integer, n int) integer {
	sum := x.newInteger()
	build.LEAQ(x.memory(address{base: a, offset: n}), x.gp(sum))
	return sum
}

func (x *x86) loadInteger(from address) integer {
	a := x.newInteger()
	build.MOVQ(x.memory(from), x.gp(a))
	return a
}

func (x *x86) storeElement(array, index, value integer) {
	build.MOVQ(x.gp(value), op.Mem{Base: x.gp(array), Index: x.gp(index), Scale: 8})
}

func (x *x86) offsetBy(base integer, offset address) address {
	index := x.newInteger()
	build.MOVL(x.memory(offset), x.gp(index).As32())
	return address{base: base, index: index}
}

func (x *x86) requestLine(at address)              { build.PREFETCHT0(x.memory(at)) }
func (x *x86) addInteger(to, value integer)        { build.ADDQ(x.gp(value), x.gp(to)) }
func (x *x86) subtractInteger(from, value integer) { build.SUBQ(x.gp(value), x.gp(from)) }
func (x *x86) increase(a integer, n int)           { build.ADDQ(op.I32(n), x.gp(a)) }
func (x *x86) shiftLeft(a integer, bits int)       { build.SHLQ(op.U8(bits), x.gp(a)) }
func (x *x86) compare(a, b integer)                { build.CMPQ(x.gp(a), x.gp(b)) }
func (x *x86) compareTo(a integer, n int)          { build.CMPQ(x.gp(a), op.I32(n)) }

func (x *x86) compareToZero(v vector) {
	if x.isAVX512() {
		build.VPTESTMD(x.full(v), x.full(v), reg.K1)
		build.KORTESTW(reg.K1, reg.K1)
	} else {
		build.VPTEST(x.full(v), x.full(v))
	}
}

var x86Conditions = map[condition]struct {
	jump      func(label op.Op)
	move      func(from, to op.Op)
	predicate op.U8 // of VCMPPS
}{
	equal:          {build.JE, build.CMOVQEQ, 0},
	notEqual:       {build.JNE, build.CMOVQNE, 4},
	less:           {build.JL, build.CMOVQLT, 1},
	lessOrEqual:    {build.JLE, build.CMOVQLE, 2},
	greater:        {build.JG, build.CMOVQGT, 14},
	greaterOrEqual: {build.JGE, build.CMOVQGE, 13},
}

func (x *x86) moveIf(c condition, to, from integer) { x86Conditions[c].move(x.gp(from), x.gp(to)) }
func (x *x86) jumpIf(c condition, label string)     { x86Conditions[c].jump(op.LabelRef(label)) }
func (x *x86) jump(label string)                    { build.JMP(op.LabelRef(label)) }
func (x *x86) label(name string)                    { build.Label(name) }

func xmm(v vector) reg.Register { return reg.Vector.Lookup(reg.Index(v), reg.S128) }
func ymm(v vector) reg.Register { return reg.Vector.Lookup(reg.Index(v), reg.S256) }

func (x *x86) full(v vector) reg.Register {
	if x.isAVX512() {
		return reg.Vector.Lookup(reg.Index(v), reg.S512)
	}
	return ymm(v)
}

var x86Constants = map[constant]op.Mem{}

// x86Constant returns memory that holds the value in every lane of the widest vector.
func x86Constant(value constant) op.Mem {
	if _, ok := x86Constants[value]; !ok {
		x86Constants[value] = build.GLOBL(fmt.Sprint("constant", len(x86Constants)), build.RODATA|build.NOPTR)
		for lane := range 16 {
			build.DATA(floatBytes*lane, op.F32(value))
		}
	}
	return x86Constants[value]
}

func (x *x86) source(o operand) op.Op {
	switch o := o.(type) {
	case vector:
		return x.full(o)
	case address:
		return x.memory(o)
	default:
		return x86Constant(o.(constant))
	}
}

func (x *x86) zero(v vector) { build.VXORPS(x.full(v), x.full(v), x.full(v)) }

func (x *x86) move(to vector, from operand) {
	switch from := from.(type) {
	case memoryBroadcast:
		build.VBROADCASTSS(x.memory(address(from)), x.full(to))
	case constant:
		// Go aligns data to 32 bytes at most, so a whole vector may straddle two cache lines.
		build.VBROADCASTSS(x86Constant(from), x.full(to))
	default:
		build.VMOVUPS(x.source(from), x.full(to))
	}
}

func (x *x86) store(to address, from vector) { build.VMOVUPS(x.full(from), x.memory(to)) }

var x86Operations = map[operation]func(...op.Op){
	add:                 build.VADDPS,
	subtract:            build.VSUBPS,
	multiply:            build.VMULPS,
	divide:              build.VDIVPS,
	minimum:             build.VMINPS,
	maximum:             build.VMAXPS,
	integerMinimum:      build.VPMINSD,
	integerMaximum:      build.VPMAXSD,
	bitwiseOr:           build.VORPS,
	addProduct:          build.VFMADD231PS,
	subtractProduct:     build.VFNMADD231PS,
	interleaveLow:       build.VUNPCKLPS,
	interleaveHigh:      build.VUNPCKHPS,
	interleaveLowPairs:  build.VUNPCKLPD,
	interleaveHighPairs: build.VUNPCKHPD,
}

func (x *x86) apply(o operation, to, a vector, b operand) {
	if at, ok := b.(memoryBroadcast); ok && o == addProduct {
		build.VFMADD231PS_BCST(x.memory(address(at)), x.full(a), x.full(to))
	} else {
		x86Operations[o](x.source(b), x.full(a), x.full(to))
	}
}

func (x *x86) keepWhere(value, a vector, c condition, b constant, scratch vector) {
	predicate := x86Conditions[c].predicate
	if x.isAVX512() {
		build.VCMPPS(predicate, x.source(b), x.full(a), reg.K1)
		build.VMOVAPS_Z(x.full(value), reg.K1, x.full(value))
	} else {
		build.VCMPPS(predicate, x.source(b), x.full(a), x.full(scratch))
		build.VANDPS(x.full(scratch), x.full(value), x.full(value))
	}
}

func (x *x86) broadcasts(from address, count int) []operand {
	values := make([]operand, count)
	for i := range values {
		values[i] = memoryBroadcast(from.plus(i * floatBytes))
	}
	return values
}

// hold leaves a broadcast in memory if the one multiply-add that uses it can read it there.
func (x *x86) hold(broadcast operand, uses int, scratch vector) operand {
	if x.isAVX512() && uses == 1 {
		return broadcast
	}
	x.move(scratch, broadcast)
	return scratch
}

// loadGroups is for AVX2, whose vectors have two groups.
func (x *x86) loadGroups(to vector, from []address) {
	build.VMOVUPS(x.memory(from[0]), xmm(to))
	build.VINSERTF128(op.U8(1), x.memory(from[1]), ymm(to), ymm(to))
}

// addLaneSums interleaves and adds, which is faster than VHADDPS and exists for AVX-512 too.
func (x *x86) addLaneSums(to address, vectors []vector, scratch vector) {
	fold := func(low, high operation, a, b vector) {
		x.apply(high, scratch, a, b)
		x.apply(low, a, a, b)
		x.apply(add, a, a, scratch)
	}
	sums := vectors[0]
	if len(vectors) == 4 {
		fold(interleaveLow, interleaveHigh, sums, vectors[1])
		fold(interleaveLow, interleaveHigh, vectors[2], vectors[3])
		fold(interleaveLowPairs, interleaveHighPairs, sums, vectors[2])
	} else {
		fold(interleaveLow, interleaveHigh, sums, sums)
		fold(interleaveLowPairs, interleaveHighPairs, sums, sums)
	}

	// Each group of four lanes now holds a part of the four sums.
	if x.isAVX512() {
		build.VEXTRACTF64X4(op.U8(1), x.full(sums), ymm(scratch))
		build.VADDPS(ymm(scratch), ymm(sums), ymm(sums))
		build.VEXTRACTF32X4(op.U8(1), ymm(sums), xmm(scratch))
	} else {
		build.VEXTRACTF128(op.U8(1), ymm(sums), xmm(scratch))
	}
	build.VADDPS(xmm(scratch), xmm(sums), xmm(sums))
	if len(vectors) == 4 {
		build.VADDPS(x.memory(to), xmm(sums), xmm(sums))
		build.VMOVUPS(xmm(sums), x.memory(to))
	} else {
		build.VADDSS(x.memory(to), xmm(sums), xmm(sums))
		build.VMOVSS(xmm(sums), x.memory(to))
	}
}
