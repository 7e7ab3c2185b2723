package footage

import (
	"cmp"
	"maps"
	"math"
	"slices"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

const (
	// maxSkeletons keeps a clip well within one message of the store.
	maxSkeletons = 2000
	bystanders   = 4
)

// Take is an event's frames up to some moment. It never changes, so any goroutine may cut it.
type Take struct {
	reel reel
	step float32
}

// Take returns the event's frames so far. It copies little.
func (t *Tape) Take() *Take { return &Take{t.event.clone(), t.step} }

// Cut returns the frames with the people of tracks, the first of whom
// is the subject, and with the few who came nearest to the subject.
func (t *Take) Cut(tracks []int64) []*pb.ClipFrame {
	taped, lengths := t.reel.frames(), map[int64]int{}
	for _, frame := range taped {
		for i := range frame.people {
			lengths[frame.people[i].track]++
		}
	}
	kept, room := map[int64]bool{}, maxSkeletons
	for _, track := range slices.Concat(tracks, nearest(taped, tracks)) {
		if !kept[track] && (lengths[track] <= room || len(kept) == 0) {
			kept[track], room = true, room-lengths[track]
		}
	}
	frames := make([]*pb.ClipFrame, len(taped))
	for n, frame := range taped {
		frames[n] = &pb.ClipFrame{Number: frame.number, Seconds: frame.offset.Seconds()}
		for i := range frame.people {
			if kept[frame.people[i].track] {
				frames[n].People = append(frames[n].People, frame.people[i].message(t.step))
			}
		}
	}
	return frames
}

// nearest returns the others who came nearest to the subject. Before the subject's track
// begins, nearness is to its first place, which finds the same person under an earlier id.
func nearest(taped []tapeFrame, tracks []int64) []int64 {
	distances := map[int64]float64{}
	var x, y float64
	for _, frame := range slices.Backward(taped) {
		if i := slices.IndexFunc(frame.people, func(s sighting) bool { return s.track == tracks[0] }); i >= 0 {
			x, y = frame.people[i].middle()
		} else if x == 0 && y == 0 {
			continue
		}
		for i := range frame.people {
			other := &frame.people[i]
			otherX, otherY := other.middle()
			distance := math.Hypot(otherX-x, otherY-y)
			if nearest, seen := distances[other.track]; (!seen || distance < nearest) && !slices.Contains(tracks, other.track) {
				distances[other.track] = distance
			}
		}
	}
	others := slices.SortedFunc(maps.Keys(distances), func(a, b int64) int { return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a, b)) })
	return others[:min(len(others), bystanders)]
}
