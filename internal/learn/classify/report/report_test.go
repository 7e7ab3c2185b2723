package report

import (
	"image"
	_ "image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

func TestReportOnTestVideos(t *testing.T) {
	m, c, err := classify.Load(classifytest.Checkpoint(t))
	if err != nil {
		t.Fatal(err)
	}
	people := classifytest.Read(t, classifytest.Folder(t, 8, 0))
	people.Testing[0].Label = corpus.Dropped
	people.Testing[1].Label = "Dancing"
	r, err := Test(t.Context(), c, people, false)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := r.Print(&text); err != nil || r.Cases != 10 || r.Folds[1].Cases != 10 || r.Accuracy < 0.8 ||
		!strings.Contains(text.String(), `1 trajectories of ["Dancing"]`) {
		t.Errorf("%v:\n%s", err, &text)
	}
	if _, err := Test(t.Context(), c, &corpus.Corpus{Testing: people.Training}, false); err == nil ||
		!strings.Contains(err.Error(), "learned from") {
		t.Errorf("a test on the training videos gave %v", err)
	}

	relabelling, err := people.Relabel(t.Context(), m, corpus.Silhouette)
	if err != nil {
		t.Fatal(err)
	}
	for name, draw := range map[string]func(string) error{
		"confusion": r.DrawConfusion,
		"scores":    func(path string) error { return DrawScores(path, relabelling, people.Training) },
	} {
		path := filepath.Join(t.TempDir(), name+".png")
		if err := draw(path); err != nil {
			t.Fatal(err)
		}
		picture, _ := os.ReadFile(path)
		if size, _, err := image.DecodeConfig(strings.NewReader(string(picture))); err != nil || size.Width < 300 {
			t.Errorf("%s: %+v, %v", name, size, err)
		}
	}
}

func run(accuracies ...float64) *Report {
	r := &Report{}
	for _, accuracy := range accuracies {
		r.Folds = append(r.Folds, Result{Metrics: stats.Metrics{Accuracy: accuracy}})
	}
	return r
}

func TestCompareChoosesItsTest(t *testing.T) {
	for _, c := range []struct {
		name, method  string
		first, second *Report
		significant   bool
	}{
		{"normal differences", "t-test", run(0.8, 0.82, 0.85), run(0.5, 0.5, 0.5), true},
		{"no gain", "t-test", run(0.4, 0.52, 0.6), run(0.5, 0.5, 0.5), false},
		{"an outlier", "Wilcoxon", run(0.11, 0.12, 0.13, 0.14, 0.15, 0.16, 0.9), run(0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1),
			true},
		{"equal differences", "Wilcoxon", run(0.3, 0.4, 0.9), run(0.2, 0.3, 0.8), false},
		{"the same run", "Wilcoxon", run(0.3, 0.4), run(0.3, 0.4), false},
	} {
		got, err := Compare(c.first, c.second)
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		if err := got.Print(&text); err != nil {
			t.Fatal(err)
		}
		if d := got.Differences[0]; d.Method != c.method || d.Significant != c.significant ||
			strings.Contains(text.String(), "little power") != (got.Folds < 6) {
			t.Errorf("%s:\n%s", c.name, &text)
		}
	}
	if _, err := Compare(run(1, 1), run(1, 1, 1)); err == nil {
		t.Error("two folds were paired with three")
	}
}
