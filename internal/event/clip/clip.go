// Package clip keeps a camera's skeletons as clips, for events and recordings.
package clip

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// onset is how long before an event's start its act is taken to begin: a score needs a moment to rise.
const onset = time.Second

// Clip is skeletons from one camera. That of a long event leaves out stretches, where its frames' offsets jump.
type Clip struct {
	Camera     string
	Resolution pose.Resolution
	// FPS is the frame numbers a second that the camera stated.
	FPS    float64
	Frames []Frame
	// block backs the frames' people, if the clip was cut from a Snapshot.
	block *[]Person
}

// Frame is one moment of a Clip.
type Frame struct {
	Number int64
	// Offset is the time since the stream's first frame.
	Offset time.Duration
	People []Person
}

// Person is one skeleton of a Frame.
type Person struct {
	Track    int64
	Skeleton pose.Skeleton
	Score    float32
	Scored   bool
}

// Narrow returns the act itself: the people of the given tracks, from just before the frame numbered first to last.
func (c *Clip) Narrow(first, last int64, tracks []int64) *Clip {
	narrow := &Clip{Camera: c.Camera, Resolution: c.Resolution, FPS: c.FPS}
	start := slices.IndexFunc(c.Frames, func(f Frame) bool { return f.Number >= first })
	if start < 0 {
		return narrow
	}
	for _, frame := range c.Frames {
		if frame.Offset < c.Frames[start].Offset-onset || frame.Number > last {
			continue
		}
		frame.People = slices.DeleteFunc(slices.Clone(frame.People), func(p Person) bool {
			return !slices.Contains(tracks, p.Track)
		})
		narrow.Frames = append(narrow.Frames, frame)
	}
	return narrow
}

// Trajectories regroups a clip by person, in order of appearance. It also returns the frame numbers a second.
func (c *Clip) Trajectories() (people []pose.Trajectory, fps float64) {
	indices := map[int64]int{}
	for _, frame := range c.Frames {
		for _, person := range frame.People {
			index, seen := indices[person.Track]
			if !seen {
				index = len(people)
				indices[person.Track] = index
				people = append(people, pose.Trajectory{Track: person.Track})
			}
			people[index].Frames = append(people[index].Frames, frame.Number)
			people[index].Skeletons = append(people[index].Skeletons, person.Skeleton)
		}
	}
	if len(c.Frames) == 0 {
		return nil, c.FPS
	}
	first, last := c.Frames[0], c.Frames[len(c.Frames)-1]
	if last.Offset <= first.Offset || last.Number <= first.Number {
		return people, c.FPS
	}
	return people, float64(last.Number-first.Number) / (last.Offset - first.Offset).Seconds()
}
