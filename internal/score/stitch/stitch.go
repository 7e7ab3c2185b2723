// Package stitch joins broken tracks into chains, which is known as tracklet stitching.
//
// A tracker gives up when a body changes shape at once or is lost for a while, and that is just what happens in a
// fall or a fight. The act network must remember who stood there a moment ago, so it follows chains, not tracks.
// A wrong join costs little: the network has learned that tracks sometimes pass to a neighbour.
package stitch

import (
	"math"
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// LongestGap is how long a chain waits for its person.
	LongestGap = 2 * time.Second
	// A new track resumes a chain that ended within a body's size of it, if it is this much smaller or larger at most.
	// Somebody on the ground can look much smaller.
	smallest, largest = 1.0 / 3, 2
	// sizeMemory is how long a body's size is remembered while it shrinks.
	sizeMemory = time.Second
	// maxWaiting bounds the chains that wait, and so the work for each new track.
	maxWaiting = 64
)

// None stands for no chain.
const None = -1

// Link says which chain a detection is in.
type Link struct {
	// Chain is an index below Stitcher.Len, or None for a detection without a track. Indices are reused.
	Chain int
	// New says that the chain starts here.
	New bool
	// AfterGap says that the chain goes on with another track, and that frames were missed between the two.
	AfterGap bool
}

type chain struct {
	open bool
	// slot is the intake's slot that the chain last had, and frame counts the frames up to that one.
	slot   int
	frame  int64
	seenAt time.Duration
	center pose.Vector
	size   float32
}

// Stitcher follows one camera's chains. The zero value is ready. Once warm, it does not allocate.
type Stitcher struct {
	chains []chain
	// bySlot is the chain of each of the intake's slots, if that chain still names the slot.
	bySlot        []int
	links         []Link
	waiting, free []int
	frame         int64
}

// Len is the number of chain indices in use.
func (s *Stitcher) Len() int { return len(s.chains) }

// Open reports whether a chain may still go on.
func (s *Stitcher) Open(chain int) bool { return s.chains[chain].open }

// Prefetch starts to bring what Update needs into the processor's cache.
func (s *Stitcher) Prefetch() {
	prefetch.Slice(s.chains)
	prefetch.Slice(s.bySlot)
	prefetch.Slice(s.links)
}

// Update returns a link for each person in the next frame. They are valid until the next call.
func (s *Stitcher) Update(frame *intake.Frame) []Link {
	s.frame++
	s.links = s.links[:0]
	// Unbroken tracks go first, so that no newcomer takes their chains.
	for i, person := range frame.People {
		link := Link{Chain: s.continued(person)}
		if link.Chain != None {
			s.see(link.Chain, frame, i)
		}
		s.links = append(s.links, link)
	}
	s.sortUnseen(frame)
	for i, person := range frame.People {
		if person.Slot != intake.NoSlot && s.links[i].Chain == None {
			s.links[i] = s.join(&frame.Detections[i].Skeleton)
			s.see(s.links[i].Chain, frame, i)
		}
	}
	return s.links
}

func (s *Stitcher) continued(person intake.Person) int {
	if person.Slot == intake.NoSlot || person.Fresh || person.Slot >= len(s.bySlot) {
		return None
	}
	if i := s.bySlot[person.Slot]; i != None && s.chains[i].open && s.chains[i].slot == person.Slot {
		return i
	}
	return None
}

func (s *Stitcher) see(index int, frame *intake.Frame, person int) {
	c, slot := &s.chains[index], frame.People[person].Slot
	for len(s.bySlot) <= slot {
		s.bySlot = append(s.bySlot, None)
	}
	s.bySlot[slot] = index
	center, size := measure(&frame.Detections[person].Skeleton)
	kept := 1 - float32(frame.At-c.seenAt)/float32(sizeMemory)
	*c = chain{open: true, slot: slot, frame: s.frame, seenAt: frame.At, center: center, size: max(size, kept*c.size)}
}

// sortUnseen lists the chains that wait, and closes those that have waited too long.
func (s *Stitcher) sortUnseen(frame *intake.Frame) {
	s.waiting = s.waiting[:0]
	s.free = s.free[:0]
	for i := range s.chains {
		c := &s.chains[i]
		if c.frame == s.frame {
			continue
		}
		if c.open && frame.At-c.seenAt <= LongestGap && len(s.waiting) < maxWaiting {
			s.waiting = append(s.waiting, i)
		} else {
			*c = chain{}
			s.free = append(s.free, i)
		}
	}
}

// join finds the nearest chain that a new track can resume, or starts one.
func (s *Stitcher) join(skeleton *pose.Skeleton) Link {
	center, size := measure(skeleton)
	best, nearest := None, float32(1)
	for _, i := range s.waiting {
		c := &s.chains[i]
		if c.frame == s.frame || size <= smallest*c.size || size >= largest*c.size {
			continue
		}
		distance := float32(math.Hypot(float64(center.X-c.center.X), float64(center.Y-c.center.Y))) / c.size
		if distance < nearest {
			best, nearest = i, distance
		}
	}
	if best != None {
		return Link{Chain: best, AfterGap: s.chains[best].frame < s.frame-1}
	}
	if last := len(s.free) - 1; last >= 0 {
		best, s.free = s.free[last], s.free[:last]
		return Link{Chain: best, New: true}
	}
	s.chains = append(s.chains, chain{})
	return Link{Chain: len(s.chains) - 1, New: true}
}

func measure(skeleton *pose.Skeleton) (center pose.Vector, size float32) {
	box, _ := skeleton.Extent()
	center.X, center.Y = box.Center()
	return center, max(box.Width(), box.Height())
}
