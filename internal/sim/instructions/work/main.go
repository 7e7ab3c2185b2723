// Command work runs the embedded networks on generated people, once on each set of kernels, for the command
// instructions to count. For each stretch between start and stop, it prints how much was done, of what,
// and by which set.
package main

import (
	"fmt"
	"log"
	"runtime"
	"slices"

	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// people fill whole tiles on both sets.
const people = 24

//go:noinline
func start() {}

//go:noinline
func stop() {}

func main() {
	runtime.LockOSThread()
	m := model.Default()
	network, err := acts.FromModel(m)
	if err != nil {
		log.Fatal(err)
	}
	frames := slices.Collect(scene.New(scene.Config{Seed: 1, Walkers: people}).Frames(m.Span()))
	for _, name := range kernel.Available() {
		if err := kernel.Use(name); err != nil {
			log.Fatal(err)
		}
		measure("a window of MPED-RNN", slidingWindows(m, frames))
		measure("a row of the act network", actRows(network, frames[0]))
	}
}

// measure leaves out the first run, which compiles the graph.
func measure(item string, work func()) {
	work()
	start()
	work()
	stop()
	fmt.Printf("%d %q %q\n", people, item, kernel.Current().Name)
}

// slidingWindows returns the call that embeds each person's newest row, and scores the window that ends there.
func slidingWindows(m *model.Model, frames []pose.Frame) func() {
	engine := m.NewEngine(0)
	var windows, newest [][]float32
	for person := range people {
		window := make([]float32, m.Span()*m.RowSize())
		rows := slices.Collect(slices.Chunk(window, m.RowSize()))
		for i, row := range rows {
			m.Features(row, &frames[i].Detections[person].Skeleton)
		}
		engine.Embed(rows[:m.Window-1])
		windows = append(windows, window)
		newest = append(newest, rows[m.Window-1])
	}
	return func() {
		engine.Embed(newest)
		engine.Run(windows)
	}
}

// actRows returns the call that takes each person's skeleton through the act network, its features included.
func actRows(network *acts.Network, frame pose.Frame) func() {
	engine := network.NewEngine()
	tracks := make([]acts.Track, people)
	return func() {
		for person := range tracks {
			engine.Add(&tracks[person], &frame.Detections[person].Skeleton)
		}
		engine.Run()
	}
}
