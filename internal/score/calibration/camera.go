package calibration

import (
	"fmt"
	"sync"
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
	// refreshSeconds is how much is learned before the judge is brought up to date.
	refreshSeconds = 5
	driftSeconds   = 5 * 60

	// A person is learned from for patience while rarer than unusual, and never while rarer than anomalous.
	unusual   = 2
	anomalous = 4
	patience  = 3 * time.Second
	// During warm-up the judge is a stranger to the camera and may find everybody unusual.
	// Those that it doubts then count for little, not for nothing.
	doubtedWeight = 0.05
)

// Camera is one camera's calibration for one model. It is safe for concurrent use.
type Camera struct {
	mutex   sync.Mutex
	state   state
	general *Profile
	// own judges by what was learned, and serving gives the scores. They are the same once the camera
	// is warm. Until then the general profile serves, so that an early anomaly cannot excuse itself.
	own, serving judge
	unrefreshed  float64
}

// state is what a restart must not lose.
type state struct {
	Format  int     `json:"format"`
	Model   string  `json:"model"`
	Profile Profile `json:"profile"`
	Warm    bool    `json:"warm"`
	Frozen  bool    `json:"frozen"`
	// ClockSeconds is how long somebody was in view during warm-up.
	ClockSeconds float64 `json:"clock_seconds"`
	// Excess is, for each factor, how far the recent share of observations in its rarest tenth is above a tenth.
	Excess [factors]float64 `json:"excess"`
}

// Status describes a calibration.
type Status struct {
	// Model is the id of the model that it was made with.
	Model     string
	WarmingUp bool
	// Progress is the part of the warm-up that is done, from 0 to 1.
	Progress float64
	// Observed is the time learned from, summed over people.
	Observed time.Duration
	Frozen   bool
	// Drift is 0 while the last minutes look like what was learned, and nears 1 when nobody does.
	Drift float64
	// Restarts counts the warm-ups that the camera began by itself, and RestartCause says why it began the last.
	Restarts     int
	RestartCause string
}

// Status describes the calibration as it is now.
func (c *Camera) Status() Status {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	s := &c.state
	status := Status{
		Model: s.Model, WarmingUp: !s.Warm, Progress: s.progress(), Frozen: s.Frozen,
		Observed: time.Duration(s.Profile.Seconds * float64(time.Second)).Round(Interval),
	}
	for _, excess := range s.Excess {
		status.Drift = max(status.Drift, excess/0.9)
	}
	return status
}

func (s *state) progress() float64 {
	if s.Warm {
		return 1
	}
	return min(1, s.Profile.Seconds/warmUpSeconds, s.ClockSeconds/warmUpClockSeconds)
}

// Freeze stops learning, or lets it go on. Drift is measured either way.
func (c *Camera) Freeze(frozen bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.state.Frozen = frozen
}

// Reset forgets what was learned, unfreezes the camera and starts a new warm-up.
func (c *Camera) Reset() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.state = state{Format: format, Model: c.state.Model, Profile: c.general.weighing(priorSeconds)}
	c.state.Profile.Seconds = 0
	c.rejudge()
}

// Restore takes over what saved has learned, which must be for the same model.
func (c *Camera) Restore(saved *Camera) error {
	restored := saved.snapshot()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if restored.Model != c.state.Model {
		return fmt.Errorf("the calibration was made with model %s, not %s", restored.Model, c.state.Model)
	}
	c.state = restored
	c.rejudge()
	return nil
}

func (c *Camera) snapshot() state {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.state
}

func (c *Camera) rejudge() {
	c.own = c.state.Profile.judge()
	c.serving = c.own
	if !c.state.Warm {
		c.serving = c.general.judge()
	}
}

// Evidence is how much speaks against an observation being normal. It is to be averaged, then given to Rarity.
func (c *Camera) Evidence(o *Observation) float32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.serving.evidence(o)
}

// Rarity is minus the decimal log of the share of the time that a normal person has more averaged evidence.
func (c *Camera) Rarity(evidence float32) float32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.serving.rarity(evidence)
}

// GlobalShare is the part of some observations' evidence that is owed to the whole body's movement and size,
// and not to limbs and posture. ofMovement is that part of the joints' movement, which decides for
// what either can cause: the model's error, the velocity and the growth. Observations of Age 0 do not count.
func (c *Camera) GlobalShare(observations []Observation, ofMovement float32) float32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	j := &c.serving
	var global, total float32
	for i := range observations {
		if o := &observations[i]; o.Age > 0 {
			_, size, _ := j.densities[motion].shares(&o.Motion)
			velocity, _, _ := j.densities[gait].shares(&o.Gait)
			byError, byMotion, byGait := j.factor(prediction, o), j.factor(motion, o), weighGait(j.factor(gait, o))
			global += size*byMotion + ofMovement*(byError+(1-size)*byMotion+velocity*byGait)
			total += byError + byMotion + byGait
		}
	}
	if total == 0 {
		return ofMovement
	}
	return min(global/total, 1)
}

// Subject is what learning remembers of one track. The zero value is a new one.
type Subject struct {
	// unusualFor rises while the person is unusual and falls more slowly while not.
	unusualFor time.Duration
	// evidence is averaged as the camera's own judge has it.
	evidence float32
}

// Learn takes one observation of a person who has this rarity and is one of crowd in view.
// Call it every Interval for each person.
func (c *Camera) Learn(o *Observation, rarity float32, subject *Subject, crowd int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	s, seconds := &c.state, Interval.Seconds()
	subject.evidence = averaged(subject.evidence, c.own.evidence(o), o)
	if rarity > unusual {
		subject.unusualFor = min(subject.unusualFor+Interval, 2*patience)
	} else {
		subject.unusualFor = max(subject.unusualFor-Interval/4, 0)
	}
	doubted := rarity > anomalous || subject.unusualFor > patience
	if s.Warm {
		c.measureDrift(o)
	}
	if s.Frozen || doubted && s.Warm {
		return
	}
	weight := seconds
	if doubted {
		weight *= doubtedWeight
	}
	s.Profile.addPoints(o, weight, &c.own)
	s.Profile.addFactors(o, weight, &c.own)
	s.Profile.Evidence.add(evidenceScale*subject.evidence, weight)
	s.Profile.Seconds += seconds
	if !s.Warm {
		s.ClockSeconds += seconds / float64(crowd)
	}
	if c.unrefreshed += seconds; c.unrefreshed >= refreshSeconds {
		c.refresh()
	}
}

func (c *Camera) measureDrift(o *Observation) {
	for i := range c.state.Excess {
		excess := -0.1
		if c.own.factor(i, o) > 1 {
			excess++
		}
		c.state.Excess[i] += (excess - c.state.Excess[i]) * Interval.Seconds() / driftSeconds
	}
}

func (c *Camera) refresh() {
	s, p := &c.state, &c.state.Profile
	if s.Warm = s.progress() >= 1; s.Warm {
		p.scale(min(max(p.weight(), minMemory), maxMemory) / p.weight())
	} else {
		// Early observations were sorted and measured by a judge that knew little, so they fade.
		kept := 1 - c.unrefreshed/(p.Seconds+priorSeconds)
		p.scale(kept * kept)
	}
	for i := range p.Mixtures {
		p.Mixtures[i].revive()
	}
	c.unrefreshed = 0
	if c.own = p.judge(); s.Warm {
		c.serving = c.own
	}
}
