// Package footage keeps a camera's skeletons as clips, for events and recordings, and exports clips as training data.
package footage

import (
	"math"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// Lead is how far an event's clip reaches back before its start.
	Lead = 3 * time.Second
	// longestClip is an event's clip at most, with its lead.
	longestClip = Lead + 12*time.Second
	// maxSightings and maxFrames bound a tape's memory under a crowd or an absurd frame rate.
	maxSightings = 20_000
	maxFrames    = 2000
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

// Tape holds a camera's last few seconds, from which an event's clip is cut.
type Tape struct {
	step      float32 // pixels
	frames    []tapeFrame
	sightings int
	holding   bool
}

// NewTape returns an empty tape.
func NewTape(resolution pose.Resolution) *Tape {
	return &Tape{step: float32(max(resolution.Width, resolution.Height)) / steps}
}

// Hold stops the tape from forgetting, for as long as an event goes on, or lets it again.
func (t *Tape) Hold(hold bool) { t.holding = hold }

// Add copies a frame's tracked people.
func (t *Tape) Add(frame *pose.Frame, result *pipeline.Result) {
	var people []sighting
	for !t.holding && len(t.frames) > 0 && (result.Time-t.frames[0].offset > Lead || t.sightings > maxSightings/2 || len(t.frames) > maxFrames/2) {
		people = t.frames[0].people
		t.sightings -= len(people)
		t.frames[0] = tapeFrame{}
		t.frames = t.frames[1:]
	}
	if len(t.frames) > 0 && (result.Time-t.frames[0].offset > longestClip || t.sightings > maxSightings || len(t.frames) > maxFrames) {
		return
	}
	if cap(people) < len(result.People) {
		people = make([]sighting, len(result.People))
	}
	people = people[:0]
	for i := range result.People {
		if person := &result.People[i]; person.Tracked {
			people = people[:len(people)+1]
			people[len(people)-1].pack(person, &frame.Detections[i].Skeleton, 1/t.step)
		}
	}
	t.sightings += len(people)
	t.frames = append(t.frames, tapeFrame{result.Frame, result.Time, people})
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
