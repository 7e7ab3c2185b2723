package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Between collections the heap may grow by leastRoom, by leastPercent, or by a second's allocations, whichever is most.
const (
	leastRoom    = 16 << 20
	leastPercent = 5
)

// paceGC keeps a large heap from doubling between collections, as it would at Go's default. The heap is mostly
// cameras' numbers, which last long and cost the collector nothing to scan. While cameras connect it is left to grow.
func paceGC(ctx context.Context) {
	const ticksASecond = 4
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	allocatedBefore, current := uint64(0), 100
	for tick := time.Tick(time.Second / ticksASecond); ; {
		select {
		case <-tick:
			metrics.Read(samples)
			live, allocated := samples[0].Value.Uint64(), samples[1].Value.Uint64()
			room := max(leastRoom, ticksASecond*(allocated-allocatedBefore))
			if percent := int(min(max(100*room/(live+1), leastPercent), 100)); percent != current {
				current = percent
				debug.SetGCPercent(percent)
			}
			allocatedBefore = allocated
		case <-ctx.Done():
			return
		}
	}
}
