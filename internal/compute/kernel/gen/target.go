package main

const floatBytes = 4

// vector is the number of a vector register. They are placed by hand, because the dense kernel needs all of them.
type vector int

// integer is a general register, which the target chooses. The zero value is no register.
type integer int

// address is base + index + offset, in bytes. The index is optional.
type address struct {
	base, index integer
	offset      int
}

func (a address) plus(bytes int) address {
	a.offset += bytes
	return a
}

// constant is one value in every lane.
type constant float32

// operand is a vector, the address of a vector, a constant, or what target.broadcasts returns.
type operand any

// operation is a function of two vectors, a and b.
type operation int

const (
	add operation = iota
	subtract
	multiply
	divide
	minimum // b where a is NaN
	maximum // b where a is NaN
	integerMinimum
	integerMaximum
	bitwiseOr
	addProduct      // adds a·b to the destination
	subtractProduct // subtracts a·b from the destination
	// These work on each group of four lanes.
	interleaveLow       // a0 b0 a1 b1
	interleaveHigh      // a2 b2 a3 b3
	interleaveLowPairs  // a0 a1 b0 b1
	interleaveHighPairs // a2 a3 b2 b3
)

// condition is how two values compare.
type condition int

const (
	equal condition = iota
	notEqual
	less
	lessOrEqual
	greater
	greaterOrEqual
)

// target is an instruction set. A destination is the first argument.
type target interface {
	// begin starts a function, all of whose parameters take 8 bytes.
	begin(name, signature string)
	setResult(value integer)
	end()
	// scope frees the integers that body makes.
	scope(body func())

	parameter(name string) integer
	zeroInteger() integer
	// plus returns a new integer that holds a + n.
	plus(a integer, n int) integer
	loadInteger(from address) integer
	// storeElement sets array[index], in an array of 8-byte values.
	storeElement(array, index, value integer)
	// offsetBy returns base plus the uint32 that is stored at offset.
	offsetBy(base integer, offset address) address
	// requestLine starts to bring an address into the cache, and does not wait for it.
	requestLine(at address)
	addInteger(to, value integer)
	subtractInteger(from, value integer)
	increase(a integer, n int)
	shiftLeft(a integer, bits int)

	// A comparison must come directly before the jumpIf or moveIf that reads it.
	compare(a, b integer)
	compareTo(a integer, n int)
	// compareToZero gives equal if all of a vector's bits are zero, and otherwise notEqual.
	compareToZero(v vector)
	moveIf(c condition, to, from integer)
	jumpIf(c condition, label string)
	jump(label string)
	label(name string)

	zero(v vector)
	move(to vector, from operand)
	store(to address, from vector)
	apply(o operation, to, a vector, b operand)
	// keepWhere zeroes the lanes of value in which a does not compare so with b. It may overwrite scratch.
	keepWhere(value, a vector, c condition, b constant, scratch vector)
	// broadcasts returns up to 16 consecutive floats, each in every lane, for move and hold.
	broadcasts(from address, count int) []operand
	// hold makes a broadcast ready for so many uses in addProduct. It may overwrite scratch.
	hold(broadcast operand, uses int, scratch vector) operand
	// loadGroups loads each group of four lanes from an address of its own.
	loadGroups(to vector, from []address)
	// addLaneSums sums the lanes of each of 1 or 4 vectors, and adds the sums to as many consecutive floats.
	// It overwrites the vectors and scratch.
	addLaneSums(to address, vectors []vector, scratch vector)
}
