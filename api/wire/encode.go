// Package wire converts between the API's messages and package pose, for the server and its clients alike.
package wire

import (
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/pose"
)

// jointValues is how many numbers a joint takes: x, y and confidence.
const jointValues = 3

// Camera describes a camera whose skeletons are sent as this package encodes them: COCO-17, in pixels.
func Camera(id string, resolution pose.Resolution, fps float64) *skelwatchv1.Camera {
	return &skelwatchv1.Camera{Id: id, Width: int32(resolution.Width), Height: int32(resolution.Height), Fps: fps}
}

// Frame encodes a frame. The message shares no memory with it.
func Frame(frame *pose.Frame) *skelwatchv1.Frame {
	message := &skelwatchv1.Frame{Number: new(frame.Number)}
	message.Detections = make([]*skelwatchv1.Detection, len(frame.Detections))
	if !frame.Time.IsZero() {
		message.Time = timestamppb.New(frame.Time)
	}
	for i := range frame.Detections {
		detection := &frame.Detections[i]
		encoded := &skelwatchv1.Detection{Joints: Joints(detection.Skeleton)}
		if detection.Tracked {
			encoded.Track = new(detection.Track)
		}
		for _, v := range detection.Flow {
			encoded.Flow = append(encoded.Flow, v.X, v.Y)
		}
		message.Detections[i] = encoded
	}
	return message
}

// Trajectory encodes a trajectory. The message shares its frame numbers.
func Trajectory(trajectory pose.Trajectory) *skelwatchv1.Trajectory {
	joints := Joints(trajectory.Skeletons...)
	return &skelwatchv1.Trajectory{Track: trajectory.Track, Frames: trajectory.Frames, Joints: joints}
}

// Joints lists the x, y and confidence of every joint of the skeletons.
func Joints(skeletons ...pose.Skeleton) []float32 {
	values := make([]float32, 0, len(skeletons)*pose.Joints*jointValues)
	for i := range skeletons {
		for _, joint := range &skeletons[i] {
			values = append(values, joint.X, joint.Y, joint.Confidence)
		}
	}
	return values
}

// Box encodes a box.
func Box(box pose.Box) *skelwatchv1.Box {
	return &skelwatchv1.Box{Left: box.Left, Top: box.Top, Right: box.Right, Bottom: box.Bottom}
}
