package train

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Description is what a checkpoint holds and how it was made.
type Description struct {
	ID         string          `json:"id"`
	Shape      model.Shape     `json:"shape"`
	Weights    int             `json:"weights"`
	Resolution pose.Resolution `json:"resolution"`
	FPS        float64         `json:"fps"`
	Sections   []string        `json:"sections"`
	Cameras    []string        `json:"calibrated_cameras"`
	Training   *Record         `json:"training"`
}

// Describe sums up a model.
func Describe(m *model.Model) (*Description, error) {
	record, err := RecordOf(m)
	if err != nil {
		return nil, err
	}
	calibrations, err := pipeline.Calibrations(m)
	if err != nil {
		return nil, err
	}
	return &Description{
		ID: m.ID(), Shape: m.Shape, Weights: len(m.Weights), Resolution: m.Resolution, FPS: m.FPS, Training: record,
		Sections: slices.Sorted(maps.Keys(m.Sections)), Cameras: slices.Sorted(maps.Keys(calibrations.Cameras)),
	}, nil
}

// WriteText prints the description for people.
func (d *Description) WriteText(w io.Writer) error {
	var text strings.Builder
	line := func(name, format string, args ...any) {
		fmt.Fprintf(&text, "%-10s %s\n", name, fmt.Sprintf(format, args...))
	}
	s := d.Shape
	line("model", "%s", d.ID)
	line("network", "%s, window %d, horizon %d, reconstructs: %v, hidden sizes %d and %d, %d weights",
		s.Architecture, s.Window, s.Horizon, !s.PredictOnly, s.HiddenGlobal, s.HiddenLocal, d.Weights)
	line("expects", "%v at %g frames a second", d.Resolution, d.FPS)
	line("sections", "%q", d.Sections)
	line("cameras", "%q", d.Cameras)
	if r := d.Training; r == nil {
		line("training", "not recorded")
	} else {
		t, start := r.Settings, "random weights"
		if r.FineTuned {
			start = "model " + r.Start
		}
		line("data", "%q: %d trajectories, %d rows, fingerprint %s",
			r.Source, r.Data.Trajectories, r.Data.Rows, r.Data.Fingerprint)
		line("training", "from %s, seed %d, skelwatch %s", start, t.Seed, r.Version)
		line("settings", "batch %d, epochs %d, patience %d, rate %g, anneal %v, stride %d, held out %g, "+
			"lambda %v, as published %v, retrack %v",
			t.Batch, t.Epochs, t.Patience, t.Rate, t.Anneal, t.Stride, t.HeldOut, t.Lambda, t.AsPublished, t.Retrack)
		line("result", "epoch %d of %d, validation loss %.5f", r.BestEpoch, len(r.History)-1, r.ValidationLoss)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
