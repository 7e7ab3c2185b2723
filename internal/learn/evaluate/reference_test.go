// The plain Go kernels would take minutes under the race detector.

//go:build !race

package evaluate

import (
	"compress/gzip"
	"encoding/csv"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/model"
)

// The authors' released weights must give their published figures and their program's frame errors.
func TestPaperProtocolMatchesTheAuthors(t *testing.T) {
	t.Cleanup(func() { must(t, kernel.Use(kernel.Available()[0])) })
	for _, c := range []struct {
		data, ignore string
		published    map[string]float64
	}{
		{"HR-ShanghaiTech", "", map[string]float64{"reconstruction": 0.744, "prediction": 0.745, "both": 0.754}},
		{
			"HR-Avenue", "data/HR-Avenue-ignore.csv",
			map[string]float64{"reconstruction": 0.851, "prediction": 0.850, "both": 0.863},
		},
	} {
		reference := "reference/" + strings.ToLower(c.data)
		m, err := model.Load(shareddata.Path(t, reference+".safetensors"))
		must(t, err)
		data, err := dataset.Open(
			shareddata.Path(t, "data/"+c.data+".zip"),
			posefile.Options{Resolution: m.Resolution, Warn: func(error) {}},
		)
		must(t, err)
		defer data.Close()
		if c.ignore != "" {
			must(t, data.Ignore(shareddata.Path(t, c.ignore)))
		}
		want := referenceErrors(t, shareddata.Path(t, reference+"-scores.csv.gz"))
		for _, name := range kernel.Available() {
			t.Run(c.data+"/"+name, func(t *testing.T) {
				must(t, kernel.Use(name))
				got, err := RunPaper(t.Context(), data, m, Options{})
				must(t, err)
				compareErrors(t, got, want)
				for score, published := range c.published {
					videos, err := got.Scores(score)
					must(t, err)
					if auc := Measure(videos).AUC; math.Abs(auc-published) > 0.001 {
						t.Errorf("%s: AUC %.4f, published %.3f", score, auc, published)
					}
				}
			})
		}
	}
}

// referenceErrors returns each video's reconstruction and prediction error, frame by frame.
func referenceErrors(t *testing.T, path string) map[string][][2]float64 {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	text, err := gzip.NewReader(file)
	must(t, err)
	rows, err := csv.NewReader(text).ReadAll()
	must(t, err)
	videos := map[string][][2]float64{}
	for _, row := range rows[1:] {
		var errors [2]float64
		for i := range errors {
			errors[i], err = strconv.ParseFloat(row[3+i], 64)
			must(t, err)
		}
		videos[row[0]+"/"+row[1]] = append(videos[row[0]+"/"+row[1]], errors)
	}
	return videos
}

func compareErrors(t *testing.T, got *PaperErrors, want map[string][][2]float64) {
	if len(got.videos) != len(want) {
		t.Fatalf("%d videos, want %d", len(got.videos), len(want))
	}
	worst := 0.0
	for _, video := range got.videos {
		id := video.Camera + "/" + video.Name
		if len(video.Labels) != len(want[id]) {
			t.Fatalf("%s: %d frames, want %d", id, len(video.Labels), len(want[id]))
		}
		for frame, errors := range want[id] {
			if id == "11/0176" && frame >= 324 && frame <= 329 {
				continue // A row here has a wrong frame number. The reader leaves it out; the authors' program keeps it.
			}
			for i, ours := range [2]float64{video.reconstruction[frame], video.prediction[frame]} {
				if off := math.Abs(ours - errors[i]); !(off <= 1e-3*errors[i]) {
					t.Errorf("%s frame %d, error %d: got %g, the authors have %g", id, frame, i, ours, errors[i])
				} else if off > 0 {
					worst = max(worst, off/errors[i])
				}
			}
		}
	}
	t.Logf("largest relative difference: %.1e", worst)
}
