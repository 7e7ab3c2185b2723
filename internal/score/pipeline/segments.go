package pipeline

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

// Recording is one video of normal movement.
type Recording struct {
	Config
	Frames iter.Seq2[pose.Frame, error]
	// KeepGaps has Segments leave a skeleton empty where the person was lost, instead of filling it in.
	KeepGaps bool
}

// Segments yields a recording's unbroken trajectories as a model of this resolution and rate is shown them.
// Their frames are numbered at that rate, from the recording's start.
func Segments(r Recording, resolution pose.Resolution, fps float64) iter.Seq2[pose.Trajectory, error] {
	return func(yield func(pose.Trajectory, error) bool) {
		config, err := r.withDefaults(fps)
		if err != nil {
			yield(pose.Trajectory{}, err)
			return
		}
		g := segmenter{view: newView(config.Resolution, resolution), fps: fps, yield: yield}
		if r.KeepGaps {
			g.framePeriod = seconds(1 / config.FPS)
		}
		if err := g.read(config.newIntake(), r.Frames); err != nil {
			yield(pose.Trajectory{}, err)
		}
	}
}

// segmenter sorts a recording's detections into trajectories.
type segmenter struct {
	view view
	fps  float64
	// framePeriod is the camera's if gaps are to be kept, and else 0.
	framePeriod time.Duration
	// open goes by the intake's slots.
	open    []segment
	yield   func(pose.Trajectory, error) bool
	stopped bool
}

type segment struct {
	track, firstFrame int64
	resampler         resampler
	last              sample
	rows              []pose.Skeleton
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
		for len(g.open) < in.Slots() {
			g.open = append(g.open, segment{})
		}
		for i, person := range admitted.People {
			if person.Slot != intake.NoSlot {
				g.add(person, &admitted.Detections[i].Skeleton, admitted.At)
			}
		}
		if g.stopped {
			return nil
		}
		count++
	}
	for slot := range g.open {
		g.finish(&g.open[slot])
	}
	return nil
}

func (g *segmenter) add(person intake.Person, skeleton *pose.Skeleton, at time.Duration) {
	s, next := &g.open[person.Slot], sample{at: at}
	g.view.toModel(skeleton, &next.skeleton)
	if person.Fresh || len(s.rows) == 0 {
		g.finish(s)
		firstFrame := int64(math.Round(at.Seconds() * g.fps))
		*s = segment{person.Track, firstFrame, newResampler(g.fps, at), next, s.rows[:0]}
	}
	first := len(s.rows)
	s.rows = s.resampler.appendRows(s.rows, &s.last, &next)
	if wasLost := g.framePeriod > 0 && at-s.last.at > g.framePeriod*3/2; wasLost {
		for i := first; i < len(s.rows); i++ {
			rowAt := s.resampler.rowAt - time.Duration(len(s.rows)-1-i)*s.resampler.period
			if at-rowAt > g.framePeriod/2 {
				s.rows[i] = pose.Skeleton{}
			}
		}
	}
	s.last = next
}

func (g *segmenter) finish(s *segment) {
	if g.stopped || len(s.rows) == 0 {
		return
	}
	t := pose.Trajectory{Track: s.track, Frames: make([]int64, len(s.rows)), Skeletons: slices.Clone(s.rows)}
	for i := range t.Frames {
		t.Frames[i] = s.firstFrame + int64(i)
	}
	g.stopped = !g.yield(t, nil)
}
