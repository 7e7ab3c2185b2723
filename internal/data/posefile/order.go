package posefile

import (
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/pose"
)

const (
	// maxHeld frames and people are held before a file that has been in frame order so far starts to stream.
	maxHeld = 60_000
	// A video may leave out maxAbsent frames, most of a day's, and absentPerFrame more for each that it has.
	maxAbsent      = 2_000_000
	absentPerFrame = 1000
)

// order turns the frames of a file, in whatever order they come, into a rising sequence without gaps.
type order struct {
	yield func(pose.Frame) bool

	held       []*heldFrame
	index      map[label]*heldFrame
	current    *heldFrame
	weight     int
	disordered bool

	// streaming starts with the first release. From then on no frame may go back.
	streaming bool
	// ranked frames are numbered by their order, as their names hold no numbers to go by.
	ranked bool
	last   label
	// next is the number of the next frame to yield, once one has been.
	next, yielded, absent int64
}

type heldFrame struct {
	label label
	pose.Frame
}

// frame makes l the frame to which people are added.
func (r *reader) frame(l label) error {
	if r.current != nil && r.current.label == l {
		return nil
	}
	if l.number > pose.MaxFrameNumber {
		return r.haltf("frame number %v is above the limit of %d", l, int64(pose.MaxFrameNumber))
	}
	if r.streaming || (r.weight > maxHeld && !r.disordered && (!r.video.kind.byTrack || r.oneTrack())) {
		if r.current != nil {
			r.last = r.current.label
		}
		if l.compare(r.last) <= 0 || (!r.ranked && r.streaming && l.prefix != r.last.prefix) {
			return fmt.Errorf("frame %v is out of order: it follows frame %v, and a long or live input must stay in frame order", l, r.last)
		}
		if err := r.release(); err != nil {
			return err
		}
	}
	if r.current != nil && l.compare(r.current.label) < 0 {
		r.disordered = true
	}
	if held := r.index[l]; held != nil {
		r.current = held
		return nil
	}
	held := &heldFrame{label: l}
	if r.current != nil && len(r.current.Detections) > 1 {
		held.Detections = make([]pose.Detection, 0, len(r.current.Detections))
	}
	r.current, r.index[l], r.held = held, held, append(r.held, held)
	r.weight++
	return nil
}

func (r *reader) oneTrack() bool {
	return r.video.kind.format == paperFormat && len(r.video.files) == 1
}

func (r *reader) hold(d *pose.Detection) error {
	if len(r.current.Detections) == pose.MaxDetections {
		return r.haltf("frame %v has more than %d people, which is the limit", r.current.label, pose.MaxDetections)
	}
	r.current.Detections = append(r.current.Detections, *d)
	r.weight++
	r.good++
	return nil
}

// release yields the held frames. The first that hold people are the ones surveyed.
func (r *reader) release() error {
	if len(r.held) == 0 {
		r.reportFaults()
		return nil
	}
	if !r.streaming {
		r.arrange()
	}
	if err := r.surveyHeld(); err != nil {
		return halt{err}
	}
	r.streaming = true
	for i, held := range r.held {
		r.held[i] = nil
		delete(r.index, held.label)
		if err := r.emit(held); err != nil {
			return err
		}
	}
	r.held = r.held[:0]
	r.reportFaults()
	return nil
}

// arrange sorts the frames first held and decides how they are numbered.
func (r *reader) arrange() {
	slices.SortFunc(r.held, func(a, b *heldFrame) int { return a.label.compare(b.label) })
	first, last := r.held[0].label, r.held[len(r.held)-1].label
	r.ranked = first.prefix != last.prefix || slices.ContainsFunc(r.held, func(f *heldFrame) bool { return f.label.stamp })
	if r.ranked && !first.stamp && !last.stamp {
		r.video.warn(fmt.Errorf("%s: the images %v to %v are not one numbered series, so they are numbered in the order of their names", r.video.place(), first, last))
	}
	if n := len(r.held); r.video.kind.byTrack && n > 2 && last.number-r.held[n-2].label.number > maxAbsent && len(r.held[n-1].Detections) == 1 {
		r.fault(fmt.Errorf("%s: track %d: frame number %v is far beyond all others", r.video.place(), r.held[n-1].Detections[0].Track, last))
		r.held = r.held[:n-1]
	}
}

// emit yields a frame, after an empty one for each that the file left out before it.
func (r *reader) emit(held *heldFrame) error {
	frame := held.Frame
	switch frame.Number = held.label.number; {
	case r.ranked:
		frame.Number = r.next
	case r.yielded == 0:
		r.next = frame.Number
	}
	if r.absent += frame.Number - r.next; r.absent > maxAbsent+absentPerFrame*r.yielded {
		return halt{fmt.Errorf("%s: frame number %d follows %d: more than %d frames would be empty, which is the limit", r.video.place(), frame.Number, r.next-1, maxAbsent)}
	}
	r.survey.apply(&frame, r.video.Resolution)
	for i := len(frame.Detections) - 1; i > 0; i-- {
		if frame.SameTrack(i) >= 0 {
			r.fault(fmt.Errorf("%s: frame %d has track id %d twice", r.video.place(), frame.Number, frame.Detections[i].Track))
			frame.Detections = slices.Delete(frame.Detections, i, i+1)
		}
	}
	if r.survey.units != pixels {
		if err := frame.Validate(); err != nil {
			r.fault(fmt.Errorf("%s: frame %d: %w", r.video.place(), frame.Number, err))
			frame.Detections = nil
		}
	}
	r.reportFaults()
	for ; r.next < frame.Number; r.next++ {
		if !r.yield(pose.Frame{Number: r.next}) {
			return halt{errEnough}
		}
	}
	r.last, r.next, r.yielded = held.label, r.next+1, r.yielded+1
	if !r.yield(frame) {
		return halt{errEnough}
	}
	return nil
}

// frameEnds tells the reader that the current frame is whole, so that a live consumer need not wait for the next.
func (r *reader) frameEnds() error {
	if !r.video.Live() {
		return nil
	}
	r.current = nil
	return r.release()
}
