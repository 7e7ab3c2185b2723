package pipeline_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

func acting(act scene.Act, seed uint64, walkers int) scene.Config {
	return scene.Config{Seed: seed, Walkers: walkers, Actors: []scene.Actor{{Act: act, From: time.Second}}}
}

func TestActorsStandOutAndAreExplained(t *testing.T) {
	for _, c := range []struct {
		act    scene.Act
		factor string
	}{{scene.Run, pipeline.Global}, {scene.Flail, pipeline.Local}, {scene.Fall, pipeline.Local}} {
		for seed := range uint64(2) {
			stream := must(embedded().NewStream(camera))
			var results []pipeline.Result
			var share, peak, shareAtPeak float32
			for n, frame := range film(acting(c.act, seed, 2), 90) {
				if r := must(stream.Score(&frame)); n >= 40 {
					results = append(results, r.Clone())
					factors := stream.Result().Explain(0).Factors
					now := factors[slices.IndexFunc(factors, func(f pipeline.Factor) bool { return f.Name == c.factor })].Share
					share += now / 50
					if r.People[0].Score > peak {
						peak, shareAtPeak = r.People[0].Score, now
					}
				}
			}
			actor, walker := meanScore(results, 0), max(meanScore(results, 1), meanScore(results, 2))
			t.Logf("%v, seed %d: score %.1f beside %.1f, %s share %.2f, at the peak %.2f",
				c.act, seed, actor, walker, c.factor, share, shareAtPeak)
			// A fall may peak while the body still drops.
			if actor < 1.5 || actor < 2*walker || share <= 0.5 || shareAtPeak <= 0.5 && c.act != scene.Fall {
				t.Errorf("%v, seed %d: want a score well above the walkers', mostly %s", c.act, seed, c.factor)
			}
		}
	}
}

// enlarged returns the frames as a camera with more pixels, and a margin above and below, sees them.
func enlarged(frames []pose.Frame, scale, margin float32) (config pipeline.Config, large []pose.Frame) {
	for _, frame := range frames {
		frame.Detections = slices.Clone(frame.Detections)
		for i := range frame.Detections {
			for j := range pose.Joints {
				joint := &frame.Detections[i].Skeleton[j]
				joint.X, joint.Y = joint.X*scale, (joint.Y-margin)*scale
			}
		}
		large = append(large, frame)
	}
	config = camera
	config.Resolution = pose.Resolution{Width: int(856 * scale), Height: int((480 - 2*margin) * scale)}
	return config, large
}

func TestResolutionAndAspectChangeNoScore(t *testing.T) {
	frames := withIDs(film(acting(scene.Run, 1, 2), 60))
	config, large := enlarged(frames, 4, 60)
	// Rounding may move a box's edge by a pixel.
	wantSame(t, live(embedded(), config, large), live(embedded(), camera, frames), 0.02)
}

func TestFrameRateChangesScoresLittle(t *testing.T) {
	at := func(fps float64, stamped bool) (runner, walker float32) {
		street, config := acting(scene.Run, 1, 1), camera
		street.FPS, config.FPS = fps, fps
		frames := withIDs(film(street, int(3.5*fps)))
		if stamped {
			config.FPS = 0
			random := rand.New(rand.NewPCG(1, 1))
			for i := range frames {
				frames[i].Time = time.Unix(1, 0).Add(scene.New(street).Time(int64(i)))
			}
			frames = slices.DeleteFunc(frames, func(pose.Frame) bool { return random.IntN(8) == 0 })
		}
		results := live(embedded(), config, frames)
		results = results[len(results)*2/3:]
		return meanScore(results, 0), meanScore(results, 1)
	}
	wantRunner, wantWalker := at(25, false)
	for _, fps := range []float64{8, 12.5, 30, 60} {
		for _, stamped := range []bool{false, true} {
			if runner, walker := at(fps, stamped); !near(runner, wantRunner, 0.2*wantRunner) || !near(walker, wantWalker, 0.5) {
				t.Errorf("%v a second, stamped %v: %v and %v, want about %v and %v",
					fps, stamped, runner, walker, wantRunner, wantWalker)
			}
		}
	}
}

func TestAPosterStopsCountingAndAFallenPersonDoesNot(t *testing.T) {
	const poster, fallen, fps = 0, 1, 5
	config := camera
	config.FPS = fps
	for name, idLasts := range map[string]int{"whole tracks": 1000, "broken tracks": 4 * fps} {
		actors := []scene.Actor{{Act: scene.Poster}, {Act: scene.Fall, From: 2 * time.Second}}
		frames := withIDs(film(scene.Config{FPS: fps, Actors: actors}, 30*fps))
		for n, frame := range frames {
			frame.Detections[poster].Track, frame.Detections[fallen].Track = int64(2*(n/idLasts)), int64(2*(n/idLasts)+1)
			if n > 3*fps {
				frame.Detections[fallen].Skeleton = frames[3*fps].Detections[fallen].Skeleton
			}
		}
		clip := must(embedded().ScoreClip(t.Context(), pipeline.Batch{Config: config}, sequence(frames)))
		stream := live(embedded(), config, frames)
		for _, r := range slices.Concat(stream[13*fps:], clip[13*fps:]) {
			if p := r.People[poster]; !p.Static || p.Score != 0 || r.People[fallen].Static {
				t.Fatalf("%s, frame %d: %+v", name, r.Frame, r.People)
			}
		}
		early, lying := stream[5*fps].People[poster], stream[len(stream)-1].People[fallen]
		if early.Static || lying.Score < 2 {
			t.Errorf("%s: the poster after 5 seconds %+v, the fallen at the end %+v", name, early, lying)
		}
	}
}

