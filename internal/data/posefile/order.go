package posefile

import (
	"fmt"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/pose"
)

const (
	// maxHeld frames and people are held before a file that has been in frame order so far starts to stream.
	maxHeld = 60_000
	// A video may leave out maxAbsent frames, most of a day's, and absentPerFrame more for each that it has.
	maxAbsent      = 2_000_000
	absentPerFrame = 1000
	// Below this many frames a second, a video that keeps only every few frames is warned of.
	fewestPerSecond = 4
)

// order turns the frames of a file, in whatever order they come, into a rising sequence without gaps.
type order struct {
	yield func(pose.Frame) bool

	held    []*heldFrame
	index   map[label]*heldFrame
	current *heldFrame
	// heldCount counts the frames and people that have been held, up to holdLimit.
	heldCount, holdLimit int
	disordered           bool
	// wild is a frame number that was far beyond the one before, and tamed the number that it was given.
	wild, tamed label

	// streaming starts with the first release. From then on no frame may go back.
	streaming bool
	// ranked frames are numbered by their order, as their names hold no numbers to go by.
	ranked bool
	// stride is the step between the numbers of a file that keeps every few frames, or else 1.
	stride int64
	// last is the label of the last frame that was released, and previous that frame.
	last     label
	previous pose.Frame
	// released counts the file's frames that were yielded, and absent the numbers that it left out.
	released, absent int64
}

type heldFrame struct {
	label label
	pose.Frame
	// moment is the frame's time as the file gives it, if timed is set.
	moment float64
	timed  bool
	// These are what pose.Clock made of its time.
	inDoubt, followsStray bool
	// rivals has each person's skeleton in the rival layout, until the layout is settled.
	rivals []pose.Skeleton
}

