//go:build integration

package systemtest

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

var soak = flag.Duration("soak", 15*time.Second, "how long TestSoak runs")

const mib = 1 << 20

func play(t *testing.T, server *daemon, config load.Config, footage *load.Footage) load.Report {
	t.Helper()
	report, err := load.Run(t.Context(), client.Options{Server: server.grpc}, config, footage)
	must(t, err)
	if report.Refused > 0 || report.Reconnects > 0 {
		t.Errorf("want no refusal and no reconnection: %v", report)
	}
	return report
}

// The cameras send at twice the rate that the server takes, and hold nothing back for want of replies.
func TestOverload(t *testing.T) {
	const cameras = 100
	t.Setenv("GOMAXPROCS", "1")
	server, footage := startDaemon(t), load.Generate(scene.Config{Walkers: 10})
	unpaced := load.Config{Cameras: cameras, Settle: time.Second, Duration: 3 * time.Second}
	capacity := play(t, server, unpaced, footage).FramesPerSecond
	const resident = "process_resident_memory_bytes"
	before := server.metric(resident)

	double := load.Config{Cameras: cameras, Rate: 2 * capacity / cameras, InFlight: 1 << 14}
	finish := startLoad(t, server.grpc, double, footage)
	var samples []float64
	for range 8 {
		time.Sleep(time.Second)
		samples = append(samples, server.metric(resident)/mib)
	}
	overloaded := finish()
	// What waits in the server is each stream's flow control window, twice over for the garbage collector.
	if limit := before/mib + cameras*1.5; slices.Max(samples) > limit {
		t.Errorf("memory in MiB, by the second: %.0f; want it below %.0f", samples, limit)
	}
	quarter := load.Config{Cameras: cameras, Rate: capacity / 4 / cameras, Settle: time.Second, Duration: 2 * time.Second}
	recovered := play(t, server, quarter, footage)
	t.Logf("capacity %.0f frames a second, in %.0f MiB\n"+
		"at twice that, MiB by the second: %.0f\n%v\nthen at a quarter:\n%v",
		capacity, before/mib, samples, overloaded, recovered)
}

// Groups of cameras come, send for a second and go. Their ids return, after the server has let go of their tracks.
func TestSoak(t *testing.T) {
	const cameras, groups = 40, 4
	// The server's own pacing would hide a leak until the heap is large.
	t.Setenv("GOGC", "100")
	server, footage := startDaemon(t, "--resume-time=1s"), load.Generate(scene.Config{Walkers: 5})
	var heap, goroutines []float64
	for round, start := 0, time.Now(); time.Since(start) < *soak || round < 5*groups; round++ {
		prefix := fmt.Sprint("group-", round%groups, "-")
		play(t, server, load.Config{Cameras: cameras, Prefix: prefix, Rate: fps, Duration: time.Second}, footage)
		// The collector's goal is twice the live heap, and free of the garbage that comes and goes.
		heap = append(heap, server.metric("go_memstats_next_gc_bytes")/mib)
		goroutines = append(goroutines, server.metric("go_goroutines"))
	}
	// The store's caches fill in the first rounds.
	heap, goroutines = heap[2*groups:], goroutines[2*groups:]
	third := len(heap) / 3
	for name, samples := range map[string][]float64{"MiB of heap goal": heap, "goroutines": goroutines} {
		first, middle, last := samples[:third], samples[third:2*third], samples[2*third:]
		t.Logf("%s over %d rounds, by thirds: %.0f to %.0f, %.0f to %.0f, %.0f to %.0f", name, len(samples),
			slices.Min(first), slices.Max(first), slices.Min(middle), slices.Max(middle), slices.Min(last), slices.Max(last))
		if slices.Min(last) > 1.25*slices.Max(first)+8 {
			t.Errorf("%s grew", name)
		}
	}
}
