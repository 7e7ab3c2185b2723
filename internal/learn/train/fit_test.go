package train

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// walkers returns a small run on generated people, each in view for so many frames, and its untrained model.
func walkers(t *testing.T, people, frames int, change func(*Settings)) (Run, *model.Model) {
	t.Helper()
	s, err := Preset("default")
	must(t, err)
	s.Window, s.Horizon, s.HiddenGlobal, s.HiddenLocal, s.Epochs, s.Batch = 4, 2, 2, 4, 4, 100
	if change != nil {
		change(&s)
	}
	m, err := NewModel(s, pose.Resolution{Width: 856, Height: 480}, 25)
	must(t, err)
	data, err := Load(t.Context(), m, func(yield func(pose.Trajectory, error) bool) {
		for seed := range people {
			var trajectory pose.Trajectory
			for frame := range scene.New(scene.Config{Seed: uint64(seed), Walkers: 1}).Frames(frames) {
				for _, d := range frame.Detections {
					trajectory.Skeletons = append(trajectory.Skeletons, d.Skeleton)
				}
			}
			if !yield(trajectory, nil) {
				return
			}
		}
	}, true)
	must(t, err)
	return Run{Settings: s, Data: data, Source: "walkers"}, m
}

func fitted(t *testing.T, run Run, m *model.Model) []byte {
	t.Helper()
	_, err := run.Fit(t.Context(), m)
	must(t, err)
	checkpoint, err := m.Marshal()
	must(t, err)
	return checkpoint
}

func TestASeedDecidesTheCheckpoint(t *testing.T) {
	with := func(seed uint64) []byte {
		run, m := walkers(t, 60, 12, func(s *Settings) { s.Seed = seed })
		return fitted(t, run, m)
	}
	first := with(1)
	if !bytes.Equal(first, with(1)) {
		t.Error("one seed gave two checkpoints")
	}
	if bytes.Equal(first, with(2)) {
		t.Error("two seeds gave one checkpoint")
	}
}

// interrupter cancels a run in the middle of an epoch, and notes the epochs that it sees.
type interrupter struct {
	at     int
	cancel func()
	seen   []int
}

func (i *interrupter) Epoch(e, _ Epoch, _ int) { i.seen = append(i.seen, e.Number) }

func (i *interrupter) Batch(e Epoch, _ float64, _ int) {
	if e.Number == i.at {
		i.cancel()
	}
}

func TestAResumedRunEndsLikeAnUnbrokenOne(t *testing.T) {
	run, m := walkers(t, 60, 12, nil)
	want := fitted(t, run, m.Clone())

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	run.StatePath, run.Resume, run.Progress = filepath.Join(
		t.TempDir(),
		"state",
	), true, &interrupter{
		at:     3,
		cancel: cancel,
	}
	if _, err := run.Fit(ctx, m.Clone()); !errors.Is(err, context.Canceled) {
		t.Fatalf("got error %v, want the cancellation", err)
	}

	changed := run
	changed.Settings.Batch++
	if _, err := changed.Fit(t.Context(), m.Clone()); err == nil || !strings.Contains(err.Error(), "settings") {
		t.Errorf("resuming with other settings gave error %v", err)
	}
	other, _ := walkers(t, 61, 12, nil)
	changed.Settings, changed.Data = run.Settings, other.Data
	if _, err := changed.Fit(t.Context(), m.Clone()); err == nil || !strings.Contains(err.Error(), "other data") {
		t.Errorf("resuming with other data gave error %v", err)
	}

	watcher := &interrupter{}
	run.Progress = watcher
	if !bytes.Equal(fitted(t, run, m), want) || !slices.Equal(watcher.seen, []int{3, 4}) {
		t.Errorf("the resumed run ran epochs %v, and should have run 3 and 4 to the same checkpoint", watcher.seen)
	}
}

func TestRunsThatCannotWorkSayWhy(t *testing.T) {
	for name, c := range map[string]struct {
		people, frames int
		rate           float64
		want           error
	}{
		"nobody":       {0, 50, 1e-3, ErrTooLittleData},
		"one person":   {1, 200, 1e-3, ErrTooLittleData},
		"short tracks": {50, 3, 1e-3, ErrTooLittleData},
		"high rate":    {60, 12, 30, ErrDiverged},
		"absurd rate":  {60, 12, 1e30, ErrDiverged},
	} {
		run, m := walkers(t, c.people, c.frames, func(s *Settings) { s.Rate = c.rate })
		if _, err := run.Fit(t.Context(), m); !errors.Is(err, c.want) {
			t.Errorf("%s: got error %v, want %v", name, err, c.want)
		}
	}
}

