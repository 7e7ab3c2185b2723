package pose

import "time"

// longestPause keeps wild frame numbers and timestamps from overflowing a Clock.
const longestPause = 24 * time.Hour

// Clock times one camera's frames. It goes by their timestamps where those rise, and otherwise
// by the frame rate, so it never runs backwards, even when the camera's own clock is set back.
type Clock struct {
	FPS float64

	started   bool
	number    int64
	timestamp time.Time
	now       time.Duration
}

// Advance takes the next frame and returns its time since the first.
func (c *Clock) Advance(frame *Frame) time.Duration {
	switch {
	case !c.started:
	case !c.timestamp.IsZero() && frame.Time.After(c.timestamp):
		c.now += min(frame.Time.Sub(c.timestamp), longestPause)
	default:
		c.now += time.Duration(min(float64(frame.Number-c.number)/c.FPS, longestPause.Seconds())*float64(time.Second) + 0.5)
	}
	c.started, c.number, c.timestamp = true, frame.Number, frame.Time
	return c.now
}
