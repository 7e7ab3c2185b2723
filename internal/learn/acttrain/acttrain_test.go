package acttrain

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// generated films one person, who walks for two seconds and then acts.
func generated(act scene.Act, label Label, seed uint64) *Video {
	s := scene.New(scene.Config{Seed: seed, Actors: []scene.Actor{{Act: act, From: 2 * time.Second}}})
	var track pose.Trajectory
	for frame := range s.Frames(5 * acts.FPS) {
		track.Frames = append(track.Frames, frame.Number)
		track.Skeletons = append(track.Skeletons, frame.Detections[0].Skeleton)
	}
	return &Video{Origin{Source: "generated", Name: fmt.Sprint(act, seed), Label: label}, []pose.Trajectory{track}}
}

func TestTheFallIsFoundWithinItsVideo(t *testing.T) {
	const start = 2 * acts.FPS
	for seed := range uint64(8) { // With these, the walker does not leave the image for another to enter.
		faller, walker := generated(scene.Collapse, Fall, seed), generated(scene.Walk, Fall, seed)
		faller.Tracks = append(walker.Tracks, faller.Tracks...)
		tracks := tracksOf(faller)
		if len(tracks) != 1 || len(tracksOf(walker)) != 0 {
			t.Fatalf("seed %d: %d fallers in a fall, and %d in a walk", seed, len(tracks), len(tracksOf(walker)))
		}
		d, lying := tracks[0].descent, tracks[0].lying
		inOrder := slices.IsSorted([]int{start, d.onset, d.halfway, d.committed, d.landed, start + 2*acts.FPS})
		if !inOrder || lying[0] != no || lying[len(lying)-1] != yes {
			t.Errorf("seed %d: a fall from row %d is %+v, and lying goes from %v to %v",
				seed, start, d, lying[0], lying[len(lying)-1])
		}
	}
}

func TestANewNetworkLearnsFallsFromWholeVideoLabels(t *testing.T) {
	trainer := Trainer{Settings: Settings{Steps: 60, Rate: 0.01, Seed: 1}}
	for seed := range uint64(12) {
		walk := generated(scene.Walk, Normal, seed)
		trainer.Training = append(trainer.Training, walk, generated(scene.Collapse, Fall, seed))
	}
	n := acts.New(1)
	if err := trainer.Fit(context.Background(), n); err != nil {
		t.Fatal(err)
	}
	var walks, falls []float64
	for seed := uint64(100); seed < 110; seed++ {
		walks = appendPeak(walks, generated(scene.Walk, Normal, seed).play(n.NewEngine()), acts.Fall)
		falls = appendPeak(falls, generated(scene.Collapse, Fall, seed).play(n.NewEngine()), acts.Fall)
	}
	if slices.Max(walks)+1 > slices.Min(falls) {
		t.Errorf("new walkers peak at %v and new fallers at %v", walks, falls)
	}
}

func TestEveryClipIsFiniteAndTheSameForASeed(t *testing.T) {
	var videos []*Video
	for i, label := range Labels {
		act := map[Label]scene.Act{Fall: scene.Collapse, Fight: scene.Flail, Run: scene.Run}[label]
		videos = append(videos, generated(act, label, uint64(i)))
	}
	clips := newSampler(videos)
	first, second := Trainer{}.dice(1), Trainer{}.dice(1)
	for i := range 500 {
		c := clips.draw(first, nil)
		if !slices.Equal(c, clips.draw(second, nil)) { // NaN equals nothing.
			t.Fatalf("clip %d differs, or is not finite", i)
		}
	}
}

// For two normal distributions of variance 1 that are d apart, the true log odds are linear with slope d.
func TestPlattScalingFindsTheTrueOdds(t *testing.T) {
	const with, without, rarity = 3.0, 1.0, 5.0
	random := rand.New(rand.NewPCG(1, 1))
	var e examples
	for range 4000 {
		e.with = append(e.with, with+random.NormFloat64())
		e.without = append(e.without, without+random.NormFloat64())
	}
	got, err := e.fit(rarity)
	slope, offset := with-without, (without*without-with*with)/2-math.Log(rarity)
	if err != nil || math.Abs(float64(got.Slope)-slope) > 0.15 || math.Abs(float64(got.Offset)-offset) > 0.4 {
		t.Errorf("got %+v and %v, want a slope of %v and an offset of %.2f", got, err, slope, offset)
	}
}

func writeVideo(t *testing.T, name string) {
	t.Helper()
	var text strings.Builder
	s := scene.New(scene.Config{Walkers: 1})
	// The camera that a header names is not its label.
	header := posefile.Header{Camera: "hall", Resolution: s.Resolution(), FPS: s.FPS()}
	writer, err := posefile.NewFrameWriter(&text, header)
	if err != nil {
		t.Fatal(err)
	}
	for frame := range s.Frames(20) {
		if err := writer.Write(frame); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFoldersAndRulesLabelVideosAndTestsStayUnread(t *testing.T) {
	root := filepath.Join(t.TempDir(), "site")
	for _, name := range []string{"training/FALL/a", "training/Normal/b", "training/Normal/jog", "training/Golf/c",
		"testing/Fall/d"} {
		writeVideo(t, filepath.Join(root, name+".jsonl"))
	}
	var rule Rule
	if err := rule.UnmarshalText([]byte("Run=site/.*jog")); err != nil {
		t.Fatal(err)
	}
	videos, err := Inputs{Data: []string{root}, Rules: []Rule{rule}}.Load(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, v := range videos {
		got = append(got, v.Name+" "+string(v.Label))
	}
	slices.Sort(got)
	if want := []string{"a fall", "b normal", "c other", "jog run"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	holdOut := HoldOut{Labelled: 0.5}
	training, heldOut := holdOut.Split(videos)
	record := NewRecord(Trainer{Training: training}, holdOut)
	if len(training) == 0 || len(heldOut) == 0 || !record.LearnedFrom(training[0].Origin) ||
		record.LearnedFrom(heldOut[0].Origin) {
		t.Errorf("the record confuses %d training videos with %d held out", len(training), len(heldOut))
	}
}

// BenchmarkStep reports rows a second, with drawing the clips and measuring them.
func BenchmarkStep(b *testing.B) {
	trainer := Trainer{Settings: Settings{Steps: b.N, Rate: 0.001}}
	clips := newSampler([]*Video{generated(scene.Walk, Normal, 1), generated(scene.Collapse, Fall, 2)})
	if err := trainer.fitPeople(context.Background(), acts.New(1), clips); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(b.N*batchSequences*batchRows)/b.Elapsed().Seconds(), "rows/s")
}
