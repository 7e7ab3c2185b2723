package intake

import (
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// Lengths are in body sizes.
const (
	// Nobody moves further than jumpSlack plus topSpeed a second. A sprinter makes 6 and a racing cyclist 9.
	jumpSlack = 0.35
	topSpeed  = 12
	// A move of swapDistance is a jump too if it ends swapRatio times nearer to where another track just was.
	swapDistance = 0.2
	swapRatio    = 4
	// sizeKept is how much of a body's size is remembered in the next frame, in which it may be half hidden.
	sizeKept = 0.98

	// The sender's ids are replaced after unstableJumps. One is forgiven for each jumpForgiven of a person in view.
	unstableJumps = 3
	jumpForgiven  = 5 * time.Second
)

// lastSeen is a track's last skeleton.
type lastSeen struct {
	skeleton pose.Skeleton
	center   pose.Vector
	size     float32
}

// restartJumpedTracks marks as Fresh the sender's tracks that have passed to another person,
// and reports whether that happens so often that the ids are worthless.
func (in *Intake) restartJumpedTracks() (unstable bool) {
	people, jumped := in.frame.People, false
	in.boxes = in.boxes[:0]
	for i := range people {
		var box pose.Box
		if person := &people[i]; person.Slot != NoSlot && in.keys[i].fromSender {
			skeleton := &in.frame.Detections[i].Skeleton
			box, _ = skeleton.Extent()
			if !person.Fresh && in.hasJumped(person.Slot, skeleton, box) {
				person.Fresh = true
				jumped = true
			}
			in.jumpDebt -= min(in.frame.Elapsed, longestGap)
		}
		in.boxes = append(in.boxes, box)
	}
	// Only now are the last skeletons replaced, as each person above was compared with all of them.
	for i := range people {
		if person := &people[i]; person.Slot != NoSlot && in.keys[i].fromSender {
			in.slots.states[person.Slot].remember(&in.frame.Detections[i].Skeleton, in.boxes[i], person.Fresh)
		}
	}
	in.jumpDebt = max(in.jumpDebt, 0)
	if jumped {
		in.jumpDebt += jumpForgiven
	}
	return in.jumpDebt > (unstableJumps-1)*jumpForgiven
}

func (s *slotState) remember(skeleton *pose.Skeleton, box pose.Box, fresh bool) {
	if fresh {
		s.last.size = 0
		s.stillness.started = false
	}
	s.last.skeleton = *skeleton
	s.last.center.X, s.last.center.Y = box.Center()
	s.last.size = max(box.Width(), box.Height(), sizeKept*s.last.size)
}

func (in *Intake) hasJumped(slot int, skeleton *pose.Skeleton, box pose.Box) bool {
	state := &in.slots.states[slot]
	size := max(state.last.size, box.Width(), box.Height())
	x, y := box.Center()
	// Nearly every call ends here. The box also moves when joints come and go, so it only rules jumps out.
	if abs(x-state.last.center.X)+abs(y-state.last.center.Y) < swapDistance*size {
		return false
	}
	distance, ok := displacement(&state.last.skeleton, skeleton)
	if !ok {
		distance = length(x-state.last.center.X, y-state.last.center.Y) - size
	}
	if distance > (jumpSlack+topSpeed*float32(state.unseenFor.Seconds()))*size {
		return true
	}
	// On a slow camera, people do step to where another was.
	return distance > swapDistance*size && state.unseenFor < shortestGap/4 && in.fitsAnother(slot, skeleton, distance)
}

// fitsAnother reports whether a skeleton that has moved so far continues another of the sender's tracks far better.
func (in *Intake) fitsAnother(slot int, skeleton *pose.Skeleton, distance float32) bool {
	for other, key := range in.slots.keys {
		if other == slot || !key.fromSender {
			continue
		}
		last := &in.slots.states[other].last.skeleton
		if nearer, ok := displacement(last, skeleton); ok && swapRatio*nearer < distance && SamePlace(last, skeleton) {
			return true
		}
	}
	return false
}

// displacement is how far the joints that two skeletons share have moved together. It is not ok if they share none.
func displacement(from, to *pose.Skeleton) (distance float32, ok bool) {
	var x, y, shared float32
	for i := range from {
		if a, b := &from[i], &to[i]; a.Present() && b.Present() {
			x += b.X - a.X
			y += b.Y - a.Y
			shared++
		}
	}
	return length(x, y) / max(shared, 1), shared > 0
}
