package posefile

import (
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
	fromColumn, warned bool
	// unit is the seconds that 1 stands for in the column. It is 0 while that is unknown.
	unit float64
	// usable says that the values time the frames, and fps is the rate that they show, or 0.
	usable bool
	fps    float64
	// spreader is set when frames share their times, as with whole seconds. Its times count from start.
	spreader *pose.Clock
	start    time.Time
}

// timeStep is the distance between two frames with different times.
type timeStep struct{ value, frames float64 }

func (s timeStep) perFrame() float64 { return s.value / s.frames }

// measurePace reads the start of a video that has times, and takes its frame rate from them.
func (v *Video) measurePace() {
	const enoughToMeasure = 2000
	r := newReader(v, func(pose.Frame) bool { return false })
	r.lenient = true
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
	} else if !r.timing.warned {
		r.timing.warned = true
		r.doubt("frame %v: %v, so such frames are timed at %g a second", r.current.label, err, r.video.FPS)
	}
}

func (r *reader) setMoment(moment float64) {
	r.timing.fromColumn = true
	r.current.moment = moment
	r.current.timed = !math.IsNaN(moment) && !math.IsInf(moment, 0)
}

// dropStrayTimes takes the time from each held frame that lies far from both its neighbours, which agree.
// Such a time would count as a long pause, in which somebody who has just fallen comes to be down.
func (r *reader) dropStrayTimes() {
	const far = 100 // times the distance between the neighbours
	for i := 1; i+1 < len(r.held); i++ {
		before, held, after := r.held[i-1], r.held[i], r.held[i+1]
		span := after.moment - before.moment
		off := max(held.moment-after.moment, before.moment-held.moment)
		if !before.timed || !held.timed || !after.timed || span < 0 || off <= far*span {
			continue
		}
		held.timed = false
		held.Time = time.Time{}
		if !r.timing.warned {
			r.timing.warned = true
			r.doubt("the time of frame %v is far from those around it, so such frames are timed by their numbers", held.label)
		}
	}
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
	if fps := math.Round(100/(period*t.unit)) / 100; fps >= slowestMeasured && fps <= fastestMeasured {
		t.fps = fps
	}
	if !t.fromColumn {
		return
	}
	given := r.video.input.options.FPS
	if given != 0 && t.fps != 0 && math.Abs(math.Log(given/t.fps)) > math.Log(1.25) {
		r.doubt("its times show %g frames a second, but --fps %g is used", t.fps, given)
	}
	t.usable = given == 0
	if repeats > 0 && t.fps > 0 {
		t.spreader = &pose.Clock{FPS: t.fps}
	}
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

// stamp gives a frame the time from its column.
func (t *timing) stamp(held *heldFrame) {
	seconds := held.moment * t.unit
	// A time that is no date would have the frame refused by a server.
	const latest = 5e10
	if !t.usable || !held.timed || math.Abs(seconds) > latest {
		return
	}
	held.Time = time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
	if t.spreader == nil {
		return
	}
	if t.start.IsZero() {
		t.start = held.Time
	}
	held.Time = t.start.Add(t.spreader.Advance(&held.Frame))
}
