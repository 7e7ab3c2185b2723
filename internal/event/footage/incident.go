package footage

import (
	"slices"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

// onset is how long before an event's start its act is taken to begin, in seconds: a score needs a moment to rise.
const onset = 1

// Resolution is the size of a clip's image.
func Resolution(clip *pb.Clip) pose.Resolution {
	return pose.Resolution{Width: int(clip.GetWidth()), Height: int(clip.GetHeight())}
}

// Incident narrows an event's clip to the act itself: the people who reached the level, while they did.
// The result shares its people with the clip.
func Incident(event *pb.Event, clip *pb.Clip) *pb.Clip {
	incident := &pb.Clip{Camera: clip.GetCamera(), Width: clip.GetWidth(), Height: clip.GetHeight(), Fps: clip.GetFps()}
	frames := clip.GetFrames()
	start := slices.IndexFunc(frames, func(f *pb.ClipFrame) bool { return f.GetNumber() >= event.GetStartFrame() })
	for _, frame := range frames {
		if start < 0 || frame.GetSeconds() < frames[start].GetSeconds()-onset || frame.GetNumber() > event.GetEndFrame() {
			continue
		}
		people := slices.DeleteFunc(slices.Clone(frame.GetPeople()), func(p *pb.ClipPerson) bool {
			return p.GetTrack() != event.GetTrack() && !slices.Contains(event.GetTracks(), p.GetTrack())
		})
		incident.Frames = append(incident.Frames, &pb.ClipFrame{Number: frame.GetNumber(), Seconds: frame.GetSeconds(), People: people})
	}
	return incident
}

// Trajectories regroups a clip by person. It also returns the frame numbers a second.
func Trajectories(clip *pb.Clip) (people []pose.Trajectory, fps float64) {
	frames := clip.GetFrames()
	// Everybody in a clip has an id, so nothing can fail.
	people, _ = posefile.Group(func(yield func(pose.Frame, error) bool) {
		for _, frame := range frames {
			if !yield(poseFrame(frame), nil) {
				return
			}
		}
	})
	if n := len(frames) - 1; n > 0 && frames[n].GetSeconds() > frames[0].GetSeconds() {
		return people, float64(frames[n].GetNumber()-frames[0].GetNumber()) / (frames[n].GetSeconds() - frames[0].GetSeconds())
	}
	return people, clip.GetFps()
}
