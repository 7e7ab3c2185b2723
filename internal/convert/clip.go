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
func ClipProto(c *clip.Clip) *pb.Clip {
	if c == nil {
		return nil
	}
	message := &pb.Clip{
		Camera: c.Camera, Width: int32(c.Resolution.Width), Height: int32(c.Resolution.Height), Fps: c.FPS,
		Frames: make([]*pb.ClipFrame, len(c.Frames)),
	}
	skeletons := 0
	for _, frame := range c.Frames {
		skeletons += len(frame.People)
	}
	// A few blocks instead of thousands of small allocations (BenchmarkEvent in the server's monitor).
	frames := make([]pb.ClipFrame, len(c.Frames))
	people := make([]pb.ClipPerson, skeletons)
	pointers := make([]*pb.ClipPerson, skeletons)
	numbers := make([]float32, 0, skeletons*(3*pose.Joints+1))
	next := 0
	for n, frame := range c.Frames {
		first := next
		for i := range frame.People {
			pointers[next] = &people[next]
			numbers = fillPerson(pointers[next], &frame.People[i], numbers)
			next++
		}
		frames[n] = pb.ClipFrame{Number: frame.Number, Seconds: frame.Offset.Seconds(), People: pointers[first:next:next]}
		message.Frames[n] = &frames[n]
	}
	return message
}

// fillPerson appends the message's joints and score to numbers, which must have room for them.
func fillPerson(message *pb.ClipPerson, person *clip.Person, numbers []float32) []float32 {
	first := len(numbers)
	for _, joint := range &person.Skeleton {
		numbers = append(numbers, joint.X, joint.Y, joint.Confidence)
	}
	message.Track = person.Track
	message.Joints = slices.Clip(numbers[first:])
	if person.Scored {
		numbers = append(numbers, person.Score)
		message.Score = &numbers[len(numbers)-1]
	}
	return numbers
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