func TestWindowsKeepToTheirTrajectoryAndStride(t *testing.T) {
	var trajectories [][]float32
	for i, length := range []int{4, 7, 5} {
		var rows []float32
		for row := range length {
			rows = append(rows, slices.Repeat([]float32{float32(10*i + row)}, model.FeatureSize)...)
		}
		trajectories = append(trajectories, rows)
	}
	var got [][2]float32
	for _, window := range windowsOf(trajectories, model.Shape{Window: 4, Horizon: 2}, 2, 0) {
		got = append(got, [2]float32{window[0], window[len(window)-1]})
	}
	if want := [][2]float32{{0, 3}, {11, 16}, {13, 16}, {21, 24}}; !slices.Equal(got, want) {
		t.Errorf("windows run over rows %v, want %v", got, want)
	}
}

// One weight is pulled from 0 towards 10 while validation wants 1, so the best epoch lies on the way.
func TestTheLoopStopsEarlyAndKeepsTheBestEpoch(t *testing.T) {
	g, weight := nn.NewGraph(), []float32{0}
	bias, target := g.Weights(1, 1, weight), g.Input(1)
	loop := Loop{
		Schedule: Schedule{Batch: 1, Epochs: 50, Patience: 3, Rate: 0.25},
		Objective: nn.Objective{
			Graph: g, Fields: map[*nn.Node]int{target: 0}, Weights: []*nn.Node{bias}, Values: weight,
			Losses:     []*nn.Node{g.StepError(g.Dense(nn.Linear, bias), target)},
			Importance: func([]float32, int) float32 { return 1 },
		},
		Training:   func(int, *rand.Rand) [][]float32 { return [][]float32{{10}} },
		Validation: [][]float32{{1}},
	}
	var state State
	must(t, loop.Run(t.Context(), &state))
	// Adam's first step is as long as the rate.
	if last := len(state.History) - 1; state.Best().Number != 4 || last != 7 || weight[0] < 0.999 || weight[0] > 1.001 {
		t.Errorf("best epoch %d of %d with weight %v, want 4 of 7 with 1", state.Best().Number, last, weight[0])
	}
}

func TestEveryAblationModelLearns(t *testing.T) {
	run, like := walkers(t, 60, 10, func(s *Settings) { s.Epochs = 2 })
	cells, err := run.Ablate(t.Context(), like, func(cell Cell, m *model.Model) (float64, error) {
		if m.Architecture != cell.Architecture || m.PredictOnly != (cell.Decoders == Prediction) ||
			(m.Horizon == 0) != (cell.Decoders == Reconstruction) {
			t.Errorf("%+v got the shape %+v", cell, m.Shape)
		}
		record, err := RecordOf(m)
		return record.ValidationLoss / record.History[0].Validation, err
	})
	must(t, err)
	var table strings.Builder
	must(t, WriteAblation(&table, cells))
	if len(cells) != 13 || slices.ContainsFunc(cells, func(c Cell) bool { return c.AUC >= 1 }) ||
		!strings.Contains(table.String(), "(0.754)\n") {
		t.Errorf("want 13 losses that fell below their start:\n%s", &table)
	}
}

func TestSearchChoosesTheSmallestNetworkThatIsGoodEnough(t *testing.T) {
	run, like := walkers(t, 60, 10, func(s *Settings) { s.Epochs = 2 })
	const tolerance = 0.3
	var tried []Trial
	chosen, err := run.Search(t.Context(), like, tolerance, func(trial Trial) { tried = append(tried, trial) })
	must(t, err)
	for _, trial := range tried {
		good := trial.Record.ValidationLoss <= (1+tolerance)*tried[0].Record.ValidationLoss
		if smaller := len(trial.Model.Weights) < len(chosen.Model.Weights); smaller && good || trial == chosen && !good {
			t.Errorf("chose %+v, with %+v at loss %v", chosen.Model.Shape, trial.Model.Shape, trial.Record.ValidationLoss)
		}
	}
}

func TestHistoryFiles(t *testing.T) {
	stem := filepath.Join(t.TempDir(), "model")
	must(t, SaveHistory(stem, []Epoch{{Validation: 2}, {Number: 1, Training: 0.5, Validation: 0.25, Rate: 0.001}}))
	table, err := os.ReadFile(stem + ".history.csv")
	must(t, err)
	picture, err := os.ReadFile(stem + ".loss.png")
	must(t, err)
	if string(table) != "epoch,training_loss,validation_loss,rate\n1,0.5,0.25,0.001\n" ||
		!bytes.HasPrefix(picture, []byte("\x89PNG")) {
		t.Errorf("history %q, and a picture that starts with %q", table, picture[:4])
	}
}
