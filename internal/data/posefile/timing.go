package posefile

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/pose"
)

// The frame rates that are believed when they are measured.
const (
	slowestMeasured = 0.5
	fastestMeasured = pose.MaxFPS
)

// timing turns the values of a time column, or of a member or array like one, into the frames' times.
type timing struct {
	// fromColumn is false in our own JSON lines, whose frames come with their times.
	fromColumn bool
	// Each of these warnings is given once.
	warnedOfText, warnedOfStray bool
	// unit is the seconds that 1 stands for in the column. It is 0 while that is unknown.
	unit float64
	// usable says that the values time the frames, and fps is the rate that they show, or 0.
	usable bool
	fps    float64
	// coarse says that frames share their times, as with whole seconds, and so take the clock's.
	coarse bool
	// clock follows the frames that have times. It counts from start, and last is the latest of them.
	clock pose.Clock
	start time.Time
	last  label
}

// timeStep is the distance between two frames with different times.
type timeStep struct{ value, frames float64 }

func (s timeStep) perFrame() float64 { return s.value / s.frames }

// measurePace reads the start of a video that has times, and takes its frame rate from them.
func (v *Video) measurePace() {
	const enoughToMeasure = 2000
	r := newReader(v, func(pose.Frame) bool { return false })
	r.lenient, r.quiet = true, true
	r.holdLimit = enoughToMeasure
	// A fault is reported when the video is read.
	if _ = r.read(); r.timing.fps > 0 {
		v.FPS = r.timing.fps
	}
}

// readTime gives the current frame the time that a cell holds.
func (r *reader) readTime(cell string) {
	moment, err := table.ParseNumber(cell)
	if err != nil {
		moment, err = table.ParseClock(cell)
		r.timing.unit = 1
	}
	if err == nil {
		r.setMoment(moment)
	} else if !r.timing.warnedOfText {
		r.timing.warnedOfText = true
		r.doubt("frame %v: %v, so such frames are timed at %g a second", r.current.label, err, r.video.FPS)
	}
}

func (r *reader) setMoment(moment float64) {
	r.timing.fromColumn = true
	r.current.moment = moment
	r.current.timed = !math.IsNaN(moment) && !math.IsInf(moment, 0)
}

// surveyTimes decides from the held frames, once they are in order, what their times mean.
func (r *reader) surveyTimes() {
	t := &r.timing
	steps, repeats, reversals := r.timeSteps()
	if len(steps) == 0 || reversals*10 > len(steps) {
		if reversals > 0 && t.fromColumn {
			r.doubt("its times do not rise with its frames, so the frames are timed at %g a second", r.video.FPS)
		}
		return
	}
	if repeats > 0 && len(steps) > 1 {
		steps = steps[1:] // The first of coarse times had been running for a while.
	}
	period := usualPeriod(steps)
	if t.unit == 0 {
		t.unit = guessTimeUnit(steps[0].value, period, r.held[len(r.held)-1].moment)
	}
	if t.unit == 0 {
		r.doubt("its times count 1, 2, 3 like frames, so they are taken as %g a second: correct that with --fps", r.video.FPS)
		return
	}
	fps := math.Round(100/(period*t.unit)) / 100
	if fps >= slowestMeasured && fps <= fastestMeasured {
		t.fps = fps
	}
	if !t.fromColumn {
		return
	}
	given := r.video.input.options.FPS
	if given == 0 && fps > fastestMeasured {
		r.doubt("its times show %.0f frames a second, so the frames are timed at %g instead: check the times' unit, "+
			"and save them without thousands separators, or pass --fps", fps, r.video.FPS)
		return
	}
	if given != 0 && t.fps != 0 && math.Abs(math.Log(given/t.fps)) > math.Log(1.25) {
		r.doubt("its times show %g frames a second, but --fps %g is used", t.fps, given)
	}
	t.usable = given == 0
	t.coarse = repeats > 0 && t.fps > 0
}

// timeSteps lists the steps from each time of the held frames to the next higher one.
func (r *reader) timeSteps() (steps []timeStep, repeats, reversals int) {
	var from *heldFrame
	for _, held := range r.held {
		switch {
		case !held.timed:
			continue
		case from == nil:
		case held.moment == from.moment:
			repeats++
			continue
		case held.moment < from.moment:
			reversals++
		default:
			steps = append(steps, timeStep{held.moment - from.moment, float64(held.Number - from.Number)})
		}
		from = held
	}
	return steps, repeats, reversals
}

// usualPeriod is the mean time from frame to frame, without the pauses.
func usualPeriod(steps []timeStep) float64 {
	periods := make([]float64, len(steps))
	for i, step := range steps {
		periods[i] = step.perFrame()
	}
	slices.Sort(periods)
	median := periods[len(periods)/2]
	var sum timeStep
	for _, step := range steps {
		if step.perFrame() <= 3*median {
			sum.value += step.value
			sum.frames += step.frames
		}
	}
	return sum.perFrame()
}

// guessTimeUnit tells the unit of times from their size, where they count from 1970, or else from the one unit
// that gives a camera's frame period. It returns 0 for values that count frames.
func guessTimeUnit(firstStep, period, last float64) float64 {
	const earliest, latest, longestPeriod = 1e9, 4e9, 4 // the years 2001 and 2096, and seconds
	units := []float64{1, 1e-3, 1e-6, 1e-9}
	for _, unit := range units {
		if last*unit >= earliest && last*unit < latest && period*unit >= 1.0/fastestMeasured && period*unit < 1000 {
			return unit
		}
	}
	if firstStep == 1 && period == 1 {
		return 0
	}
	for _, unit := range units {
		if period*unit <= longestPeriod {
			return unit
		}
	}
	return 0
}

// stamp gives a frame the time from its column, and warns of a stray one.
func (r *reader) stamp(held *heldFrame) {
	t := &r.timing
	seconds := held.moment * t.unit
	// A time that is no date would have the frame refused by a server.
	const latest = 5e10
	if t.usable && held.timed && math.Abs(seconds) <= latest {
		held.Time = time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
	}
	if held.Time.IsZero() {
		return
	}
	if t.start.IsZero() {
		t.start = held.Time
		t.clock.FPS = cmp.Or(t.fps, r.video.FPS)
	}
	at := t.clock.Advance(&held.Frame)
	if t.clock.FollowsStray() && !t.warnedOfStray {
		t.warnedOfStray = true
		r.doubt("the time of frame %v is far from those around it, so such frames are timed by their numbers", t.last)
	}
	t.last = held.label
	held.inDoubt = t.clock.InDoubt()
	held.followsStray = t.clock.FollowsStray()
	if t.coarse && !held.inDoubt {
		held.Time = t.start.Add(at)
	}
}

// timeBetween is the time of an empty frame that comes so many numbers after from, or zero.
func (r *reader) timeBetween(from *pose.Frame, next *heldFrame, offset int64) time.Time {
	switch elapsed := next.Time.Sub(from.Time); {
	case from.Time.IsZero() || next.Time.IsZero() || next.followsStray || elapsed == 0:
		return time.Time{}
	case next.inDoubt || elapsed < 0: // Times that led up to a stray one would make it look true.
		return from.Time.Add(time.Duration(float64(offset) / r.timing.clock.FPS * float64(time.Second)))
	default:
		return from.Time.Add(elapsed / time.Duration(next.Number-from.Number) * time.Duration(offset))
	}
}
