package pipeline_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

func TestBatchAgreesWithLiveAndLooksAhead(t *testing.T) {
	frames, config := withIDs(film(acting(scene.Run, 1, 1), 100)), camera
	config.Calibration = embedded().NewCalibration("gate")
	stream := live(embedded(), camera, frames)
	for _, stride := range []int{1, 4} {
		clip := must(embedded().ScoreClip(t.Context(), pipeline.Batch{Config: config, Stride: stride}, sequence(frames)))
		if got, want := meanScore(clip[70:], 0), meanScore(stream[70:], 0); !near(got, want, 0.15*want) {
			t.Errorf("stride %d: a steady runner has %v, and live %v", stride, got, want)
		}
		if !clip[0].People[0].Scored || clip[33].Score <= stream[33].Score {
			t.Errorf("stride %d: first frame %+v; as the run starts %v, and live %v",
				stride, clip[0], clip[33].Score, stream[33].Score)
		}
	}
	if observed := config.Calibration.Status().Observed; observed != 0 {
		t.Errorf("batch calls taught the calibration %v", observed)
	}
}

func TestTrajectoriesScoreTogetherAsAlone(t *testing.T) {
	// More than are read side by side, of any length, and more rows than the networks run at once.
	_, whole := walk(60)
	var trajectories []pose.Trajectory
	for i := range 120 {
		first, end := i%7, i%7+i*13%50
		part := pose.Trajectory{Track: int64(i), Frames: whole.Frames[first:end], Skeletons: whole.Skeletons[first:end]}
		trajectories = append(trajectories, part)
	}
	scorer := must(pipeline.New(untrained(1)))
	for _, config := range []pipeline.Config{camera, plain(camera)} {
		batch := pipeline.Batch{Config: config}
		for i, together := range must(scorer.ScoreTrajectories(t.Context(), batch, trajectories)) {
			alone := must(scorer.ScoreTrajectories(t.Context(), batch, trajectories[i:i+1]))[0]
			if len(alone) != len(trajectories[i].Frames) {
				t.Fatalf("%d answers for %d rows", len(alone), len(trajectories[i].Frames))
			}
			wantSame(t, []pipeline.Result{{People: together}}, []pipeline.Result{{People: alone}}, 1e-4)
		}
	}
}

func TestBatchErrors(t *testing.T) {
	_, good := walk(30)
	backwards := pose.Trajectory{Frames: []int64{5, 4}, Skeletons: good.Skeletons[:2]}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		want   string
		is     error
		batch  pipeline.Batch
		second pose.Trajectory
	}{
		{want: "trajectories[1], row 1: number: frame 4 is out of order", second: backwards},
		{want: "trajectories[1]: 1 frame numbers for 0 skeletons", second: pose.Trajectory{Frames: []int64{1}}},
		{want: "stride is -1", batch: pipeline.Batch{Stride: -1}},
		{want: "more than 59", is: pipeline.ErrTooMuchWork, batch: pipeline.Batch{MaxRows: 59}, second: good},
	} {
		c.batch.Config = camera
		_, err := embedded().ScoreTrajectories(t.Context(), c.batch, []pose.Trajectory{good, c.second})
		if err == nil || !strings.Contains(err.Error(), c.want) || c.is != nil && !errors.Is(err, c.is) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	_, err := embedded().ScoreTrajectories(cancelled, pipeline.Batch{Config: camera}, []pose.Trajectory{good})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestSegmentsAreAtTheModelsRateAndSize(t *testing.T) {
	// A body moves at 100 pixels a second. It is seen at 10 a second, but not from 1.1 to 2.9 seconds, nor at 0.5.
	var frames []pose.Frame
	for n := range int64(41) {
		if n != 5 && (n <= 10 || n >= 30) {
			d, x := pose.Detection{Track: 7, Tracked: true}, 10+10*float32(n)
			d.Skeleton[pose.Nose] = pose.Joint{X: x, Y: 100, Confidence: 1}
			d.Skeleton[pose.LeftAnkle] = pose.Joint{X: x, Y: 300, Confidence: 1}
			frames = append(frames, pose.Frame{Number: n, Detections: []pose.Detection{d}})
		}
	}
	square := pipeline.Recording{
		Config: pipeline.Config{Resolution: pose.Resolution{Width: 1000, Height: 1000}, FPS: 10},
		Frames: sequence(frames),
	}
	var spans [][2]int64
	for segment, err := range pipeline.Segments(square, pose.Resolution{Width: 900, Height: 500}, 25) {
		if err != nil {
			t.Fatal(err)
		}
		spans = append(spans, [2]int64{segment.Frames[0], int64(len(segment.Frames))})
		for i, n := range segment.Frames {
			if joint := segment.Skeletons[i][0]; !near(joint.X, 205+2*float32(n), 1e-3) || joint.Y != 50 || segment.Track != 7 {
				t.Fatalf("frame %d: %+v", n, joint)
			}
		}
	}
	if want := [][2]int64{{0, 26}, {75, 26}}; !slices.Equal(spans, want) {
		t.Errorf("first frames and lengths %v, want %v", spans, want)
	}
}

func TestCalibratedScoresAreRarities(t *testing.T) {
	m, config := untrained(1), camera
	config.Camera, config.FPS = "gate", 12.5
	passers := func(seed uint64) []pose.Frame {
		return withIDs(film(scene.Config{Seed: seed, Walkers: 20, FPS: config.FPS}, 25))
	}
	var recordings []pipeline.Recording
	for seed := range uint64(15) {
		recordings = append(recordings, pipeline.Recording{Config: config, Frames: sequence(passers(seed))})
	}
	if err := pipeline.Calibrate(t.Context(), m, recordings); err != nil {
		t.Fatal(err)
	}
	var all, rare float64
	scorer := must(pipeline.New(m))
	config.LeaveOut = pipeline.ActsFactor
	for seed := range uint64(10) {
		for _, r := range live(scorer, config, passers(100+seed))[1:] {
			for _, p := range r.People {
				all++
				if p.Score > 1 || r.WarmingUp {
					rare++
				}
			}
		}
	}
	if math.Abs(math.Log(rare/all/0.1)) > math.Log(1.6) {
		t.Errorf("%.3f of other walkers' scores are above 1, want about a tenth", rare/all)
	}

	if err := pipeline.ForgetCameras(m); err != nil {
		t.Fatal(err)
	}
	if !live(must(pipeline.New(m)), config, passers(0))[0].WarmingUp {
		t.Error("a forgotten camera does not warm up")
	}
	m.Sections["calibration"] = []byte(`{"format":1,"general":{}}`)
	if _, err := pipeline.New(m); err == nil || !strings.Contains(err.Error(), "general calibration") {
		t.Errorf("a damaged calibration: %v", err)
	}
}

func BenchmarkClip(b *testing.B) {
	frames := withIDs(film(scene.Config{Walkers: 10}, 1000))
	for name, config := range map[string]pipeline.Config{"default": camera, "plain": plain(camera)} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(embedded().ScoreClip(b.Context(), pipeline.Batch{Config: config}, sequence(frames)))
			}
		})
	}
}
