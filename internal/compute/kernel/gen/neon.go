package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const neonBytes = 16

// Registers are R0 to R15 and these two. Go and the systems reserve most others: R16 and R17 are the linker's,
// R18 is Apple's, and R26 to R30 hold the closure, the assembler's scratch, the goroutine, the frame and the link.
const (
	neonIntegers  = 16
	constantTable = "R19"
	neonScratch   = "R20"
)

// The last four vectors hold broadcasts, or an operand that was in memory, since arithmetic cannot read it there.
const (
	firstBroadcast = vector(28)
	loadedOperand  = vector(31)
)

// neon is the target for arm64. What Go's assembler knows is written in its syntax, with the destination last.
// Vector arithmetic is encoded in encoding.go.
type neon struct {
	lines      []string
	parameters []string
	// integers is the number of general registers in use. Integer i is R(i-1).
	integers  int
	constants []constant
	// last is the latest load or store, which the next may join in one instruction.
	last transfer
}

// transfer is a vector's load or store, and the number of lines that there were after it.
type transfer struct {
	isStore bool
	v       vector
	at      address
	lines   int
}

// lane is one lane of a vector, in every lane.
type lane struct {
	v     vector
	index int
}

func (n *neon) emit(format string, arguments ...any) {
	n.lines = append(n.lines, "\t"+fmt.Sprintf(format, arguments...))
}

func (n *neon) encode(i instruction) { n.emit("WORD $0x%08x // %s", i.bits, i.text) }

func (n *neon) source() []byte {
	text := header("arm64") + "#include \"textflag.h\"\n\n"
	for i, value := range n.constants {
		bits := math.Float32bits(float32(value))
		for half := range 2 {
			text += fmt.Sprintf("DATA constants<>+%d(SB)/8, $0x%08x%08x // %v\n", i*neonBytes+8*half, bits, bits, value)
		}
	}
	text += fmt.Sprintf("GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", len(n.constants)*neonBytes)
	return []byte(text + strings.Join(n.lines, "\n") + "\n")
}

func (n *neon) begin(name, signature string) {
	list, result, _ := strings.Cut(strings.TrimPrefix(signature, "("), ")")
	n.parameters = nil
	for parameter := range strings.SplitSeq(list, ",") {
		n.parameters = append(n.parameters, strings.Fields(parameter)[0])
	}
	if result != "" {
		n.parameters = append(n.parameters, "ret")
	}
	n.lines = append(n.lines, "", "// func "+name+signature,
		fmt.Sprintf("TEXT ·%s(SB), NOSPLIT, $0-%d", name, 8*len(n.parameters)))
	n.emit("MOVD $constants<>(SB), %s", constantTable)
}

func (n *neon) onStack(name string) string {
	return fmt.Sprintf("%s+%d(FP)", name, 8*slices.Index(n.parameters, name))
}

func (n *neon) setResult(value integer) { n.emit("MOVD %s, %s", general(value), n.onStack("ret")) }

func (n *neon) end() { n.emit("RET") }

func (n *neon) scope(body func()) {
	inUse := n.integers
	body()
	n.integers = inUse
}

// newInteger takes a free register, and emits an instruction that has it as its destination.
func (n *neon) newInteger(format string, arguments ...any) integer {
	n.integers++
	if n.integers > neonIntegers {
		panic("out of general registers")
	}
	a := integer(n.integers)
	n.emit(format+", %s", append(arguments, general(a))...)
	return a
}

func general(a integer) string { return fmt.Sprint("R", int(a)-1) }

// memory returns an address as a register and an offset.
func (n *neon) memory(a address) string {
	if a.index == 0 {
		return fmt.Sprintf("%d(%s)", a.offset, general(a.base))
	}
	n.emit("ADD %s, %s, %s", general(a.index), general(a.base), neonScratch)
	return fmt.Sprintf("%d(%s)", a.offset, neonScratch)
}

func (n *neon) parameter(name string) integer { return n.newInteger("MOVD %s", n.onStack(name)) }
func (n *neon) zeroInteger() integer          { return n.newInteger("MOVD ZR") }
func (n *neon) plus(a integer, value int) integer {
	return n.newInteger("ADD $%d, %s", value, general(a))
}
func (n *neon) loadInteger(from address) integer { return n.newInteger("MOVD %s", n.memory(from)) }

func (n *neon) storeElement(array, index, value integer) {
	n.emit("MOVD %s, (%s)(%s<<3)", general(value), general(array), general(index))
}

func (n *neon) offsetBy(base integer, offset address) address {
	sum := n.newInteger("MOVWU %s", n.memory(offset))
	n.addInteger(sum, base)
	return address{base: sum}
}

func (n *neon) requestLine(at address) { n.emit("PRFM %s, PLDL1KEEP", n.memory(at)) }

func (n *neon) addInteger(to, value integer) { n.emit("ADD %s, %s", general(value), general(to)) }
func (n *neon) subtractInteger(from, value integer) {
	n.emit("SUB %s, %s", general(value), general(from))
}
func (n *neon) shiftLeft(a integer, bits int)  { n.emit("LSL $%d, %s", bits, general(a)) }
func (n *neon) compare(a, b integer)           { n.emit("CMP %s, %s", general(b), general(a)) }
func (n *neon) compareTo(a integer, value int) { n.emit("CMP $%d, %s", value, general(a)) }

