package pipeline_test

import (
	"slices"
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// walk is one person who stays in view, as frames and as a trajectory.
func walk(count int) ([]pose.Frame, pose.Trajectory) {
	frames := withIDs(film(scene.Config{Actors: []scene.Actor{{Act: scene.Flail, From: 1}}}, count))
	trajectory := pose.Trajectory{Track: frames[0].Detections[0].Track}
	for _, frame := range frames {
		trajectory.Frames = append(trajectory.Frames, frame.Number)
		trajectory.Skeletons = append(trajectory.Skeletons, frame.Detections[0].Skeleton)
	}
	return frames, trajectory
}

// stepErrors runs each window of a trajectory on its own. Both results go by the window's first row.
func stepErrors(m *model.Model, t pose.Trajectory) (reconstruction, prediction [][]float32) {
	engine, size := m.NewEngine(0), m.RowSize()
	rows := make([]float32, len(t.Skeletons)*size)
	for i := range t.Skeletons {
		m.Features(rows[i*size:], &t.Skeletons[i])
		engine.Embed([][]float32{rows[i*size:][:size]})
	}
	for first := 0; first+m.Window <= len(t.Skeletons); first++ {
		end := min(first+m.Window+m.Horizon, len(t.Skeletons))
		r, p := engine.Run([][]float32{rows[first*size : end*size]}).Errors(0)
		reconstruction, prediction = append(
			reconstruction,
			slices.Clone(r),
		), append(
			prediction,
			slices.Clone(p[:end-first-m.Window]),
		)
	}
	return reconstruction, prediction
}

// meanOfMeans leaves out the empty lists, and reports whether any was left.
func meanOfMeans(lists ...[]float32) (mean float32, some bool) {
	lists = slices.DeleteFunc(lists, func(list []float32) bool { return len(list) == 0 })
	for _, list := range lists {
		for _, value := range list {
			mean += value / float32(len(list)*len(lists))
		}
	}
	return mean, len(lists) > 0
}

func everyArchitecture() map[string]*model.Model {
	models := map[string]*model.Model{}
	for name, change := range map[string]func(*model.Shape){
		"mped":                func(*model.Shape) {},
		"residual":            func(s *model.Shape) { s.Architecture = model.Residual },
		"no messages":         func(s *model.Shape) { s.Architecture = model.NoMessages },
		"global":              func(s *model.Shape) { s.Architecture = model.GlobalOnly },
		"local":               func(s *model.Shape) { s.Architecture = model.LocalOnly },
		"autoencoder":         func(s *model.Shape) { s.Architecture, s.Window, s.Horizon = model.Autoencoder, 1, 0 },
		"prediction only":     func(s *model.Shape) { s.PredictOnly = true },
		"reconstruction only": func(s *model.Shape) { s.Horizon = 0 },
	} {
		shape := untrained(1).Shape
		change(&shape)
		models[name] = must(model.New(shape, camera.Resolution, 25, 1))
	}
	return models
}

// The two sides add the same float32 errors in different orders.
const rounding = 1e-4

func TestLivePlainScore(t *testing.T) {
	frames, trajectory := walk(30)
	for name, m := range everyArchitecture() {
		reconstruction, prediction := stepErrors(m, trajectory)
		for row, r := range live(must(pipeline.New(m)), plain(camera), frames) {
			var newest, earlier []float32
			if first := row - m.Window + 1; first >= 0 {
				newest = reconstruction[first]
				for ago := 1; ago <= min(m.Horizon, first); ago++ {
					earlier = append(earlier, prediction[first-ago][ago-1])
				}
			}
			want, scored := meanOfMeans(newest, earlier)
			p := r.People[0]
			if p.Scored != scored || !near(p.Score, want, want*rounding) || r.Score != p.Score || r.Scored != scored {
				t.Fatalf("%s, frame %d: %+v, want %v, scored %v", name, row, r, want, scored)
			}
		}
	}
}

func TestEquation16AtAnyStride(t *testing.T) {
	_, trajectory := walk(30)
	for name, m := range everyArchitecture() {
		reconstruction, prediction := stepErrors(m, trajectory)
		scorer := must(pipeline.New(m))
		for _, stride := range []int{1, 3, 11} {
			batch := pipeline.Batch{Config: plain(camera), Stride: stride}
			for row, p := range must(scorer.ScoreTrajectories(t.Context(), batch, []pose.Trajectory{trajectory}))[0] {
				var losses []float32
				for first := 0; first < len(reconstruction); first += stride {
					loss, ok := meanOfMeans(reconstruction[first], prediction[first])
					if ok && first <= row && row < first+m.Window+m.Horizon {
						losses = append(losses, loss)
					}
				}
				if want, scored := meanOfMeans(losses); p.Scored != scored || !near(p.Score, want, want*rounding) {
					t.Fatalf("%s, stride %d, row %d: %+v, want %v, scored %v", name, stride, row, p, want, scored)
				}
			}
		}
	}
}

func TestEquation17(t *testing.T) {
	scorer, batch := must(pipeline.New(untrained(1))), pipeline.Batch{Config: plain(camera)}
	// Enough rows for several engine calls.
	frames := withIDs(film(scene.Config{Walkers: 9}, 250))
	people := map[int64]*pose.Trajectory{}
	for _, frame := range frames {
		for _, d := range frame.Detections {
			if people[d.Track] == nil {
				people[d.Track] = &pose.Trajectory{}
			}
			p := people[d.Track]
			p.Frames, p.Skeletons = append(p.Frames, frame.Number), append(p.Skeletons, d.Skeleton)
		}
	}
	want := make([]float32, len(frames))
	for _, trajectory := range people {
		for row, p := range must(scorer.ScoreTrajectories(t.Context(), batch, []pose.Trajectory{*trajectory}))[0] {
			want[trajectory.Frames[row]] = max(want[trajectory.Frames[row]], p.Score)
		}
	}
	for i, r := range must(scorer.ScoreClip(t.Context(), batch, sequence(frames))) {
		if !r.Scored || !near(r.Score, want[i], want[i]*rounding) {
			t.Fatalf("frame %d: %v, want the highest person's %v", i, r.Score, want[i])
		}
	}
}
