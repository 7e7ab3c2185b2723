// Command gen writes the kernels' assembly for AVX2, AVX-512 and NEON.
//
// Each kernel is described once, in terms of the target interface. x86.go turns those terms into AVX2 and AVX-512
// through avo, and neon.go turns them into NEON.
package main

import (
	"log"
	"os"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	build.ConstraintExpr("amd64,!noasm")
	avx2 := &generator{target: &x86{vectorBytes: 32}, name: "AVX2", vectorBytes: 32, sumRegisters: 12}
	avx2.arithmetic()
	avx2.gather()
	avx512 := &generator{target: &x86{vectorBytes: 64}, name: "AVX512", vectorBytes: 64, sumRegisters: 24}
	avx512.arithmetic()
	// Gathering 16 records at once would take more integer registers than there are.
	avx512.borrow(avx2, "gather")
	(&generator{target: &x86{}}).prefetch()
	build.Generate()
	write("../kernels_amd64.go", declarations("amd64", avx2, avx512))

	arm := &neon{}
	arm64 := &generator{target: arm, name: "NEON", vectorBytes: neonBytes, sumRegisters: 24}
	arm64.arithmetic()
	arm64.gather()
	(&generator{target: arm}).prefetch()
	write("../kernels_arm64.s", arm.source())
	write("../kernels_arm64.go", declarations("arm64", arm64))
}

func write(path string, text []byte) {
	if err := os.WriteFile(path, text, 0o644); err != nil {
		log.Fatal(err)
	}
}
