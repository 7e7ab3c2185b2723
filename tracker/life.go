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
	t.now = at
	t.ended = t.ended[:0]
	live, coasting := t.tracks[:0], 0
	for _, tr := range t.tracks {
		if tr.missed > 0 {
			coasting++
		}
		tr.unseen += elapsed
		if tr.unseen > t.config.MaxGap || tr.missed > 0 && coasting > maxCoasting {
			t.ended = append(t.ended, tr.id)
			t.unused = append(t.unused, tr)
			continue
		}
		tr.predict(dt)
		live = append(live, tr)
	}
	t.tracks = live
	if len(live) == 0 {
		t.camera = camera{}
		t.meanNoise = noiseScale{1, 1}
		t.meanSize = defaultSize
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
		for row, tr := range t.tracks {
			if pair := p.chosen[row]; pair != Unassigned && tr.missed > 0 && (tr.missed > 1) == lost {
				t.continueTrack(tr, pair, lost, detections)
			}
		}
	}
}

// continueTrack gives a track the detection of one of the best pairing's pairs.
func (t *Tracker) continueTrack(tr *track, pair int, lost bool, detections []pose.Detection) {
	p := t.best
	i, f := p.pairs[pair].Column, &p.fits[pair]
	if lost && t.duplicate(i) {
		return
	}
	b := &t.bodies[i]
	t.labels[i].Track = tr.id
	if p.pairs[pair].Cost > -float64(doubtCost) && (lost || !tr.withinLunge(f, b)) {
		t.labels[i].Fresh = true
	}
	if b.flowed {
		b = t.measureWithoutFlow(&detections[i])
		f.position, f.variance = tr.locate(b)
	}
	tr.follow(b, f.position, f.variance)
	t.updateAverages(tr, b)
}

// updateAverages follows the people seen with the exponential moving averages that newcomers start from.
func (t *Tracker) updateAverages(tr *track, b *body) {
	// One wild skeleton must not carry the size away.
	t.meanSize += (min(b.size, 4*t.meanSize) - t.meanSize) * b.certainty * meanSizeGain
	t.meanNoise.motionNoise += (tr.motionNoise - t.meanNoise.motionNoise) * meanNoiseGain
	t.meanNoise.poseNoise += (tr.poseNoise - t.meanNoise.poseNoise) * meanNoiseGain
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
			b = t.measureWithoutFlow(&detections[i])
			if dt > 0 {
				velocity = b.center.minus(before).times(1 / dt)
			}
		}
		if len(t.unused) == 0 {
			t.unused = append(t.unused, new(track))
		}
		tr := t.unused[len(t.unused)-1]
		t.unused = t.unused[:len(t.unused)-1]
		t.tracks = append(t.tracks, tr)
		t.lastID++
		tr.start(t.lastID, b, velocity, t.meanNoise)
		t.labels[i] = Label{Track: tr.id, Fresh: true}
	}
}

// measureWithoutFlow measures a detection that came with flow where it is now, valid until the next call.
func (t *Tracker) measureWithoutFlow(d *pose.Detection) *body {
	t.scratch.measure(&d.Skeleton, nil, t.meanSize)
	return &t.scratch
}

// duplicate reports whether detection i is a second skeleton of somebody who has a label already.
func (t *Tracker) duplicate(i int) bool {
	b, among := &t.bodies[i], &t.withoutFlow
	if b.flowed {
		among = &t.withFlow
	}
	for _, n := range among.near(b.center, b.size/2) {
		if t.labels[n.body].Track != None && b.duplicates(&t.bodies[n.body]) {
			return true
		}
	}
	return false
}