func (n *neon) increase(a integer, value int) {
	if value < 0 {
		n.emit("SUB $%d, %s", -value, general(a))
	} else {
		n.emit("ADD $%d, %s", value, general(a))
	}
}

func (n *neon) compareToZero(v vector) {
	n.encode(largestLane(loadedOperand, v))
	n.emit("FMOVS F%d, %s", loadedOperand, neonScratch)
	n.emit("CMPW $0, %s", neonScratch)
}

var neonConditions = map[condition]string{
	equal: "EQ", notEqual: "NE", less: "LT", lessOrEqual: "LE", greater: "GT", greaterOrEqual: "GE",
}

func (n *neon) moveIf(c condition, to, from integer) {
	n.emit("CSEL %s, %s, %s, %s", neonConditions[c], general(from), general(to), general(to))
}

func (n *neon) jumpIf(c condition, label string) { n.emit("B%s %s", neonConditions[c], label) }
func (n *neon) jump(label string)                { n.emit("B %s", label) }
func (n *neon) label(name string)                { n.lines = append(n.lines, name+":") }

func (n *neon) zero(v vector) { n.encode(zeroVector(v)) }

func (n *neon) move(to vector, from operand) {
	switch from := from.(type) {
	case vector:
		n.encode(orr.on(to, from, from))
	case lane:
		n.encode(duplicate(to, from))
	case address:
		n.transfer(transfer{v: to, at: from})
	case constant:
		if !slices.Contains(n.constants, from) {
			n.constants = append(n.constants, from)
		}
		n.emit("FMOVQ %d(%s), F%d", slices.Index(n.constants, from)*neonBytes, constantTable, to)
	default:
		panic(fmt.Sprintf("%T is no operand", from))
	}
}

func (n *neon) store(to address, from vector) { n.transfer(transfer{isStore: true, v: from, at: to}) }

// transfer emits a load or a store. Two in a row, of neighbours in memory, become one of a pair.
func (n *neon) transfer(t transfer) {
	if t.at.index != 0 && t.at.offset == 0 {
		n.encode(indexedTransfer(t))
		return
	}
	last := n.last
	isPair := last.lines == len(n.lines) && last.isStore == t.isStore && last.v != t.v &&
		t.at.index == 0 && last.at.plus(neonBytes) == t.at
	if isPair {
		n.lines = n.lines[:len(n.lines)-1]
		n.last = transfer{}
		if t.isStore {
			n.emit("FSTPQ (F%d, F%d), %s", last.v, t.v, n.memory(last.at))
		} else {
			n.emit("FLDPQ %s, (F%d, F%d)", n.memory(last.at), last.v, t.v)
		}
		return
	}
	if t.isStore {
		n.emit("FMOVQ F%d, %s", t.v, n.memory(t.at))
	} else {
		n.emit("FMOVQ %s, F%d", n.memory(t.at), t.v)
	}
	t.lines = len(n.lines)
	n.last = t
}

func (n *neon) inRegister(o operand) vector {
	if v, ok := o.(vector); ok {
		return v
	}
	n.move(loadedOperand, o)
	return loadedOperand
}

func (n *neon) apply(o operation, to, a vector, b operand) {
	if weight, ok := b.(lane); ok && o == addProduct {
		n.encode(addProductByLane(to, a, weight))
	} else {
		n.encode(neonOperations[o].on(to, a, n.inRegister(b)))
	}
}

func (n *neon) keepWhere(value, a vector, c condition, b constant, scratch vector) {
	bound := n.inRegister(b)
	switch c {
	case greater:
		n.encode(fcmgt.on(scratch, a, bound))
		n.encode(and.on(value, value, scratch))
	case less:
		n.encode(fcmgt.on(scratch, bound, a))
		n.encode(and.on(value, value, scratch))
	case notEqual:
		n.encode(fcmeq.on(scratch, a, bound))
		n.encode(bic.on(value, value, scratch))
	default:
		panic("no kernel has needed this comparison of vectors")
	}
}

// broadcasts loads the floats, a power of two of them, into lanes. A multiply-add can read any one lane.
func (n *neon) broadcasts(from address, count int) []operand {
	switch count {
	case 1:
		n.emit("FMOVS %s, F%d", n.memory(from), firstBroadcast)
	case 2:
		n.emit("FMOVD %s, F%d", n.memory(from), firstBroadcast)
	default:
		for i := range count / 4 {
			n.move(firstBroadcast+vector(i), from.plus(i*neonBytes))
		}
	}
	values := make([]operand, count)
	for i := range values {
		values[i] = lane{firstBroadcast + vector(i/4), i % 4}
	}
	return values
}

func (n *neon) hold(broadcast operand, _ int, _ vector) operand { return broadcast }

func (n *neon) loadGroups(to vector, from []address) { n.move(to, from[0]) }

func (n *neon) addLaneSums(to address, vectors []vector, scratch vector) {
	sums := vectors[0]
	if len(vectors) == 4 {
		n.encode(faddp.on(sums, sums, vectors[1]))
		n.encode(faddp.on(scratch, vectors[2], vectors[3]))
		n.encode(faddp.on(sums, sums, scratch))
		n.apply(add, sums, sums, to)
		n.store(to, sums)
		return
	}
	n.encode(faddp.on(sums, sums, sums))
	n.encode(faddp.on(sums, sums, sums))
	n.emit("FMOVS %s, F%d", n.memory(to), scratch)
	n.emit("FADDS F%d, F%d", scratch, sums)
	n.emit("FMOVS F%d, %s", sums, n.memory(to))
}
