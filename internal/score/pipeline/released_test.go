package pipeline_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/model"
)

// wantOpensWhole checks a checkpoint of release b462b63, before and after it is written again.
func wantOpensWhole(t *testing.T, m *model.Model, id, calibrated string, sections ...string) {
	t.Helper()
	for _, m := range []*model.Model{m, must(model.Unmarshal(must(m.Marshal())))} {
		if got := slices.Sorted(maps.Keys(m.Sections)); m.ID() != id || !slices.Equal(got, sections) {
			t.Errorf("model %s with sections %q, want %s with %q", m.ID(), got, id, sections)
		}
		scorer, config := must(pipeline.New(m)), camera
		config.Camera = calibrated
		results := live(scorer, config, street(25, 4, eventful...))
		if before, sprint := results[20], results[55]; sprint.WarmingUp || sprint.People[0].Score < before.People[0].Score+2 {
			t.Errorf("camera %q: %+v while all walk, %+v during a sprint", calibrated, before, sprint)
		}
		if !scorer.NewCalibration("another").Status().WarmingUp {
			t.Error("a camera that the checkpoint does not know needs no warm-up")
		}
	}
}

func TestFormatOneOpensWhole(t *testing.T) {
	wantOpensWhole(t, must(model.Load(formatOne)), "2e47e1de5dbb", "gate", "calibration", "training")
}

func TestTheReleasedCheckpointOpensWhole(t *testing.T) {
	m := must(model.Load(shareddata.Path(t, "released/site.safetensors")))
	wantOpensWhole(t, m, "baad20d1be04", "01", "calibration", "classifier", "training")
	if classifier, err := classify.FromModel(m); err != nil || len(classifier.Classes()) < 2 {
		t.Errorf("its classifier: %v", err)
	}
}
