package clip

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// gridSteps is how many positions are told apart along the image's longer side.
	gridSteps    = 8192
	missingJoint = math.MinInt16
)

// packedPerson is a Person whose coordinates are quantised to the grid.
type packedPerson struct {
	track       int64
	score       float32 // NaN when not scored
	coordinates [2 * pose.Joints]int16
}

// pack takes the size of a grid step in pixels.
func pack(person *pipeline.Person, skeleton *pose.Skeleton, step float32) packedPerson {
	packed := packedPerson{track: person.Track, score: person.Score}
	if !person.Scored {
		packed.score = float32(math.NaN())
	}
	scale := 1 / step
	for j := range skeleton {
		joint := &skeleton[j]
		x, y := joint.X*scale, joint.Y*scale
		// A joint that does not fit is four images away from the picture.
		if joint.Present() && x*x+y*y < math.MaxInt16*math.MaxInt16 {
			packed.coordinates[2*j], packed.coordinates[2*j+1] = int16(x), int16(y)
		} else {
			packed.coordinates[2*j] = missingJoint
		}
	}
	return packed
}

func (p *packedPerson) unpack(step float32) Person {
	person := Person{Track: p.track}
	if !math.IsNaN(float64(p.score)) {
		person.Score = p.score
		person.Scored = true
	}
	for j := range person.Skeleton {
		x, y := p.coordinates[2*j], p.coordinates[2*j+1]
		if x != missingJoint {
			person.Skeleton[j] = pose.Joint{X: float32(x) * step, Y: float32(y) * step, Confidence: 1}
		}
	}
	return person
}

// center is the middle of the person's box, in grid steps.
func (p *packedPerson) center() (x, y float32) {
	left, top := math.MaxInt16, math.MaxInt16
	right, bottom := math.MinInt16, math.MinInt16
	for j := range pose.Joints {
		if x, y := int(p.coordinates[2*j]), int(p.coordinates[2*j+1]); x != missingJoint {
			left, right = min(left, x), max(right, x)
			top, bottom = min(top, y), max(bottom, y)
		}
	}
	return float32(left+right) / 2, float32(top+bottom) / 2
}

type timestamp struct {
	number int64
	offset time.Duration
}

type packedFrame struct {
	timestamp
	people []packedPerson
}

// deltaEncoder writes a frame as its differences from the one after it. Most take one byte, which halves what a
// camera holds.
type deltaEncoder struct {
	// places finds a track in the next frame. It is filled only for a frame whose people change their order.
	places map[int64]int
}

// appendDifferences writes the count of people, and for each their place in next, track, score and joints.
// Somebody who is not in next differs from the zero packedPerson.
func (e *deltaEncoder) appendDifferences(data []byte, people, next []packedPerson) []byte {
	clear(e.places)
	data = binary.LittleEndian.AppendUint16(data, uint16(len(people)))
	var nobody packedPerson
	for i := range people {
		person := &people[i]
		base := &nobody
		place := e.find(person.track, next, i)
		if place < len(next) {
			base = &next[place]
		}
		data = binary.AppendVarint(data, int64(place))
		data = binary.AppendVarint(data, person.track-base.track)
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(person.score))
		for j, value := range &person.coordinates {
			data = binary.AppendVarint(data, int64(value-base.coordinates[j]))
		}
	}
	return data
}

// find returns the place of a track in next, or len(next).
func (e *deltaEncoder) find(track int64, next []packedPerson, likely int) int {
	if likely < len(next) && next[likely].track == track {
		return likely
	}
	if e.places == nil {
		e.places = map[int64]int{}
	}
	if len(e.places) == 0 {
		for place := range next {
			e.places[next[place].track] = place
		}
	}
	if place, found := e.places[track]; found {
		return place
	}
	return len(next)
}

func countPeople(differences []byte) int { return int(binary.LittleEndian.Uint16(differences)) }

func applyDifferences(data []byte, next []packedPerson) []packedPerson {
	people := make([]packedPerson, countPeople(data))
	data = data[2:]
	varint := func() int64 {
		value, size := binary.Varint(data)
		data = data[size:]
		return value
	}
	for i := range people {
		person := &people[i]
		if place := int(varint()); place < len(next) {
			*person = next[place]
		}
		person.track += varint()
		person.score = math.Float32frombits(binary.LittleEndian.Uint32(data))
		data = data[4:]
		for j := range person.coordinates {
			// Most differences take one byte, which is worth decoding in place (BenchmarkCrowd in internal/sim/bench).
			if b := int16(data[0]); b < 0x80 {
				person.coordinates[j] += b>>1 ^ -(b & 1)
				data = data[1:]
			} else {
				person.coordinates[j] += int16(varint())
			}
		}
	}
	return people
}
