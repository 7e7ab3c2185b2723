package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/learn/classify/report"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

// runClassify runs a classify command line, and returns the file that holds its standard output.
func runClassify(t *testing.T, args ...string) (string, error) {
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

func classifyReport(t *testing.T, args ...string) (string, *report.Report) {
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

func TestClassifyJHMDB(t *testing.T) {
	data, checkpoint := shareddata.Path(t, "data/JHMDB.zip"), filepath.Join(t.TempDir(), "jhmdb.safetensors")
	// The default recipe takes only its resolution, rate and window from the model, so none need be trained.
	classifyReport(t, "fit", data, "--resolution=856x480", "--model=embedded", "--out", checkpoint)
	if _, r := classifyReport(t, "eval", data, "--model", checkpoint); r.Cases != 176 || r.Accuracy < 0.84 {
		t.Errorf("accuracy %v on %d clips, want 0.84 on 176", r.Accuracy, r.Cases)
	}
}
