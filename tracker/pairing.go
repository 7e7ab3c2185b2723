package tracker

// pairing is one way to continue the tracks (rows) with a frame's detections (columns).
type pairing struct {
	shift    vector // the jolt of the camera that it assumes
	pairs    []Pair
	fits     []fit // one for each pair
	chosen   []int // each track's pair
	cost     float64
	assigner Assigner
}

// pair prices every track against the detections near it and picks the cheapest pairing.
func (t *Tracker) pair(p *pairing, shift vector, shiftVariance float32) {
	p.shift = shift
	p.pairs = p.pairs[:0]
	p.fits = p.fits[:0]
	for row, tr := range t.tracks {
		t.addCandidates(p, row, &t.withoutFlow, expectation{tr.position.plus(shift), tr.positionVariance + shiftVariance})
		if len(t.withFlow.places) > 0 {
			// Flow has taken out this frame's movement, the camera's included.
			variance := tr.before.positionVariance + flowNoise*tr.size*tr.size
			t.addCandidates(p, row, &t.withFlow, expectation{tr.before.position, variance})
		}
	}
	p.chosen = p.assigner.Assign(len(t.tracks), len(t.bodies), p.pairs, 0)
	p.cost = 0
	for _, pair := range p.chosen {
		p.cost += p.costOf(pair)
	}
}

// addCandidates adds the pairs of one track with the nearby detections that it fits better than a newcomer would.
func (t *Tracker) addCandidates(p *pairing, row int, among *neighbours, expected expectation) {
	tr := t.tracks[row]
	radius := reachBodies*tr.size + reachDeviations*sqrt(expected.variance)
	if tr.missed == 1 {
		// The fastest people matter most.
		speed := float32(suddenSpeed)
		if tr.seen == 1 {
			speed = topSpeed
		}
		radius = max(radius, tr.size*(reachBodies+speed*float32(tr.unseen.Seconds())))
	}
	for _, n := range among.near(expected.position.plus(tr.center), radius) {
		b := &t.bodies[n.body]
		cost, f := tr.cost(b, expected)
		if b.confidence < t.config.StartConfidence {
			cost += faintCost
		}
		if cost < 0 {
			p.pairs = append(p.pairs, Pair{row, n.body, float64(cost)})
			p.fits = append(p.fits, f)
		}
	}
}

func (p *pairing) costOf(pair int) float64 {
	if pair == Unassigned {
		return 0
	}
	return p.pairs[pair].Cost
}

// markDoubts labels Fresh the detections that could change tracks for almost nothing.
func (t *Tracker) markDoubts(p *pairing) {
	for i, other := range p.pairs {
		mine, theirs := p.chosen[other.Row], t.bodies[other.Column].pair
		if mine == i || theirs == Unassigned {
			continue
		}
		// What if this track took that detection, and its holder took this track's, or went without?
		extra := other.Cost - p.costOf(mine) - p.costOf(theirs)
		if mine != Unassigned {
			extra += p.costOf(p.find(theirs, p.pairs[mine].Column))
		}
		if extra < float64(doubtMargin) {
			t.labels[other.Column].Fresh = true
		}
	}
}

// find returns the pair that has the given column and the same row as sibling.
func (p *pairing) find(sibling, column int) int {
	row := p.pairs[sibling].Row
	for sibling > 0 && p.pairs[sibling-1].Row == row {
		sibling--
	}
	for i := sibling; i < len(p.pairs) && p.pairs[i].Row == row; i++ {
		if p.pairs[i].Column == column {
			return i
		}
	}
	return Unassigned
}
