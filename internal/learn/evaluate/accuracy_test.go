// The plain Go kernels would take minutes under the race detector.

//go:build !race

package evaluate

import (
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// The floors lie a little below the figures of docs/accuracy.md.
func TestTheEmbeddedModelKeepsItsAccuracy(t *testing.T) {
	for _, c := range []struct {
		data, ignore string
		resolution   pose.Resolution
		floors       map[string]float64
	}{
		{"HR-ShanghaiTech", "", pose.Resolution{Width: 856, Height: 480}, map[string]float64{Live: 0.878, Batch: 0.888}},
		{
			"HR-Avenue", "data/HR-Avenue-ignore.csv", pose.Resolution{Width: 640, Height: 360},
			map[string]float64{Live: 0.89, Batch: 0.89},
		},
	} {
		options := posefile.Options{Resolution: c.resolution, Warn: func(error) {}}
		data, err := dataset.Open(shareddata.Path(t, "data/"+c.data+".zip"), options)
		must(t, err)
		defer data.Close()
		if c.ignore != "" {
			must(t, data.Ignore(shareddata.Path(t, c.ignore)))
		}
		m := model.Default()
		must(t, train.Calibrate(t.Context(), m, data.Training, false))
		for protocol, floor := range c.floors {
			videos, err := Score(t.Context(), data, m, Options{Protocol: protocol})
			must(t, err)
			auc := Measure(videos).AUC
			t.Logf("%s, %s: AUC %.4f", c.data, protocol, auc)
			if auc < floor {
				t.Errorf("%s, %s: AUC %.4f, want at least %v", c.data, protocol, auc, floor)
			}
		}
	}
}
