package pose

import (
	"errors"
	"fmt"
	"math"
)

// Limits on a frame, all far above real use.
const (
	// MaxDetections is the most people in one frame.
	MaxDetections = 1000
	// MaxCoordinate is the farthest that a joint may lie from the origin, or a flow vector reach, in pixels.
	MaxCoordinate = 1_000_000
	// MaxFrameNumber is the highest frame number. JSON's numbers are exact up to here.
	MaxFrameNumber = 1 << 53
	// MaxFPS is the highest frame rate.
	MaxFPS = 1000
)

// Reason is the kind of fault that a FieldError reports. It suits a metric's label.
type Reason string

// The reasons for which a frame is refused.
const (
	ReasonJointCount        Reason = "joint_count"
	ReasonNonFinite         Reason = "non_finite"
	ReasonOutOfRange        Reason = "out_of_range"
	ReasonOutOfOrder        Reason = "out_of_order"
	ReasonDuplicateTrack    Reason = "duplicate_track"
	ReasonTooManyDetections Reason = "too_many_detections"
	ReasonTooManyTracks     Reason = "too_many_tracks"
)

// FieldError says which field of a frame is wrong, and why.
type FieldError struct {
	// Field is a path such as detections[2].joints[left_knee].x.
	Field  string
	Reason Reason
	Cause  string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Cause }

// ReasonOf returns the Reason of the FieldError in err, or "" if it has none.
func ReasonOf(err error) Reason {
	if fault, ok := errors.AsType[*FieldError](err); ok {
		return fault.Reason
	}
	return ""
}

// Validate returns a *FieldError for the first fault in the frame. An empty frame, a skeleton
// with few joints or none, and joints outside the image are no faults.
func (f *Frame) Validate() error {
	if f.Number < 0 || f.Number > MaxFrameNumber {
		cause := fmt.Sprintf("frame number %d is not between 0 and %d", f.Number, int64(MaxFrameNumber))
		return &FieldError{"number", ReasonOutOfRange, cause}
	}
	if len(f.Detections) > MaxDetections {
		cause := fmt.Sprintf("%d in one frame: the limit is %d", len(f.Detections), MaxDetections)
		return &FieldError{"detections", ReasonTooManyDetections, cause}
	}
	for i := range f.Detections {
		fault := f.Detections[i].fault()
		if earlier := f.SameTrack(i); fault == nil && earlier >= 0 {
			cause := fmt.Sprintf("id %d is also that of detections[%d]", f.Detections[i].Track, earlier)
			fault = &FieldError{"track", ReasonDuplicateTrack, cause}
		}
		if fault != nil {
			fault.Field = fmt.Sprintf("detections[%d].%s", i, fault.Field)
			return fault
		}
	}
	return nil
}

// ValidateAfter is Validate for a frame that follows the one numbered previous, which is -1 for a stream's first.
func (f *Frame) ValidateAfter(previous int64) error {
	if f.Number >= 0 && f.Number <= previous {
		cause := fmt.Sprintf("frame %d is out of order: it follows frame %d", f.Number, previous)
		return &FieldError{"number", ReasonOutOfOrder, cause}
	}
	return f.Validate()
}

// SameTrack returns the index of an earlier detection with the track id of detection i, or -1.
func (f *Frame) SameTrack(i int) int {
	if d := &f.Detections[i]; d.Tracked {
		for earlier := range i {
			if other := &f.Detections[earlier]; other.Track == d.Track && other.Tracked {
				return earlier
			}
		}
	}
	return -1
}

// Validate returns a *FieldError for the first fault in the detection.
func (d *Detection) Validate() error {
	if fault := d.fault(); fault != nil {
		return fault
	}
	return nil
}

func (d *Detection) fault() *FieldError {
	for i := range d.Skeleton {
		if j := &d.Skeleton[i]; !inRange(j.X) || !inRange(j.Y) || !inRange(j.Confidence) {
			return valueFault("joints["+JointNames[i]+"]", j.X, j.Y, j.Confidence)
		}
	}
	if n := len(d.Flow); n > 1 && n != Joints {
		cause := fmt.Sprintf("%d vectors: want one, or one for each of %d joints", n, Joints)
		return &FieldError{"flow", ReasonJointCount, cause}
	}
	for i, v := range d.Flow {
		if !inRange(v.X) || !inRange(v.Y) {
			return valueFault(fmt.Sprintf("flow[%d]", i), v.X, v.Y, 0)
		}
	}
	return nil
}

// inRange is false for NaN too.
func inRange(v float32) bool { return v >= -MaxCoordinate && v <= MaxCoordinate }

func valueFault(field string, x, y, confidence float32) *FieldError {
	part, v := ".confidence", confidence
	if !inRange(x) {
		part, v = ".x", x
	} else if !inRange(y) {
		part, v = ".y", y
	}
	if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
		return &FieldError{field + part, ReasonNonFinite, fmt.Sprintf("%v is not a finite number", v)}
	}
	return &FieldError{field + part, ReasonOutOfRange, fmt.Sprintf("%v is not within ±%d", v, MaxCoordinate)}
}
