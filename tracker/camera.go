package tracker

// camera is the movement that all people in the image share.
type camera struct {
	pan   vector  // pixels a second
	shake float32 // the variance of its jolts, in square pixels a frame
}

// joltVoters is how many tracks are asked where the image went.
const joltVoters = 8

// considerJolt replaces the best pairing with one under a shifted image, if that explains the frame clearly better.
func (t *Tracker) considerJolt() {
	if !t.unsettled() {
		return
	}
	shift, support := t.voteOnShift()
	if support < 2 {
		return
	}
	t.pair(t.spare, shift, joltNoise*t.usualSize*t.usualSize)
	if t.spare.cost+float64(joltCost) < t.best.cost {
		t.best, t.spare = t.spare, t.best
	}
}

// unsettled reports whether many people of the previous frame are not where they were expected.
func (t *Tracker) unsettled() bool {
	var recent, astray float32
	for row, k := range t.tracks {
		if k.missed > 1 {
			continue
		}
		recent++
		if pair := t.best.chosen[row]; pair == Unassigned || t.best.fits[pair].surprise.square() > astrayDistance*k.size*k.size {
			astray++
		}
	}
	return astray >= 1 && astray >= astrayShare*recent
}

// voteOnShift has some tracks find their own pose anywhere nearby, and returns the shift that most agree on.
func (t *Tracker) voteOnShift() (shift vector, support int) {
	var ballots [joltVoters]vector
	votes := ballots[:0]
	for _, k := range t.tracks {
		if k.missed > 2 || len(votes) == joltVoters {
			continue
		}
		best, vote := float32(0), vector{}
		for _, n := range t.plain.near(k.position.plus(k.center), joltReach*k.size) {
			cost, f := k.cost(&t.bodies[n.body], expectation{k.position, k.size * k.size})
			if cost < best {
				best, vote = cost, f.surprise
			}
		}
		if best < 0 {
			votes = append(votes, vote)
		}
	}
	for _, vote := range votes {
		var sum vector
		agreeing := 0
		for _, other := range votes {
			if other.minus(vote).square() < joltAgreement*t.usualSize*t.usualSize {
				sum, agreeing = sum.plus(other), agreeing+1
			}
		}
		if agreeing > support {
			shift, support = sum.times(1/float32(agreeing)), agreeing
		}
	}
	return shift, support
}

// followCamera moves every track, seen or not, by the part of the surprises that they have in common.
func (t *Tracker) followCamera(dt float32) {
	p := t.best
	var sum vector
	var weights, squares, squareWeights float32
	for row, k := range t.tracks {
		pair := p.chosen[row]
		if pair == Unassigned || t.bodies[p.pairs[pair].Column].flowed {
			continue
		}
		f := &p.fits[pair]
		weight := 1 / (k.positionVariance + f.variance + outlierDamping*f.surprise.square())
		surprise := f.surprise.plus(p.shift).times(weight)
		sum, weights = sum.plus(surprise), weights+weight
		squares, squareWeights = squares+surprise.square(), squareWeights+weight*weight
	}
	// Shake is the covariance between different people's surprises: nobody can raise it alone.
	c := &t.camera
	var shake float32
	if pairs := weights*weights - squareWeights; pairs > 0.01*squareWeights {
		shake = min((sum.square()-squares)/(2*pairs), joltReach*joltReach*t.usualSize*t.usualSize)
	}
	c.shake = max(0, c.shake+(shake-c.shake)*dt/(dt+shakeMemory))
	c.pan = c.pan.times(1 / (1 + panDrag*dt))
	if weights == 0 {
		return
	}

	trust := shakeTrust * c.shake * weights
	shift := p.shift.plus(sum.times(1 / weights).minus(p.shift).times(trust / (1 + trust)))
	push := shift.times(panGain / (dt + panMemory))
	c.pan = c.pan.plus(push)
	for _, k := range t.tracks {
		k.position, k.lastPosition = k.position.plus(shift), k.lastPosition.plus(shift)
		k.velocity = k.velocity.plus(push)
	}
}
