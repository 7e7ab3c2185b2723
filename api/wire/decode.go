package wire

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/pose"
)

// MaxIDBytes is the length of the longest camera id.
const MaxIDBytes = 256

const minFPS = 0.01

// Decoder reads one camera's skeletons, in whatever layout and units it declared.
// Its errors are *pose.FieldError. It is safe for concurrent use.
type Decoder struct {
	Resolution pose.Resolution
	// AxesDeclared says that the camera stated the order of x and y. Decoded skeletons have x first either way.
	AxesDeclared bool
	// xAt and yAt are the places of the coordinates among a joint's numbers.
	xAt, yAt      int
	layout        pose.Layout
	scale         pose.Vector
	minConfidence float32
}

// NewDecoder checks a camera's description. An error's field starts with "camera".
func NewDecoder(camera *skelwatchv1.Camera) (*Decoder, error) {
	if camera == nil {
		return nil, badValue("camera", "is missing: give at least its width and height")
	}
	d := &Decoder{
		Resolution:    pose.Resolution{Width: int(camera.Width), Height: int(camera.Height)},
		layout:        pose.Layouts[0],
		scale:         pose.Vector{X: 1, Y: 1},
		minConfidence: camera.MinConfidence,
	}
	if len(camera.Id) > MaxIDBytes || !utf8.ValidString(camera.Id) {
		return nil, badValue("camera.id", "must be UTF-8 text of at most %d bytes", MaxIDBytes)
	}
	if err := d.Resolution.Validate(); err != nil {
		if camera.Width < 1 || camera.Width > pose.MaxSide {
			return nil, badValue("camera.width", "%v", err)
		}
		return nil, badValue("camera.height", "%v", err)
	}
	if fps := camera.Fps; fps != 0 && (math.IsNaN(fps) || fps < minFPS || fps > pose.MaxFPS) {
		return nil, badValue("camera.fps", "%v is not between %v and %v", fps, minFPS, pose.MaxFPS)
	}
	if floor := float64(camera.MinConfidence); math.IsNaN(floor) || math.IsInf(floor, 0) || floor < 0 {
		return nil, badValue("camera.min_confidence", "%v is not a confidence", floor)
	}
	var err error
	switch {
	case camera.Layout != "" && len(camera.JointNames) > 0:
		return nil, badValue("camera.layout", "give either a layout or joint_names, not both")
	case camera.Layout != "":
		if d.layout, err = pose.LayoutByName(camera.Layout); err != nil {
			return nil, badValue("camera.layout", "%v", err)
		}
	case len(camera.JointNames) > 0:
		if d.layout, err = pose.LayoutFromNames(camera.JointNames); err != nil {
			return nil, badValue("camera.joint_names", "%v", err)
		}
	}
	switch strings.ToLower(camera.Axes) {
	case "", "xy":
		d.yAt = 1
	case "yx":
		d.xAt = 1
	default:
		return nil, badValue("camera.axes", "%.20q is neither xy nor yx", camera.Axes)
	}
	d.AxesDeclared = camera.Axes != ""
	if camera.Fractions {
		d.scale = pose.Vector{X: float32(camera.Width), Y: float32(camera.Height)}
	}
	return d, nil
}

// Frame decodes message into frame, whose memory it reuses. A message without a number gets next.
// The frame's number is set even when there is an error. Its values are neither mended nor validated.
func (d *Decoder) Frame(frame *pose.Frame, message *skelwatchv1.Frame, next int64) error {
	frame.Number, frame.Time = next, time.Time{}
	if message.Number != nil {
		frame.Number = *message.Number
	}
	if message.Time != nil {
		var err error
		if frame.Time, err = captureTime(message.Time); err != nil {
			return err
		}
	}
	people := len(message.Detections)
	if people > pose.MaxDetections {
		return TooManyPeople(people, pose.MaxDetections)
	}
	frame.Detections = slices.Grow(frame.Detections[:0], people)[:people]
	for i, detection := range message.Detections {
		if fault := d.detection(&frame.Detections[i], detection); fault != nil {
			fault.Field = fmt.Sprintf("detections[%d].%s", i, fault.Field)
			return fault
		}
	}
	return nil
}

// Counted as seconds since 1970, these are beyond the year 30000. As milliseconds, they are the years 2001 to 2286.
const minEpochMillis, maxEpochMillis = 1e12, 1e13

func captureTime(stamp *timestamppb.Timestamp) (time.Time, error) {
	switch {
	case stamp.IsValid():
		return stamp.AsTime(), nil
	case stamp.Seconds >= minEpochMillis && stamp.Seconds < maxEpochMillis:
		return time.UnixMilli(stamp.Seconds).Add(time.Duration(stamp.Nanos / 1000)).UTC(), nil
	}
	return time.Time{}, badValue("time", "%d seconds and %d nanoseconds since 1970 is no date", stamp.Seconds, stamp.Nanos)
}

