// Package classifytest makes labelled videos and classifiers for tests, from generated scenes.
package classifytest

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/learn/classify/fit"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// Resolution is that of the videos, which have 25 frames a second.
var Resolution = pose.Resolution{Width: 856, Height: 480}

// Classes are the acts by their folders' names.
var Classes = map[string]scene.Act{"Normal": scene.Walk, "Falling": scene.Fall, "Flailing": scene.Flail}

// Clip returns 30 frames of an actor, who comes first, and some walkers.
func Clip(act scene.Act, walkers int, seed uint64) []pose.Trajectory {
	people := make([]pose.Trajectory, 1+walkers)
	config := scene.Config{Seed: seed, Walkers: walkers, Actors: []scene.Actor{{Act: act, From: time.Millisecond}}}
	for frame := range scene.New(config).Frames(30) {
		for i, detection := range frame.Detections {
			people[i].Track = int64(i + 1)
			people[i].Frames = append(people[i].Frames, frame.Number)
			people[i].Skeletons = append(people[i].Skeletons, detection.Skeleton)
		}
	}
	return people
}

// WriteClass adds a class's folder of videos to a folder. Videos differ from seed to seed.
func WriteClass(tb testing.TB, folder, class string, act scene.Act, videos, walkers int, seed uint64) {
	tb.Helper()
	for video := range videos {
		clip := Clip(act, walkers, seed<<16+uint64(act)<<8+uint64(video))
		if err := posefile.WriteTrajectories(filepath.Join(folder, class, fmt.Sprint("clip", video)), clip); err != nil {
			tb.Fatal(err)
		}
	}
}

// Folder writes a data set of the Classes, with that many training videos each and half as many for testing.
func Folder(tb testing.TB, videos, walkers int) string {
	tb.Helper()
	folder := tb.TempDir()
	for class, act := range Classes {
		WriteClass(tb, filepath.Join(folder, "training"), class, act, videos, walkers, 1)
		WriteClass(tb, filepath.Join(folder, "testing"), class, act, videos/2, walkers, 2)
	}
	return folder
}

// Read returns a folder's people as the embedded model is shown them.
func Read(tb testing.TB, folder string) *corpus.Corpus {
	tb.Helper()
	set, err := dataset.Open(folder, posefile.Options{Resolution: Resolution})
	if err != nil {
		tb.Fatal(err)
	}
	defer set.Close()
	videos, err := corpus.ByFolder(set)
	if err != nil {
		tb.Fatal(err)
	}
	people, err := videos.Read(tb.Context(), model.Default())
	if err != nil {
		tb.Fatal(err)
	}
	return people
}

// Checkpoint writes the embedded model with a classifier of the Classes, and returns its path.
func Checkpoint(tb testing.TB) string {
	tb.Helper()
	settings := fit.Settings{Recipe: classify.Pooled, Folds: 2, Epochs: 10, UnknownBelow: 0.5}
	section, err := fit.Run(tb.Context(), model.Default(), Read(tb, Folder(tb, 8, 0)), settings, tb.Logf)
	if err != nil {
		tb.Fatal(err)
	}
	m, err := section.Attach(model.Default())
	if err != nil {
		tb.Fatal(err)
	}
	path := filepath.Join(tb.TempDir(), "classifier.safetensors")
	if err := m.Save(path); err != nil {
		tb.Fatal(err)
	}
	return path
}
