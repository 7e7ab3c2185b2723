package clip

import (
	"cmp"
	"slices"
	"time"
)

// An event's clip has two parts, which run together unless the peak comes late.
const (
	afterStart = 8 * time.Second
	afterPeak  = 4 * time.Second
	// bystanders is how many of the nearest others a clip shows.
	bystanders = 4
)

// Capture collects an event's frames from a Buffer: those around its start, and those around its peak.
type Capture struct {
	buffer *Buffer
	// opening runs from the oldest buffered frame to openingEnd. Frames never change once they are here.
	opening    []packedFrame
	openingEnd time.Duration
	// climax holds the later frames around the peak.
	climax []packedFrame
	// start and peak are frames' offsets.
	start, peak time.Duration
	// next is the buffer's index of the first frame that has been neither taken nor passed over.
	next int
}

// Capture begins a clip with the buffered frames. start is the offset of the event's first frame.
func (b *Buffer) Capture(start time.Duration, tracks []int64) *Capture {
	c := &Capture{buffer: b, start: start, openingEnd: start + afterStart}
	// The opening will be about three times what is buffered.
	c.opening = make([]packedFrame, 0, 3*(b.added-b.oldest))
	c.Update(start, tracks)
	return c
}

// Update follows the event, after each frame that is added to the buffer. tracks are the people concerned.
func (c *Capture) Update(peak time.Duration, tracks []int64) {
	if peak != c.peak {
		c.peak = peak
		c.climax = slices.DeleteFunc(c.climax, func(f packedFrame) bool { return f.offset < peak-bufferLength })
	}
	for c.next = max(c.next, c.buffer.oldest); c.next < c.buffer.added; c.next++ {
		frame := c.buffer.frame(c.next)
		switch {
		case frame.offset <= c.openingEnd:
			c.opening = append(c.opening, frame.take(tracks))
		case frame.offset > peak+afterPeak:
			// Nothing is wanted until a new peak, and then the buffer has what led to it.
			return
		case frame.offset >= peak-bufferLength:
			c.climax = append(c.climax, frame.take(tracks))
		}
	}
}

// take returns the frame for an event. It has more people than a clip shows, as who is concerned may change.
func (f *bufferedFrame) take(tracks []int64) packedFrame {
	taken := f.packedFrame
	if limit := len(tracks) + 4*bystanders; len(f.people) > limit {
		taken.people = keepNearest(f.people, tracks, limit)
	} else {
		f.shared = true
	}
	return taken
}

// keepNearest bounds an event's memory in a crowd.
func keepNearest(people []packedPerson, tracks []int64, limit int) []packedPerson {
	main := slices.IndexFunc(people, func(p packedPerson) bool { return slices.Contains(tracks, p.track) })
	// Where nobody concerned is in view, there is no telling who is near.
	center := people[max(main, 0)].center
	type candidate struct {
		index    int
		distance int64
	}
	candidates := make([]candidate, len(people))
	for i := range people {
		candidates[i] = candidate{i, -1}
		if !slices.Contains(tracks, people[i].track) {
			candidates[i].distance = people[i].center.squaredDistance(center)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	kept := make([]packedPerson, limit)
	for i := range kept {
		kept[i] = people[candidates[i].index]
	}
	return kept
}

// Snapshot returns the frames so far.
func (c *Capture) Snapshot(peak time.Duration, tracks []int64) *Snapshot {
	c.Update(peak, tracks)
	return &Snapshot{
		header: c.buffer.header, step: c.buffer.step,
		frames: append(slices.Clip(c.opening), c.climax...), start: c.start, peak: c.peak,
	}
}
