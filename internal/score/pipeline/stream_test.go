package pipeline_test

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

func TestStreamsRunTogetherAsAlone(t *testing.T) {
	scorers := []*pipeline.Scorer{must(pipeline.New(untrained(1))), must(pipeline.New(untrained(2)))}
	var streams []*pipeline.Stream
	var films [][]pose.Frame
	for i := range 6 {
		config := camera
		config.Plain, config.FPS = i%3 == 0, []float64{25, 10, 60}[i/2]
		streams = append(streams, must(scorers[i%2].NewStream(config)))
		films = append(films, film(scene.Config{Seed: uint64(i), Walkers: 1 + 2*i, FPS: config.FPS}, 40))
	}
	together := make([][]pipeline.Result, len(streams))
	for n := range 40 {
		for i, stream := range streams {
			if err := stream.Prepare(&films[i][n]); err != nil {
				t.Fatal(err)
			}
		}
		pipeline.Run(streams...)
		for i, stream := range streams {
			together[i] = append(together[i], stream.Result().Clone())
		}
	}
	for i, stream := range streams {
		wantSame(t, together[i], live(stream.Scorer(), stream.Config(), films[i]), 1e-4)
		if !stream.Result().Scored {
			t.Errorf("stream %d has no score", i)
		}
	}
}

func TestARefusedFrameChangesNothing(t *testing.T) {
	scorer, config := must(pipeline.New(untrained(1))), camera
	config.MaxTracks = 4
	frames := film(scene.Config{Walkers: 3}, 20)
	stream := must(scorer.NewStream(config))
	var results []pipeline.Result
	for i, frame := range frames {
		results = append(results, must(stream.Score(&frames[i])).Clone())
		if _, err := stream.Score(&frame); pose.ReasonOf(err) != pose.ReasonOutOfOrder {
			t.Fatalf("a frame sent twice: %v", err)
		}
		frame.Number, frame.Detections = 1000, slices.Repeat(frame.Detections, 2)
		if _, err := stream.Score(&frame); pose.ReasonOf(err) != pose.ReasonTooManyTracks {
			t.Fatalf("six people: %v", err)
		}
		frame.Detections[1].Skeleton[pose.Nose].X = float32(math.Inf(1))
		if _, err := stream.Score(&frame); err == nil || !strings.Contains(err.Error(), "detections[1].joints[nose].x") {
			t.Fatalf("an infinite coordinate: %v", err)
		}
	}
	wantSame(t, results, live(scorer, config, frames), 0)
}

