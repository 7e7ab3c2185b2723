package posefile

import (
	"slices"

	"github.com/skelwatch/skelwatch/pose"
)

// restartRun frames in a row make a stretch of video, rather than rows that are out of order.
const restartRun = 4

// restartWatch notices a table in which a second video follows the first, with frame numbers that start again.
// A table that lists one person after another starts again too, but under other ids.
type restartWatch struct {
	last label
	take string
	// rising counts the frames since the numbers last went back, and overlaid those of them that had their person.
	rising, overlaid int
	// line is where the numbers went back after a stretch of video, or 0.
	line int
}

// watchForRestart takes each person of the table before they are added.
func (t *csvTable) watchForRestart(frame label, d *pose.Detection) error {
	w, take := &t.restarts, t.rows.Cell(t.take)
	direction := frame.compare(w.last)
	if direction < 0 {
		w.line = 0
		if w.rising >= restartRun {
			w.line = t.rows.Line
		}
		if w.line > 0 && take != w.take && d.Tracked && !t.alreadyHolds(frame, d) {
			t.doubt("line %d: the frame numbers start again under %.40q: if that is another video, choose one with --source",
				w.line, take)
		}
		w.rising, w.overlaid = 0, 0
	}
	w.last, w.take = frame, take
	if direction == 0 {
		return nil
	}
	w.rising++
	if w.line > 0 && t.alreadyHolds(frame, d) {
		w.overlaid++
	}
	switch {
	case w.overlaid < restartRun:
		return nil
	case t.take >= 0:
		return t.haltf("line %d: the frame numbers start again, so the table holds several videos: "+
			"choose one with --source, such as %.40q, or add a column named video", w.line, take)
	}
	return t.haltf("line %d: the frame numbers start again, so the table holds several videos or people: "+
		"tell them apart by a column named video or person", w.line)
}

// alreadyHolds reports whether a frame that is held has somebody whom nothing tells from d.
func (r *reader) alreadyHolds(frame label, d *pose.Detection) bool {
	held := r.index[frame]
	return held != nil && slices.ContainsFunc(held.Detections, func(other pose.Detection) bool {
		return other.Tracked == d.Tracked && other.Track == d.Track
	})
}
