package calibration

import "math"

const (
	// Evidence grows to its full weight by this age: the shortest tracks are mostly the pose estimator's mistakes.
	provenAge = 0.2
	// evidenceScale spreads the evidence over a histogram's range.
	evidenceScale = 2
	// Past this rarity the score grows as a logarithm: the data cannot tell one in a million from one in
	// a billion, and a single wild skeleton should not outweigh seconds of evidence.
	softLimit = 5
)

// rater is a Profile, ready to rate observations.
type rater struct {
	factors   [len(factors)]factorRater
	evidences quantiles
}

type factorRater struct {
	// known is false for a factor that the profile lacks, which then gives no evidence.
	known   bool
	density density
	values  quantiles
}

func newRater(p *Profile) *rater {
	r := &rater{}
	for i := range factors {
		r.factors[i].density = newDensity(factors[i].dimensions())
	}
	if p != nil {
		r.update(p)
	}
	return r
}

// update does not allocate.
func (r *rater) update(p *Profile) {
	for i := range factors {
		f, s := &r.factors[i], p.Factors[factors[i].name]
		f.known = s != nil
		if f.known {
			f.density.update(s.Mixture)
			f.values = s.Values.quantiles()
		}
	}
	r.evidences = p.Evidence.quantiles()
}

// value is a factor's raw measure: the higher, the more unusual.
func (r *rater) value(factor int, o *Observation) float32 {
	if point := factors[factor].point; point != nil {
		return r.factors[factor].density.costs(point(o)).least
	}
	return factors[factor].value(o)
}

func (r *rater) factorRarity(factor int, o *Observation) float32 {
	return r.factors[factor].values.rarity(r.value(factor, o))
}

func (r *rater) factorEvidence(factor int, o *Observation) float32 {
	if !r.scores(factor) {
		return 0
	}
	return r.evidenceAt(factor, r.value(factor, o))
}

func (r *rater) scores(factor int) bool {
	return factors[factor].weigh != nil && r.factors[factor].known
}

func (r *rater) evidenceAt(factor int, value float32) float32 {
	return factors[factor].weigh(soften(r.factors[factor].values.rarity(value)))
}

func (r *rater) evidence(o *Observation) float32 { return r.evidenceWithout("", o) }

func (r *rater) evidenceWithout(name string, o *Observation) (sum float32) {
	const averageRarity = math.Log10E
	for i := range factors {
		if f := &factors[i]; f.name == name && f.weigh != nil {
			sum += f.weigh(averageRarity)
		} else {
			sum += r.factorEvidence(i, o)
		}
	}
	return sum * o.proven()
}

func (o *Observation) proven() float32 { return min(1, o.Age/provenAge) }

// rating is an observation with every factor's value under one rater, for learning, which needs each several times.
type rating struct {
	*Observation
	rater *rater
	// costs has the value of a factor without a mixture as its least.
	costs [len(factors)]costs
}

func (r *rater) rate(o *Observation) rating {
	rated := rating{Observation: o, rater: r}
	for i := range factors {
		if point := factors[i].point; point != nil {
			rated.costs[i] = r.factors[i].density.costs(point(o))
		} else {
			rated.costs[i].least = factors[i].value(o)
		}
	}
	return rated
}

func (r *rating) value(factor int) float32 { return r.costs[factor].least }

func (r *rating) evidence() (sum float32) {
	for i := range factors {
		if r.rater.scores(i) {
			sum += r.rater.evidenceAt(i, r.value(i))
		}
	}
	return sum * r.proven()
}

func (r *rater) rarity(evidence float32) float32 {
	return soften(r.evidences.rarity(evidenceScale * evidence))
}

func soften(rarity float32) float32 {
	if rarity <= softLimit {
		return rarity
	}
	return softLimit + float32(math.Log1p(float64(rarity-softLimit)))
}

// averaged follows the exponential moving average that is scored, from observations that are Interval apart.
func averaged(before, evidence float32, o *Observation) float32 {
	elapsed := Interval.Seconds()
	if newTrack := float64(o.Age) < elapsed+1e-3; newTrack {
		before = 0
		elapsed = float64(o.Age)
	}
	return evidence + (before-evidence)*float32(math.Exp(-elapsed/Memory.Seconds()))
}
