package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/learn/classify/report"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/model/acts"
)

// runClassify runs a classify command line, and returns the file that holds its standard output.
func runClassify(t testing.TB, args ...string) (string, error) {
	t.Helper()
	out, err := os.CreateTemp(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	defer out.Close()
	os.Stdout = out
	parsed, err := kong.Must(&classifyCommands{}, kong.BindFor(t.Context())).Parse(args)
	if err != nil {
		t.Fatal(err)
	}
	return out.Name(), parsed.Run()
}

func classifyReport(t testing.TB, args ...string) (string, *report.Report) {
	t.Helper()
	path, err := runClassify(t, append(args, "--json")...)
	if err != nil {
		t.Fatal(err)
	}
	r, err := report.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, r
}

func TestClassifyFromVideoLabelsToAComparison(t *testing.T) {
	data, folder := classifytest.Folder(t, 6, 2), t.TempDir()
	labels, checkpoint := filepath.Join(folder, "labels.csv"), filepath.Join(folder, "acts.safetensors")
	input := []string{data, "--resolution=856x480", "--model=embedded"}
	relabel := append([]string{"relabel", "--out", labels}, input...)
	if _, err := runClassify(t, relabel...); err != nil {
		t.Fatal(err)
	}
	if _, err := runClassify(t, relabel...); err == nil {
		t.Error("the labels were overwritten")
	}

	// Correct every label: the actor is track 1.
	table, _ := os.ReadFile(labels)
	rows := strings.Fields(string(table))
	for i, row := range rows[1:] {
		cells := strings.Split(row, ",")
		if cells[5] = "Normal"; cells[1] == "1" {
			cells[5] = strings.Split(cells[0], "/")[1]
		}
		rows[i+1] = strings.Join(cells, ",")
	}
	if err := os.WriteFile(labels, []byte(strings.Join(rows, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	classifyReport(t, append([]string{"fit", "--labels", labels, "--out", checkpoint}, input...)...)
	path, r := classifyReport(t, "eval", data, "--model", checkpoint, "--labels", labels)
	if r.Cases != 27 || r.Macro.F1 < 0.85 {
		t.Errorf("macro F1 %v on %d people, want 0.85 on 27", r.Macro.F1, r.Cases)
	}

	path, err := runClassify(t, "compare", path, path, "--json")
	text, _ := os.ReadFile(path)
	var comparison report.Comparison
	if err != nil || json.Unmarshal(text, &comparison) != nil || comparison.Differences[0].P != 1 {
		t.Errorf("comparing a run with itself gave %s, %v", text, err)
	}
}

func TestClassifyFindsTheActorsAmongBystanders(t *testing.T) {
	data, checkpoint := classifytest.Folder(t, 6, 2), filepath.Join(t.TempDir(), "classes.safetensors")
	classifyReport(t, "fit", data, "--resolution=856x480", "--out", checkpoint)
	_, r := classifyReport(t, "eval", data, "--model", checkpoint)
	if r.Unit != "videos" || r.Cases != 9 || r.Accuracy < 0.85 {
		t.Errorf("accuracy %v on %d %s, want 0.85 on 9 videos", r.Accuracy, r.Cases, r.Unit)
	}
	_, classifier, err := classify.Load(checkpoint)
	if err != nil {
		t.Fatal(err)
	}
	for i, person := range classifytest.Clip(scene.Flail, 3, 99) {
		verdict, err := classifier.Classify(classifytest.Resolution, 25, person)
		if want := []string{"Flailing", "Normal"}[min(i, 1)]; err != nil || verdict.Label != want {
			t.Errorf("person %d is %v, %v: want %s", i, verdict, err, want)
		}
	}
}

func TestClassifyTakesSeveralInputs(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	classifytest.WriteClass(t, first, "Normal", scene.Walk, 3, 0, 1)
	classifytest.WriteClass(t, second, "Normal", scene.Walk, 3, 0, 2)
	classifytest.WriteClass(t, second, "Flailing", scene.Flail, 4, 0, 2)
	checkpoint := filepath.Join(t.TempDir(), "classes.safetensors")
	_, r := classifyReport(t, "fit", first, second, "--resolution=856x480", "--recipe=pooled", "--out", checkpoint)
	if r.Cases != 10 {
		t.Errorf("%d videos, want all 10, though some have the same name", r.Cases)
	}
}

func TestClassifyNeverTestsOnTrainingVideos(t *testing.T) {
	data, checkpoint := classifytest.Folder(t, 4, 0), filepath.Join(t.TempDir(), "classes.safetensors")
	classifyReport(t, "fit", data, "--resolution=856x480", "--recipe=pooled", "--out", checkpoint)
	// A copy of the training videos less one, of which another is renamed.
	copied := t.TempDir()
	err := errors.Join(
		os.CopyFS(copied, os.DirFS(filepath.Join(data, "training"))),
		os.RemoveAll(filepath.Join(copied, "Normal", "clip0")),
		os.Rename(filepath.Join(copied, "Normal", "clip1"), filepath.Join(copied, "Normal", "new")),
	)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := runClassify(t, "eval", copied, "--model", checkpoint); !errors.Is(err, report.ErrTrainingVideos) {
		t.Errorf("got %v", err)
	}
	classifytest.WriteClass(t, filepath.Join(copied, "more"), "Normal", scene.Walk, 2, 0, 7)
	if _, r := classifyReport(t, "eval", copied, "--model", checkpoint); r.Cases != 2 {
		t.Errorf("%d cases, want the 2 new ones", r.Cases)
	}
}

func TestClassifyFailsWhenAClassIsMissed(t *testing.T) {
	data, checkpoint := t.TempDir(), filepath.Join(t.TempDir(), "classes.safetensors")
	classifytest.WriteClass(t, data, "Walking", scene.Walk, 6, 0, 1)
	classifytest.WriteClass(t, data, "Flailing", scene.Flail, 6, 0, 1)
	// Each of this class's videos is like another class, and unlike its fellow.
	classifytest.WriteClass(t, filepath.Join(data, "a"), "Mixed", scene.Walk, 1, 0, 2)
	classifytest.WriteClass(t, filepath.Join(data, "b"), "Mixed", scene.Flail, 2, 0, 2)
	if err := os.RemoveAll(filepath.Join(data, "b", "Mixed", "clip0")); err != nil {
		t.Fatal(err)
	}
	fit := []string{"fit", data, "--resolution=856x480", "--recipe=pooled", "--out", checkpoint}
	_, err := runClassify(t, fit...)
	if _, missing := os.Stat(checkpoint); err == nil || !strings.Contains(err.Error(), `"Mixed"`) || missing == nil {
		t.Errorf("got %v, and for the file %v", err, missing)
	}
	classifyReport(t, append(fit, "--force")...)
}

func TestAClassifierOutlivesItsCheckpointsActNetwork(t *testing.T) {
	checkpoint := filepath.Join(t.TempDir(), "classes.safetensors")
	classifyReport(t, "fit", classifytest.Folder(t, 4, 0), "--resolution=856x480", "--recipe=acts", "--out", checkpoint)
	m, before, err := classify.Load(checkpoint)
	if err != nil {
		t.Fatal(err)
	}
	m = m.Clone()
	if err := acts.New(1).AddTo(m); err != nil {
		t.Fatal(err)
	}
	after, err := classify.FromModel(m)
	if err != nil {
		t.Fatal(err)
	}
	person := classifytest.Clip(scene.Fall, 0, 99)[0]
	want, _ := before.Classify(classifytest.Resolution, 25, person)
	got, err := after.Classify(classifytest.Resolution, 25, person)
	if got.Label != "Falling" || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v: want %v", got, err, want)
	}
	// A model at another rate has its skeletons resampled for the act network.
	m.FPS = 15
	if got, err := classify.New(m, after.Section).Classify(classifytest.Resolution, 25, person); got.Label != "Falling" {
		t.Errorf("at 15 frames a second: got %v, %v", got, err)
	}
}

func TestClassifyJHMDB(t *testing.T) {
	data, checkpoint := shareddata.Path(t, "data/JHMDB.zip"), filepath.Join(t.TempDir(), "jhmdb.safetensors")
	classifyReport(t, "fit", data, "--resolution=856x480", "--out", checkpoint)
	if _, r := classifyReport(t, "eval", data, "--model", checkpoint); r.Cases != 176 || r.Accuracy < 0.84 {
		t.Errorf("accuracy %v on %d clips, want 0.84 on 176", r.Accuracy, r.Cases)
	}
}