// TooManyPeople is the fault of a frame with more detections than limit.
func TooManyPeople(people, limit int) *pose.FieldError {
	cause := fmt.Sprintf("%d in one frame: the limit is %d", people, limit)
	return &pose.FieldError{Field: "detections", Reason: pose.ReasonTooManyDetections, Cause: cause}
}

func (d *Decoder) detection(detection *pose.Detection, message *skelwatchv1.Detection) *pose.FieldError {
	if got, want := len(message.GetJoints()), d.layout.Size*jointValues; got != want {
		return badCount("joints", "%d numbers, but layout %s takes %d: x, y and confidence for each of %d joints",
			got, d.layout.Name, want, d.layout.Size)
	}
	d.skeleton(&detection.Skeleton, message.Joints)
	detection.Track, detection.Tracked = message.GetTrack(), message.Track != nil
	detection.Flow = detection.Flow[:0]
	switch flow := message.Flow; len(flow) {
	case 0:
	case 2:
		detection.Flow = append(detection.Flow, d.vector(flow))
	case 2 * d.layout.Size:
		for _, point := range &d.layout.Index {
			var v pose.Vector
			if point >= 0 {
				v = d.vector(flow[2*point:])
			}
			detection.Flow = append(detection.Flow, v)
		}
	default:
		return badCount("flow", "%d numbers: want 2 for the whole body, or %d for its joints", len(flow), 2*d.layout.Size)
	}
	return nil
}

// Trajectory decodes and validates a trajectory, which shares the message's frame numbers.
func (d *Decoder) Trajectory(message *skelwatchv1.Trajectory) (pose.Trajectory, error) {
	size, values := d.layout.Size*jointValues, message.GetJoints()
	rows := len(values) / size
	if len(values)%size != 0 {
		return pose.Trajectory{}, badCount("joints", "%d numbers are not whole skeletons: layout %s takes %d for each",
			len(values), d.layout.Name, size)
	}
	trajectory := pose.Trajectory{Track: message.GetTrack(), Frames: message.GetFrames()}
	trajectory.Skeletons = make([]pose.Skeleton, rows)
	if len(trajectory.Frames) == 0 {
		trajectory.Frames = make([]int64, rows)
		for row := range rows {
			trajectory.Frames[row] = int64(row)
		}
	}
	if len(trajectory.Frames) != rows {
		return pose.Trajectory{}, badCount("frames", "%d frame numbers for %d skeletons", len(trajectory.Frames), rows)
	}
	previous := int64(-1)
	var detection pose.Detection
	for row, number := range trajectory.Frames {
		if err := (&pose.Frame{Number: number}).ValidateAfter(previous); err != nil {
			return pose.Trajectory{}, badValue(fmt.Sprintf("frames[%d]", row), "%v", err)
		}
		d.skeleton(&detection.Skeleton, values[row*size:])
		detection.Skeleton.Mend(d.Resolution)
		if err := detection.Validate(); err != nil {
			return pose.Trajectory{}, badValue("joints", "at frame %d, %v", number, err)
		}
		trajectory.Skeletons[row] = detection.Skeleton
		previous = number
	}
	return trajectory, nil
}

// Skeleton undoes Joints for one skeleton, such as those in events and explanations.
// Joints that values is too short for are missing.
func Skeleton(values []float32) (skeleton pose.Skeleton) {
	for i := range min(pose.Joints, len(values)/jointValues) {
		v := values[i*jointValues:]
		skeleton[i] = pose.Joint{X: v[0], Y: v[1], Confidence: v[2]}
	}
	return skeleton
}

func (d *Decoder) skeleton(skeleton *pose.Skeleton, values []float32) {
	d.layout.Fill(skeleton, func(point int) pose.Joint {
		v := values[point*jointValues:][:jointValues]
		// A missing joint's coordinates mean nothing: some estimators write NaN there.
		if v[2] <= 0 || v[2] < d.minConfidence {
			return pose.Missing(v[2])
		}
		return pose.Joint{X: v[d.xAt] * d.scale.X, Y: v[d.yAt] * d.scale.Y, Confidence: v[2]}
	})
}

func (d *Decoder) vector(values []float32) pose.Vector {
	return pose.Vector{X: values[d.xAt] * d.scale.X, Y: values[d.yAt] * d.scale.Y}
}

func badValue(field, format string, args ...any) *pose.FieldError {
	return &pose.FieldError{Field: field, Reason: pose.ReasonOutOfRange, Cause: fmt.Sprintf(format, args...)}
}

func badCount(field, format string, args ...any) *pose.FieldError {
	return &pose.FieldError{Field: field, Reason: pose.ReasonJointCount, Cause: fmt.Sprintf(format, args...)}
}
