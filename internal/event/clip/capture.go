package clip

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// An event's clip has two parts, which run together unless the peak comes late.
const (
	afterStart = 8 * time.Second
	afterPeak  = 4 * time.Second
	// copyInterval is how often frames are copied from the buffer, which must still hold them.
	copyInterval = time.Second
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
	// start and peak are frames' offsets. copied is that of the latest frame taken or passed over.
	start, peak, copied time.Duration
}

// Capture begins a clip with the buffered frames. start is the offset of the event's first frame.
func (b *Buffer) Capture(start time.Duration, tracks []int64) *Capture {
	c := &Capture{buffer: b, start: start, peak: start, openingEnd: start + afterStart, copied: math.MinInt64}
	c.copyFrames(tracks)
	return c
}

// Update follows the event, after each frame that is added to the buffer.
// tracks are the people concerned.
func (c *Capture) Update(peak time.Duration, tracks []int64) {
	c.peak = peak
	// In a crowd the buffer reaches back less far.
	past := c.buffer.past
	halfIsNew := len(past) > 0 && past[len(past)/2].offset > c.copied
	if halfIsNew || c.buffer.newest.offset-c.copied >= copyInterval {
		c.copyFrames(tracks)
	}
}

// Flush copies the frames that the buffer would drop for a frame at the given offset, after a gap in the stream.
func (c *Capture) Flush(next time.Duration, tracks []int64) {
	if next-c.buffer.newest.offset >= copyInterval {
		c.copyFrames(tracks)
	}
}

func (c *Capture) copyFrames(tracks []int64) {
	from := c.copied
	if from >= max(c.openingEnd, c.peak+afterPeak) {
		// Nothing is wanted until a new peak, and then the buffer has what led to it.
		return
	}
	if from > c.openingEnd {
		c.climax = slices.DeleteFunc(c.climax, func(f packedFrame) bool { return f.offset < c.peak-bufferLength })
	}
	for _, frame := range c.buffer.framesAfter(from) {
		frame.people = keepNearest(frame.people, tracks)
		switch {
		case frame.offset <= c.openingEnd:
			c.opening = append(c.opening, frame)
		case frame.offset <= c.peak+afterPeak && frame.offset >= c.peak-bufferLength:
			c.climax = append(c.climax, frame)
		}
		c.copied = frame.offset
	}
}

// keepNearest bounds an event's memory in a crowd. It keeps more than a clip shows, as who is concerned may change.
func keepNearest(people []packedPerson, tracks []int64) []packedPerson {
	limit := len(tracks) + 4*bystanders
	if len(people) <= limit {
		return people
	}
	main := slices.IndexFunc(people, func(p packedPerson) bool { return slices.Contains(tracks, p.track) })
	// Where nobody concerned is in view, there is no telling who is near.
	x, y := people[max(main, 0)].center()
	type candidate struct {
		index    int
		distance float64
	}
	candidates := make([]candidate, len(people))
	for i := range people {
		candidates[i] = candidate{i, -1}
		if !slices.Contains(tracks, people[i].track) {
			candidates[i].distance = people[i].distanceTo(x, y)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	kept := make([]packedPerson, limit)
	for i := range kept {
		kept[i] = people[candidates[i].index]
	}
	return kept
}

func (p *packedPerson) distanceTo(x, y float32) float64 {
	centerX, centerY := p.center()
	return math.Hypot(float64(centerX-x), float64(centerY-y))
}

// Snapshot returns the frames so far.
func (c *Capture) Snapshot(peak time.Duration, tracks []int64) *Snapshot {
	c.peak = peak
	c.copyFrames(tracks)
	return &Snapshot{
		header: c.buffer.header, step: c.buffer.step,
		frames: slices.Concat(c.opening, c.climax), start: c.start, peak: c.peak,
	}
}
