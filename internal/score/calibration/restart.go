package calibration

import (
	"math"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// The values of Status.RestartCause.
const (
	// Moved says that most walkers stopped looking like those that were learned.
	Moved = "moved"
	// OtherResolution says that the camera's image has another size or shape than it had.
	OtherResolution = "resolution"
)

const (
	// An observation is strange if any factor is rarer than this, as one in 25 is on a camera that has not moved.
	strangeRarity = 2
	// The share of strange walkers is an exponential moving average over moveSeconds with a walker in view.
	// Above movedShare the camera has moved. If it falls below returnedShare during the warm-up, it had not.
	moveSeconds   = 30
	movedShare    = 0.6
	returnedShare = 0.3
	// A person counts in that share for maxWitnessTime, so that it takes several people to move it.
	maxWitnessTime = 10 * time.Second
	// walkingSpeed is in body heights a second. People who stay in one odd place say little about the camera.
	walkingSpeed = 0.2
	// aspectTolerance covers sizes that are rounded to whole blocks, such as 856x480 for 16:9.
	aspectTolerance = 0.02
)

// moveDetector notices that a camera sees another scene than it has learned.
type moveDetector struct {
	strangeShare float64
	// before is what was known until the last move. It is kept, with its rater, until the new warm-up ends.
	before      *state
	beforeRater *rater
}

// SetResolution tells the size of the camera's image. If that is not what it learned from, it warms up anew.
func (c *Camera) SetResolution(resolution pose.Resolution) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.resolution = resolution
	c.checkResolution()
}

func (c *Camera) checkResolution() {
	s, unknown := &c.state, pose.Resolution{}
	if c.resolution == unknown {
		return
	}
	changed := s.Resolution != unknown && s.Resolution != c.resolution
	// Recordings are often scaled down, so a checkpoint's calibration serves any size of the same shape.
	if s.Resolution == unknown && s.Profile.Aspect > 0 {
		changed = math.Abs(AspectOf(c.resolution)/s.Profile.Aspect-1) > aspectTolerance
	}
	switch {
	case !changed:
		s.Resolution = c.resolution
	case !s.Frozen:
		c.restart(OtherResolution)
	}
}

// AspectOf is the value for Profile.Aspect.
func AspectOf(resolution pose.Resolution) float64 {
	return float64(resolution.Width) / float64(resolution.Height)
}

func (c *Camera) restart(cause string) {
	c.setState(state{
		Model:        c.state.Model,
		Profile:      c.general.prior(),
		Resolution:   c.resolution,
		Restarts:     c.state.Restarts + 1,
		RestartCause: cause,
	})
}

// watchForMove takes an observation of somebody who is one of crowd in view.
func (c *Camera) watchForMove(o *Observation, subject *Subject, crowd int) {
	m, known := &c.move, c.serving
	if !c.state.Warm {
		known = m.beforeRater
	}
	if known == nil || c.state.Frozen || subject.witnessed >= maxWitnessTime || !o.walking() {
		return
	}
	subject.witnessed += Interval
	strange := 0.0
	if known.strange(o) {
		strange = 1
	}
	m.strangeShare += (strange - m.strangeShare) * Interval.Seconds() / moveSeconds / float64(crowd)

	switch {
	case c.state.Warm && m.strangeShare > movedShare:
		before := c.state
		c.restart(Moved)
		c.move = moveDetector{strangeShare: movedShare, before: &before, beforeRater: known}
	case !c.state.Warm && m.strangeShare < returnedShare:
		m.before.Restarts = c.state.Restarts
		c.setState(*m.before)
	}
}

func (o *Observation) walking() bool {
	vx, vy := o.Motion[0], o.Motion[1]
	return o.Age > provenAge && vx*vx+vy*vy > walkingSpeed*walkingSpeed
}

func (r *rater) strange(o *Observation) bool {
	for i := range factors {
		if r.factors[i].known && r.factorRarity(i, o) > strangeRarity {
			return true
		}
	}
	return false
}
