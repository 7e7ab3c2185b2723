package pipeline_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

var update = flag.Bool("update", false, "rewrite the golden scores, after a change that is meant to move them")

// formatOne is a small checkpoint that release b462b63 trained and calibrated on the strollers, as camera "gate".
const formatOne = "testdata/format-1.safetensors"

// scoreLines gives a line for each frame: its number and score, then each person's score and explanation.
func scoreLines(results []pipeline.Result, every int) string {
	var text strings.Builder
	score := func(value float32, scored bool) {
		if scored {
			fmt.Fprintf(&text, " %.5g", value)
		} else {
			text.WriteString(" -")
		}
	}
	for i := 0; i < len(results); i += every {
		r := &results[i]
		fmt.Fprint(&text, r.Frame)
		if r.WarmingUp {
			text.WriteString(" warming")
		}
		score(r.Score, r.Scored)
		for _, p := range r.People {
			text.WriteString(" |")
			score(p.Score, p.Scored)
			if e := p.Explanation; e != nil {
				fmt.Fprintf(&text, " %.3f %.1f %.1f", e.Factors[0].Share, e.Predicted.Box.Left, e.Reconstructed.Box.Top)
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

// sameWord allows for kernels that round differently, and for the digits that were printed.
func sameWord(got, want string) bool {
	a, errA := strconv.ParseFloat(got, 64)
	b, errB := strconv.ParseFloat(want, 64)
	return got == want || errA == nil && errB == nil && math.Abs(a-b) <= 0.002*max(math.Abs(b), 0.6)
}

func wantGolden(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, want := strings.Split(text, "\n"), strings.Split(string(must(os.ReadFile(path))), "\n")
	if len(got) != len(want) {
		t.Fatalf("%s: %d lines, want %d", name, len(got), len(want))
	}
	for i := range want {
		if !slices.EqualFunc(strings.Fields(got[i]), strings.Fields(want[i]), sameWord) {
			t.Errorf("%s, line %d:\n got %s\nwant %s", name, i+1, got[i], want[i])
			return
		}
	}
}

// The golden scores leave the act network out, so that it can be trained again. Its part has tests of its own.
func TestGoldenScores(t *testing.T) {
	scorer := withActBias(must(model.Load(formatOne)), 1, never)
	for _, c := range []struct {
		name, camera          string
		fps                   float64
		plain, whole, explain bool
		stride                int
	}{
		{name: "live", camera: "gate", fps: 25, explain: true},
		{name: "live-new-camera", fps: 25},
		{name: "live-8-fps", camera: "gate", fps: 8, explain: true},
		{name: "live-60-fps", camera: "gate", fps: 60},
		{name: "live-plain", fps: 25, plain: true, explain: true},
		{name: "live-plain-8-fps", fps: 8, plain: true},
		{name: "batch", camera: "gate", fps: 25, whole: true},
		{name: "batch-8-fps", camera: "gate", fps: 8, whole: true},
		{name: "batch-plain", fps: 25, plain: true, whole: true, explain: true},
		{name: "batch-plain-stride-4", fps: 30, plain: true, whole: true, stride: 4},
	} {
		config := pipeline.Config{Camera: c.camera, Resolution: camera.Resolution, FPS: c.fps, Plain: c.plain}
		config.LeaveOut = pipeline.ActsFactor
		batch := pipeline.Batch{Config: config, Stride: c.stride, Explain: c.explain}
		var results []pipeline.Result
		keep := func(_ *pose.Frame, r *pipeline.Result) error {
			if c.explain {
				r.ExplainAll()
			}
			results = append(results, r.Clone())
			return nil
		}
		frames := sequence(street(c.fps, 4, eventful...))
		if err := scorer.Play(t.Context(), pipeline.Playback{Batch: batch, Whole: c.whole}, frames, keep); err != nil {
			t.Fatal(c.name, err)
		}
		wantGolden(t, c.name, scoreLines(results, 1))
	}
}

func TestGoldenScoresThroughAWarmUp(t *testing.T) {
	scorer, config := withActBias(must(model.Load(formatOne)), 1, never), camera
	config.FPS, config.LeaveOut = 10, pipeline.ActsFactor
	wantGolden(t, "warm-up", scoreLines(live(scorer, config, street(config.FPS, 180, strollers...)), 30))
}
