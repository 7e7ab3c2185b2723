package main

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// loopedCamera plays a loop of frames through a pipeline and an event detector.
type loopedCamera struct {
	stream   *pipeline.Stream
	detector *event.Detector
	frames   []pose.Frame
	next     int
}

func newScorer(b *testing.B) *pipeline.Scorer {
	scorer, err := pipeline.New(model.Default())
	if err != nil {
		b.Fatal(err)
	}
	return scorer
}

func newLoopedCamera(b *testing.B, scorer *pipeline.Scorer, size pose.Resolution, frames []pose.Frame) *loopedCamera {
	stream, err := scorer.NewStream(pipeline.Config{Resolution: size, FPS: fps})
	if err != nil {
		b.Fatal(err)
	}
	detector := event.NewDetector(event.Config{Resolution: size, FPS: fps}, event.Rules{}, event.History{})
	return &loopedCamera{stream: stream, detector: detector, frames: frames}
}

func (c *loopedCamera) prepare(b *testing.B) {
	frame := c.frames[c.next%len(c.frames)]
	frame.Number = int64(c.next)
	c.next++
	c.detector.Prefetch()
	if err := c.stream.Prepare(&frame); err != nil {
		b.Fatal(err)
	}
}

func (c *loopedCamera) detect() []event.Event {
	result := c.stream.Result()
	return c.detector.Step(result.Admitted, result, time.Unix(0, 0).Add(result.Time))
}

// BenchmarkFleet is the server's work without its network and store: 200 cameras of 10 people, run 8 at a time.
// Unlike a lone camera's, their state does not stay in the processor's cache from one frame to the next.
func BenchmarkFleet(b *testing.B) {
	const cameras, together, warmUpFrames = 200, 8, 120
	footage, err := busyFootage()
	if err != nil {
		b.Fatal(err)
	}
	scorer, frames := newScorer(b), footage.Frames()
	fleet := make([]*loopedCamera, cameras)
	for i := range fleet {
		fleet[i] = newLoopedCamera(b, scorer, resolution, frames)
		fleet[i].next = i * len(frames) / cameras
	}
	streams := make([]*pipeline.Stream, together)
	round := func() {
		for group := range slices.Chunk(fleet, together) {
			for i, c := range group {
				c.prepare(b)
				streams[i] = c.stream
			}
			pipeline.Run(streams...)
			for _, c := range group {
				c.detect()
			}
		}
	}
	for range warmUpFrames {
		round()
	}
	start := cpuSeconds(b)
	for b.Loop() {
		round()
	}
	b.ReportMetric(float64(b.N*cameras*crowd)/(cpuSeconds(b)-start), "people/s")
}

// cpuSeconds is the processor time used so far. Other programs disturb it less than they do the clock.
func cpuSeconds(b *testing.B) float64 {
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		b.Fatal(err)
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()).Seconds()
}

// BenchmarkCrowd is one camera's frames through pipeline and detector, and the cutting of its events' clips.
// With an alarm, one person has a high score for a second in every twelve, so that an event is mostly open.
func BenchmarkCrowd(b *testing.B) {
	for _, people := range []int{crowd, 300} {
		for _, state := range []string{"calm", "alarm"} {
			b.Run(fmt.Sprintf("%s/people=%d", state, people), func(b *testing.B) { runCrowd(b, people, state == "alarm") })
		}
	}
}

func runCrowd(b *testing.B, people int, alarm bool) {
	const period = 12 * fps
	s := scene.New(scene.Config{Seed: 1000, Resolution: pose.Resolution{Width: 3840, Height: 2160}, Walkers: people})
	c := newLoopedCamera(b, newScorer(b), s.Resolution(), slices.Collect(s.Frames(period)))
	clips, start := 0, cpuSeconds(b)
	for b.Loop() {
		for n := range period {
			c.prepare(b)
			pipeline.Run(c.stream)
			if alarm && n/fps == 4 {
				c.stream.Result().People[0].Score = 99
			}
			for _, e := range c.detect() {
				if err := e.Complete(nil); err != nil {
					b.Fatal(err)
				}
				if e.Clip != nil {
					clips++
				}
			}
		}
	}
	if alarm && clips == 0 {
		b.Fatal("no event was raised")
	}
	b.ReportMetric(float64(b.N*period)/(cpuSeconds(b)-start), "frames/s")
}
