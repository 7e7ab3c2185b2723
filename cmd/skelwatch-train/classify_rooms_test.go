package main

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

// trainingRooms are the pairs of Le2i's four rooms that leave Normal videos on both sides.
var trainingRooms = [][]string{
	{"coffee_room_01", "coffee_room_02"}, {"home_01", "home_02"},
	{"coffee_room_01", "home_02"}, {"coffee_room_02", "home_01"},
}

// splitLe2i writes a data set that trains on at most so many videos a class of some rooms, and tests on the others.
func splitLe2i(tb testing.TB, rooms []string, examples int, seed uint64) string {
	archive, err := zip.OpenReader(shareddata.Path(tb, "data/Le2i.zip"))
	if err != nil {
		tb.Fatal(err)
	}
	defer archive.Close()
	folder, random := tb.TempDir(), rand.New(rand.NewPCG(seed, 0))
	for _, class := range []string{"Fall", "Normal"} {
		videos, _ := fs.Glob(archive, "Le2i/"+class+"/*.jsonl") // fails only for a bad pattern
		random.Shuffle(len(videos), func(i, j int) { videos[i], videos[j] = videos[j], videos[i] })
		taken := 0
		for _, video := range videos {
			side := "testing"
			if slices.ContainsFunc(rooms, func(room string) bool { return strings.Contains(video, room) }) {
				side = "training"
				taken++
			}
			if side == "testing" || taken <= examples {
				copyFile(tb, archive, video, filepath.Join(folder, side, class, path.Base(video)))
			}
		}
	}
	return folder
}

func copyFile(tb testing.TB, from fs.FS, name, to string) {
	data, err := fs.ReadFile(from, name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o700)
	}
	if err == nil {
		err = os.WriteFile(to, data, 0o600)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

// otherRooms returns the balanced accuracy of the default classifier in the rooms that it did not learn from.
func otherRooms(tb testing.TB, rooms []string, examples int, seed uint64) float64 {
	data, checkpoint := splitLe2i(tb, rooms, examples, seed), filepath.Join(tb.TempDir(), "rooms.safetensors")
	classifyReport(tb, "fit", data, "--out", checkpoint)
	_, r := classifyReport(tb, "eval", data, "--model", checkpoint)
	tb.Logf("%v, seed %d: %s, %.3f, %v", rooms, seed, r.Recipe, r.BalancedAccuracy, r.Confusion)
	return r.BalancedAccuracy
}

const allExamples = 100

func TestClassifyCarriesOverToOtherRooms(t *testing.T) {
	// The test rooms have 5 Normal videos, so each of those is worth 0.1.
	if accuracy := otherRooms(t, trainingRooms[0], allExamples, 0); accuracy < 0.8 {
		t.Errorf("balanced accuracy %.3f, want 0.8", accuracy)
	}
}

// BenchmarkOtherRooms reports the learning curve, over all pairs of rooms and three draws of the examples.
func BenchmarkOtherRooms(b *testing.B) {
	for _, c := range []struct{ examples, draws int }{{5, 3}, {10, 3}, {20, 3}, {allExamples, 1}} {
		b.Run(fmt.Sprint(c.examples), func(b *testing.B) {
			var results []float64
			var sum float64
			for _, rooms := range trainingRooms {
				for seed := range uint64(c.draws) {
					accuracy := otherRooms(b, rooms, c.examples, seed)
					results = append(results, accuracy)
					sum += accuracy
				}
			}
			b.ReportMetric(sum/float64(len(results)), "mean")
			b.ReportMetric(slices.Min(results), "lowest")
			b.ReportMetric(slices.Max(results), "highest")
		})
	}
}
