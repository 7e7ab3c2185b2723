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
	p.shift, p.pairs, p.fits = shift, p.pairs[:0], p.fits[:0]
	for row, k := range t.tracks {
		t.price(p, row, &t.plain, expectation{k.position.plus(shift), k.positionVariance + shiftVariance})
		if len(t.flowed.places) > 0 {
			// Flow has taken out this frame's movement, the camera's included.
			t.price(p, row, &t.flowed, expectation{k.before.position, k.before.positionVariance + flowNoise*k.size*k.size})
		}
	}
	p.chosen, p.cost = p.assigner.Assign(len(t.tracks), len(t.bodies), p.pairs, 0), 0
	for _, pair := range p.chosen {
		p.cost += p.costOf(pair)
	}
}

func (t *Tracker) price(p *pairing, row int, among *neighbours, expected expectation) {
	k := t.tracks[row]
	radius := reachBodies*k.size + reachDeviations*sqrt(expected.variance)
	if k.missed == 1 {
		// The fastest people matter most.
		speed := float32(suddenSpeed)
		if k.seen == 1 {
			speed = topSpeed
		}
		radius = max(radius, k.size*(reachBodies+speed*float32(k.unseen.Seconds())))
	}
	for _, n := range among.near(expected.position.plus(k.center), radius) {
		b := &t.bodies[n.body]
		cost, f := k.cost(b, expected)
		if b.confidence < t.config.StartConfidence {
			cost += faintCost
		}
		if cost < 0 {
			p.pairs, p.fits = append(p.pairs, Pair{row, n.body, float64(cost)}), append(p.fits, f)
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
