package main

import (
	"context"
	"runtime/metrics"
	"time"

	"github.com/skelwatch/skelwatch/internal/cli"
)

// On one core each collection delays some frames, so a heap may grow by mostPercent while it stays under smallHeap.
// A larger one grows by leastRoom or by leastPercent, whichever is more.
const (
	smallHeap    = 128 << 20
	leastRoom    = 16 << 20
	leastPercent = 5
	mostPercent  = 300
)

// paceGC keeps a large heap from doubling between collections, as it would at Go's default.
// The heap is mostly cameras' numbers, which last long and cost the collector nothing to scan.
func paceGC(ctx context.Context) {
	const ticksASecond = 4
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	var live, allocated, growth int64
	for tick, current := time.Tick(time.Second/ticksASecond), 100; ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		metrics.Read(samples)
		liveNow, allocatedNow := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
		if liveNow != live {
			growth = liveNow - live
		}
		// While many cameras connect, a collection finds little to free. It then waits for up to a second's allocations.
		room := max(smallHeap-liveNow, leastRoom, min(2*growth, ticksASecond*(allocatedNow-allocated)))
		live, allocated = liveNow, allocatedNow
		if percent := int(min(max(100*room/(live+1), leastPercent), mostPercent)); percent != current {
			current = percent
			cli.CollectAt(percent)
		}
	}
}
