package footage

import (
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// Recorder gathers frames exactly as they came, in batches that fit one message of the store. The zero value is empty.
type Recorder struct {
	frames    []*pb.ClipFrame
	skeletons int
}

// Add copies a frame's tracked people, and reports whether the batch is full. A frame without any is left out.
func (r *Recorder) Add(frame *pose.Frame, result *pipeline.Result) (full bool) {
	var people []*pb.ClipPerson
	for i, person := range result.People {
		if person.Tracked {
			people = append(people, &pb.ClipPerson{Track: person.Track, Joints: wire.Joints(frame.Detections[i].Skeleton)})
		}
	}
	if len(people) > 0 {
		r.frames = append(r.frames, &pb.ClipFrame{Number: result.Frame, Seconds: result.Time.Seconds(), People: people})
		r.skeletons += len(people)
	}
	return r.skeletons >= maxSkeletons/2
}

// Take returns the batch and starts the next.
func (r *Recorder) Take() []*pb.ClipFrame {
	frames := r.frames
	*r = Recorder{}
	return frames
}
