package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
)

func printAs(asJSON bool, value any, asText func(io.Writer) error) error {
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(value)
	}
	return asText(os.Stdout)
}

func logLine(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// outputFlags say where a trained model goes.
type outputFlags struct {
	Out         string `required:"" placeholder:"FILE" help:"Checkpoint to write."`
	GeneralOnly bool   `help:"Keep no calibration by camera name, for a model that goes to other sites."`
}

// Validate finds a wrong path before the training, not after it.
func (f outputFlags) Validate() error {
	if info, err := os.Stat(f.Out); err == nil && info.IsDir() {
		return fmt.Errorf("--out %s is a folder: name a file", f.Out)
	}
	if _, err := os.Stat(filepath.Dir(f.Out)); err != nil {
		return fmt.Errorf("--out %s: %w", f.Out, errors.Unwrap(err))
	}
	return nil
}

// saveCalibrated calibrates a model on normal videos and writes it.
func (f outputFlags) saveCalibrated(ctx context.Context, m *model.Model, videos []*dataset.Video, retrack bool) error {
	if err := train.Calibrate(ctx, m, videos, retrack); err != nil {
		return err
	}
	if f.GeneralOnly {
		if err := pipeline.ForgetCameras(m); err != nil {
			return err
		}
	}
	return m.Save(f.Out)
}
