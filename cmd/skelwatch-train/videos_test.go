package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

func writeWalkers(t *testing.T, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	street := scene.New(scene.Config{Walkers: 1})
	writer, err := posefile.NewFrameWriter(file, posefile.Header{Resolution: street.Resolution(), FPS: street.FPS()})
	for n := int64(0); err == nil && n < 10; n++ {
		err = writer.Write(street.Frame(n))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestSeveralInputsAreLearnedFromButNotTheirTestVideos(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"a/training/gate/1.jsonl", "a/testing/gate/2.jsonl", "b, c/yard/3.jsonl"} {
		writeWalkers(t, path)
	}
	var learned []string
	err := normalVideos{Data: []string{"a", "b, c"}}.with(func(set *dataset.Dataset) error {
		for _, video := range set.Training {
			learned = append(learned, video.ID())
		}
		return nil
	})
	if want := []string{"gate/1", "yard/3"}; err != nil || !slices.Equal(learned, want) {
		t.Errorf("learned from %q, want %q: %v", learned, want, err)
	}
}

func TestAnInputWithinATestFolderIsNoticed(t *testing.T) {
	for path, want := range map[string]string{
		"/data/testing/trajectories": "/data/testing",
		"/data/Test/gate/1.jsonl":    "/data/Test",
		"/test/data/training/gate":   "",
		"/data/contest":              "",
	} {
		if got := testFolderAround(path); got != want {
			t.Errorf("%s: %q, want %q", path, got, want)
		}
	}
}

func TestLabelledTestVideosAreRefusedAsAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	writeWalkers(t, "a/testing/trajectories/gate/1.jsonl")
	if err := os.Mkdir("a/testing/frame_level_masks", 0o755); err != nil {
		t.Fatal(err)
	}
	err := normalVideos{Data: []string{"a/testing/trajectories"}}.with(func(*dataset.Dataset) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "labelled test videos") {
		t.Errorf("got %v", err)
	}
}

func TestTestVideosThatFoldersLabelAreRefusedToo(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, folder := range []string{"Training/Normal", "testing/Normal", "testing/Fight"} {
		writeWalkers(t, filepath.Join("a", folder, "1.jsonl"))
	}
	for _, line := range []string{
		"acts fit a/testing --steps 1", "acts fit a --normal a/testing/Normal --steps 1", "classify fit a/testing",
	} {
		var commands struct {
			Acts     actsCommands     `cmd:""`
			Classify classifyCommands `cmd:""`
		}
		parsed, err := kong.Must(&commands, kong.BindFor(t.Context())).Parse(strings.Fields(line + " --out m.safetensors"))
		if err == nil {
			err = parsed.Run()
		}
		if err == nil || !strings.Contains(err.Error(), "labelled test videos") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
