package calibration

import (
	"slices"
	"time"
)

// Times are in seconds of one person in view, unless they say otherwise.
const (
	// Warm-up needs both enough people and, on the clock, enough time with somebody in view.
	warmUpSeconds      = 5 * 60
	warmUpClockSeconds = 2 * 60
	// What a warm camera knows counts for at least minMemory, so that it changes slowly,
	// and for at most maxMemory, so that it follows the seasons.
	minMemory = 30 * 60
	maxMemory = 24 * 60 * 60
	// refreshSeconds is how much is learned before the rater is brought up to date.
	refreshSeconds = 5
	driftSeconds   = 5 * 60

	// A person is learned from for patience while rarer than unusual, and never while rarer than anomalous.
	unusual   = 2
	anomalous = 4
	patience  = 3 * time.Second
	// During warm-up the general profile may find everybody on this camera unusual.
	// Such people then count for little, not for nothing.
	doubtedWeight = 0.05
)

func (s *state) progress() float64 {
	if s.Warm {
		return 1
	}
	return min(1, s.Profile.Seconds/warmUpSeconds, s.ClockSeconds/warmUpClockSeconds)
}

// Subject is what learning remembers of one track. The zero value is a new one.
type Subject struct {
	// unusualFor rises while the person is unusual and falls more slowly while not.
	unusualFor time.Duration
	// evidence is averaged as the camera's own rater has it.
	evidence float32
	// witnessed is how long the person has counted towards telling whether the camera has moved.
	witnessed time.Duration
}

// doubt takes the person's next rarity, and reports whether they are too unusual to be learned from.
func (s *Subject) doubt(rarity float32) bool {
	if rarity > unusual {
		s.unusualFor = min(s.unusualFor+Interval, 2*patience)
	} else {
		s.unusualFor = max(s.unusualFor-Interval/4, 0)
	}
	return rarity > anomalous || s.unusualFor > patience
}

// Learn takes one observation of a person who has this rarity and is one of crowd in view.
// Call it every Interval for each person who is not recognised to act.
func (c *Camera) Learn(o *Observation, rarity float32, subject *Subject, crowd int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.watchForMove(o, subject, crowd)
	s, seconds := &c.state, Interval.Seconds()
	rated := c.own.rate(o)
	subject.evidence = averaged(subject.evidence, rated.evidence(), o)
	doubted := subject.doubt(rarity)
	if s.Warm {
		c.measureDrift(rated)
	}
	if s.Frozen || doubted && s.Warm {
		return
	}
	weight := seconds
	if doubted {
		weight *= doubtedWeight
	}
	s.Profile.addPoints(&rated, weight)
	s.Profile.addValues(&rated, weight)
	s.Profile.Evidence.add(evidenceScale*subject.evidence, weight)
	s.Profile.Seconds += seconds
	if !s.Warm {
		s.ClockSeconds += seconds / float64(crowd)
	}
	c.unrefreshed += seconds
	if c.unrefreshed >= refreshSeconds {
		c.refresh()
	}
}

func (c *Camera) measureDrift(rated rating) {
	if rated.rater != c.serving {
		rated = c.serving.rate(rated.Observation)
	}
	s := &c.state
	for i := range factors {
		if !c.serving.factors[i].known {
			continue
		}
		excess := -0.1
		if c.serving.factors[i].values.rarity(rated.value(i)) > 1 {
			excess++
		}
		name := factors[i].name
		s.Excess[name] += (excess - s.Excess[name]) * Interval.Seconds() / driftSeconds
	}
}

// refresh ends a warm-up that is done, forgets what is old, and brings the raters up to date.
func (c *Camera) refresh() {
	s, p := &c.state, c.state.Profile
	if !s.Warm && s.progress() >= 1 {
		s.Warm = true
		c.restartMoveDetector()
	}
	if s.Partial != nil {
		c.refreshPartial()
	}
	switch {
	case !s.Warm:
		p.scale(c.warmUpDecay(p.Seconds))
	case s.Partial == nil:
		for _, factor := range p.Factors {
			factor.scale(memoryBound(&factor.Values))
		}
		p.Evidence.scale(memoryBound(&p.Evidence))
		c.serving = c.own
	}
	for _, factor := range p.Factors {
		factor.Mixture.splitHeaviest()
	}
	c.own.update(p)
	c.unrefreshed = 0
}

// refreshPartial treats the new factors, and the evidence that they are part of, as a warm-up does.
func (c *Camera) refreshPartial() {
	s := &c.state
	s.Partial.Seconds += c.unrefreshed
	if s.Partial.Seconds >= warmUpSeconds {
		s.Partial = nil
		c.restartMoveDetector()
		return
	}
	decay := c.warmUpDecay(s.Partial.Seconds)
	s.Profile.Evidence.scale(decay)
	for name, factor := range s.Profile.Factors {
		if slices.Contains(s.Partial.Factors, name) {
			factor.scale(decay)
		}
	}
}

// warmUpDecay lets early observations fade, since a rater that knew little sorted and measured them.
func (c *Camera) warmUpDecay(learned float64) float64 {
	kept := 1 - c.unrefreshed/(learned+priorSeconds)
	return kept * kept
}

// memoryBound is the scale that brings a histogram's weight within the bounds of a warm camera's memory.
func memoryBound(h *histogram) float64 {
	weight := h.total()
	return min(max(weight, minMemory), maxMemory) / weight
}
