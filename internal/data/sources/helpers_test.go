package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// files has the content of each file, by its path.
type files map[string]string

func makeClone(t *testing.T, content files) string {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	clone := t.TempDir()
	if err := os.CopyFS(clone, tree); err != nil {
		t.Fatal(err)
	}
	return clone
}

// converted is what one run wrote.
type converted struct {
	videos files
	times  string
	totals totals
}

func mustConvert(t *testing.T, set string, clone files) converted {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "data")
	written, err := convert(t.Context(), set, makeClone(t, clone), folder)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.OpenReader(filepath.Join(folder, set+".zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	result := converted{videos: files{}, totals: written}
	for _, file := range archive.File {
		text, err := fs.ReadFile(archive, file.Name)
		if err != nil {
			t.Fatal(err)
		}
		result.videos[file.Name] = string(text)
	}
	times, err := os.ReadFile(filepath.Join(folder, set+"-labels.csv"))
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	result.times = string(times)
	return result
}

func lines(rows ...string) string { return strings.Join(rows, "\n") + "\n" }

// missing is so many joints that were not seen, each with the comma after it.
func missing(joints int) string { return strings.Repeat("0,0,0,", joints) }

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
