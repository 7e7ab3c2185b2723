package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// limitMemory sets the Go runtime's memory limit, which the server's budget follows. Without a size in MiB, it is
// 90% of the container's limit, or else of the machine's memory. A GOMEMLIMIT variable stays in force.
func limitMemory(ctx context.Context, mebibytes int, log *slog.Logger) {
	options := []memlimit.Option{
		memlimit.WithProvider(memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)),
		// A container can be resized while it runs.
		memlimit.WithRefreshInterval(ctx, 10*time.Second),
	}
	if mebibytes > 0 {
		options = []memlimit.Option{memlimit.WithProvider(memlimit.Limit(uint64(mebibytes) << 20)), memlimit.WithRatio(1)}
	}
	if _, err := memlimit.Set(options...); err != nil {
		log.Warn("the memory limit is not known, so nothing is refused for want of memory: set --memory-mb", "error", err)
	}
}
