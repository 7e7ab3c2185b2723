// Package intake is the first stage of scoring. It checks one camera's frames, mends what has only one reading,
// times them, and says who is in them. It knows nothing of the model.
package intake

import (
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

const (
	// A person who is unseen for longer than the maximum gap starts afresh. Shorter gaps are filled in.
	// The maximum spans gapFrames frames of a slow camera, within these bounds.
	shortestGap = 600 * time.Millisecond
	longestGap  = 2500 * time.Millisecond
	gapFrames   = 2.5
)

// NoSlot is the Slot of a detection that cannot be scored: a duplicate, or a skeleton without joints.
const NoSlot = -1

// Config describes a camera. The caller has validated it.
type Config struct {
	Resolution pose.Resolution
	// FPS is frame numbers a second, above 0. It times the frames that have no timestamp.
	FPS float64
	// AxesDeclared says that the sender stated the order of x and y, which the decoder or file reader has applied.
	// People who walk about sideways are then still reported, but alarms are not withheld.
	AxesDeclared bool
	// Retrack ignores the ids that come with detections.
	Retrack bool
	// MaxTracks bounds the people remembered. Zero means pose.MaxDetections.
	MaxTracks int
}

// Person says whose a detection is.
type Person struct {
	// Track counts only when Tracked is set.
	Track   int64
	Tracked bool
	// Slot is an index below Intake.Slots that is the person's while they stay in view, or NoSlot.
	Slot int
	// Fresh says that the slot's earlier skeletons do not lead up to this one.
	Fresh bool
	// Static marks a skeleton that has never moved, such as a poster's.
	Static bool
}

// Frame is an admitted frame.
type Frame struct {
	// Frame is the frame as mended, with its detections in the order sent. All later stages read this one.
	pose.Frame
	// At is the frame's time since the camera's first frame, and Elapsed that since the frame before.
	At, Elapsed time.Duration
	// People has one entry for each detection.
	People []Person
}

// Intake admits one camera's frames. One goroutine at a time may use it. Once warm, it does not allocate.
type Intake struct {
	config Config
	maxGap time.Duration
	clock  pose.Clock
	frame  Frame

	tracker *tracker.Tracker
	sawIDs  bool
	// untracked and keys are scratch memory: the detections for the tracker, and the key of each detection.
	untracked []pose.Detection
	keys      []trackKey

	slots    slotTable
	static   staticDetector
	unscored unscoredRun
	problems []Problem
}

// New returns the intake of a camera that has sent nothing yet.
func New(config Config) *Intake {
	if config.MaxTracks <= 0 {
		config.MaxTracks = pose.MaxDetections
	}
	gap := min(gapFrames/config.FPS, longestGap.Seconds())
	in := &Intake{
		config: config,
		maxGap: max(time.Duration(gap*float64(time.Second)+0.5), shortestGap),
		clock:  pose.Clock{FPS: config.FPS},
	}
	in.frame.Number = -1
	return in
}

// Admit takes the next frame, and does not change it. The result may share its memory, and is valid until the
// next call. An error is a *pose.FieldError: the frame is refused, and the tracks stay as they were.
func (in *Intake) Admit(frame *pose.Frame) (*Frame, error) {
	if err := frame.ValidateAfter(in.frame.Number); err != nil {
		return nil, err
	}
	if people := len(frame.Detections); people > in.config.MaxTracks {
		cause := fmt.Sprintf("%d in one frame: the limit of tracks is %d", people, in.config.MaxTracks)
		return nil, &pose.FieldError{Field: "detections", Reason: pose.ReasonTooManyTracks, Cause: cause}
	}
	now := in.clock.Advance(frame)
	in.frame.Frame = *frame
	in.frame.Elapsed = now - in.frame.At
	in.frame.At = now

	in.identify()
	in.assignSlots()
	for i := range in.frame.People {
		if person := &in.frame.People[i]; person.Slot != NoSlot {
			state := &in.slots.states[person.Slot]
			person.Static = in.static.observe(&state.stillness, &frame.Detections[i].Skeleton, now)
		}
	}
	return &in.frame, nil
}

// Now is the time of the last admitted frame since the first.
func (in *Intake) Now() time.Duration { return in.frame.At }

// Slots is one more than the highest Slot given so far.
func (in *Intake) Slots() int { return len(in.slots.keys) }

// Occupied reports whether a slot belongs to somebody in view or just lost.
func (in *Intake) Occupied(slot int) bool { return in.slots.keys[slot] != vacant }

// Tracks is the number of occupied slots.
func (in *Intake) Tracks() int { return len(in.slots.keys) - len(in.slots.free) }
