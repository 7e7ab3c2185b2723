package pipeline

import (
	"math"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/score/stitch"
	"github.com/skelwatch/skelwatch/pose"
)

// chainResampler makes the rows of a chain of stitched tracks, which the act network follows.
type chainResampler struct {
	slot      int
	resampler resampler
}

// appendRows takes the track's last sample and its next. It interpolates nothing from one track to another,
// and an empty row marks a gap between the two.
func (c *chainResampler) appendRows(
	rows []pose.Skeleton, fps float64, link stitch.Link, person intake.Person, last, next *sample,
) []pose.Skeleton {
	if link.New || link.AfterGap || person.Fresh || person.Slot != c.slot {
		c.slot = person.Slot
		c.resampler = newResampler(fps, next.at)
	}
	if link.AfterGap {
		rows = append(rows, pose.Skeleton{})
	}
	return c.resampler.appendRows(rows, last, next)
}

// chainSegment is a chain whose trajectory is being collected.
type chainSegment struct {
	chainResampler
	last       sample
	trajectory pose.Trajectory
}

// addToChains is addFrame for a Recording with Stitch.
func (g *segmenter) addToChains(frame *intake.Frame) {
	links := g.stitcher.Update(frame)
	for len(g.chains) < g.stitcher.Len() {
		g.chains = append(g.chains, chainSegment{})
	}
	for i, link := range links {
		if link.Chain == stitch.None {
			continue
		}
		c, next := &g.chains[link.Chain], sample{at: frame.At}
		t := &c.trajectory
		if link.New {
			g.finishChain(c)
			t.Track = frame.People[i].Track
		}
		g.view.toModel(&frame.Detections[i].Skeleton, &next.skeleton)
		t.Skeletons = c.appendRows(t.Skeletons, g.fps, link, frame.People[i], &c.last, &next)
		c.last = next
		if link.AfterGap {
			t.Frames = append(t.Frames, t.Frames[len(t.Frames)-1]+1)
		}
		newest := int64(math.Round(c.resampler.rowAt.Seconds() * g.fps))
		for row := len(t.Frames); row < len(t.Skeletons); row++ {
			number := newest - int64(len(t.Skeletons)-1-row)
			if row > 0 {
				number = max(number, t.Frames[row-1]+1)
			}
			t.Frames = append(t.Frames, number)
		}
	}
}

func (g *segmenter) finishChain(c *chainSegment) {
	if !g.stopped && len(c.trajectory.Frames) > 0 {
		g.stopped = !g.yield(c.trajectory, nil)
	}
	c.trajectory = pose.Trajectory{}
}
