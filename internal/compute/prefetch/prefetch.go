// Package prefetch starts to bring memory into the processor's cache, and does not wait for it.
//
// A server takes hundreds of cameras in turn, so each one's state has left the cache by its next frame. Each stage
// therefore asks for what a later one will need, which then arrives while the processor is busy. That makes
// BenchmarkFleet in internal/sim/bench about 7% faster on a Zen 5.
package prefetch

import (
	"unsafe"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
)

const cacheLine = 64 // bytes

// Value prefetches what p points to. It must not be nil.
func Value[T any](p *T) { Slice(unsafe.Slice(p, 1)) }

// Slice prefetches the elements of s.
func Slice[T any](s []T) {
	start := unsafe.Pointer(unsafe.SliceData(s))
	bytes := uintptr(start)%cacheLine + uintptr(len(s))*unsafe.Sizeof(s[0])
	kernel.Prefetch((*byte)(start), int((bytes+cacheLine-1)/cacheLine))
}

// Each prefetches what the elements of s point to.
func Each[T any](s []*T) {
	for _, p := range s {
		Value(p)
	}
}
