package pipeline_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// withActBias returns a copy of a model with an untrained act network, whose probabilities are all near 0 or near 1.
func withActBias(m *model.Model, seed uint64, logit float32) *pipeline.Scorer {
	network := acts.New(seed)
	for act := range network.Calibration {
		network.Calibration[act].Offset = logit
	}
	m = m.Clone()
	if err := network.AddTo(m); err != nil {
		panic(err)
	}
	return must(pipeline.New(m))
}

const never, always = -100, 100

func TestActsAreTheNetworksUnderEveryScore(t *testing.T) {
	frames := street(25, 4, figure{x: 600, y: 420, height: 150, speed: -0.6, topplesAt: 2})
	engine, track := must(acts.FromModel(model.Default())).NewEngine(), new(acts.Track)
	want, trajectory := make([]acts.Result, len(frames)), pose.Trajectory{}
	for n, frame := range frames {
		engine.Add(track, &frame.Detections[0].Skeleton)
		engine.AddFrame([]*acts.Track{track}, want[n:])
		engine.Run()
		trajectory.Frames = append(trajectory.Frames, frame.Number)
		trajectory.Skeletons = append(trajectory.Skeletons, frame.Detections[0].Skeleton)
	}
	// The act network has its own rate, whatever MPED-RNN's is.
	slow := must(pipeline.New(must(model.New(untrained(1).Shape, camera.Resolution, 10, 1))))
	for _, scorer := range []*pipeline.Scorer{embedded(), slow} {
		for _, config := range []pipeline.Config{camera, plain(camera)} {
			batch := pipeline.Batch{Config: config}
			stream := live(scorer, config, frames)
			clip := must(scorer.ScoreClip(t.Context(), batch, sequence(frames)))
			rows := must(scorer.ScoreTrajectories(t.Context(), batch, []pose.Trajectory{trajectory}))[0]
			for n := range frames {
				for _, got := range []pipeline.Person{stream[n].People[0], clip[n].People[0], rows[n]} {
					if !sameActs(got.Acts, want[n].Probabilities) {
						t.Fatalf("plain %v, frame %d: %v, want %v", config.Plain, n, got.Acts, want[n].Probabilities)
					}
				}
			}
		}
	}

	without := camera
	without.LeaveOut = pipeline.ActsFactor
	rest, average := live(embedded(), without, frames), 0.0
	for n, r := range live(embedded(), camera, frames)[1:] {
		average += (1 - math.Exp(-0.04/0.12)) * (float64(want[n+1].Evidence) - average)
		if got := r.People[0].Score - rest[n+1].People[0].Score; !near(got, float32(average/2), 1e-3) {
			t.Fatalf("frame %d: the acts add %v to the score, want half of %v", n+1, got, average)
		}
	}
}

func TestTheActNetworkFollowsStitchedTracks(t *testing.T) {
	// The id changes at once as the fall begins, and again after a gap on the ground.
	frames := street(25, 5, figure{x: 600, y: 420, height: 150, speed: -0.6, topplesAt: 2, hiddenFrom: 3, hiddenUntil: 4})
	for n := range frames {
		for i := range frames[n].Detections {
			frames[n].Detections[i].Track = int64(n / 50)
		}
	}
	var chains []pose.Trajectory
	recording := pipeline.Recording{Config: camera, Frames: sequence(frames), Stitch: true}
	for chain, err := range pipeline.Segments(recording, camera.Resolution, acts.FPS) {
		chains = append(chains, must(chain, err))
	}
	if len(chains) != 1 || len(chains[0].Frames) != 101 || chains[0].Frames[75] != 75 || chains[0].Frames[76] != 100 {
		t.Fatalf("%d chains, the first with frames %v", len(chains), chains[0].Frames)
	}
	results := live(embedded(), camera, frames)
	engine, track := must(acts.FromModel(model.Default())).NewEngine(), new(acts.Track)
	for row, n := range chains[0].Frames {
		engine.Add(track, &chains[0].Skeletons[row])
		if len(results[n].People) == 0 {
			continue
		}
		var want [1]acts.Result
		engine.AddFrame([]*acts.Track{track}, want[:])
		engine.Run()
		if got := results[n].People[0].Acts; !sameActs(got, want[0].Probabilities) {
			t.Fatalf("frame %d: %v, want %v", n, got, want[0].Probabilities)
		}
	}
}

