// Package prefetch brings memory into the processor's cache ahead of use, by reading a byte of each cache line.
// The caller must be free to read that memory.
//
// A server takes hundreds of cameras in turn, so each one's state has left the cache by its next frame. Read a person
// at a time, every cache miss is waited for alone; read together, they overlap. That makes BenchmarkFleet in
// internal/sim/bench a sixth faster, and prefetch instructions would add little.
package prefetch

import "unsafe"

const cacheLine = 64 // bytes

// Value prefetches what p points to. It must not be nil.
func Value[T any](p *T) { Slice(unsafe.Slice(p, 1)) }

// Slice prefetches the elements of s.
func Slice[T any](s []T) {
	start := (*byte)(unsafe.Pointer(unsafe.SliceData(s)))
	readLines(unsafe.Slice(start, uintptr(len(s))*unsafe.Sizeof(s[0])))
}

// Each prefetches what the elements of s point to.
func Each[T any](s []*T) {
	for _, p := range s {
		Value(p)
	}
}

// readLines returns a sum and is not inlined, so that the compiler keeps its reads.
//
//go:noinline
func readLines(memory []byte) (sum byte) {
	for i := 0; i < len(memory); i += cacheLine {
		sum += memory[i]
	}
	return sum
}
