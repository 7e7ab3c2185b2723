package calibration

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/pose"
)

// Camera is one camera's calibration for one model. It is safe for concurrent use.
type Camera struct {
	mutex   sync.Mutex
	state   state
	general *Profile
	// own rates by what was learned, and serving gives the scores. They are the same once the camera
	// is warm. Until then the general profile serves, so that an early anomaly cannot excuse itself.
	own, serving *rater
	// unrefreshed is the seconds learned since own was brought up to date.
	unrefreshed float64
	// resolution is that of the stream or clip that is being scored, or zero.
	resolution pose.Resolution
	move       moveDetector
}

// state is what a restart must not lose.
type state struct {
	Format  int      `json:"format"`
	Model   string   `json:"model"`
	Profile *Profile `json:"profile"`
	Warm    bool     `json:"warm"`
	Frozen  bool     `json:"frozen"`
	// ClockSeconds is how long somebody was in view during warm-up.
	ClockSeconds float64 `json:"clock_seconds"`
	// Excess is, for each factor, how far the recent share of observations in its rarest tenth is above a tenth.
	Excess map[string]float64 `json:"excess"`
	// Partial is set while a warm camera learns factors that its stored calibration lacked.
	Partial *partialWarmUp `json:"partial,omitempty"`
	// Resolution is that of the stream that it learned from, or zero if it has had none.
	Resolution   pose.Resolution `json:"resolution,omitzero"`
	Restarts     int             `json:"restarts,omitzero"`
	RestartCause string          `json:"restart_cause,omitzero"`
}

// partialWarmUp keeps new factors out of the score until they are learned.
type partialWarmUp struct {
	Factors []string `json:"factors"`
	// Evidence is the distribution of the other factors' evidence, which serves meanwhile.
	Evidence histogram `json:"evidence"`
	Seconds  float64   `json:"seconds"`
}

func (s state) clone() state {
	s.Profile = s.Profile.clone()
	s.Excess = maps.Clone(s.Excess)
	if s.Partial != nil {
		partial := *s.Partial
		s.Partial = &partial
	}
	return s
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
		Model:     s.Model,
		WarmingUp: !s.Warm,
		Progress:  s.progress(),
		Observed:  time.Duration(s.Profile.Seconds * float64(time.Second)).Round(Interval),
		Frozen:    s.Frozen,

		Restarts:     s.Restarts,
		RestartCause: s.RestartCause,
	}
	for i := range factors {
		status.Drift = max(status.Drift, s.Excess[factors[i].name]/0.9)
	}
	return status
}

// WarmingUp is Status().WarmingUp, cheap enough for every frame.
func (c *Camera) WarmingUp() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return !c.state.Warm
}

// Freeze stops learning, or lets it go on. A frozen camera never warms up anew by itself.
// Drift is measured either way.
func (c *Camera) Freeze(frozen bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.state.Frozen = frozen
}

// Reset forgets what was learned, unfreezes the camera and starts a new warm-up.
func (c *Camera) Reset() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.setState(
		state{Model: c.state.Model, Profile: c.general.prior(), Resolution: c.resolution, Restarts: c.state.Restarts},
	)
}

// Restore takes over what saved has learned, which must be for the same model.
// If that was at another resolution, the camera warms up anew instead.
func (c *Camera) Restore(saved *Camera) error {
	restored := saved.snapshot()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if restored.Model != c.state.Model {
		return fmt.Errorf("the calibration was made with model %s, not %s", restored.Model, c.state.Model)
	}
	c.setState(restored)
	c.checkResolution()
	return nil
}

func (c *Camera) snapshot() state {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.state.clone()
}

// setState takes a state that may lack factors, and rebuilds the raters.
func (c *Camera) setState(s state) {
	s.Format = format
	if s.Excess == nil {
		s.Excess = map[string]float64{}
	}
	if added := s.Profile.addMissing(c.general); len(added) > 0 && s.Warm {
		partial := &partialWarmUp{Factors: added, Evidence: s.Profile.Evidence}
		if s.Partial != nil {
			partial.Factors = append(partial.Factors, s.Partial.Factors...)
			partial.Evidence = s.Partial.Evidence
		}
		s.Partial = partial
		s.Profile.Evidence.scale(priorSeconds / s.Profile.weight())
	}
	c.state = s
	c.restartMoveDetector()
	c.own = newRater(s.Profile)
	c.chooseServing()
}

func (c *Camera) chooseServing() {
	switch s := &c.state; {
	case !s.Warm:
		c.serving = newRater(c.general)
	case s.Partial != nil:
		earlier := Profile{Factors: maps.Clone(s.Profile.Factors), Evidence: s.Partial.Evidence}
		for _, name := range s.Partial.Factors {
			delete(earlier.Factors, name)
		}
		c.serving = newRater(&earlier)
	default:
		c.serving = c.own
	}
}

// Prefetch brings what rates observations into the processor's cache.
func (c *Camera) Prefetch() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	prefetch.Value(c.serving)
	for i := range c.serving.factors {
		prefetch.Slice(c.serving.factors[i].density.parameters)
	}
}

// Evidence is how much speaks against an observation being normal. It is to be averaged, then given to Rarity.
func (c *Camera) Evidence(o *Observation) float32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.serving.evidence(o)
}

// EvidenceWithout is Evidence as if the named factor were always of average rarity. It shows what a factor is worth.
func (c *Camera) EvidenceWithout(name string, o *Observation) float32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.serving.evidenceWithout(name, o)
}

// Rarity is minus the decimal log of the share of the time that a normal person has more averaged evidence.
func (c *Camera) Rarity(evidence float32) float32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.serving.rarity(evidence)
}
