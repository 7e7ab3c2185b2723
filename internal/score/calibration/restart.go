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
	// Above movedShare the camera has moved. If it falls below settledShare during the warm-up, it had not.
	moveSeconds  = 30
	movedShare   = 0.5
	settledShare = 0.25
	// Walkers are compared with what was known up to referenceSeconds of their time ago.
	referenceSeconds = 3 * 60
	// A person counts in that share for maxWitnessTime, so that it takes several people to move it.
	maxWitnessTime = 10 * time.Second
	// walkingSpeed is in body heights a second. People who stay in one odd place say little about the camera.
	walkingSpeed = 0.2
	// aspectTolerance covers sizes that are rounded to whole blocks, such as 856x480 for 16:9.
	aspectTolerance = 0.02
)

// moveDetector notices that a camera sees another scene than it has learned.
type moveDetector struct {
	// reference is what the camera knew referenceAge seconds ago, since what it knows now soon takes a move in.
	// It is nil during a first warm-up.
	reference    *rater
	referenceAge float64
	strangeShare float64
	// before is the state at the last move. It is kept until the new warm-up ends.
	before *state
	// undone says that this state was taken back.
	undone bool
}

// RestartUndone reports whether the latest warm-up ended because the camera took its old calibration back.
func (c *Camera) RestartUndone() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.move.undone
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
	m, s := &c.move, &c.state
	if m.reference == nil || s.Frozen || s.Partial != nil || subject.witnessed >= maxWitnessTime || !o.walking() {
		return
	}
	subject.witnessed += Interval
	strange, seconds := 0.0, Interval.Seconds()/float64(crowd)
	if m.reference.strange(o) {
		strange = 1
	}
	m.strangeShare += (strange - m.strangeShare) * seconds / moveSeconds
	m.referenceAge += seconds

	switch {
	case s.Warm && m.strangeShare > movedShare:
		before, reference := *s, m.reference
		c.restart(Moved)
		c.move = moveDetector{reference: reference, strangeShare: movedShare, before: &before}
	case !s.Warm && m.strangeShare < settledShare:
		m.before.Restarts = s.Restarts
		c.setState(*m.before)
		c.move.undone = true
	case s.Warm && m.strangeShare < settledShare && m.referenceAge > referenceSeconds:
		m.reference.update(s.Profile)
		m.referenceAge = 0
	}
}

// restartMoveDetector takes what is known now as the reference.
func (c *Camera) restartMoveDetector() {
	c.move = moveDetector{}
	if c.state.Warm {
		c.move.reference = newRater(c.state.Profile)
	}
}

func (o *Observation) walking() bool {
	vx, vy := o.Motion[0], o.Motion[1]
	return o.Age > provenAge && vx*vx+vy*vy > walkingSpeed*walkingSpeed
}

func (r *rater) strange(o *Observation) bool {
	for i := range factors {
		if r.factorRarity(i, o) > strangeRarity {
			return true
		}
	}
	return false
}
