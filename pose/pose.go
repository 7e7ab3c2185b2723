// Package pose holds the vocabulary that every part of skelwatch shares:
// joints, skeletons, detections, frames and trajectories.
//
// Coordinates are pixels. The origin is the image's top left corner and y points down.
package pose

import (
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/interval"
)

// The joints of a Skeleton, in COCO order.
const (
	Nose = iota
	LeftEye
	RightEye
	LeftEar
	RightEar
	LeftShoulder
	RightShoulder
	LeftElbow
	RightElbow
	LeftWrist
	RightWrist
	LeftHip
	RightHip
	LeftKnee
	RightKnee
	LeftAnkle
	RightAnkle
	// Joints is the number of joints in a Skeleton.
	Joints
)

// Joint is one point of a body. Its confidence says whether it was seen.
// Skeleton.Mend turns the other ways in which estimators mark a missing joint into that.
type Joint struct {
	X, Y       float32
	Confidence float32
}

// Present reports whether the pose estimator saw the joint.
func (j Joint) Present() bool { return j.Confidence > 0 }

// Skeleton is one body in one frame.
type Skeleton [Joints]Joint

// Extent returns the smallest box around the joints that are present, and their number.
// A joint with a NaN for a coordinate is not present.
func (s *Skeleton) Extent() (box Box, present int) {
	xs, ys := interval.Empty(), interval.Empty()
	for i := range s {
		if j := &s[i]; j.Present() && !isNaN(j.X) && !isNaN(j.Y) {
			xs = xs.With(j.X)
			ys = ys.With(j.Y)
			present++
		}
	}
	if present > 0 {
		box.Left, box.Right = xs.Bounds()
		box.Top, box.Bottom = ys.Bounds()
	}
	return box, present
}

// Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom float32 }

// Width is the box's horizontal size.
func (b Box) Width() float32 { return b.Right - b.Left }

// Height is the box's vertical size.
func (b Box) Height() float32 { return b.Bottom - b.Top }

// Center is the box's middle.
func (b Box) Center() (x, y float32) { return (b.Left + b.Right) / 2, (b.Top + b.Bottom) / 2 }

// Overlap is the area that two boxes share, over the area that they cover together.
func (b Box) Overlap(other Box) float32 {
	width := min(b.Right, other.Right) - max(b.Left, other.Left)
	height := min(b.Bottom, other.Bottom) - max(b.Top, other.Top)
	if width <= 0 || height <= 0 {
		return 0
	}
	both := width * height
	return both / (b.Width()*b.Height() + other.Width()*other.Height() - both)
}

// Vector is a movement in pixels.
type Vector struct{ X, Y float32 }

// Detection is one person that a pose estimator found in one frame.
type Detection struct {
	Skeleton Skeleton
	// Track is the sender's own id for the person. It counts only when Tracked is set.
	Track   int64
	Tracked bool
	// Flow is optional optical flow: how far the person moved since the previous frame,
	// as one vector for the whole body or one for each joint.
	Flow []Vector
}

// Frame is everybody that a camera saw at one moment.
type Frame struct {
	// Number rises from frame to frame. A gap stands for frames that were not sent.
	Number int64
	// Time is when the frame was captured, or zero when only the frame rate tells.
	Time       time.Time
	Detections []Detection
}

// Trajectory is one person's skeletons. Frames holds the frame number of each.
type Trajectory struct {
	Track     int64
	Frames    []int64
	Skeletons []Skeleton
}
