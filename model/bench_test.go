package model

import (
	"slices"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

// job is rows to embed and windows to score. Benchmarks run from scaled features to step errors.
type job struct{ rows, windows [][]float32 }

// realTrajectories returns the authors' ShanghaiTech model, and the rows of test trajectories that hold a whole window.
func realTrajectories(b *testing.B) (*Model, [][]float32) {
	b.Helper()
	m, err := Load(shareddata.Path(b, "reference/hr-shanghaitech.safetensors"))
	must(b, err)
	data, err := dataset.Open(shareddata.Path(b, "data/HR-ShanghaiTech.zip"), posefile.Options{Resolution: m.Resolution})
	must(b, err)
	defer func() { must(b, data.Close()) }()
	var trajectories [][]float32
	for _, video := range data.Testing[:10] {
		for t, err := range video.Trajectories() {
			must(b, err)
			rows := make([]float32, len(t.Skeletons)*m.RowSize())
			for i := range t.Skeletons {
				m.PublishedFeatures(rows[i*m.RowSize():], &t.Skeletons[i])
			}
			if len(t.Skeletons) >= m.Window+m.Horizon {
				trajectories = append(trajectories, rows)
			}
		}
	}
	return m, trajectories
}

func measure(b *testing.B, engine *Engine, jobs []job) {
	b.Helper()
	windows := 0
	run := func(j job) {
		engine.Embed(j.rows)
		engine.Run(j.windows)
	}
	for _, j := range jobs {
		run(j)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		run(jobs[i%len(jobs)])
		windows += len(jobs[i%len(jobs)].windows)
	}
	b.ReportMetric(float64(windows)/b.Elapsed().Seconds(), "windows/s")
}

// BenchmarkSliding scores every window of real trajectories, embedding each row once.
func BenchmarkSliding(b *testing.B) {
	m, trajectories := realTrajectories(b)
	size, jobs := m.RowSize(), []job{{}}
	for _, rows := range trajectories {
		for first := 0; first+m.Window <= len(rows)/size; first++ {
			if len(jobs[len(jobs)-1].windows) == 10*TileSize() {
				jobs = append(jobs, job{})
			}
			j, window := &jobs[len(jobs)-1], rows[first*size:min(len(rows), (first+m.Window+m.Horizon)*size)]
			fresh := window[min(first, 1)*(m.Window-1)*size : m.Window*size]
			j.rows, j.windows = slices.AppendSeq(j.rows, slices.Chunk(fresh, size)), append(j.windows, window)
		}
	}
	measure(b, m.NewEngine(0), jobs)
}

// independent scores windows that share no rows, count of them a call.
func independent(b *testing.B, count int, details Detail) {
	b.Helper()
	m, trajectories := realTrajectories(b)
	var j job
	for i := range count {
		window := slices.Clone(trajectories[i%len(trajectories)][:(m.Window+m.Horizon)*m.RowSize()])
		if j.windows = append(j.windows, window); details&Unembedded == 0 {
			j.rows = slices.AppendSeq(j.rows, slices.Chunk(window[:m.Window*m.RowSize()], m.RowSize()))
		}
	}
	measure(b, m.NewEngine(details), []job{j})
}

func BenchmarkIndependent(b *testing.B) { independent(b, 2*TileSize(), Unembedded) }
func BenchmarkBatch1(b *testing.B)      { independent(b, 1, 0) }
func BenchmarkBatch8(b *testing.B)      { independent(b, 8, 0) }