// Seen from the feet, somebody who lies looks upright, and the fall may break the track.
func TestSomebodyWhoArrivedIsNoPoster(t *testing.T) {
	const fps = 5
	config := camera
	config.FPS = fps
	actors := []scene.Actor{{Act: scene.Poster, From: 3 * time.Second}}
	frames := withIDs(film(scene.Config{FPS: fps, Actors: actors}, 40*fps))
	for n, frame := range frames {
		frame.Detections[0].Track = int64(min(n/(4*fps), 5))
	}
	results := live(must(pipeline.New(untrained(1))), config, frames)
	if slices.ContainsFunc(results, func(r pipeline.Result) bool { return r.People[0].Static }) {
		t.Error("a person who walked in became static")
	}
}

func TestExplanationIsInTheCamerasPixels(t *testing.T) {
	frames := withIDs(film(scene.Config{Actors: []scene.Actor{{Act: scene.Run, From: 2 * time.Second}}}, 30))
	config, frames := enlarged(frames, 3, 20)
	stream := must(embedded().NewStream(config))
	for n := range frames {
		if must(stream.Score(&frames[n])); n == 0 && stream.Result().Explain(0) != nil {
			t.Error("explained a person with no score")
		}
	}
	e, observed := stream.Result().Explain(0), frames[len(frames)-1].Detections[0].Skeleton
	body, _ := observed.Extent()
	x, y := body.Center()
	for _, expected := range []pipeline.Expected{e.Reconstructed, e.Predicted} {
		joints, _ := expected.Skeleton.Extent()
		for _, box := range []pose.Box{expected.Box, joints} {
			bx, by := box.Center()
			if !near(bx, x, body.Height()/2) || !near(by, y, body.Height()/2) ||
				!near(box.Height(), body.Height(), body.Height()/2) {
				t.Errorf("expected %+v of a walker at %+v", box, body)
			}
		}
	}
	for i, joint := range observed {
		var want float32
		if predicted := e.Predicted.Skeleton[i]; joint.Present() {
			want = float32(math.Hypot(float64(joint.X-predicted.X), float64(joint.Y-predicted.Y)))
		}
		if !near(e.JointErrors[i], want, 0.01) || e.Predicted.Skeleton[i].Present() != joint.Present() {
			t.Errorf("%s: error %v, want %v", pose.JointNames[i], e.JointErrors[i], want)
		}
	}
	clip := must(embedded().ScoreClip(t.Context(), pipeline.Batch{Config: config, Explain: true}, sequence(frames)))
	got := clip[len(clip)-1].People[0].Explanation
	if fmt.Sprintf("%.1f", got.JointErrors) != fmt.Sprintf("%.1f", e.JointErrors) ||
		!near(got.Factors[0].Share, e.Factors[0].Share, 1e-3) {
		t.Errorf("the clip's explanation %+v differs from the stream's %+v", got, e)
	}
}

func TestEveryArchitectureIsCalibratedServedAndExplained(t *testing.T) {
	normal, frames := film(scene.Config{Walkers: 3}, 200), film(acting(scene.Run, 1, 1), 60)
	for name, m := range everyArchitecture() {
		recordings := []pipeline.Recording{{Config: camera, Frames: sequence(normal)}}
		if err := pipeline.Calibrate(t.Context(), m, recordings); err != nil {
			t.Fatal(name, err)
		}
		scorer := must(pipeline.New(m))
		clip := must(scorer.ScoreClip(t.Context(), pipeline.Batch{Config: camera, Explain: true}, sequence(frames)))
		for _, results := range [][]pipeline.Result{clip, live(scorer, camera, frames)} {
			if runner, walker := meanScore(results[45:], 0), meanScore(results[45:], 1); !(runner > walker+1) {
				t.Errorf("%s: the runner has %v and the walker %v", name, runner, walker)
			}
		}
		e := clip[50].People[0].Explanation
		if e.Reconstructed.Known == m.PredictOnly || e.Predicted.Known != (m.Horizon > 0) ||
			!near(e.Factors[0].Share+e.Factors[1].Share, 1, 1e-6) {
			t.Errorf("%s: %+v", name, e)
		}
	}
}
