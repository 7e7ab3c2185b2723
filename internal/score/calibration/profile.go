// Package calibration learns what is normal on one camera, and says how rare an observation is there.
//
// An observation has three factors: the model's prediction error, the body's motion and its gait.
// Each becomes a rarity, minus the decimal log of the share of normal observations that are worse.
// Their weighted sum is the evidence. Averaged over a moment it becomes a rarity in turn, and that is the score.
//
// A Profile is a fixed summary of normal observations. A Camera starts from one and keeps learning.
package calibration

import (
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"time"
)

// Interval is the time between two observations of one person that are learned from.
// Closer ones would repeat each other.
const Interval = 200 * time.Millisecond

// Memory is the time over which a person's evidence is averaged, starting from 0.
const Memory = 250 * time.Millisecond

// Observation is what is measured of one person at one moment. Lengths are in body heights, times in seconds.
type Observation struct {
	// Age is the time since the track began.
	Age float32
	// Error is the natural log of the model's prediction error.
	Error float32
	// Motion is the velocity in x and y, the log of the body's size in the image, and that log's rate of change.
	Motion Point
	// Gait is the velocity again, the log of the joints' speed about the body, and its tilt from upright.
	Gait Point
	// Place is x and y in image heights, the log of the size, and the tilt.
	// People may walk anywhere, so it tells drift only and is no part of the score.
	Place Point
}

// The factors of an observation. All but the last have a mixture.
const (
	motion = iota
	gait
	place
	prediction
	factors
)

func (o *Observation) points() [prediction]*Point {
	return [...]*Point{motion: &o.Motion, gait: &o.Gait, place: &o.Place}
}

const (
	// Gait is noisy, so it counts for less until it is clearly rare, as when somebody lies on the ground.
	gaitWeight, clearGait = 0.4, 2
	// Evidence grows to its full weight by this age: the shortest tracks are mostly the pose estimator's mistakes.
	provenAge = 0.2
	// errorOffset and evidenceScale bring those values into a histogram's range.
	errorOffset   = 20
	evidenceScale = 2
	// Past this rarity the score grows as a logarithm: the data cannot tell one in a million from one in
	// a billion, and a single wild skeleton should not outweigh seconds of evidence.
	softLimit = 5
)

// Profile sums up normal observations. Its weights are seconds of one person in view.
type Profile struct {
	Mixtures [prediction]mixture `json:"mixtures"`
	Factors  [factors]histogram  `json:"factors"`
	Evidence histogram           `json:"evidence"`
	// Seconds is how much it was learned from.
	Seconds float64 `json:"seconds"`
}

func (p *Profile) weight() float64 { return p.Evidence.total() }

func (p *Profile) scale(factor float64) {
	for i := range p.Mixtures {
		p.Mixtures[i].scale(factor)
	}
	for i := range p.Factors {
		p.Factors[i].scale(factor)
	}
	p.Evidence.scale(factor)
}

// weighing returns a copy that counts as so many seconds.
func (p *Profile) weighing(seconds float64) Profile {
	scaled := *p
	scaled.scale(seconds / p.weight())
	return scaled
}

// validate refuses stored numbers that no learning could have made, since they would give NaN scores.
func (p *Profile) validate() error {
	if p == nil {
		return errors.New("it is missing")
	}
	const most = 1e12
	sound := p.Seconds >= 0 && p.Seconds < most
	for _, h := range append(p.Factors[:], p.Evidence) {
		sound = sound && h.total() > 1e-3 && h.total() < most
		for _, weight := range h {
			sound = sound && weight >= 0
		}
	}
	for i := range p.Mixtures {
		all := p.Mixtures[i].total()
		sound = sound && all.Weight > 1e-3 && all.Weight < most
		for _, m := range p.Mixtures[i] {
			sound = sound && m.Weight >= 0
		}
		d := p.Mixtures[i].density()
		costs, _ := d.costs(&Point{1, 1, 1, 1})
		for _, cost := range costs {
			sound = sound && cost < most
		}
	}
	if !sound {
		return errors.New("its statistics are missing or out of range")
	}
	return nil
}

// judge is a Profile, ready to rate observations.
type judge struct {
	densities [prediction]density
	factors   [factors]tail
	evidences tail
}