func TestBadConfig(t *testing.T) {
	for want, config := range map[string]pipeline.Config{
		"resolution is not given": {},
		"resolution 5x0":          {Resolution: pose.Resolution{Width: 5}},
		"fps is -1":               {Resolution: camera.Resolution, FPS: -1},
		"fps is NaN":              {Resolution: camera.Resolution, FPS: math.NaN()},
	} {
		if _, err := embedded().NewStream(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSentIDsAreKeptAndNeverConfusedWithOurs(t *testing.T) {
	frames := film(scene.Config{Walkers: 2}, 3)
	for _, frame := range frames {
		frame.Detections[0].Track, frame.Detections[0].Tracked = 1, true
	}
	people := live(embedded(), camera, frames)[2].People
	if people[0].Track != 1 || people[1].Track != -1 || !people[1].Scored {
		t.Errorf("mixed ids: %+v", people)
	}
	config := camera
	config.Retrack = true
	wantSame(t, live(embedded(), config, frames), live(embedded(), camera, film(scene.Config{Walkers: 2}, 3)), 0)
}

func TestTracksStayWithinTheLimit(t *testing.T) {
	config := camera
	config.MaxTracks = 3
	stream := must(embedded().NewStream(config))
	for n, frame := range withIDs(film(scene.Config{Walkers: 3}, 20)) {
		frame.Detections[0].Track, frame.Detections[1].Track = int64(100+n), int64(200+n)
		if r := must(stream.Score(&frame)); stream.Tracks() != 3 || r.People[0].Scored || r.People[2].Scored != (n > 0) {
			t.Fatalf("frame %d: %d tracks, %+v", n, stream.Tracks(), r.People)
		}
	}
}

func TestShortGapsAreFilledAndLongOnesCut(t *testing.T) {
	frames, _ := walk(80)
	results := live(embedded(), plain(camera), slices.Concat(frames[:20], frames[25:40], frames[60:]))
	if after := results[20]; !after.Scored || after.Time != time.Second {
		t.Errorf("after 5 lost frames: %+v", after)
	}
	if after := results[35]; after.Scored {
		t.Errorf("after 20 lost frames: %+v", after)
	}
}

func TestTheFrameScoreFades(t *testing.T) {
	frames, _ := walk(60)
	for i := 30; i < len(frames); i++ {
		frames[i].Detections = nil
	}
	r := live(embedded(), camera, frames)
	if r[0].Scored || !r[1].Scored || !r[31].Scored || r[31].Score <= 0 || r[31].Score >= r[29].Score || r[59].Scored {
		t.Errorf("frames 0, 1, 29, 31 and 59: %+v", []pipeline.Result{r[0], r[1], r[29], r[31], r[59]})
	}
}

func TestChangeScorerLeavesNoFrameUnscored(t *testing.T) {
	old, next := untrained(1), must(pipeline.New(untrained(2)))
	// Five frames a second make minutes quick.
	config, street := camera, scene.Config{Walkers: 4, FPS: 5}
	config.Camera, config.FPS = "gate", 5
	frames := film(street, 5*150)
	recordings := []pipeline.Recording{{Config: config, Frames: sequence(frames[:100])}}
	if err := pipeline.Calibrate(t.Context(), old, recordings); err != nil {
		t.Fatal(err)
	}
	stream := must(must(pipeline.New(old)).NewStream(config))
	var changedAt time.Duration
	for n, unchanged := range live(stream.Scorer(), config, frames) {
		if n > 10 {
			stream.ChangeScorer(next)
		}
		r := must(stream.Score(&frames[n]))
		if n > 0 && !r.Scored || r.WarmingUp || r.People[0].Track != unchanged.People[0].Track {
			t.Fatalf("frame %d: %+v", n, r)
		}
		if r.Model == next.ID() && changedAt == 0 {
			changedAt = r.Time
		}
	}
	if changedAt < 2*time.Minute || stream.Scorer() != next || stream.Calibration().Status().Model != next.ID() {
		t.Errorf("changed at %v to %+v, want after the warm-up", changedAt, stream.Calibration().Status())
	}
}

func TestReloadingTheSameNetworkKeepsEverything(t *testing.T) {
	first, second := must(pipeline.New(untrained(1))), must(pipeline.New(untrained(1)))
	frames := film(scene.Config{Walkers: 2}, 20)
	stream := must(first.NewStream(camera))
	calibration := stream.Calibration()
	var results []pipeline.Result
	for n := range frames {
		stream.ChangeScorer([]*pipeline.Scorer{first, second}[n/10])
		results = append(results, must(stream.Score(&frames[n])).Clone())
	}
	wantSame(t, results, live(first, camera, frames), 0)
	if stream.Scorer() != second || stream.Calibration() != calibration {
		t.Error("want the new scorer with the old calibration")
	}
}

func TestACalibrationIsTiedToItsModel(t *testing.T) {
	first, second, config := must(pipeline.New(untrained(1))), must(pipeline.New(untrained(2))), camera
	config.Calibration = first.NewCalibration("gate")
	if must(first.NewStream(config)).Calibration() != config.Calibration ||
		must(second.NewStream(config)).Calibration() == config.Calibration {
		t.Error("only the model that it was made with may use a calibration")
	}
}

func TestNoAllocationOnceWarm(t *testing.T) {
	scorer, frames := must(pipeline.New(untrained(1))), film(scene.Config{Walkers: 10}, 300)
	for _, config := range []pipeline.Config{camera, plain(camera)} {
		stream, n := must(scorer.NewStream(config)), 0
		// AllocsPerRun runs once to warm up. The same frames then come again, with their people coming and going.
		replay := func() {
			for range 2 * len(frames) {
				frame := &frames[n%len(frames)]
				frame.Number = int64(n)
				must(stream.Score(frame))
				n++
			}
		}
		for range 3 {
			replay()
		}
		if allocations := testing.AllocsPerRun(1, replay); allocations > 0 {
			t.Errorf("plain %v: %v allocations in 600 frames", config.Plain, allocations)
		}
	}
}

func numbersOf(r pipeline.Result) []float32 {
	values := []float32{r.Score}
	for _, p := range r.People {
		values = append(append(values, p.Score), p.Acts[:]...)
		if p.Explanation != nil {
			values = append(values, p.Explanation.JointErrors[:]...)
			for _, f := range slices.Concat(p.Explanation.Factors, p.Explanation.ScoreFactors) {
				values = append(values, f.Share)
			}
		}
	}
	return values
}

// FuzzFrames sends valid but senseless frames: few joints, wild places, sudden jumps in time and id.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("\x00\x01\x02 a camera sends anything \xff\xfe\x80 at any time at all, \x00\x00\x00 twice over"))
	f.Add(slices.Repeat([]byte{1}, 200))
	scorer := must(pipeline.New(untrained(1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) == 0 {
			return
		}
		at := 0
		next := func() int { at++; return int(data[at%len(data)]) }
		config := pipeline.Config{
			Resolution: pose.Resolution{Width: 1 + next()*next(), Height: 1 + next()},
			FPS:        float64(next()) / 4,
			Plain:      next()%2 == 0,
		}
		frames := make([]pose.Frame, 20)
		for n := range frames {
			frames[n] = pose.Frame{
				Number:     int64(n),
				Time:       time.UnixMilli(int64(40*n + next())),
				Detections: make([]pose.Detection, next()%3),
			}
			for i := range frames[n].Detections {
				d, reach := &frames[n].Detections[i], []float32{0, 1, 1, 7000}[next()%4]
				d.Track, d.Tracked = int64(i), next()%4 > 0
				for j := range d.Skeleton {
					d.Skeleton[j] = pose.Joint{
						X:          reach * float32(next()-128),
						Y:          reach * float32(next()-128),
						Confidence: float32(next() % 2),
					}
				}
			}
		}
		clip := must(scorer.ScoreClip(t.Context(), pipeline.Batch{Config: config, Explain: true}, sequence(frames)))
		for _, r := range append(live(scorer, config, frames), clip...) {
			values := numbersOf(r)
			if slices.ContainsFunc(values, func(v float32) bool { return !(v >= 0 && v <= math.MaxFloat32) }) {
				t.Fatalf("frame %d: %v", r.Frame, values)
			}
		}
	})
}

func BenchmarkStream(b *testing.B) {
	frames := film(scene.Config{Walkers: 10}, 1000)
	for name, config := range map[string]pipeline.Config{"default": camera, "plain": plain(camera)} {
		b.Run(name, func(b *testing.B) {
			live(embedded(), config, frames) // builds the engines
			stream := must(embedded().NewStream(config))
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				frame := &frames[n%len(frames)]
				frame.Number = int64(n)
				must(stream.Score(frame))
			}
		})
	}
}

func BenchmarkCameraMemory(b *testing.B) {
	frames := film(scene.Config{Walkers: 10}, 1000)
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	live(embedded(), camera, frames)
	before := heap()
	var streams []*pipeline.Stream
	for b.Loop() {
		streams = append(streams, must(embedded().NewStream(camera)))
		for n := range frames {
			must(streams[len(streams)-1].Score(&frames[n]))
		}
	}
	b.ReportMetric((heap()-before)/1000/float64(len(streams)), "KB/camera")
	runtime.KeepAlive([]any{streams, frames})
}
