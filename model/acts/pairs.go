package acts

import (
	"cmp"
	"slices"
)

const (
	// PairFeatureSize is the number of features of two people: both summaries, and how they stand to each other.
	PairFeatureSize = 2*summarySize + 9
	// suspectLogit is how much like a fighter somebody must move before a partner is looked for.
	suspectLogit = -2
	// reach is how far apart, in body heights, the middles of two fighters can be.
	reach = 1.5
	// maxSizeRatio tells two people at one distance from two who only overlap in the image.
	maxSizeRatio = 2.5
	// neighbours is how many people to each side are tried as a partner, so that a crowd costs no more than its size.
	neighbours = 8
)

// pairing is an Engine's scratch memory for pairs.
type pairing struct {
	leftToRight []*sighting
	pairs       []pair
}

type pair struct {
	suspect, partner *sighting
	features         [PairFeatureSize]float32
}

// judgePairs gives both people of each pair its logit.
func (e *Engine) judgePairs() {
	start := 0
	for _, end := range e.frameEnds {
		e.findPairs(e.sightings[start:end])
		start = end
	}
	pairs := e.pairing.pairs
	e.records = e.records[:0]
	for i := range pairs {
		e.records = append(e.records, pairs[i].features[:])
		if e.ObservePair != nil {
			e.ObservePair(pairs[i].features[:])
		}
	}
	logits, stride := e.pairs.Run(e.records)
	for i := range pairs {
		p := &pairs[i]
		p.suspect.fight = max(p.suspect.fight, logits[i*stride])
		p.partner.fight = max(p.partner.fight, logits[i*stride])
	}
	e.pairing.pairs = pairs[:0]
}

func (e *Engine) isSuspect(s sighting) bool {
	return e.readings[s.reading].logits[Fight] > suspectLogit
}

// findPairs gives each suspect in a frame the partner within reach who moves most like a fighter.
func (e *Engine) findPairs(frame []sighting) {
	if len(frame) < 2 || !slices.ContainsFunc(frame, e.isSuspect) {
		return
	}
	people := e.pairing.leftToRight[:0]
	for i := range frame {
		people = append(people, &frame[i])
	}
	slices.SortFunc(people, func(a, b *sighting) int {
		return cmp.Compare(e.readings[a.reading].figure.center.X, e.readings[b.reading].figure.center.X)
	})
	for i, suspect := range people {
		if !e.isSuspect(*suspect) {
			continue
		}
		partner := e.choosePartner(suspect, people[max(i-neighbours, 0):min(i+neighbours+1, len(people))])
		if partner != nil {
			p := extend(&e.pairing.pairs)
			p.suspect = suspect
			p.partner = partner
			describePair(&e.readings[suspect.reading], &e.readings[partner.reading], &p.features)
		}
	}
	e.pairing.leftToRight = people
}

func (e *Engine) choosePartner(suspect *sighting, candidates []*sighting) (best *sighting) {
	own := &e.readings[suspect.reading]
	for _, candidate := range candidates {
		other := &e.readings[candidate.reading]
		if candidate == suspect || !withinReach(&own.figure, &other.figure) {
			continue
		}
		if best == nil || other.logits[Fight] > e.readings[best.reading].logits[Fight] {
			best = candidate
		}
	}
	return best
}

func withinReach(a, b *figure) bool {
	likeSize := max(a.size, b.size) < maxSizeRatio*min(a.size, b.size)
	return likeSize && distance(a.center, b.center) < reach*(a.size+b.size)/2
}

func describePair(suspect, partner *reading, features *[PairFeatureSize]float32) {
	a, b := &suspect.figure, &partner.figure
	size := (a.size + b.size) / 2
	copy(features[:], suspect.summary[:])
	copy(features[summarySize:], partner.summary[:])
	copy(features[2*summarySize:], []float32{
		clip(suspect.logits[Fight], logitLimit),
		clip(partner.logits[Fight], logitLimit),
		3 * abs(a.center.X-b.center.X) / size,
		3 * abs(a.center.Y-b.center.Y) / size,
		3 * abs(relativeChange(a.size, b.size)),
		compress(distance(suspect.velocity, partner.velocity)),
		compress(suspect.velocity.X*partner.velocity.X + suspect.velocity.Y*partner.velocity.Y),
		3 * strikingDistance(a, b, size),
		3 * strikingDistance(b, a, size),
	})
}

// strikingDistance is how near one person's hands and feet are to another's head and trunk, in units of size.
func strikingDistance(striker, target *figure, size float32) float32 {
	nearest := reach * size
	for _, limb := range [...]int{wristPoint, wristPoint + 1, anklePoint, anklePoint + 1} {
		for _, mark := range [...]int{headPoint, shoulderPoint, shoulderPoint + 1, hipPoint, hipPoint + 1} {
			if striker.seen.Has(limb) && target.seen.Has(mark) {
				nearest = min(nearest, distance(striker.points[limb], target.points[mark]))
			}
		}
	}
	return nearest / size
}
