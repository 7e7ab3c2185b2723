package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// model runs the Go benchmarks of the networks, their training, the tracker and the pipeline.
func (b *bench) model(ctx context.Context) error {
	for _, suite := range []struct {
		source, pattern string
		cores           int
	}{
		{"model", "Sliding|Independent|Batch1|Batch8", 1},
		{"internal/learn/train", "Step", 2},
		{"model/acts", "Acts|ActsTraining", 1},
		{"tracker", "Update", 1},
		{"internal/sim/bench", "Cameras", 2},
		{"internal/sim/bench", "Fleet|Crowd", 1},
	} {
		program := filepath.Join(b.folder, "benchmarks")
		if _, err := output(exec.CommandContext(ctx, "go", "test", "-c", "-o", program, "./"+suite.source)); err != nil {
			return err
		}
		for cores := 1; cores <= suite.cores; cores++ {
			// The best of five rounds, as the peers are timed.
			command := b.pinned(ctx, cores, program, "-test.run=^$", "-test.bench=^Benchmark("+suite.pattern+")$",
				"-test.count=5", fmt.Sprint("-test.benchtime=", 2*b.Time/5))
			command.Dir = suite.source
			text, err := output(command)
			if err != nil {
				return err
			}
			rows := bestRounds(text)
			if len(rows) == 0 {
				fmt.Printf("  %s: skipped, for want of third-party data\n", suite.pattern)
			}
			for _, r := range rows {
				b.report(r)
			}
		}
	}
	return nil
}

var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark(\S+)\s.*\s([\d.]+) (\w+/s)`)

// bestRounds returns each benchmark's highest rate. On two cores, Go ends its name with -2.
func bestRounds(text string) (rows []row) {
	for _, match := range benchmarkLine.FindAllStringSubmatch(text, -1) {
		rate, _ := strconv.ParseFloat(match[2], 64)
		if i := slices.IndexFunc(rows, func(r row) bool { return r.name == match[1] }); i >= 0 {
			rows[i].rate = max(rows[i].rate, rate)
		} else {
			rows = append(rows, row{name: match[1], rate: rate, unit: match[3]})
		}
	}
	return rows
}
