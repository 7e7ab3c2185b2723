package train

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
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
	Acts       ActNetwork      `json:"acts"`
}

// ActNetwork describes the act network that a checkpoint has, or borrows from the embedded model.
type ActNetwork struct {
	ID       string            `json:"id"`
	Borrowed bool              `json:"borrowed"`
	Weights  int               `json:"weights"`
	Settings acttrain.Settings `json:"settings"`
	// Videos counts those that it learned from, by source and label.
	Videos map[string]map[acttrain.Label]int `json:"videos"`
	// Taught names the acts that a site has taught it.
	Taught []string `json:"taught,omitempty"`
}

func describeActs(m *model.Model) (ActNetwork, error) {
	network, err := acts.FromModel(m)
	if err != nil {
		return ActNetwork{}, err
	}
	record, err := acttrain.RecordOf(network)
	return ActNetwork{
		ID: network.ID(), Borrowed: m.Sections[acts.Section] == nil, Weights: len(network.Person) + len(network.Pair),
		Settings: record.Settings, Videos: record.Videos, Taught: network.Taught,
	}, err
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
	actNetwork, err := describeActs(m)
	if err != nil {
		return nil, err
	}
	return &Description{
		Acts: actNetwork,
		ID:   m.ID(), Shape: m.Shape, Weights: len(m.Weights), Resolution: m.Resolution, FPS: m.FPS, Training: record,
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
	a := d.Acts
	line("acts", "%s, %d weights, %d steps, seed %d, borrowed: %v", a.ID, a.Weights, a.Settings.Steps, a.Settings.Seed,
		a.Borrowed)
	for _, source := range slices.Sorted(maps.Keys(a.Videos)) {
		for _, label := range slices.Sorted(maps.Keys(a.Videos[source])) {
			line("", "%q: %d videos labelled %s", source, a.Videos[source][label], label)
		}
	}
	if len(a.Taught) > 0 {
		line("taught", "%q", a.Taught)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
