//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

func supportedAssembly() []*Set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := &Set{Name: "avx2", Width: 8, simd: assemblyAVX2()}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL {
		return []*Set{avx2}
	}
	return []*Set{{Name: "avx512", Width: 16, simd: assemblyAVX512()}, avx2}
}
