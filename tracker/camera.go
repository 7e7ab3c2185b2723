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
	if !t.manyOffPrediction() {
		return
	}
	shift, support := t.voteOnShift()
	if support < 2 {
		return
	}
	t.pair(t.spare, shift, joltNoise*t.meanSize*t.meanSize)
	if t.spare.cost+float64(joltCost) < t.best.cost {
		t.best, t.spare = t.spare, t.best
	}
}

// manyOffPrediction reports whether many people of the previous frame are not where they were expected.
func (t *Tracker) manyOffPrediction() bool {
	var recent, offPrediction float32
	for row, tr := range t.tracks {
		if tr.missed > 1 {
			continue
		}
		recent++
		pair := t.best.chosen[row]
		if pair == Unassigned || t.best.fits[pair].innovation.square() > offDistance*tr.size*tr.size {
			offPrediction++
		}
	}
	return offPrediction >= 1 && offPrediction >= offShare*recent
}

// voteOnShift has some tracks find their own pose anywhere nearby, and returns the shift that most agree on.
func (t *Tracker) voteOnShift() (shift vector, support int) {
	var buffer [joltVoters]vector
	votes := buffer[:0]
	for _, tr := range t.tracks {
		if tr.missed > 2 || len(votes) == joltVoters {
			continue
		}
		best, vote := float32(0), vector{}
		for _, n := range t.withoutFlow.near(tr.position.plus(tr.center), joltReach*tr.size) {
			cost, f := tr.cost(&t.bodies[n.body], expectation{tr.position, tr.size * tr.size})
			if cost < best {
				best, vote = cost, f.innovation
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
			if other.minus(vote).square() < joltAgreement*t.meanSize*t.meanSize {
				sum = sum.plus(other)
				agreeing++
			}
		}
		if agreeing > support {
			shift, support = sum.times(1/float32(agreeing)), agreeing
		}
	}
	return shift, support
}

// followCamera moves every track, seen or not, by the part of the innovations that they have in common.
func (t *Tracker) followCamera(dt float32) {
	p := t.best
	var sum vector
	var weights, squares, squareWeights float32
	for row, tr := range t.tracks {
		pair := p.chosen[row]
		if pair == Unassigned || t.bodies[p.pairs[pair].Column].flowed {
			continue
		}
		f := &p.fits[pair]
		weight := 1 / (tr.positionVariance + f.variance + outlierDamping*f.innovation.square())
		innovation := f.innovation.plus(p.shift).times(weight)
		sum = sum.plus(innovation)
		weights += weight
		squares += innovation.square()
		squareWeights += weight * weight
	}
	// Shake is the covariance between different people's innovations: nobody can raise it alone.
	c := &t.camera
	var shake float32
	if pairs := weights*weights - squareWeights; pairs > 0.01*squareWeights {
		shake = min((sum.square()-squares)/(2*pairs), joltReach*joltReach*t.meanSize*t.meanSize)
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
	for _, tr := range t.tracks {
		tr.position = tr.position.plus(shift)
		tr.lastPosition = tr.lastPosition.plus(shift)
		tr.velocity = tr.velocity.plus(push)
	}
}
