package tracker

import (
	"cmp"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// maxCoasting bounds the tracks that wait for their person, whatever the frames and their times.
const maxCoasting = 256

// advance ends the tracks that were gone too long and predicts the others. It returns the seconds passed.
func (t *Tracker) advance(at time.Duration) float32 {
	elapsed := min(max(at-t.now, 0), t.config.MaxGap+1)
	dt := float32(elapsed.Seconds())
	t.now, t.ended = at, t.ended[:0]
	live, coasting := t.tracks[:0], 0
	for _, k := range t.tracks {
		if k.missed > 0 {
			coasting++
		}
		if k.unseen += elapsed; k.unseen > t.config.MaxGap || k.missed > 0 && coasting > maxCoasting {
			t.ended, t.unused = append(t.ended, k.id), append(t.unused, k)
			continue
		}
		k.predict(dt)
		live = append(live, k)
	}
	if t.tracks = live; len(live) == 0 {
		t.camera, t.usual, t.usualSize = camera{}, temper{1, 1}, firstSize
	}
	return dt
}

func (t *Tracker) continueTracks(detections []pose.Detection) {
	p := t.best
	for _, pair := range p.chosen {
		if pair != Unassigned {
			t.bodies[p.pairs[pair].Column].pair = pair
		}
	}
	t.markDoubts(p)
	// People in view go first, so that a second skeleton of one of them cannot revive a lost track.
	for _, lost := range [...]bool{false, true} {
		for row, k := range t.tracks {
			pair := p.chosen[row]
			if pair == Unassigned || k.missed == 0 || (k.missed > 1) != lost {
				continue
			}
			i, f := p.pairs[pair].Column, &p.fits[pair]
			if lost && t.duplicate(i) {
				continue
			}
			t.labels[i].Track = k.id
			if p.pairs[pair].Cost > -float64(doubtCost) && (lost || !k.withinLunge(f, &t.bodies[i])) {
				t.labels[i].Fresh = true
			}
			b := &t.bodies[i]
			if b.flowed {
				b = t.present(&detections[i])
				f.position, f.variance = k.locate(b)
			}
			k.follow(b, f.position, f.variance)
			t.learnUsual(k, b)
		}
	}
}

func (t *Tracker) learnUsual(k *track, b *body) {
	// One wild skeleton must not carry the size away.
	t.usualSize += (min(b.size, 4*t.usualSize) - t.usualSize) * b.certainty * usualSizeGain
	t.usual.agility += (k.agility - t.usual.agility) * usualGain
	t.usual.looseness += (k.looseness - t.usual.looseness) * usualGain
}

func (t *Tracker) startTracks(detections []pose.Detection, dt float32) {
	// Of two skeletons of one newcomer, the fuller and surer one should start the track.
	t.newcomers = t.newcomers[:0]
	for i := range t.bodies {
		if t.labels[i].Track != None {
			continue
		}
		t.labels[i].Fresh = false
		if b := &t.bodies[i]; b.count > 0 && b.confidence >= t.config.StartConfidence {
			t.newcomers = append(t.newcomers, i)
		}
	}
	evidence := func(i int) float32 { return t.bodies[i].confidence * float32(t.bodies[i].count) }
	slices.SortStableFunc(t.newcomers, func(a, b int) int { return cmp.Compare(evidence(b), evidence(a)) })

	for _, i := range t.newcomers {
		if t.duplicate(i) {
			continue
		}
		b, velocity := &t.bodies[i], t.camera.pan
		if b.flowed {
			before := b.center
			if b = t.present(&detections[i]); dt > 0 {
				velocity = b.center.minus(before).times(1 / dt)
			}
		}
		if len(t.unused) == 0 {
			t.unused = append(t.unused, new(track))
		}
		k := t.unused[len(t.unused)-1]
		t.unused, t.tracks = t.unused[:len(t.unused)-1], append(t.tracks, k)
		t.lastID++
		k.start(t.lastID, b, velocity, t.usual)
		t.labels[i] = Label{Track: k.id, Fresh: true}
	}
}

// present measures a detection that came with flow where it is now, valid until the next call.
func (t *Tracker) present(d *pose.Detection) *body {
	t.scratch.measure(&d.Skeleton, nil, t.usualSize)
	return &t.scratch
}

// duplicate reports whether detection i is a second skeleton of somebody who has a label already.
func (t *Tracker) duplicate(i int) bool {
	b, among := &t.bodies[i], &t.plain
	if b.flowed {
		among = &t.flowed
	}
	for _, n := range among.near(b.center, b.size/2) {
		if t.labels[n.body].Track != None && b.duplicates(&t.bodies[n.body]) {
			return true
		}
	}
	return false
}
