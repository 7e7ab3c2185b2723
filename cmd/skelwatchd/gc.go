package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// garbageRoom is how much garbage may gather between collections, unless that is under a tenth of the heap.
const garbageRoom = 24 << 20

// paceGC keeps a large heap from doubling between collections, as it would at Go's default.
// The heap is mostly cameras' numbers, which last long and cost the collector nothing to scan.
func paceGC(ctx context.Context) {
	live, current := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 100
	for tick := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-tick:
			metrics.Read(live)
			if percent := int(min(max(100*garbageRoom/(live[0].Value.Uint64()+1), 10), 100)); percent != current {
				current = percent
				debug.SetGCPercent(percent)
			}
		case <-ctx.Done():
			return
		}
	}
}
