package pipeline

import (
	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/internal/score/network"
)

// A camera's state comes into the cache in three steps, because each says where the next one is.

// prefetchSlots comes before the frame is admitted.
func (c *liveCamera) prefetchSlots() {
	prefetch.Slice(c.measurer.tracks)
	prefetch.Slice(c.measurer.chains)
	prefetch.Slice(c.measurements)
	prefetch.Slice(c.result.People)
	c.measurer.stitcher.Prefetch()
}

// prefetchTracks comes after that.
func (c *liveCamera) prefetchTracks() {
	for i := range c.measurer.chains {
		if acts := c.measurer.chains[i].acts; acts != nil {
			acts.Prefetch()
		}
	}
	for i := range c.measurer.tracks {
		if mped := c.measurer.tracks[i].mped; mped != nil {
			mped.Prefetch()
		}
	}
}

// prefetchRows comes just before the people are measured.
func (c *liveCamera) prefetchRows() {
	for i := range c.measurer.tracks {
		if mped := c.measurer.tracks[i].mped; mped != nil {
			network.PrefetchRows(c.scorer.model, mped)
		}
	}
	c.measurer.method.prefetch()
}

func (m *defaultMethod) prefetch() {
	prefetch.Slice(m.people)
	m.calibration.Prefetch()
}

func (plainMethod) prefetch() {}
