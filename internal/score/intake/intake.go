// Package intake is the first stage of scoring. It checks one camera's frames, mends what has only one reading,
// times them, and says who is in them. It knows nothing of the model.
package intake

import (
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

// NoSlot is the Slot of a detection that cannot be scored: a duplicate, a skeleton without joints,
// or anybody while the clock is settling or in doubt.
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
	frame  Frame

	numbering numbering
	millis    millisDetector
	clock     pose.Clock
	pace      pace

	tracker *tracker.Tracker
	sawIDs  bool
	// jumpDebt grows with each jump of the sender's ids, and shrinks while they hold.
	jumpDebt time.Duration
	slots    slotTable
	static   staticDetector

	// survey also holds the problems that the other checks find.
	survey                           Survey
	unscored                         unscoredRun
	fractions, oversized, renumbered notice

	// Memory that each frame reuses: the mended detections, those for the tracker, and each one's key and box.
	mended, untracked []pose.Detection
	keys              []trackKey
	boxes             []pose.Box
}

// New returns the intake of a camera that has sent nothing yet.
func New(config Config) *Intake {
	if config.MaxTracks <= 0 {
		config.MaxTracks = pose.MaxDetections
	}
	return &Intake{
		config:    config,
		numbering: numbering{last: -1, beforeLast: -1},
		clock:     pose.Clock{FPS: config.FPS},
		pace:      pace{declared: time.Duration(min(1/config.FPS, longestGap.Seconds()) * float64(time.Second))},
		survey:    *NewSurvey(config.Resolution, config.AxesDeclared),
	}
}

// Admit takes the next frame, and does not change it. The result may share its memory, and is valid until the
// next call. An error is a *pose.FieldError: the frame is refused, and the tracks stay as they were.
func (in *Intake) Admit(sent *pose.Frame) (*Frame, error) {
	prefetch.Value(in)
	prefetch.Slice(in.slots.states)
	prefetch.Slice(in.slots.keys)
	prefetch.Slice(in.keys)
	prefetch.Slice(in.frame.People)
	if in.tracker != nil {
		in.tracker.Prefetch()
	}
	frame, rescaled := in.mend(sent)
	if err := frame.ValidateAfter(in.numbering.floor(frame.Number)); err != nil {
		return nil, err
	}
	if people := len(frame.Detections); people > in.config.MaxTracks {
		cause := fmt.Sprintf("%d in one frame: the limit of tracks is %d", people, in.config.MaxTracks)
		return nil, &pose.FieldError{Field: "detections", Reason: pose.ReasonTooManyTracks, Cause: cause}
	}
	in.frame.Frame = frame
	in.advanceTime()
	now, problems := in.frame.At, &in.survey.problems
	in.fractions.update(problems, &fractionsAsPixels, rescaled == pose.FromFractions, now)
	in.oversized.update(problems, &pixelsAsFractions, rescaled == pose.FromOversized, now)
	in.survey.Observe(now, frame.Detections)

	in.identify()
	in.assignSlots()
	if in.sawIDs && !in.config.Retrack && in.restartJumpedTracks() {
		in.config.Retrack = true
		problems.set(&unstableIDs, true)
	}
	for i := range in.frame.People {
		if person := &in.frame.People[i]; person.Slot != NoSlot {
			state := &in.slots.states[person.Slot]
			person.Static = in.static.observe(&state.stillness, &frame.Detections[i].Skeleton, now)
		}
	}
	return &in.frame, nil
}

// mend returns the frame with its skeletons mended. It copies them only if one needs that.
func (in *Intake) mend(sent *pose.Frame) (frame pose.Frame, rescaled pose.Rescaled) {
	frame = *sent
	copied := false
	for i := range sent.Detections {
		if !sent.Detections[i].Skeleton.NeedsMending(in.config.Resolution) {
			continue
		}
		if !copied {
			in.mended = append(in.mended[:0], sent.Detections...)
			frame.Detections = in.mended
			copied = true
		}
		rescaled = max(rescaled, frame.Detections[i].Skeleton.Mend(in.config.Resolution))
	}
	return frame, rescaled
}

// advanceTime times the admitted frame.
func (in *Intake) advanceTime() {
	frame, problems := &in.frame, &in.survey.problems
	wasMillis, wasSlow := in.millis.found, in.pace.tooSlow()
	frame.Time = in.millis.mend(&frame.Frame)
	now := in.clock.Advance(&frame.Frame)
	frame.Elapsed = now - frame.At
	frame.At = now
	in.pace.observe(now, len(frame.Detections) > 0)

	in.renumbered.update(problems, &frameNumbers, in.numbering.admit(frame.Number), now)
	if in.millis.found != wasMillis {
		problems.set(&timeInMillis, in.millis.found)
	}
	if in.pace.tooSlow() != wasSlow {
		problems.set(&slowFrames, !wasSlow)
	}
}

// Now is the time of the last admitted frame since the first.
func (in *Intake) Now() time.Duration { return in.frame.At }

// Slots is one more than the highest Slot given so far.
func (in *Intake) Slots() int { return len(in.slots.keys) }

// Occupied reports whether a slot belongs to somebody in view or just lost.
func (in *Intake) Occupied(slot int) bool { return in.slots.keys[slot] != vacant }

// Tracks is the number of occupied slots.
func (in *Intake) Tracks() int { return len(in.slots.keys) - len(in.slots.free) }
