// Package footage keeps a camera's skeletons as clips, for events and recordings, and exports clips as training data.
package footage

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// lead is how far an event's clip reaches back before its start.
	lead = 3 * time.Second
	// longestClip is an event's clip at most, with its lead.
	longestClip = lead + 12*time.Second
)

// Tape holds a camera's last few seconds, and all since those before an event that is going on.
type Tape struct {
	step   float32 // pixels
	recent reel
	event  reel // empty between events
	// shared counts the oldest frames of recent whose memory an event or a Take may hold too.
	shared int

	// Memory that each frame reuses.
	next        tapeFrame
	differences []byte
}

// NewTape returns an empty tape.
func NewTape(resolution pose.Resolution) *Tape {
	return &Tape{step: float32(max(resolution.Width, resolution.Height)) / steps}
}

// StartEvent begins a clip with the recent frames.
func (t *Tape) StartEvent() { t.event, t.shared = t.recent.clone(), len(t.recent.past) }

// EndEvent drops the clip.
func (t *Tape) EndEvent() { t.event = reel{} }

// Add copies a frame's tracked people.
func (t *Tape) Add(frame *pose.Frame, result *pipeline.Result) {
	t.next = tapeFrame{moment{result.Frame, result.Time}, t.next.people[:0]}
	for i := range result.People {
		if person := &result.People[i]; person.Tracked {
			t.next.people = append(t.next.people, newSighting(person, &frame.Detections[i].Skeleton, t.step))
		}
	}
	t.differences = appendDifferences(t.differences[:0], t.recent.newest.people, t.next.people)

	var dropped []byte
	for t.recent.exceeds(lead, result.Time) {
		if dropped = t.recent.dropOldest(); t.shared > 0 {
			dropped, t.shared = nil, t.shared-1
		}
	}
	if size := len(t.differences); cap(dropped) < size || cap(dropped) > 2*size {
		dropped = nil
	}
	differences := append(dropped[:0], t.differences...)
	t.recent.add(&t.next, differences)
	if t.event.started && !t.event.exceeds(longestClip, result.Time) {
		t.event.add(&t.next, differences)
		t.shared = len(t.recent.past)
	}
}
