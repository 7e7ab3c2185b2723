package intake

import (
	"cmp"
	"slices"
	"time"
)

// Code names a kind of problem. It is lower case with underscores, and suits a metric's label.
type Code string

// The kinds of problem.
const (
	Sideways          Code = "sideways"
	UpsideDown        Code = "upside_down"
	ImplausibleBodies Code = "implausible_bodies"
	BadConfidence     Code = "bad_confidence"
	BodyCentered      Code = "body_centered"
	OutsideImage      Code = "outside_image"
	PartialView       Code = "partial_view"
	SlowFrames        Code = "slow_frames"
	NobodyScored      Code = "nobody_scored"
	FractionsAsPixels Code = "fractions_as_pixels"
	PixelsAsFractions Code = "pixels_as_fractions"
	TimeInMillis      Code = "time_in_milliseconds"
	FrameNumbers      Code = "frame_numbers"
	UnstableIDs       Code = "unstable_ids"
	// FramesRefused is the server's to report, since an Intake does not see every refused frame.
	FramesRefused Code = "frames_refused"
)

// Severity says what a problem means for the camera.
type Severity int

const (
	// Mended input had only one reading, and is scored as it was meant. The camera is healthy.
	Mended Severity = iota + 1
	// Degraded input leaves people unscored, or makes scores doubtful. Alarms are still raised.
	Degraded
	// Unusable input makes scores meaningless, so alarms are withheld and nothing is learned.
	Unusable
)

func (s Severity) String() string { return [...]string{"", "mended", "degraded", "unusable"}[s] }

// Problem is something wrong with what a camera sends. Its texts do not change while it is in force.
type Problem struct {
	Code     Code
	Severity Severity
	// Cause says what was seen, and Remedy what to change. Each is a clause without a full stop.
	Cause, Remedy string
}

func (p Problem) String() string { return p.Cause + ": " + p.Remedy }

// The remedies serve files and streams alike, so they name the flag of the one and the setting of the other.
var (
	headsLeft = Problem{Sideways, Unusable,
		"people go about on their side, heads to the left, as when y comes before x",
		`declare that order (--axes yx, or axes "yx" on a stream), or if the video is on its side, turn it upright`}
	neverUpright = Problem{Sideways, Degraded,
		"nobody has been upright and heads point to the left, so if y comes before x, people who stand will count as down",
		`declare the order (--axes xy or yx, or axes on a stream); nothing is wrong if they really lie`}
	headsRight = Problem{Sideways, Unusable,
		"people go about on their side, heads to the right, as in a phone's video that was not turned",
		"turn the video upright before the pose estimator sees it"}
	headsDown = Problem{UpsideDown, Unusable,
		"people go about upside down",
		"make y point down from the image's top edge, or turn the video upright"}
	implausibleBodies = Problem{ImplausibleBodies, Unusable,
		"the joints make no human body, so they are in another order than the layout's",
		"name the right layout (--layout, or layout on a stream): body25 and body25b have the same number of " +
			"joints, as have coco18 and trtpose18"}
	badConfidence = Problem{BadConfidence, Unusable,
		"the third number of the joints is often negative, so it looks like a depth and not a confidence",
		"give x, y and a confidence from 0 to 1, which for MediaPipe is visibility and not z"}
	bodyCentered = Problem{BodyCentered, Unusable,
		"everybody stands on the origin, so the coordinates look 3-D or centred on the body",
		"give image coordinates, which for MediaPipe are pose_landmarks and not pose_world_landmarks"}
	outsideImage = Problem{OutsideImage, Degraded,
		"many people lie wholly outside the image",
		"correct the resolution (--resolution, or width and height on a stream)"}
	outsideUnlessSwapped = Problem{OutsideImage, Degraded,
		"many people lie wholly outside the image, and would be inside it if y came before x",
		`declare that order (--axes yx, or axes "yx" on a stream), or correct the resolution`}
	partialView = Problem{PartialView, Degraded,
		"the camera sees only heads and shoulders from close by, so falls cannot be seen and ordinary movement " +
			"scores high until this view is calibrated",
		"move the camera back until it sees hips and legs, or calibrate on this view"}
	slowFrames = Problem{SlowFrames, Degraded,
		"there are fewer than two frames a second, so falls and other quick movements are missed",
		"give 5 or more frames a second, with the right frame rate or with times in seconds"}
	nobodyScored = Problem{NobodyScored, Degraded,
		"there are people in the frames, but nobody is followed for long enough to be scored",
		"give 5 or more frames a second, four or more joints of each person with confidences above 0.3, " +
			"and ids that last or none"}
	fractionsAsPixels = Problem{FractionsAsPixels, Mended,
		"the coordinates are fractions of the image, and are scaled to pixels",
		"declare fractions"}
	pixelsAsFractions = Problem{PixelsAsFractions, Mended,
		"the coordinates are declared as fractions but are pixels, and are read as pixels",
		"do not declare fractions"}
	timeInMillis = Problem{TimeInMillis, Mended,
		"the frames' times count milliseconds as seconds, and are read as milliseconds",
		"divide them by 1000"}
	frameNumbers = Problem{FrameNumbers, Mended,
		"the frame numbers leapt and came back or started again, and the new ones are followed",
		"number the frames with one rising counter, or leave the numbers out"}
	unstableIDs = Problem{UnstableIDs, Mended,
		"the track ids keep jumping from person to person, so people are tracked anew and given negative ids",
		"leave out ids that only count the people in each frame, or pass --retrack"}
)

// problemSet holds the problems in force, gravest first. It allocates only when they change.
type problemSet []Problem

// set puts a problem in force, in place of any other with its code, or takes that code out.
func (s *problemSet) set(problem *Problem, inForce bool) {
	at := s.index(problem.Code)
	if inForce == (at >= 0) && (at < 0 || (*s)[at] == *problem) {
		return
	}
	changed := slices.DeleteFunc(slices.Clone(*s), func(p Problem) bool { return p.Code == problem.Code })
	if inForce {
		changed = append(changed, *problem)
	}
	slices.SortStableFunc(changed, func(a, b Problem) int { return cmp.Compare(b.Severity, a.Severity) })
	*s = changed
}

func (s problemSet) index(code Code) int {
	for i := range s {
		if s[i].Code == code {
			return i
		}
	}
	return -1
}

// Problems lists the problems in force, gravest first. A change makes a new slice, so any goroutine may keep
// this one, and slices.Equal tells whether anything has changed.
func (in *Intake) Problems() []Problem { return in.survey.problems }

// WithholdAlarms reports whether a problem in force is Unusable.
func (in *Intake) WithholdAlarms() bool {
	problems := in.survey.problems
	return len(problems) > 0 && problems[0].Severity == Unusable
}

// noticeTime is how long a problem that was mended stays in force after it was last seen.
const noticeTime = time.Minute

// notice is a mended problem that shows now and then.
type notice struct {
	inForce bool
	seenAt  time.Duration
}

func (n *notice) update(problems *problemSet, problem *Problem, seen bool, now time.Duration) {
	if seen {
		n.seenAt = now
	}
	if inForce := seen || n.inForce && now-n.seenAt < noticeTime; inForce != n.inForce {
		n.inForce = inForce
		problems.set(problem, inForce)
	}
}
