package store

import (
	"encoding/binary"
	"errors"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/pose"
)

// A packed clip takes about a fifth of the room of its message. It can, because an event's joints lie on a grid, and
// move only a few steps of it from frame to frame. Floats are little-endian, and all else is a varint.
//
//	clip    the length of a Clip without frames, that Clip, the grid's step (float32), and frames up to the end
//	frame   its number less the last frame's, its seconds (float64), the count of people, and the people
//	person  the track, a bit for each joint that is present with scoredBit, the score (float32) if there is one,
//	        and for each of those joints its x and y in steps, less those that it last had in this track

const scoredBit = 1 << pose.Joints

var errDamagedClip = errors.New("the stored clip is damaged")

// lastPlaces holds each track's latest joints, in steps.
type lastPlaces map[int64]*[pose.Joints][2]int64

func (l lastPlaces) of(track int64) *[pose.Joints][2]int64 {
	places := l[track]
	if places == nil {
		places = new([pose.Joints][2]int64)
		l[track] = places
	}
	return places
}

// appendPackedClip reports false for a clip that would not unpack exactly as it is.
func appendPackedClip(data []byte, c *pb.Clip) (_ []byte, exact bool) {
	header, err := proto.Marshal(&pb.Clip{Camera: c.Camera, Width: c.Width, Height: c.Height, Fps: c.Fps})
	if err != nil {
		return data, false
	}
	step := clip.GridStep(pose.Resolution{Width: int(c.Width), Height: int(c.Height)})
	data = protowire.AppendBytes(data, header)
	data = protowire.AppendFixed32(data, math.Float32bits(step))
	last, number := lastPlaces{}, int64(0)
	for _, frame := range c.Frames {
		data = binary.AppendVarint(data, frame.Number-number)
		number = frame.Number
		data = protowire.AppendFixed64(data, math.Float64bits(frame.Seconds))
		data = binary.AppendUvarint(data, uint64(len(frame.People)))
		for _, person := range frame.People {
			if data, exact = appendPackedPerson(data, person, step, last.of(person.Track)); !exact {
				return data, false
			}
		}
	}
	return data, true
}

func appendPackedPerson(data []byte, p *pb.ClipPerson, step float32, last *[pose.Joints][2]int64) ([]byte, bool) {
	if len(p.Joints) != 3*pose.Joints {
		return data, false
	}
	var present pose.JointSet
	for j := range pose.Joints {
		switch [3]float32(p.Joints[3*j:]) {
		case [3]float32{}:
		case [3]float32{p.Joints[3*j], p.Joints[3*j+1], 1}:
			present |= 1 << j
		default:
			return data, false
		}
	}
	data = binary.AppendVarint(data, p.Track)
	if p.Score == nil {
		data = binary.AppendUvarint(data, uint64(present))
	} else {
		data = binary.AppendUvarint(data, uint64(present|scoredBit))
		data = protowire.AppendFixed32(data, math.Float32bits(*p.Score))
	}
	scale := 1 / float64(step)
	for j := range present.All() {
		for axis, value := range p.Joints[3*j : 3*j+2] {
			steps := int64(math.RoundToEven(float64(value) * scale))
			if float32(steps)*step != value {
				return data, false
			}
			data = binary.AppendVarint(data, steps-last[j][axis])
			last[j][axis] = steps
		}
	}
	return data, true
}

// packedReader reads zeros once it has failed.
type packedReader struct {
	data   []byte
	failed bool
}

func consume[T any](r *packedReader, from func([]byte) (T, int)) (value T) {
	read, size := from(r.data)
	if size <= 0 {
		*r = packedReader{failed: true}
		return value
	}
	r.data = r.data[size:]
	return read
}

func (r *packedReader) float32() float32 {
	return math.Float32frombits(consume(r, protowire.ConsumeFixed32))
}

func unpackClip(data []byte) (*pb.Clip, error) {
	r, c := &packedReader{data: data}, new(pb.Clip)
	if err := proto.Unmarshal(consume(r, protowire.ConsumeBytes), c); err != nil {
		return nil, err
	}
	step := r.float32()
	last, number := lastPlaces{}, int64(0)
	for len(r.data) > 0 {
		number += consume(r, binary.Varint)
		frame := &pb.ClipFrame{Number: number, Seconds: math.Float64frombits(consume(r, protowire.ConsumeFixed64))}
		for people := consume(r, binary.Uvarint); people > 0 && !r.failed; people-- {
			frame.People = append(frame.People, r.person(step, last))
		}
		c.Frames = append(c.Frames, frame)
	}
	if r.failed {
		return nil, errDamagedClip
	}
	return c, nil
}

func (r *packedReader) person(step float32, last lastPlaces) *pb.ClipPerson {
	p := &pb.ClipPerson{Track: consume(r, binary.Varint), Joints: make([]float32, 3*pose.Joints)}
	bits, places := consume(r, binary.Uvarint), last.of(p.Track)
	if bits&scoredBit != 0 {
		p.Score = new(r.float32())
	}
	present := pose.JointSet(bits % scoredBit)
	for j := range present.All() {
		for axis := range places[j] {
			places[j][axis] += consume(r, binary.Varint)
			p.Joints[3*j+axis] = float32(places[j][axis]) * step
		}
		p.Joints[3*j+2] = 1
	}
	return p
}
