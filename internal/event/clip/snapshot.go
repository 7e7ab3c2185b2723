package clip

import (
	"cmp"
	"maps"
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
	lengths := map[int64]int{}
	for _, frame := range s.frames {
		for i := range frame.people {
			lengths[frame.people[i].track]++
		}
	}
	shown := map[int64]bool{}
	skeletons := 0
	for _, track := range tracks {
		shown[track] = true
		skeletons += lengths[track]
	}
	for _, track := range s.nearest(tracks) {
		if skeletons+lengths[track] <= maxSkeletons {
			shown[track] = true
			skeletons += lengths[track]
		}
	}

	stride := max(1, (skeletons+maxSkeletons-1)/maxSkeletons)
	clip := s.header
	clip.Frames = make([]Frame, 0, len(s.frames)/stride+3)
	// One block for everybody, with room for the start and the peak (BenchmarkEvent in the server's monitor).
	clip.block = spareBlocks.Get().(*[]Person)
	people := slices.Grow((*clip.block)[:0], skeletons/stride+3*len(shown))
	*clip.block = people
	for n, packed := range s.frames {
		if n%stride != 0 && packed.offset != s.start && packed.offset != s.peak {
			continue
		}
		frame := Frame{Number: packed.number, Offset: packed.offset}
		first := len(people)
		for i := range packed.people {
			if person := &packed.people[i]; shown[person.track] {
				people = append(people, person.unpack(s.step))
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

// nearest returns the others who came nearest to the main person. Before that one's track begins, nearness is to
// its first place, which finds the same person under an earlier id.
func (s *Snapshot) nearest(tracks []int64) []int64 {
	distances := map[int64]float64{}
	var x, y float32
	located := false
	for _, frame := range slices.Backward(s.frames) {
		main := slices.IndexFunc(frame.people, func(p packedPerson) bool { return p.track == tracks[0] })
		if main >= 0 {
			x, y = frame.people[main].center()
			located = true
		}
		if !located {
			continue
		}
		for i := range frame.people {
			other := &frame.people[i]
			distance := other.distanceTo(x, y)
			if least, seen := distances[other.track]; !seen || distance < least {
				distances[other.track] = distance
			}
		}
	}
	for _, track := range tracks {
		delete(distances, track)
	}
	others := slices.SortedFunc(maps.Keys(distances), func(a, b int64) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b))
	})
	return others[:min(len(others), bystanders)]
}