// frame makes l the frame to which people are added.
func (r *reader) frame(l label) error {
	if l.number > pose.MaxFrameNumber {
		return r.haltf("frame number %v is above the limit of %d", l, int64(pose.MaxFrameNumber))
	}
	l = r.tame(l)
	if r.current != nil && r.current.label == l {
		return nil
	}
	if r.streaming || (r.heldCount > r.holdLimit && !r.disordered && (!r.video.kind.byTrack || r.oneTrack())) {
		if err := r.releaseBefore(l); err != nil {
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
	r.current = held
	r.index[l] = held
	r.held = append(r.held, held)
	r.heldCount++
	return nil
}

// releaseBefore releases the held frames, which the frame labelled l must follow.
func (r *reader) releaseBefore(l label) error {
	if r.current != nil {
		r.last = r.current.label
	}
	if l.compare(r.last) <= 0 || (!r.ranked && r.streaming && l.prefix != r.last.prefix) {
		return fmt.Errorf("frame %v is out of order: it follows frame %v, and a long or live input must stay in "+
			"frame order", l, r.last)
	}
	return r.release()
}

// tame gives one frame number that is far beyond the one before it the place that follows that one.
// A second such number in a row is left as it is.
func (r *reader) tame(l label) label {
	before := r.last
	if r.current != nil {
		before = r.current.label
	}
	switch {
	case r.wild.number > 0 && l == r.wild:
		return r.tamed
	case l.number-before.number <= maxAbsent || l.prefix != before.prefix || r.heldCount == 0:
		return l
	case r.video.kind.byTrack || r.disordered || r.wild.number > 0 && before == r.tamed:
		return l
	}
	r.wild = l
	r.tamed = label{prefix: l.prefix, number: before.number + 1}
	if low := l.number & math.MaxUint32; low >= before.number && low-before.number <= absentPerFrame {
		r.tamed.number = low // Only its upper 32 bits are wrong.
	}
	r.doubt("frame number %v is far beyond the %v before it, and is taken as %v", l, before, r.tamed)
	return r.tamed
}

func (r *reader) oneTrack() bool {
	return r.video.kind.format == paperFormat && len(r.video.files) == 1
}

func (r *reader) hold(d *pose.Detection) error {
	if len(r.current.Detections) == pose.MaxDetections {
		return r.haltf("frame %v has more than %d people, which is the limit", r.current.label, pose.MaxDetections)
	}
	r.current.Detections = append(r.current.Detections, *d)
	if r.rival != nil {
		r.current.rivals = append(r.current.rivals, r.rivalSkeleton)
	}
	r.heldCount++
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
	for i, held := range r.held {
		held.Number = held.label.number
		if r.ranked {
			held.Number = r.released + int64(i)
		}
	}
	if !r.streaming {
		r.surveyTimes()
		r.findStride()
	}
	for _, held := range r.held {
		r.stamp(held)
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
	count := len(r.held)
	first, last := r.held[0].label, r.held[count-1].label
	r.ranked = first.prefix != last.prefix || slices.ContainsFunc(r.held, func(f *heldFrame) bool { return f.label.stamp })
	if r.ranked && !first.stamp && !last.stamp {
		r.video.warn(fmt.Errorf("%s: the images %v to %v are not one numbered series, so they are numbered in the "+
			"order of their names", r.video.place(), first, last))
	}
	if !r.ranked && count > 2 && last.number-r.held[count-2].label.number > maxAbsent {
		r.fault(fmt.Errorf("%s: frame number %v is far beyond all others", r.video.place(), last))
		r.held = r.held[:count-1]
	}
}

// findStride notices a file that keeps only every few frames. The frames between were not looked at,
// so they are not empty ones.
func (r *reader) findStride() {
	const fewestSteps = 3
	steps := make([]int64, len(r.held)-1)
	for i := range steps {
		steps[i] = r.held[i+1].Number - r.held[i].Number
	}
	slices.Sort(steps)
	if len(steps) < fewestSteps || r.video.kind.format == paperFormat {
		return
	}
	median := steps[len(steps)/2]
	// Most steps are the shortest, or one longer where the rates do not divide.
	if steps[0] > 1 && median <= steps[0]+1 {
		r.stride = median
	}
	if rate := r.video.FPS / float64(median); median > 1 && rate < fewestPerSecond {
		r.doubt("it has about one frame in %d, which at %g frame numbers a second is %.2g a second, so quick "+
			"movements are missed: keep more frames, or correct --fps", median, r.video.FPS, rate)
	}
}

// emit yields a frame, after an empty one for each that the file left out before it.
func (r *reader) emit(held *heldFrame) error {
	frame := held.Frame
	r.dropFaultyPeople(&frame)
	r.reportFaults()
	if r.released > 0 {
		if err := r.emitAbsent(held); err != nil {
			return err
		}
	}
	r.last = held.label
	r.previous = pose.Frame{Number: frame.Number, Time: frame.Time}
	r.released++
	if !r.yield(frame) {
		return halt{errEnough}
	}
	return nil
}

// emitAbsent yields the empty frames between the previous one and next.
func (r *reader) emitAbsent(next *heldFrame) error {
	from := r.previous
	step := next.Number - from.Number
	r.absent += step - 1
	if r.absent > maxAbsent+absentPerFrame*r.released {
		return halt{fmt.Errorf("%s: frame number %d follows %d: more than %d frames would be empty, which is the limit",
			r.video.place(), next.Number, from.Number, maxAbsent)}
	}
	for offset := r.stride; offset+r.stride/2 < step; offset += r.stride {
		empty := pose.Frame{Number: from.Number + offset, Time: r.timeBetween(&from, next, offset)}
		if !r.yield(empty) {
			return halt{errEnough}
		}
	}
	return nil
}

func (r *reader) dropFaultyPeople(frame *pose.Frame) {
	for i := len(frame.Detections) - 1; i >= 0; i-- {
		d := &frame.Detections[i]
		for k := range d.Skeleton {
			// The survey has seen the negative confidences, which say no more than that a joint is missing.
			d.Skeleton[k].Confidence = max(d.Skeleton[k].Confidence, 0)
		}
		if frame.SameTrack(i) >= 0 {
			r.fault(fmt.Errorf("%s: frame %d has track id %d twice", r.video.place(), frame.Number, d.Track))
			frame.Detections = slices.Delete(frame.Detections, i, i+1)
		}
	}
	if r.survey.units == pixels {
		return
	}
	if err := frame.Validate(); err != nil {
		r.fault(fmt.Errorf("%s: frame %d: %w", r.video.place(), frame.Number, err))
		frame.Detections = nil
	}
}

// frameEnds tells the reader that the current frame is whole, so that a live consumer need not wait for the next.
func (r *reader) frameEnds() error {
	if !r.video.Live() {
		return nil
	}
	r.current = nil
	return r.release()
}
