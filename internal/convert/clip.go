// Package convert translates between the API's messages and the types of the packages that know nothing of protobuf.
package convert

import (
	"math"
	"slices"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/pose"
)

// ClipProto returns a clip as the API carries it. Nil stays nil.
func ClipProto(c *clip.Clip) *pb.Clip { return new(ClipBuffer).Fill(c) }

// ClipBuffer is reusable memory for a clip's message, which has thousands of parts.
type ClipBuffer struct {
	frames         []pb.ClipFrame
	people         []pb.ClipPerson
	framePointers  []*pb.ClipFrame
	personPointers []*pb.ClipPerson
	numbers        []personNumbers
}

// personNumbers is what a ClipPerson points to.
type personNumbers struct {
	joints [3 * pose.Joints]float32
	score  float32
}

// Fill is ClipProto for a message that is valid until the next Fill.
func (b *ClipBuffer) Fill(c *clip.Clip) *pb.Clip {
	if c == nil {
		return nil
	}
	skeletons := 0
	for _, frame := range c.Frames {
		skeletons += len(frame.People)
	}
	b.frames = resized(b.frames, len(c.Frames))
	b.framePointers = resized(b.framePointers, len(c.Frames))
	b.people = resized(b.people, skeletons)
	b.personPointers = resized(b.personPointers, skeletons)
	b.numbers = resized(b.numbers, skeletons)

	next := 0
	for n, frame := range c.Frames {
		first := next
		for i := range frame.People {
			b.personPointers[next] = &b.people[next]
			fillPerson(&b.people[next], &b.numbers[next], &frame.People[i])
			next++
		}
		people := b.personPointers[first:next:next]
		b.frames[n] = pb.ClipFrame{Number: frame.Number, Seconds: frame.Offset.Seconds(), People: people}
		b.framePointers[n] = &b.frames[n]
	}
	return &pb.Clip{
		Camera: c.Camera, Width: int32(c.Resolution.Width), Height: int32(c.Resolution.Height), Fps: c.FPS,
		Frames: b.framePointers,
	}
}

// resized returns n elements with stale contents, in the memory of s if that is enough.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func fillPerson(message *pb.ClipPerson, numbers *personNumbers, person *clip.Person) {
	for j := range person.Skeleton {
		joint := &person.Skeleton[j]
		numbers.joints[3*j], numbers.joints[3*j+1], numbers.joints[3*j+2] = joint.X, joint.Y, joint.Confidence
	}
	numbers.score = person.Score
	*message = pb.ClipPerson{Track: person.Track, Joints: numbers.joints[:]}
	if person.Scored {
		message.Score = &numbers.score
	}
}

// Clip undoes ClipProto.
func Clip(message *pb.Clip) *clip.Clip {
	if message == nil {
		return nil
	}
	c := &clip.Clip{
		Camera:     message.GetCamera(),
		Resolution: pose.Resolution{Width: int(message.GetWidth()), Height: int(message.GetHeight())},
		FPS:        message.GetFps(),
	}
	for _, frame := range message.GetFrames() {
		people := make([]clip.Person, len(frame.GetPeople()))
		for i, person := range frame.GetPeople() {
			people[i] = clip.Person{
				Track: person.GetTrack(), Skeleton: wire.Skeleton(person.GetJoints()),
				Score: person.GetScore(), Scored: person.Score != nil,
			}
		}
		offset := time.Duration(math.Round(frame.GetSeconds() * float64(time.Second)))
		c.Frames = append(c.Frames, clip.Frame{Number: frame.GetNumber(), Offset: offset, People: people})
	}
	return c
}
