package clip

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"
)

// maxSkeletons keeps a clip well within one message of the store.
const maxSkeletons = 2000

// Snapshot is an event's frames up to some moment. It never changes, so any goroutine may cut it.
type Snapshot struct {
	header      Clip
	step        float32
	frames      []packedFrame
	start, peak time.Duration
}

// Cut returns a clip with all the people of tracks, the first of whom is the main one, and, as far as there is room,
// the few who came nearest to that one. If the people concerned do not fit, frames are left out evenly.
func (s *Snapshot) Cut(tracks []int64) *Clip {
	shown, skeletons := s.choose(tracks)
	stride := max(1, (skeletons+maxSkeletons-1)/maxSkeletons)
	clip := s.header
	clip.Frames = make([]Frame, 0, len(s.frames)/stride+3)
	// One block for everybody (BenchmarkEvent in the server's monitor).
	clip.block = spareBlocks.Get().(*[]Person)
	people := slices.Grow((*clip.block)[:0], skeletons)
	*clip.block = people
	for n, packed := range s.frames {
		if n%stride != 0 && packed.offset != s.start && packed.offset != s.peak {
			continue
		}
		frame := Frame{Number: packed.number, Offset: packed.offset}
		first := len(people)
		for i := range packed.people {
			if person := &packed.people[i]; slices.Contains(shown, person.track) {
				people = people[:len(people)+1]
				person.unpack(&people[len(people)-1], s.step)
			}
		}
		if len(people) > first {
			frame.People = slices.Clip(people[first:])
		}
		clip.Frames = append(clip.Frames, frame)
	}
	return &clip
}

var spareBlocks = sync.Pool{New: func() any { return new([]Person) }}

// Release lets a later Cut reuse the memory of the clip's people, and empties the clip. It may be left out, or be
// called on nil.
func (c *Clip) Release() {
	if c != nil && c.block != nil {
		spareBlocks.Put(c.block)
		c.block = nil
		c.Frames = nil
	}
}

// appearance is how one track appears in a snapshot.
type appearance struct {
	track     int64
	skeletons int
	// nearest is the least squared distance from the main person.
	nearest int64
}

// choose returns the tracks to show, and the number of their skeletons.
func (s *Snapshot) choose(tracks []int64) (shown []int64, skeletons int) {
	var others []appearance
	for _, a := range s.appearances(tracks[0]) {
		if slices.Contains(tracks, a.track) {
			skeletons += a.skeletons
		} else if a.nearest < math.MaxInt64 {
			others = append(others, a)
		}
	}
	slices.SortFunc(others, func(a, b appearance) int {
		return cmp.Or(cmp.Compare(a.nearest, b.nearest), cmp.Compare(a.track, b.track))
	})
	shown = slices.Clone(tracks)
	for _, a := range others[:min(len(others), bystanders)] {
		if skeletons+a.skeletons <= maxSkeletons {
			shown = append(shown, a.track)
			skeletons += a.skeletons
		}
	}
	return shown, skeletons
}

// appearances describes every track. Before the main person's track begins, nearness is to its first place,
// which finds the same person under an earlier id. After it ends, nobody is near.
func (s *Snapshot) appearances(main int64) (all []appearance) {
	indices := map[int64]int{}
	var center *gridPoint
	for _, frame := range slices.Backward(s.frames) {
		for i := range frame.people {
			if frame.people[i].track == main {
				center = &frame.people[i].center
			}
		}
		for i := range frame.people {
			person := &frame.people[i]
			index, seen := indices[person.track]
			if !seen {
				index = len(all)
				indices[person.track] = index
				all = append(all, appearance{track: person.track, nearest: math.MaxInt64})
			}
			a := &all[index]
			a.skeletons++
			if center != nil {
				a.nearest = min(a.nearest, person.center.squaredDistance(*center))
			}
		}
	}
	return all
}
