package intake

import (
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

// trackKey identifies a track.
type trackKey struct {
	track int64
	// fromSender tells the sender's ids from the tracker's.
	fromSender bool
}

// vacant is the key of a free slot, and of a detection that gets no slot.
var vacant = trackKey{track: tracker.None}

// identify gives each detection its sender's id or the tracker's, and the key by which it finds its slot.
func (in *Intake) identify() {
	detections := in.frame.Detections
	labels := in.runTracker(detections)
	in.frame.People = in.frame.People[:0]
	in.keys = in.keys[:0]
	for i := range detections {
		detection := &detections[i]
		key := trackKey{track: detection.Track, fromSender: in.usesSenderID(detection)}
		fresh := false
		if !key.fromSender {
			key.track, fresh = labels[0].Track, labels[0].Fresh
			labels = labels[1:]
			if in.sawIDs {
				key.track = -key.track // so that ours and the sender's cannot be confused
			}
		}
		person := Person{Track: key.track, Tracked: key.fromSender, Slot: NoSlot, Fresh: fresh}
		if !hasJoints(&detection.Skeleton) {
			key = vacant
		}
		person.Tracked = person.Tracked || key != vacant
		in.frame.People = append(in.frame.People, person)
		in.keys = append(in.keys, key)
	}
}

func (in *Intake) usesSenderID(detection *pose.Detection) bool {
	return detection.Tracked && !in.config.Retrack
}

// runTracker returns a label for each detection that has no id of the sender's.
func (in *Intake) runTracker(detections []pose.Detection) []tracker.Label {
	if len(detections) == 0 && in.pace.betweenEstimates(in.frame.At) {
		return nil
	}
	withIDs := 0
	for i := range detections {
		if in.usesSenderID(&detections[i]) {
			withIDs++
		}
	}
	untracked := detections
	if withIDs > 0 {
		in.sawIDs = true
		in.untracked = in.untracked[:0]
		for i := range detections {
			if !in.usesSenderID(&detections[i]) {
				in.untracked = append(in.untracked, detections[i])
			}
		}
		untracked = in.untracked
	}
	if in.tracker == nil {
		if len(untracked) == 0 {
			return nil
		}
		in.tracker = tracker.New(tracker.Config{})
	}
	return in.tracker.Update(in.frame.At, untracked)
}

func hasJoints(skeleton *pose.Skeleton) bool {
	for i := range skeleton {
		if skeleton[i].Present() {
			return true
		}
	}
	return false
}
