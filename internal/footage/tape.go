// Package footage keeps a camera's skeletons as clips, for events and recordings, and exports clips as training data.
package footage

import (
	"math"
	"slices"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// lead is how far an event's clip reaches back before its start.
	lead = 3 * time.Second
	// longestClip is an event's clip at most, with its lead.
	longestClip = lead + 12*time.Second
	// These bound a tape's memory, for each second, under a crowd or an absurd frame rate.
	maxSightingRate = 2500
	maxFrameRate    = 120
	// steps is how many positions a tape tells apart along the image's longer side.
	steps   = 8192
	missing = math.MinInt16
)

// sighting is one person in one frame, in a third of a Skeleton's bytes, because every camera holds hundreds.
type sighting struct {
	track  int64
	score  float32 // NaN when not scored
	joints [pose.Joints][2]int16
}

type tapeFrame struct {
	number int64
	offset time.Duration
	people []sighting
}

// reel is a run of frames.
type reel struct {
	frames    []tapeFrame
	sightings int
}

func (r *reel) add(frame tapeFrame) {
	r.frames, r.sightings = append(r.frames, frame), r.sightings+len(frame.people)
}

// exceeds reports whether the reel reaches back further than length from now, or has more frames or people than such a length should.
func (r *reel) exceeds(length, now time.Duration) bool {
	if len(r.frames) == 0 {
		return false
	}
	seconds := int(length / time.Second)
	return now-r.frames[0].offset > length || len(r.frames) > seconds*maxFrameRate || r.sightings > seconds*maxSightingRate
}

// Tape holds a camera's last few seconds, and all since those before an event that is going on.
type Tape struct {
	step   float32 // pixels
	recent reel
	event  reel // empty between events; shares its people with recent
}

// NewTape returns an empty tape.
func NewTape(resolution pose.Resolution) *Tape {
	return &Tape{step: float32(max(resolution.Width, resolution.Height)) / steps}
}

// StartEvent begins a clip with the recent frames.
func (t *Tape) StartEvent() { t.event = reel{slices.Clone(t.recent.frames), t.recent.sightings} }

// EndEvent drops the clip.
func (t *Tape) EndEvent() { t.event = reel{} }

// Add copies a frame's tracked people.
func (t *Tape) Add(frame *pose.Frame, result *pipeline.Result) {
	var people []sighting
	for r := &t.recent; r.exceeds(lead, result.Time); {
		people, r.frames[0] = r.frames[0].people, tapeFrame{}
		r.frames, r.sightings = r.frames[1:], r.sightings-len(people)
	}
	inEvent := len(t.event.frames) > 0
	if inEvent || cap(people) < len(result.People) {
		people = make([]sighting, len(result.People))
	}
	people = people[:0]
	for i := range result.People {
		if person := &result.People[i]; person.Tracked {
			people = people[:len(people)+1]
			people[len(people)-1].pack(person, &frame.Detections[i].Skeleton, 1/t.step)
		}
	}
	added := tapeFrame{result.Frame, result.Time, people}
	t.recent.add(added)
	if inEvent && !t.event.exceeds(longestClip, result.Time) {
		t.event.add(added)
	}
}

func (s *sighting) pack(person *pipeline.Person, skeleton *pose.Skeleton, scale float32) {
	s.track, s.score = person.Track, person.Score
	if !person.Scored {
		s.score = float32(math.NaN())
	}
	for j := range skeleton {
		joint := &skeleton[j]
		x, y := joint.X*scale, joint.Y*scale
		// A joint that does not fit is four images away from the picture.
		if joint.Present() && x*x+y*y < math.MaxInt16*math.MaxInt16 {
			s.joints[j] = [2]int16{int16(x), int16(y)}
		} else {
			s.joints[j][0] = missing
		}
	}
}

func (s *sighting) skeleton(step float32) (skeleton pose.Skeleton) {
	for j, joint := range s.joints {
		if joint[0] != missing {
			skeleton[j] = pose.Joint{X: float32(joint[0]) * step, Y: float32(joint[1]) * step, Confidence: 1}
		}
	}
	return skeleton
}

func (s *sighting) message(step float32) *pb.ClipPerson {
	person := &pb.ClipPerson{Track: s.track, Joints: wire.Joints(s.skeleton(step))}
	if !math.IsNaN(float64(s.score)) {
		person.Score = new(s.score)
	}
	return person
}
