package main

import "fmt"

// instruction is a NEON instruction, most of which Go's assembler lacks. Its text is in GNU syntax, and goes into
// a comment, from which a test of package kernel assembles it again with GNU binutils.
type instruction struct {
	bits uint32
	text string
}

// registerFields places registers in the fields Rd, Rn and Rm.
func registerFields(d, n, m int) uint32 { return uint32(d | n<<5 | m<<16) }

// threeVectors is an instruction with a destination and two sources, all with the same arrangement of lanes.
type threeVectors struct {
	mnemonic, arrangement string
	opcode                uint32
}

func (t threeVectors) on(to, a, b vector) instruction {
	return instruction{
		t.opcode | registerFields(int(to), int(a), int(b)),
		fmt.Sprintf("%[1]s v%[3]d.%[2]s, v%[4]d.%[2]s, v%[5]d.%[2]s", t.mnemonic, t.arrangement, to, a, b),
	}
}

var (
	and   = threeVectors{"and", "16b", 0x4e201c00}
	bic   = threeVectors{"bic", "16b", 0x4e601c00}
	orr   = threeVectors{"orr", "16b", 0x4ea01c00}
	faddp = threeVectors{"faddp", "4s", 0x6e20d400}
	fcmeq = threeVectors{"fcmeq", "4s", 0x4e20e400}
	fcmgt = threeVectors{"fcmgt", "4s", 0x6ea0e400}
)

var neonOperations = map[operation]threeVectors{
	add:                 {"fadd", "4s", 0x4e20d400},
	subtract:            {"fsub", "4s", 0x4ea0d400},
	multiply:            {"fmul", "4s", 0x6e20dc00},
	divide:              {"fdiv", "4s", 0x6e20fc00},
	minimum:             {"fminnm", "4s", 0x4ea0c400},
	maximum:             {"fmaxnm", "4s", 0x4e20c400},
	integerMinimum:      {"smin", "4s", 0x4ea06c00},
	integerMaximum:      {"smax", "4s", 0x4ea06400},
	bitwiseOr:           orr,
	addProduct:          {"fmla", "4s", 0x4e20cc00},
	subtractProduct:     {"fmls", "4s", 0x4ea0cc00},
	interleaveLow:       {"zip1", "4s", 0x4e803800},
	interleaveHigh:      {"zip2", "4s", 0x4e807800},
	interleaveLowPairs:  {"zip1", "2d", 0x4ec03800},
	interleaveHighPairs: {"zip2", "2d", 0x4ec07800},
}

func addProductByLane(to, a vector, b lane) instruction {
	index := uint32(b.index>>1<<11 | b.index&1<<21)
	return instruction{
		0x4f801000 | index | registerFields(int(to), int(a), int(b.v)),
		fmt.Sprintf("fmla v%d.4s, v%d.4s, v%d.s[%d]", to, a, b.v, b.index),
	}
}

func duplicate(to vector, from lane) instruction {
	return instruction{
		0x4e040400 | uint32(from.index<<19) | registerFields(int(to), int(from.v), 0),
		fmt.Sprintf("dup v%d.4s, v%d.s[%d]", to, from.v, from.index),
	}
}

func zeroVector(v vector) instruction {
	return instruction{0x6f00e400 | uint32(v), fmt.Sprintf("movi v%d.2d, #0", v)}
}

// largestLane compares the lanes as unsigned integers.
func largestLane(to, from vector) instruction {
	return instruction{0x6eb0a800 | registerFields(int(to), int(from), 0), fmt.Sprintf("umaxv s%d, v%d.4s", to, from)}
}

// indexedTransfer loads or stores at the sum of two registers.
func indexedTransfer(t transfer) instruction {
	mnemonic, opcode := "ldr", uint32(0x3ce06800)
	if t.isStore {
		mnemonic, opcode = "str", 0x3ca06800
	}
	base, index := int(t.at.base)-1, int(t.at.index)-1
	return instruction{
		opcode | registerFields(int(t.v), base, index),
		fmt.Sprintf("%s q%d, [x%d, x%d]", mnemonic, t.v, base, index),
	}
}
