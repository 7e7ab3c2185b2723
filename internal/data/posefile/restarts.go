package posefile

import (
	"slices"

	"github.com/skelwatch/skelwatch/pose"
)

// restartRun frames in a row make a stretch of video, rather than rows that are out of order.
const restartRun = 4

// restartWatch notices a file in which a second video follows the first, with frame numbers that start again.
// A file that lists one person after another starts again too, but under other ids.
type restartWatch struct {
	last label
	take string
	// rising counts the frames since the numbers last went back, and overlaid those of them that had their person.
	rising, overlaid int
	// line is where the numbers went back after a stretch of video, or 0.
	line   int
	warned bool
}

// observe takes each person of a file, on a line or in an entry. It asks held whether their frame already
// has them only after the numbers have gone back.
// It reports whether a second video is being laid over the first.
func (w *restartWatch) observe(frame label, line int, held func() bool) bool {
	direction := frame.compare(w.last)
	w.last = frame
	if direction == 0 {
		return false
	}
	if direction < 0 {
		w.line = 0
		if w.rising >= restartRun {
			w.line = line
		}
		w.rising, w.overlaid = 0, 0
	}
	w.rising++
	if w.line > 0 && held() {
		w.overlaid++
	}
	return w.overlaid >= restartRun
}

// watchForRestart takes each person of the table before they are added.
func (t *csvTable) watchForRestart(frame label, d *pose.Detection) error {
	w, take := &t.restarts, t.rows.Cell(t.take)
	held := func() bool { return t.alreadyHolds(frame, d) }
	wentBack := frame.compare(w.last) < 0
	overlaid := w.observe(frame, t.rows.Line, held)
	if wentBack && w.line > 0 && take != w.take && d.Tracked && !held() {
		t.doubt("line %d: the frame numbers start again under %.40q: if that is another video, choose one with --source",
			w.line, take)
	}
	w.take = take
	switch {
	case !overlaid:
		return nil
	case t.take >= 0:
		return t.haltf("line %d: the frame numbers start again, so the table holds several videos: "+
			"choose one with --source, such as %.40q, or add a column named video", w.line, take)
	}
	return t.haltf("line %d: the frame numbers start again, so the table holds several videos or people: "+
		"tell them apart by a column named video or person", w.line)
}

// warnOfRestart takes each person of a JSON file before they are added. It only warns, because such a file
// may list people without ids one after another.
func (r *reader) warnOfRestart(d *pose.Detection) {
	w, frame := &r.restarts, r.current.label
	held := func() bool { return r.alreadyHolds(frame, d) }
	if w.warned || frame == w.last || !w.observe(frame, r.json.n, held) {
		return
	}
	w.warned = true
	r.doubt("%s %d: the frame numbers start again, and what follows is laid over the earlier frames: "+
		"if it is another video, give it a file of its own", r.json.unit, w.line)
}

// alreadyHolds reports whether a frame that is held has somebody whom nothing tells from d.
func (r *reader) alreadyHolds(frame label, d *pose.Detection) bool {
	held := r.index[frame]
	return held != nil && slices.ContainsFunc(held.Detections, func(other pose.Detection) bool {
		return other.Tracked == d.Tracked && other.Track == d.Track
	})
}
