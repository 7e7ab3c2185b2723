// Package memory shares one budget among all that clients can make the server hold,
// so that work is refused before the process runs out.
package memory

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// baseline is what an idle server needs: the model, the store and the runtime.
const baseline = 32 << 20

// Priority is the share of the budget that may be in use once a reservation is granted.
// What is left above the highest is room for garbage.
type Priority float64

// Under pressure, batch calls are refused first, then new cameras, and those that are streaming last.
const (
	Batch      Priority = 0.6
	NewCamera  Priority = 0.75
	LiveCamera Priority = 0.85
)

// Budget counts what has been reserved. It is safe for concurrent use.
type Budget struct {
	fixed    int64
	reserved atomic.Int64
}

// NewBudget makes a budget of so many bytes. With 0, it follows the Go runtime's memory limit.
func NewBudget(bytes int64) *Budget { return &Budget{fixed: bytes} }

// Limit is the budget's size in bytes.
func (b *Budget) Limit() int64 {
	if b.fixed > 0 {
		return b.fixed
	}
	return debug.SetMemoryLimit(-1)
}

// Reserved is the sum of all reservations, in bytes.
func (b *Budget) Reserved() int64 { return b.reserved.Load() }

// NewReservation returns an empty reservation. Release must follow.
func (b *Budget) NewReservation() *Reservation { return &Reservation{budget: b} }

func (b *Budget) take(bytes int64, priority Priority) bool {
	ceiling := int64(float64(priority) * float64(b.Limit()-baseline))
	for {
		reserved := b.reserved.Load()
		if reserved+bytes > ceiling {
			return false
		}
		if b.reserved.CompareAndSwap(reserved, reserved+bytes) {
			return true
		}
	}
}

// Reservation is one user's part of a budget. It is safe for concurrent use.
type Reservation struct {
	budget *Budget

	mu       sync.Mutex
	bytes    int64
	released bool
}

// Resize makes the reservation so many bytes, and reports whether the budget had room. Shrinking always succeeds.
func (r *Reservation) Resize(bytes int64, priority Priority) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch growth := bytes - r.bytes; {
	case r.released:
		return bytes == 0
	case growth < 0:
		r.budget.reserved.Add(growth)
	case growth > 0 && !r.budget.take(growth, priority):
		return false
	}
	r.bytes = bytes
	return true
}

// Release gives the reservation back for good.
func (r *Reservation) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.budget.reserved.Add(-r.bytes)
	r.bytes = 0
	r.released = true
}
