package main

import (
	"slices"
	"testing"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
)

// BenchmarkCameras scores a camera of 10 people on each core, in process, with one shared model.
func BenchmarkCameras(b *testing.B) {
	m, err := model.Load("")
	if err != nil {
		b.Fatal(err)
	}
	scorer, err := pipeline.New(m)
	if err != nil {
		b.Fatal(err)
	}
	s := scene.New(scene.Config{Walkers: crowd})
	frames := slices.Collect(s.Frames(500))
	b.ResetTimer()
	b.RunParallel(func(work *testing.PB) {
		stream, err := scorer.NewStream(pipeline.Config{Resolution: s.Resolution()})
		for n := 0; work.Next(); n++ {
			frame := frames[n%len(frames)]
			if frame.Number = int64(n); err == nil {
				_, err = stream.Score(&frame)
			}
		}
		if err != nil {
			b.Error(err)
		}
	})
	b.ReportMetric(float64(b.N*crowd)/b.Elapsed().Seconds(), "people/s")
}

func TestBestRounds(t *testing.T) {
	got := bestRounds("cpu: any\n" +
		"BenchmarkStep-2 \t 90\t 4000 ns/op\t 61000 windows/s\t 0 B/op\n" +
		"BenchmarkStep-2 \t 95\t 3900 ns/op\t 64000 windows/s\t 0 B/op\n" +
		"BenchmarkStep-2 \t 80\t 4400 ns/op\t 58000 windows/s\t 0 B/op\n" +
		"BenchmarkUpdate/people=300 \t 5\t 9 ns/op\t 812.5 frames/s\nPASS\n")
	want := []row{
		{name: "Step-2", rate: 64000, unit: "windows/s"}, {name: "Update/people=300", rate: 812.5, unit: "frames/s"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
