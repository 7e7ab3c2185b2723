package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

// peers times the same networks on ONNX Runtime and OpenVINO, and their training on PyTorch.
func (b *bench) peers(ctx context.Context) error {
	// The script of MPED-RNN goes first, because it installs the Python that the others use.
	shared, err := shareddata.Find("peer/run")
	if err == nil {
		err = errors.Join(
			b.timePeer(ctx, "--engines onnxruntime --batches 1 8 10 64 256 1024", shared),
			b.timePeer(ctx, "--engines torch-train --batches 256", shared))
		if b.hasModules(ctx, "OpenVINO", "openvino") {
			err = errors.Join(err, b.timePeer(ctx, "--engines openvino --batches 1 8 10 64 256 1024",
				b.python(), script("peers.py"), "--shared", filepath.Dir(shared)))
		}
	} else {
		fmt.Printf("  (MPED-RNN's peers are left out, since their script is not part of the repository: %v)\n", err)
		err = nil
	}
	if !b.hasModules(ctx, "the act network's peers", "torch", "onnx", "onnxruntime") {
		return err
	}
	return errors.Join(err,
		b.timePeer(ctx, "--engines acts-onnxruntime --batches 64 256 1024", b.python(), script("peers.py")),
		b.timePeer(ctx, "--engines acts-torch-train --batches 192", b.python(), script("peers.py")))
}

// timePeer reports an engine's rate at each batch size, and its best.
func (b *bench) timePeer(ctx context.Context, flags, program string, arguments ...string) error {
	arguments = append(arguments, strings.Fields(flags)...)
	text, err := output(b.pinned(ctx, 1, program, append(arguments, "--seconds", fmt.Sprint(2*b.Time.Seconds()))...))
	if err != nil {
		return err
	}
	var best row
	for line := range strings.Lines(text) {
		var result struct {
			Engine string
			Batch  int
			Rate   float64 `json:"windows_per_second"`
		}
		if err := json.Unmarshal([]byte(line), &result); err != nil {
			return fmt.Errorf("%s printed %q: %w", program, line, err)
		}
		unit := "windows/s"
		if strings.HasPrefix(result.Engine, "acts-") {
			unit = "rows/s"
		}
		b.report(row{name: fmt.Sprintf("%s, batch %d", result.Engine, result.Batch), rate: result.Rate, unit: unit})
		best = row{name: result.Engine + ", best batch", rate: max(best.rate, result.Rate), unit: unit}
	}
	b.figures[best.name] = best
	return nil
}
