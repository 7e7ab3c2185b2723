package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

// peers times the same network on ONNX Runtime, and its training on PyTorch.
func (b *bench) peers(ctx context.Context) error {
	script, err := shareddata.Find("peer/run")
	if err != nil {
		fmt.Printf("  The peers' script is not part of the repository, so no ratio to them follows: %v\n", err)
		return nil
	}
	var best float64
	runs := []string{"--engines onnxruntime --batches 1 8 10 64 256 1024", "--engines torch-train --batches 256"}
	for _, arguments := range runs {
		text, err := output(b.pinned(ctx, 1, script, append(strings.Fields(arguments), "--seconds",
			fmt.Sprint(2*b.Time.Seconds()))...))
		if err != nil {
			return err
		}
		for line := range strings.Lines(text) {
			var result struct {
				Engine string
				Batch  int
				Rate   float64 `json:"windows_per_second"`
			}
			if err := json.Unmarshal([]byte(line), &result); err != nil {
				return fmt.Errorf("%s printed %q: %w", script, line, err)
			}
			b.report(row{name: fmt.Sprintf("%s, batch %d", result.Engine, result.Batch), rate: result.Rate, unit: "windows/s"})
			if result.Engine == "onnxruntime" {
				best = max(best, result.Rate)
			}
		}
	}
	b.report(row{name: onnxBest, rate: best, unit: "windows/s"})
	return nil
}
