package footage

import (
	"math"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// steps is how many positions a tape tells apart along the image's longer side.
	steps   = 8192
	missing = math.MinInt16
)

// sighting is one person in one frame. Its coordinates are in steps.
type sighting struct {
	track       int64
	score       float32 // NaN when not scored
	coordinates [2 * pose.Joints]int16
}

func newSighting(person *pipeline.Person, skeleton *pose.Skeleton, step float32) sighting {
	s, scale := sighting{track: person.Track, score: person.Score}, 1/step
	if !person.Scored {
		s.score = float32(math.NaN())
	}
	for j := range skeleton {
		joint := &skeleton[j]
		x, y := joint.X*scale, joint.Y*scale
		// A joint that does not fit is four images away from the picture.
		if joint.Present() && x*x+y*y < math.MaxInt16*math.MaxInt16 {
			s.coordinates[2*j], s.coordinates[2*j+1] = int16(x), int16(y)
		} else {
			s.coordinates[2*j] = missing
		}
	}
	return s
}

func (s *sighting) skeleton(step float32) (skeleton pose.Skeleton) {
	for j := range skeleton {
		if x, y := s.coordinates[2*j], s.coordinates[2*j+1]; x != missing {
			skeleton[j] = pose.Joint{X: float32(x) * step, Y: float32(y) * step, Confidence: 1}
		}
	}
	return skeleton
}

func (s *sighting) middle() (x, y float64) {
	skeleton := s.skeleton(1)
	box, _ := skeleton.Extent()
	middleX, middleY := box.Center()
	return float64(middleX), float64(middleY)
}

func (s *sighting) message(step float32) *pb.ClipPerson {
	person := &pb.ClipPerson{Track: s.track, Joints: wire.Joints(s.skeleton(step))}
	if !math.IsNaN(float64(s.score)) {
		person.Score = new(s.score)
	}
	return person
}
