package clip

import (
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// Recorder gathers frames exactly as they came, in batches that fit one message of the store. The zero value is empty.
type Recorder struct {
	frames    []Frame
	skeletons int
}

// Add copies a frame's tracked people, and reports whether the batch is full. A frame without any is left out.
func (r *Recorder) Add(frame *pose.Frame, result *pipeline.Result) (full bool) {
	people := make([]Person, 0, len(result.People))
	for i := range result.People {
		if person := &result.People[i]; person.Tracked {
			people = append(people, Person{Track: person.Track, Skeleton: frame.Detections[i].Skeleton})
		}
	}
	if len(people) > 0 {
		r.frames = append(r.frames, Frame{Number: result.Frame, Offset: result.Time, People: people})
		r.skeletons += len(people)
	}
	return r.skeletons >= maxSkeletons/2
}

// Take returns the batch and starts the next.
func (r *Recorder) Take() []Frame {
	frames := r.frames
	*r = Recorder{}
	return frames
}
