// Package kernel is the arithmetic under the networks, in generated AVX2, AVX-512
// and NEON assembly and in plain Go.
//
// Values are tiles: [rows][lanes] floats with a feature in each row and a window in each
// lane. Weights are broadcast across the lanes, so no layer's width needs padding, but
// the number of lanes must be a multiple of the Set's Width. Weights are [inputs][outputs].
//
// Most methods check their arguments once and return the call to repeat. A wrong
// length is a fault in the caller, and panics. An output may not overlap an input
// unless the method says so.
package kernel

//go:generate go run -C gen . -out ../kernels_amd64.s

import (
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
)

// Set is the kernels for one instruction set.
type Set struct {
	Name string
	// Width is the number of lanes in a vector. Three vectors make the fastest strip.
	Width int
	simd  *assembly // nil for plain Go
}

var (
	plainGo = &Set{Name: "go", Width: 8}
	sets    = append(supportedAssembly(), plainGo)
	// defaultSet is the fastest set that passes the self-check.
	defaultSet = sync.OnceValue(func() *Set { return firstCorrect(sets, slog.Default()) })
	chosen     atomic.Pointer[Set]
)

// Available names the sets that this processor runs, fastest first.
func Available() []string {
	names := make([]string, len(sets))
	for i, set := range sets {
		names[i] = set.Name
	}
	return names
}

// Current returns the set in use: the fastest that agrees with plain Go, unless Use chose another.
func Current() *Set {
	if set := chosen.Load(); set != nil {
		return set
	}
	return defaultSet()
}

// Use chooses the set for machines that are compiled from now on. It refuses one that disagrees with plain Go.
func Use(name string) error {
	i := slices.Index(Available(), name)
	if i < 0 {
		return fmt.Errorf("kernel %q: this processor runs %v", name, Available())
	}
	if err := sets[i].selfCheck(); err != nil {
		return err
	}
	chosen.Store(sets[i])
	return nil
}

// rowsOf returns the number of rows in a tile.
func (s *Set) rowsOf(tile []float32, lanes int) int {
	if lanes <= 0 || lanes%s.Width != 0 || len(tile) == 0 || len(tile)%lanes != 0 {
		panic(fmt.Sprintf("kernel %s: %d values are no tile of %d lanes", s.Name, len(tile), lanes))
	}
	return len(tile) / lanes
}

func mustHave(length int, values ...[]float32) {
	for _, v := range values {
		if len(v) != length {
			panic(fmt.Sprintf("kernel: got %d values, want %d", len(v), length))
		}
	}
}
