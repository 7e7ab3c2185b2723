package clip

import (
	"math"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// gridSteps is how many positions are told apart along the image's longer side.
const gridSteps = 8192

// GridStep is the size in pixels of the grid that the joints in an event's clip lie on.
func GridStep(resolution pose.Resolution) float32 {
	return float32(max(resolution.Width, resolution.Height)) / gridSteps
}

// gridPoint is a place in grid steps.
type gridPoint struct{ x, y int16 }

func (p gridPoint) squaredDistance(other gridPoint) int64 {
	dx, dy := int64(p.x)-int64(other.x), int64(p.y)-int64(other.y)
	return dx*dx + dy*dy
}

// packedPerson is a Person whose joints are quantised to the grid.
type packedPerson struct {
	track  int64
	score  float32   // NaN when not scored
	center gridPoint // of the box around the joints
	seen   pose.JointSet
	joints [pose.Joints]gridPoint
}

// pack takes the size of a grid step in pixels.
func (p *packedPerson) pack(person *pipeline.Person, skeleton *pose.Skeleton, step float32) {
	p.track = person.Track
	p.score = person.Score
	if !person.Scored {
		p.score = float32(math.NaN())
	}
	scale := 1 / step
	low, high := gridPoint{math.MaxInt16, math.MaxInt16}, gridPoint{math.MinInt16, math.MinInt16}
	p.seen = 0
	for j := range skeleton.Seen().All() {
		x, y := skeleton[j].X*scale, skeleton[j].Y*scale
		// A joint that does not fit is four images away from the picture.
		if x*x+y*y < math.MaxInt16*math.MaxInt16 {
			at := gridPoint{int16(x), int16(y)}
			p.joints[j] = at
			p.seen |= 1 << j
			low = gridPoint{min(low.x, at.x), min(low.y, at.y)}
			high = gridPoint{max(high.x, at.x), max(high.y, at.y)}
		}
	}
	p.center = gridPoint{low.x/2 + high.x/2, low.y/2 + high.y/2}
}

func (p *packedPerson) unpack(person *Person, step float32) {
	*person = Person{Track: p.track}
	if !math.IsNaN(float64(p.score)) {
		person.Score = p.score
		person.Scored = true
	}
	for j := range p.seen.All() {
		at := p.joints[j]
		person.Skeleton[j] = pose.Joint{X: float32(at.x) * step, Y: float32(at.y) * step, Confidence: 1}
	}
}

type packedFrame struct {
	number int64
	offset time.Duration
	people []packedPerson
}
