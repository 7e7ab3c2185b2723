package pipeline

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/network"
	"github.com/skelwatch/skelwatch/internal/score/stitch"
	"github.com/skelwatch/skelwatch/pose"
)

// Recording is one video of normal movement.
type Recording struct {
	Config
	Frames iter.Seq2[pose.Frame, error]
	// KeepGaps has Segments leave a skeleton empty where the person was lost, instead of filling it in.
	KeepGaps bool
	// Stitch has Segments join broken tracks, and yield the rows that the act network reads. Frame numbers may
	// then skip, after an empty row. KeepGaps does not apply.
	Stitch bool
}

// Segments yields a recording's unbroken trajectories as a model of this resolution and rate is shown them.
// Their frames are numbered at that rate, from the recording's start.
func Segments(r Recording, resolution pose.Resolution, fps float64) iter.Seq2[pose.Trajectory, error] {
	return func(yield func(pose.Trajectory, error) bool) {
		g := segmenter{resolution: resolution, fps: fps, yield: yield}
		g.run(r)
	}
}

// NormalSegments is Segments for the scorer's model, with the stretches cut out in which an act is recognised.
func (s *Scorer) NormalSegments(r Recording) iter.Seq2[pose.Trajectory, error] {
	return func(yield func(pose.Trajectory, error) bool) {
		r.Stitch = false
		w := s.borrowWorker()
		m := s.newMeasurer(&r.Config, plainMethod{}, network.Live, 1)
		m.withoutErrors = true
		var measurements []measurement
		g := segmenter{resolution: s.model.Resolution, fps: s.model.FPS, yield: yield}
		g.measure = func(in *intake.Intake, frame *intake.Frame) []measurement {
			measurements = slices.Grow(measurements[:0], len(frame.People))[:len(frame.People)]
			m.measure(w, in, frame, measurements)
			w.run()
			return measurements
		}
		g.run(r)
		s.returnWorker(w)
	}
}

// segmenter sorts a recording's detections into trajectories.
type segmenter struct {
	resolution pose.Resolution
	fps        float64
	// measure, if set, finds the acts in each frame.
	measure func(*intake.Intake, *intake.Frame) []measurement

	view view
	// framePeriod is the camera's if gaps are to be kept, and else 0.
	framePeriod time.Duration
	// open goes by the intake's slots.
	open []segment
	// chains takes the place of open if there is a stitcher.
	stitcher *stitch.Stitcher
	chains   []chainSegment
	yield    func(pose.Trajectory, error) bool
	stopped  bool
}

type segment struct {
	track, firstFrame int64
	resampler         resampler
	last              sample
	rows              []pose.Skeleton
	acted             actTimes
}

func (g *segmenter) run(r Recording) {
	config, err := r.withDefaults(g.fps)
	if err == nil {
		g.view = newView(config.Resolution, g.resolution)
		if r.KeepGaps {
			g.framePeriod = seconds(1 / config.FPS)
		}
		if r.Stitch {
			g.stitcher = new(stitch.Stitcher)
		}
		err = g.read(config.newIntake(), r.Frames)
	}
	if err != nil {
		g.yield(pose.Trajectory{}, err)
	}
}

func (g *segmenter) read(in *intake.Intake, frames iter.Seq2[pose.Frame, error]) error {
	count := 0
	for frame, err := range frames {
		if err != nil {
			return err
		}
		admitted, err := in.Admit(&frame)
		if err != nil {
			return fmt.Errorf("frames[%d]: %w", count, err)
		}
		if g.stitcher != nil {
			g.addToChains(admitted)
		} else {
			g.addFrame(in, admitted)
		}
		if g.stopped {
			return nil
		}
		count++
	}
	for slot := range g.open {
		g.finish(&g.open[slot])
	}
	for i := range g.chains {
		g.finishChain(&g.chains[i])
	}
	return nil
}

func (g *segmenter) addFrame(in *intake.Intake, frame *intake.Frame) {
	for len(g.open) < in.Slots() {
		g.open = append(g.open, segment{})
	}
	var measurements []measurement
	if g.measure != nil {
		measurements = g.measure(in, frame)
	}
	for i, person := range frame.People {
		if person.Slot == intake.NoSlot {
			continue
		}
		g.add(person, &frame.Detections[i].Skeleton, frame.At)
		if measurements != nil {
			g.open[person.Slot].acted.note(frame.At, &measurements[i].Acts)
		}
	}
}

func (s *segment) timeOf(row int) time.Duration {
	return s.resampler.rowAt - time.Duration(len(s.rows)-1-row)*s.resampler.period
}

func (g *segmenter) add(person intake.Person, skeleton *pose.Skeleton, at time.Duration) {
	s, next := &g.open[person.Slot], sample{at: at}
	g.view.toModel(skeleton, &next.skeleton)
	if person.Fresh || len(s.rows) == 0 {
		g.finish(s)
		firstFrame := int64(math.Round(at.Seconds() * g.fps))
		*s = segment{track: person.Track, firstFrame: firstFrame, resampler: newResampler(g.fps, at), rows: s.rows[:0]}
		s.last = next
	}
	first := len(s.rows)
	s.rows = s.resampler.appendRows(s.rows, &s.last, &next)
	if wasLost := g.framePeriod > 0 && at-s.last.at > g.framePeriod*3/2; wasLost {
		for i := first; i < len(s.rows); i++ {
			if at-s.timeOf(i) > g.framePeriod/2 {
				s.rows[i] = pose.Skeleton{}
			}
		}
	}
	s.last = next
}

// finish yields the stretches between a segment's acts.
func (g *segmenter) finish(s *segment) {
	for first := 0; first < len(s.rows) && !g.stopped; first++ {
		end := first
		for end < len(s.rows) && !s.acted.near(s.timeOf(end)) {
			end++
		}
		if end == first {
			continue
		}
		t := pose.Trajectory{Track: s.track, Frames: make([]int64, end-first), Skeletons: slices.Clone(s.rows[first:end])}
		for i := range t.Frames {
			t.Frames[i] = s.firstFrame + int64(first+i)
		}
		g.stopped = !g.yield(t, nil)
		first = end
	}
}
