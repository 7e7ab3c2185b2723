// Package convert translates between the API's messages and the types of the packages that know nothing of protobuf.
package convert

import (
	"math"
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
	for n, frame := range c.Frames {
		people := make([]*pb.ClipPerson, len(frame.People))
		for i := range frame.People {
			person := &frame.People[i]
			people[i] = &pb.ClipPerson{Track: person.Track, Joints: wire.Joints(person.Skeleton)}
			if person.Scored {
				people[i].Score = new(person.Score)
			}
		}
		message.Frames[n] = &pb.ClipFrame{Number: frame.Number, Seconds: frame.Offset.Seconds(), People: people}
	}
	return message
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
