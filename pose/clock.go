package pose

import "time"

const (
	// longestPause keeps wild timestamps from overflowing a Clock. Frame numbers that leap by more are a glitch.
	longestPause = 24 * time.Hour
	// Timestamps that repeat for longer than this have stopped, and are not merely coarse.
	longestTick = 2500 * time.Millisecond
	// periodGain is the weight of the latest tick in the moving average of the frame period.
	periodGain = 0.3
)

// Clock times one camera's frames. It goes by their timestamps where those rise, and otherwise
// by the frame rate, so it never runs backwards, even when the camera's own clock is set back.
//
// Where several frames share a timestamp, as with whole seconds, it spreads them evenly, like a
// phase-locked loop: it measures their period from tick to tick, and steers towards each tick's time.
//
// A timestamp that goes back, or leaps ahead, may be a stray one. Its frame is timed by its number, and the next by
// its distance from the last timestamp before the leap. So a real pause counts one frame late, and a stray one never.
type Clock struct {
	FPS float64

	started bool
	number  int64
	now     time.Duration

	// tick is the first frame that had the current timestamp.
	tick struct {
		stamp  time.Time
		number int64
		at     time.Duration
		// aligned says that the timestamp had only just changed, so that at is that timestamp's true time.
		aligned bool
	}
	// leap is the latest timestamp if it went back from the tick's or leapt ahead of it, and is zero otherwise.
	leap time.Time
	// leapt says that the last frame's timestamp was a leap ahead, and strayed that it came back from a leap.
	leapt, strayed bool
	// step is the time from the frame before the last to the last.
	step time.Duration
	// coarse says that a frame has repeated the current timestamp.
	coarse bool
	// guessed says that the last frame was timed by FPS between coarse timestamps.
	guessed bool
	// period is the measured seconds a frame number, or 0. steered is the same, corrected to meet the next tick.
	period, steered float64
}

// Advance takes the next frame and returns its time since the first.
func (c *Clock) Advance(frame *Frame) time.Duration {
	c.guessed = false
	c.leapt = false
	c.strayed = false
	before := c.now
	stamped := !frame.Time.IsZero() && !c.tick.stamp.IsZero()
	var elapsed time.Duration
	if stamped {
		elapsed = frame.Time.Sub(c.tick.stamp)
	}
	switch {
	case !c.started:
		c.started = true
		c.startTick(frame, 0, false)
	case !stamped:
		c.now += c.byNumber(frame)
		c.startTick(frame, c.now, false)
	case elapsed < 0 && (c.leap.IsZero() || frame.Time.Equal(c.leap)):
		c.now += c.byNumber(frame)
		c.leap = frame.Time
	case !c.leap.IsZero():
		c.strayed = frame.Time.Sub(c.leap).Abs()-longestTick > elapsed.Abs()
		c.now = max(c.now+c.byNumber(frame), c.tick.at+min(elapsed, longestPause))
		c.startTick(frame, c.now, false)
	case c.isLeapAhead(frame, elapsed):
		c.now += c.byNumber(frame)
		c.leap = frame.Time
		c.leapt = true
	case elapsed == 0:
		c.now += c.byNumber(frame)
		c.coarse = true
		c.guessed = c.period == 0 && c.now-c.tick.at < longestTick
	case c.coarse:
		c.followCoarseTick(frame)
	default:
		c.now += min(elapsed, longestPause)
		c.startTick(frame, c.now, true)
	}
	c.step = c.now - before
	c.number = frame.Number
	return c.now
}

// Settling reports whether the timestamps are whole seconds and the frame rate is still being measured,
// which takes two seconds at most. Until then the times follow FPS, which may be a guess.
func (c *Clock) Settling() bool {
	return c.guessed && c.tick.stamp.Nanosecond() == 0
}

// InDoubt reports whether the last frame's timestamp leapt ahead, so that a pause may lie before that frame.
func (c *Clock) InDoubt() bool { return c.leapt }

// FollowsStray reports whether the last frame showed the timestamp before its own to be far off.
func (c *Clock) FollowsStray() bool { return c.strayed }

// isLeapAhead reports whether neither the frame numbers nor the camera's pace account for the time since the tick.
func (c *Clock) isLeapAhead(frame *Frame, elapsed time.Duration) bool {
	return elapsed > longestTick && elapsed > longestTick+max(c.byNumber(frame), 2*c.step)
}

// byNumber is the time since the last frame, by the frame numbers.
func (c *Clock) byNumber(frame *Frame) time.Duration {
	step := float64(frame.Number - c.number)
	if step < 1 || step/c.FPS > longestPause.Seconds() {
		step = 1
	}
	if c.steered > 0 {
		return duration(step * c.steered)
	}
	return duration(step / c.FPS)
}

func (c *Clock) followCoarseTick(frame *Frame) {
	elapsed := min(frame.Time.Sub(c.tick.stamp), longestPause)
	frames := float64(frame.Number - c.tick.number)
	due := c.tick.at + elapsed
	switch {
	case elapsed > longestTick: // a pause, somewhere within which the timestamp changed
		c.now = max(c.now+c.byNumber(frame), due)
		c.startTick(frame, c.now, false)
	case !c.tick.aligned || frames < 1 || c.now > due+longestTick:
		c.now += c.byNumber(frame)
		c.guessed = c.period == 0
		c.startTick(frame, c.now, true)
	case c.period == 0: // The frames so far were timed by a guess, so there is no phase to keep.
		c.period = elapsed.Seconds() / frames
		c.steered = c.period
		c.now += c.byNumber(frame)
		c.startTick(frame, c.now, true)
	default:
		c.now += c.byNumber(frame)
		c.period += periodGain * (elapsed.Seconds()/frames - c.period)
		correction := periodGain * (due - c.now).Seconds() / frames
		c.steered = min(max(c.period+correction, c.period/2), 2*c.period)
		c.startTick(frame, due, true)
	}
}

func (c *Clock) startTick(frame *Frame, at time.Duration, aligned bool) {
	c.tick.stamp = frame.Time
	c.tick.number = frame.Number
	c.tick.at = at
	c.tick.aligned = aligned
	c.coarse = false
	c.leap = time.Time{}
}

func duration(seconds float64) time.Duration {
	return time.Duration(min(seconds, longestPause.Seconds())*float64(time.Second) + 0.5)
}