func sameActs(got, want acts.Probabilities) bool {
	return slices.EqualFunc(got[:], want[:], func(a, b float32) bool { return near(a, b, 1e-4) })
}

// lasting is the highest that the first person's score gets, averaged over half a second.
func lasting(results []pipeline.Result, fps float64) (highest float32) {
	var average float32
	for _, r := range results {
		average += float32(2/fps) * (r.People[0].Score - average)
		highest = max(highest, average)
	}
	return highest
}

func TestWalkersAndGlitchesScoreLowOnACameraNeverSeen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	glitches := map[string]func(*pose.Skeleton){
		"none": func(*pose.Skeleton) {},
		"random joints": func(s *pose.Skeleton) {
			for j := range s {
				s[j].X, s[j].Y = 856*random.Float32(), 480*random.Float32()
			}
		},
		"sides swapped": func(s *pose.Skeleton) {
			for j := pose.LeftShoulder; j < pose.Joints; j += 2 {
				s[j], s[j+1] = s[j+1], s[j]
			}
		},
		"a wrist astray": func(s *pose.Skeleton) { s[pose.LeftWrist].X += 150 },
	}
	for _, fps := range []float64{10, 25} {
		config := camera
		config.FPS = fps
		for _, height := range []float64{50, 110, 300} {
			walker := figure{x: 10, y: 420, height: height, speed: 0.7}
			for name, glitch := range glitches {
				frames := street(fps, 3, walker)
				for n := int(fps); n < int(1.2*fps); n++ {
					glitch(&frames[n].Detections[0].Skeleton)
				}
				limit := float32(4)
				if name == "none" {
					limit = 3
				}
				if got := lasting(live(embedded(), config, frames), fps); got > limit {
					t.Errorf("%v pixels tall, %v a second, glitch %q: %v, want under %v", height, fps, name, got, limit)
				}
			}
		}
	}
}

func TestSprintsAndFallsScoreHighOnACameraNeverSeen(t *testing.T) {
	for _, fps := range []float64{10, 25} {
		config := camera
		config.FPS = fps
		for _, height := range []float64{50, 110, 300} {
			walker := figure{x: 10, y: 420, height: height, speed: 0.7}
			sprinter, faller := walker, walker
			sprinter.sprintsAt, faller.topplesAt = 0.1, 1
			sprinter.height = min(height, 110) // A larger one would leave the image.
			for name, f := range map[string]figure{"sprint": sprinter, "fall": faller} {
				if got := lasting(live(embedded(), config, street(fps, 2.7, f)), fps); got < 5 {
					t.Errorf("%v pixels tall, %v a second, a %s: %v, want over 5", height, fps, name, got)
				}
			}
		}
	}
}

func TestExplanationsNameTheFactorsAndTheAct(t *testing.T) {
	frames := street(25, 3, eventful[0])
	stream := must(embedded().NewStream(camera))
	for n := range frames {
		must(stream.Score(&frames[n]))
	}
	clip := must(embedded().ScoreClip(t.Context(), pipeline.Batch{Config: camera, Explain: true}, sequence(frames)))
	without := camera
	without.LeaveOut = pipeline.ActsFactor
	rest := live(embedded(), without, frames)[len(frames)-1].People[0].Score
	ofActs := 1 - rest/stream.Result().People[0].Score

	for _, e := range []*pipeline.Explanation{stream.Result().Explain(0), clip[len(clip)-1].People[0].Explanation} {
		shares, sum := map[string]float32{}, float32(0)
		for i, factor := range e.ScoreFactors {
			shares[factor.Name] = factor.Share
			sum += factor.Share
			if i > 0 && factor.Share > e.ScoreFactors[i-1].Share {
				t.Errorf("not the largest first: %v", e.ScoreFactors)
			}
		}
		if len(shares) != 4 || !near(sum, 1, 1e-5) || !near(shares["acts"], ofActs, 0.05) || shares["motion"] < 0.05 {
			t.Errorf("a sprint's factors are %v, want acts at %.2f", e.ScoreFactors, ofActs)
		}
		if e.Act != "run" && e.Act != "ride" || e.ActProbability < 0.5 {
			t.Errorf("a sprint looks like %q, %v", e.Act, e.ActProbability)
		}
	}
}

