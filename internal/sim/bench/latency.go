package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/internal/sim/load"
)

const (
	// frameBudget is the milliseconds from one frame to the next, at 25 a second.
	frameBudget = 40
	// promptReply is the milliseconds within which 99% of the frames should be answered at half load.
	promptReply = 5
	// capacitySteps bounds the search for the most cameras, which then ends at about 40% of the throughput.
	capacitySteps = 10
	latencyRuns   = 10
)

// latency finds how many cameras a core serves in real time, and then repeats a run of half as many.
func (b *bench) latency(ctx context.Context) error {
	footage, err := b.prepareLoad(ctx)
	if err != nil {
		return err
	}
	if _, measured := b.figures[streamRate]; !measured {
		if err := b.manyCameras(ctx, footage); err != nil {
			return err
		}
	}
	cameras, err := b.findCapacity(ctx, footage)
	if err != nil {
		return err
	}
	var percentiles []float64
	var prompt float64
	for range latencyRuns {
		percentile, _, err := b.playInRealTime(ctx, cameras/2, footage)
		if err != nil {
			return err
		}
		percentiles = append(percentiles, percentile)
		if percentile <= promptReply {
			prompt++
		}
	}
	slices.Sort(percentiles)
	b.report(row{name: medianLatency, rate: percentiles[latencyRuns/2], unit: "ms"})
	b.report(row{name: ninthLatency, rate: percentiles[latencyRuns-2], unit: "ms"})
	b.report(row{name: promptRuns, rate: prompt, unit: fmt.Sprint("of ", latencyRuns)})
	return nil
}

// findCapacity starts from the most cameras that the throughput allows, and goes down by a tenth at a time.
func (b *bench) findCapacity(ctx context.Context, footage *load.Footage) (cameras int, err error) {
	cameras = int(b.figures[streamRate].rate / crowd / footage.FPS())
	for step := 0; step < capacitySteps && cameras >= 2; step++ {
		percentile, u, err := b.playInRealTime(ctx, cameras, footage)
		if err != nil {
			return 0, err
		}
		if percentile <= frameBudget {
			b.report(row{capacity, float64(cameras), "cameras", u})
			return cameras, nil
		}
		cameras = cameras * 9 / 10
	}
	return 0, fmt.Errorf("no number of cameras stayed within %d ms: is the machine idle?", frameBudget)
}

// playInRealTime returns the milliseconds within which a new server answers 99% of the cameras' frames.
func (b *bench) playInRealTime(ctx context.Context, cameras int, footage *load.Footage) (float64, usage, error) {
	config := load.Config{Cameras: cameras, Rate: footage.FPS(), Settle: 2 * b.Time, Duration: 6 * b.Time}
	report, u, _, err := b.play(ctx, "", config, footage)
	if err == nil {
		fmt.Printf("  (%d cameras in real time: 99%% within %.1f ms)\n", cameras, report.Latency.P99)
	}
	return report.Latency.P99, u, err
}