func (p *Profile) judge() (j judge) {
	for i := range p.Mixtures {
		j.densities[i] = p.Mixtures[i].density()
	}
	for i := range p.Factors {
		j.factors[i] = p.Factors[i].tail()
	}
	j.evidences = p.Evidence.tail()
	return j
}

// value is a factor's raw measure: the higher, the more unusual.
func (j *judge) value(factor int, o *Observation) float32 {
	if factor == prediction {
		return o.Error + errorOffset
	}
	return j.densities[factor].cost(o.points()[factor])
}

func (j *judge) factor(factor int, o *Observation) float32 {
	return j.factors[factor].rarity(j.value(factor, o))
}

func (j *judge) evidence(o *Observation) float32 {
	sum := soften(j.factor(prediction, o)) + soften(j.factor(motion, o)) + weighGait(soften(j.factor(gait, o)))
	return sum * min(1, o.Age/provenAge)
}

func weighGait(rarity float32) float32 {
	return max(gaitWeight*rarity, rarity-(1-gaitWeight)*clearGait)
}

func (j *judge) rarity(evidence float32) float32 {
	return soften(j.evidences.rarity(evidenceScale * evidence))
}

// averaged follows the average that is scored, from observations that are Interval apart.
func averaged(before, evidence float32, o *Observation) float32 {
	elapsed := Interval.Seconds()
	if float64(o.Age) < elapsed+1e-3 {
		before, elapsed = 0, float64(o.Age)
	}
	return evidence + (before-evidence)*float32(math.Exp(-elapsed/Memory.Seconds()))
}

func soften(rarity float32) float32 {
	if rarity <= softLimit {
		return rarity
	}
	return softLimit + float32(math.Log1p(float64(rarity-softLimit)))
}

func (p *Profile) addPoints(o *Observation, weight float64, j *judge) {
	for i, point := range o.points() {
		p.Mixtures[i].add(point, weight, &j.densities[i])
	}
}

func (p *Profile) addFactors(o *Observation, weight float64, j *judge) {
	for i := range p.Factors {
		p.Factors[i].add(j.value(i, o), weight)
	}
}

// priorSeconds is what the general profile counts for in a camera's own.
const priorSeconds = 10

// Fit sums up observations of normal movement, track by track and Interval apart. There must be at least one.
// A general profile, if there is one, fills in where they are few.
func Fit(observations []Observation, general *Profile) *Profile {
	const rounds, enough = 30, 20000
	var prior Profile
	if general != nil {
		prior = general.weighing(priorSeconds)
	}
	p := prior
	p.Seconds = float64(len(observations)) * Interval.Seconds()

	// The first round has one component, which takes every point.
	var j judge
	for i := range j.densities {
		j.densities[i].used = 1
	}
	if general != nil {
		j = general.judge()
	}
	step := 1 + len(observations)/enough
	for round := range rounds {
		p.Mixtures = prior.Mixtures
		for i := round % step; i < len(observations); i += step {
			p.addPoints(&observations[i], float64(step)*Interval.Seconds(), &j)
		}
		for i := range p.Mixtures {
			if round < rounds/2 {
				p.Mixtures[i].revive()
			}
			j.densities[i] = p.Mixtures[i].density()
		}
	}
	for i := range observations {
		p.addFactors(&observations[i], Interval.Seconds(), &j)
	}
	j = p.judge()
	var evidence float32
	for i := range observations {
		evidence = averaged(evidence, j.evidence(&observations[i]), &observations[i])
		p.Evidence.add(evidenceScale*evidence, Interval.Seconds())
	}
	return &p
}

// guess stands in for a checkpoint that has no calibration: upright people of any size, who stand or walk.
var guess = sync.OnceValue(func() *Profile {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // It must be the same in every process.
	normal := func(mean, deviation float64) float32 { return float32(mean + deviation*random.NormFloat64()) }
	observations := make([]Observation, 500)
	for i := range observations {
		x, y, size, tilt := normal(0, 0.45), normal(0, 0.2), normal(-1.5, 0.8), normal(0.23, 0.09)
		observations[i] = Observation{
			Age:    1,
			Error:  normal(-5, 1.5),
			Motion: Point{x, y, size, normal(0, 0.15)},
			Gait:   Point{x, y, normal(-0.8, 0.6), tilt},
			Place:  Point{normal(0.9, 0.45), normal(0.5, 0.25), size, tilt},
		}
	}
	return Fit(observations, nil)
})
