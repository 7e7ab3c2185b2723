package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// appearance is one detection of a whole clip, and the place for its answer.
type appearance struct {
	at       time.Duration
	skeleton pose.Skeleton
	person   *Person
}

// segmenter sorts a clip's detections into segments: one person's appearances with no long gap between.
type segmenter struct {
	intake *gate
	open   [][]appearance // by slot
	// finish is given each segment once it is complete, and must not keep it.
	finish func([]appearance) error
}

// add takes the next frame, and the place for its people's answers.
func (g *segmenter) add(frame *pose.Frame, people []Person) error {
	sightings, err := g.intake.admit(frame)
	if err != nil {
		return err
	}
	for len(g.open) < len(g.intake.slots) {
		g.open = append(g.open, nil)
	}
	for i, s := range sightings {
		if people[i] = s.person(); s.slot == nobody {
			continue
		}
		if s.fresh {
			if err := g.close(s.slot); err != nil {
				return err
			}
		}
		g.open[s.slot] = append(g.open[s.slot], appearance{g.intake.now, frame.Detections[i].Skeleton, &people[i]})
	}
	return nil
}

func (g *segmenter) close(slot int) error {
	segment := g.open[slot]
	if len(segment) == 0 {
		return nil
	}
	g.open[slot] = segment[:0]
	// With the whole clip known, a poster is one from its first frame.
	if segment[len(segment)-1].person.Static && samePlace(&segment[0].skeleton, &segment[len(segment)-1].skeleton) {
		for i := range segment {
			segment[i].person.Static = true
		}
	}
	return g.finish(segment)
}

func (g *segmenter) closeAll() error {
	for slot := range g.open {
		if err := g.close(slot); err != nil {
			return err
		}
	}
	return nil
}

// read takes a whole clip. Each frame's result goes to each, if that is set, before its people are scored.
func (g *segmenter) read(ctx context.Context, frames iter.Seq2[pose.Frame, error], each func(Result)) error {
	count := 0
	for frame, err := range frames {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		people := make([]Person, len(frame.Detections))
		if err := g.add(&frame, people); err != nil {
			return fmt.Errorf("frames[%d]: %w", count, err)
		}
		if count++; each != nil {
			each(Result{Frame: frame.Number, Time: g.intake.now, People: people})
		}
	}
	return g.closeAll()
}
