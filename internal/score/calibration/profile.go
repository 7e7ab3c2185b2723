package calibration

import (
	"math/rand/v2"
	"sync"
	"time"
)

// Interval is the time between two observations of one person that are learned from.
// Closer ones would repeat each other.
const Interval = 200 * time.Millisecond

// Memory is the time constant of the exponential moving average of a person's evidence, which starts from 0.
const Memory = 250 * time.Millisecond

// priorSeconds is what the general profile counts for in a camera's own.
const priorSeconds = 10

// Profile sums up normal observations. Its weights are seconds of one person in view.
type Profile struct {
	// Factors goes by name. A profile that is older than a factor lacks it.
	Factors map[string]*statistics `json:"factors"`
	// Evidence is the distribution of the averaged evidence of those factors.
	Evidence histogram `json:"evidence"`
	// Seconds is how much it was learned from.
	Seconds float64 `json:"seconds"`
	// Aspect is the width over the height of the recordings that it was fitted to, or 0 if that is not known.
	Aspect float64 `json:"aspect,omitzero"`
}

// statistics is what is known of one factor: its mixture, if it has one, and the distribution of its value.
type statistics struct {
	Mixture mixture   `json:"mixture,omitempty"`
	Values  histogram `json:"values"`
}

func (s *statistics) clone() *statistics {
	return &statistics{Mixture: s.Mixture.clone(), Values: s.Values}
}

func (s *statistics) scale(by float64) {
	s.Mixture.scale(by)
	s.Values.scale(by)
}

func (p *Profile) clone() *Profile {
	clone := *p
	clone.Factors = map[string]*statistics{}
	for name, s := range p.Factors {
		clone.Factors[name] = s.clone()
	}
	return &clone
}

func (p *Profile) weight() float64 { return p.Evidence.total() }

func (p *Profile) scale(by float64) {
	for _, s := range p.Factors {
		s.scale(by)
	}
	p.Evidence.scale(by)
}

// weighing returns a copy that counts as so many seconds.
func (p *Profile) weighing(seconds float64) *Profile {
	scaled := p.clone()
	scaled.scale(seconds / p.weight())
	return scaled
}

// addMissing gives p a prior for each factor that it lacks, from general or else from the default profile.
// It returns their names.
func (p *Profile) addMissing(general *Profile) (added []string) {
	for i := range factors {
		name := factors[i].name
		if p.Factors[name] != nil {
			continue
		}
		source := general.Factors[name]
		if source == nil {
			source = defaultProfile().Factors[name]
		}
		prior := source.clone()
		prior.scale(priorSeconds / prior.Values.total())
		p.Factors[name] = prior
		added = append(added, name)
	}
	return added
}

// prior returns what a camera's own profile starts from. It has every factor.
func (p *Profile) prior() *Profile {
	prior := p.weighing(priorSeconds)
	prior.addMissing(p)
	prior.Seconds = 0
	prior.Aspect = 0
	return prior
}

func (p *Profile) addPoints(r *rating, weight float64) {
	for i := range factors {
		if f := &factors[i]; f.point != nil {
			p.Factors[f.name].Mixture.add(f.point(r.Observation), weight, &r.rater.factors[i].density, &r.costs[i])
		}
	}
}

func (p *Profile) addValues(r *rating, weight float64) {
	for i := range factors {
		p.Factors[factors[i].name].Values.add(r.value(i), weight)
	}
}

func emptyProfile() *Profile {
	p := &Profile{Factors: map[string]*statistics{}}
	for i := range factors {
		p.Factors[factors[i].name] = &statistics{Mixture: newMixture(factors[i].dimensions())}
	}
	return p
}

// Fit sums up observations of normal movement, track by track and Interval apart. There must be at least one.
// A general profile, if there is one, fills in where they are few.
func Fit(observations []Observation, general *Profile) *Profile {
	prior, r := emptyProfile(), newRater(nil)
	if general != nil {
		prior = general.prior()
		r.update(prior)
	}
	p := fitMixtures(observations, prior, r)
	p.Seconds = float64(len(observations)) * Interval.Seconds()
	for i := range observations {
		rated := r.rate(&observations[i])
		p.addValues(&rated, Interval.Seconds())
	}
	r.update(p)
	var evidence float32
	for i := range observations {
		evidence = averaged(evidence, r.evidence(&observations[i]), &observations[i])
		p.Evidence.add(evidenceScale*evidence, Interval.Seconds())
	}
	return p
}

// fitMixtures runs expectation-maximisation from the densities in r, and leaves the fitted ones there.
func fitMixtures(observations []Observation, prior *Profile, r *rater) (p *Profile) {
	const rounds, pointsPerRound = 30, 20000
	step := 1 + len(observations)/pointsPerRound
	for round := range rounds {
		p = prior.clone()
		for i := round % step; i < len(observations); i += step {
			rated := r.rate(&observations[i])
			p.addPoints(&rated, float64(step)*Interval.Seconds())
		}
		for i := range factors {
			m := p.Factors[factors[i].name].Mixture
			if round < rounds/2 {
				m.splitHeaviest()
			}
			r.factors[i].density.update(m)
		}
	}
	return p
}

var builtIn struct {
	once    sync.Once
	profile *Profile
}

// defaultProfile stands in for a checkpoint that has no calibration. It is the same in every process.
func defaultProfile() *Profile {
	builtIn.once.Do(func() {
		random := rand.New(rand.NewPCG(1, 1))
		observations := make([]Observation, 500)
		for i := range observations {
			observations[i] = typicalObservation(random)
		}
		builtIn.profile = Fit(observations, nil)
	})
	return builtIn.profile
}
