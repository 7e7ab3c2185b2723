package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const sliceHeaderBytes = 24

// gather emits the transposition of eight records into eight lanes, four values at a time.
// It only moves memory, so AVX-512 machines use it too.
func gather() {
	TEXT("gatherAVX2", NOSPLIT, "func(out *float32, records *[]float32, zeros *float32, first, last, stride int)")
	Pragma("noescape")
	headers, zeros, at, last := load("records"), load("zeros"), load("first"), load("last")

	Comment("Zeros stand in for a record that ends too soon.")
	SHLQ(U8(2), at)
	SUBQ(at, zeros)
	var records [8]reg.Register
	for i := range records {
		records[i] = copyOf(Mem{Base: headers, Disp: i * sliceHeaderBytes})
		CMPQ(Mem{Base: headers, Disp: i*sliceHeaderBytes + 8}, last)
		CMOVQLE(zeros, records[i])
	}
	out, stride := load("out"), load("stride")
	lastBlock := GP64()
	LEAQ(Mem{Base: last, Disp: -3}, lastBlock)
	SHLQ(U8(2), lastBlock)

	y := func(i int) reg.Register { return register(i, reg.S256) }
	Label("block")
	for i := range 4 {
		VMOVUPS(Mem{Base: records[i], Index: at, Scale: 1}, register(i, reg.S128))
		VINSERTF128(U8(1), Mem{Base: records[i+4], Index: at, Scale: 1}, y(i), y(i))
	}
	VUNPCKLPS(y(1), y(0), y(4))
	VUNPCKHPS(y(1), y(0), y(5))
	VUNPCKLPS(y(3), y(2), y(6))
	VUNPCKHPS(y(3), y(2), y(7))
	VUNPCKLPD(y(6), y(4), y(0))
	VUNPCKHPD(y(6), y(4), y(1))
	VUNPCKLPD(y(7), y(5), y(2))
	VUNPCKHPD(y(7), y(5), y(3))
	for i := range 4 {
		VMOVUPS(y(i), Mem{Base: out})
		ADDQ(stride, out)
	}
	CMPQ(at, lastBlock)
	JE(LabelRef("done"))
	ADDQ(U8(16), at)

	Comment("The last block steps back to overlap the one before.")
	Label("overlap")
	CMPQ(at, lastBlock)
	JLE(LabelRef("block"))
	SUBQ(U8(4), at)
	SUBQ(stride, out)
	JMP(LabelRef("overlap"))
	Label("done")
	end()
}
