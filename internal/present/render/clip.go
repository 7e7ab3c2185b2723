// Package render draws scored skeletons: a frame as an image, and a clip as a GIF.
package render

import (
	"fmt"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// DefaultLevel is the score that is drawn as alarming where no camera's alarm level says otherwise:
// movement as rare as 1 in 1,000.
const DefaultLevel = 3

// Clip is a stretch of one camera's frames with their scores.
type Clip struct {
	Title      string
	Resolution pose.Resolution
	// Level is the score from which a person is red, boxed and labelled with an exclamation mark.
	Level float32
	// Kind is set for the clip of an event. It is then its people who are drawn so, whatever anybody's score.
	Kind   string
	Frames []Frame
	// TrackName, if set, gives what a person is called, or "" for one who has only a number.
	TrackName func(track int64) string
}

// personName is a track's name, or else its number.
func (c *Clip) personName(track int64) string {
	if c.TrackName != nil && c.TrackName(track) != "" {
		return c.TrackName(track)
	}
	return fmt.Sprintf("#%d", track)
}

// Frame is one moment of a Clip.
type Frame struct {
	Number int64
	Time   time.Duration
	Score  float32
	Scored bool
	People []Person
}

// Person is one skeleton of a Frame.
type Person struct {
	Track    int64
	Skeleton pose.Skeleton
	Score    float32
	Scored   bool
	// Expected is the pose that the model expected instead. It may be nil.
	Expected *pose.Skeleton
	// InEvent marks the people of a clip's event.
	InEvent bool
}

// Add appends a frame and what the pipeline made of it. It keeps neither.
func (c *Clip) Add(frame *pose.Frame, result *pipeline.Result) {
	people := make([]Person, 0, len(result.People))
	for i, p := range result.People {
		if p.Tracked {
			people = append(people, Person{
				Track: p.Track, Skeleton: frame.Detections[i].Skeleton,
				Score: p.Score, Scored: p.Scored && !p.Static, Expected: expected(p.Explanation),
			})
		}
	}
	c.Frames = append(c.Frames, Frame{frame.Number, result.Time, result.Score, result.Scored, people})
}

// expected is the pose that the model predicted or, failing that, reconstructed.
func expected(e *pipeline.Explanation) *pose.Skeleton {
	switch {
	case e == nil:
		return nil
	case e.Predicted.Known:
		return new(e.Predicted.Skeleton)
	case e.Reconstructed.Known:
		return new(e.Reconstructed.Skeleton)
	}
	return nil
}

// LastOfEvent returns the index of the last frame up to index i that shows one of the event's people, or else i.
// Somebody who is down may have been lost long before the event's peak.
func (c *Clip) LastOfEvent(i int) int {
	for index, frame := range slices.Backward(c.Frames[:i+1]) {
		if slices.ContainsFunc(frame.People, func(p Person) bool { return p.InEvent }) {
			return index
		}
	}
	return i
}

// Peak returns the index of the frame with the highest score.
func (c *Clip) Peak() int {
	peak := 0
	for i, frame := range c.Frames {
		if frame.Scored && (!c.Frames[peak].Scored || frame.Score > c.Frames[peak].Score) {
			peak = i
		}
	}
	return peak
}