func TestEachFactorCanBeLeftOut(t *testing.T) {
	frames, config := street(25, 3, eventful[0]), camera
	whole := meanScore(live(embedded(), config, frames)[45:], 0)
	for _, config.LeaveOut = range pipeline.ScoreFactorNames() {
		if got := meanScore(live(embedded(), config, frames)[45:], 0); got >= whole {
			t.Errorf("a sprint has %v without %s, and %v with", got, config.LeaveOut, whole)
		}
	}
	config.LeaveOut = "place"
	if _, err := embedded().NewStream(config); err == nil {
		t.Error("left out a factor that the score does not have")
	}
}

func TestReloadingAnotherActNetworkTakesEffect(t *testing.T) {
	first, second := withActBias(untrained(1), 1, never), withActBias(untrained(1), 2, always)
	stream := must(first.NewStream(camera))
	calibration := stream.Calibration()
	for n, frame := range street(25, 1, strollers[0]) {
		if n == 10 {
			stream.ChangeScorer(second)
		}
		if p := must(stream.Score(&frame)).People[0]; p.Scored != (n > 0) || (p.Acts[acts.Run] > 0.5) != (n >= 10) {
			t.Fatalf("frame %d: %+v", n, p)
		}
	}
	if stream.Calibration() != calibration {
		t.Error("the calibration was replaced")
	}
}

func TestRecognisedActsAreNeverLearned(t *testing.T) {
	// One person walks for all 8 seconds, and the other lies on the ground from the fourth.
	frames := street(25, 8, strollers[0], figure{x: 600, y: 420, height: 150, speed: -0.6, topplesAt: 3})
	within := func(what string, got time.Duration, least, most float64) {
		if got.Seconds() < least || got.Seconds() > most {
			t.Errorf("%s learned from %v, want %v to %v seconds", what, got, least, most)
		}
	}
	stream := must(embedded().NewStream(camera))
	for n := range frames {
		must(stream.Score(&frames[n]))
	}
	within("a stream", stream.Calibration().Status().Observed, 10, 12)

	m, recording := model.Default(), pipeline.Recording{Config: camera, Frames: sequence(frames)}
	if err := pipeline.Calibrate(t.Context(), m, []pipeline.Recording{recording}); err != nil {
		t.Fatal(err)
	}
	within("Calibrate", time.Duration(must(pipeline.Calibrations(m)).General.Seconds*float64(time.Second)), 9, 11)

	rows := 0
	for segment, err := range embedded().NormalSegments(recording) {
		rows += len(must(segment, err).Frames)
	}
	within("training", time.Duration(rows)*time.Second/25, 9, 11)
}

func TestACameraThatChangedWarmsUpAnew(t *testing.T) {
	scorer, config := withActBias(must(model.Load(formatOne)), 1, never), camera
	config.Camera = "gate"
	warmingUp := func(r pipeline.Result) bool { return r.WarmingUp }
	if slices.ContainsFunc(live(scorer, config, street(25, 60, strollers...)), warmingUp) {
		t.Error("a camera that stayed where it was warms up anew")
	}
	zoomed := slices.Clone(strollers)
	for i := range zoomed {
		zoomed[i].height *= 2
	}
	config.Calibration = scorer.NewCalibration("gate")
	results := live(scorer, config, street(25, 40, zoomed...))
	if first := slices.IndexFunc(results, warmingUp); first < 200 || config.Calibration.Status().RestartCause != "moved" {
		t.Errorf("zoomed in: warming up from frame %d, %+v", first, config.Calibration.Status())
	}
	results = live(scorer, config, street(25, 60, strollers...))
	undone := slices.IndexFunc(results, func(r pipeline.Result) bool { return r.RestartUndone })
	if undone < 1 || !results[undone-1].WarmingUp || results[undone].WarmingUp || results[undone+1].RestartUndone {
		t.Errorf("zoomed out again: undone at frame %d, %+v", undone, config.Calibration.Status())
	}

	m := untrained(1)
	recording := pipeline.Recording{Config: config, Frames: sequence(street(25, 20, strollers...))}
	if err := pipeline.Calibrate(t.Context(), m, []pipeline.Recording{recording}); err != nil {
		t.Fatal(err)
	}
	anew := map[pose.Resolution]bool{{Width: 1920, Height: 1080}: false, {Width: 640, Height: 480}: true}
	for resolution, want := range anew {
		config := pipeline.Config{Camera: "gate", Resolution: resolution}
		if got := live(must(pipeline.New(m)), config, street(25, 1, strollers[0]))[0].WarmingUp; got != want {
			t.Errorf("calibrated at 856x480, streamed at %v: warming up is %v", resolution, got)
		}
	}
}
