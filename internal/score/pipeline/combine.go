package pipeline

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/model/acts"
)

// The default score has two terms. The rarity is relative to one camera, and cannot tell an incident from a pose
// estimator's glitch, so it is bounded. The act network's evidence means the same on every camera, and is not.
const (
	// Rarities count in full up to a knee, and then level off towards a limit.
	rarityKnee, rarityLimit = 2.5, 4
	// During warm-up they come from other cameras, which may find every walker here rare.
	warmUpKnee, warmUpLimit = 1.5, 3
	actWeight               = 0.5

	// A person's act evidence is an exponential moving average with this time constant, in seconds.
	personActMemory = 0.12
	// A frame's rises faster and falls more slowly, because the tracks of fast people break.
	frameActRise, frameActFall = 0.06, 0.25
)

// ActsFactor names the act network's term among the factors of the default score.
const ActsFactor = "acts"

// ScoreFactorNames lists the factors of the default score.
func ScoreFactorNames() []string { return append(calibration.ScoredFactors(), ActsFactor) }

// terms are the two parts of a default score.
type terms struct{ rarity, acts float32 }

func newTerms(rarity, actEvidence float32, warmingUp bool) terms {
	var knee, limit float32 = rarityKnee, rarityLimit
	if warmingUp {
		knee, limit = warmUpKnee, warmUpLimit
	}
	if rarity > knee {
		rarity = knee + (limit-knee)*float32(math.Tanh(float64((rarity-knee)/(limit-knee))))
	}
	return terms{rarity, actWeight * actEvidence}
}

func (t terms) score() float32 { return t.rarity + t.acts }

// shares divides the score among its factors, the largest first. A score of 0 has none.
func (t terms) shares(parts []calibration.Part) []Factor {
	var evidence float32
	for _, part := range parts {
		evidence += part.Evidence
	}
	if evidence == 0 {
		t.rarity = 0
	}
	total := t.score()
	if total == 0 {
		return nil
	}
	shares := []Factor{{ActsFactor, t.acts / total}}
	for _, part := range parts {
		shares = append(shares, Factor{part.Factor, t.rarity / total * part.Evidence / cmp.Or(evidence, 1)})
	}
	slices.SortStableFunc(shares, func(a, b Factor) int { return cmp.Compare(b.Share, a.Share) })
	return shares
}

// A person is not learned from as normal while an act is recognised, nor for actHold afterwards.
// Where the whole recording is known, actLead before it is left out too.
const (
	actLead = time.Second
	actHold = 3 * time.Second
)

// recognised returns the likeliest built-in act, and whether it is more likely than not.
func recognised(probabilities *acts.Probabilities) (acts.Act, bool) {
	act, probability := probabilities.Likeliest()
	return act, probability >= 0.5
}

// isActing reports whether any act, built in or taught, is more likely than not.
func isActing(probabilities *acts.Probabilities) bool { return probabilities.Highest() >= 0.5 }

// actTimes is when one person was recognised to act, in order.
type actTimes []time.Duration

func (a *actTimes) note(at time.Duration, probabilities *acts.Probabilities) {
	if isActing(probabilities) {
		*a = append(*a, at)
	}
}

// near reports whether a moment is too close to an act to be learned from.
func (a actTimes) near(at time.Duration) bool {
	next, _ := slices.BinarySearch(a, at-actHold)
	return next < len(a) && a[next] <= at+actLead
}
