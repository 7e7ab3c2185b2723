package acttrain

import "github.com/skelwatch/skelwatch/model/acts"

// madeUpFall has a normal person stop and topple.
func (d dice) madeUpFall(t *track, c *clip) {
	onset, speed := d.rows(0.2, 2.5), 1.0
	at := float64(d.IntN(len(t.skeletons)))
	for i := range onset + d.rows(2.5, 5) {
		c.show(t, bounce(at, 0, len(t.skeletons)-1), truthsOf[Normal])
		if i > onset {
			speed *= 0.88
		}
		at += speed
	}
	if len(t.skeletons) < acts.FPS || !c.locate() || !(*c)[:onset].isStanding() {
		*c = (*c)[:0]
		return
	}
	d.topple(*c, onset)
}

// realFall shows a fall at any speed down to a third, with more before and after it than its video has.
// Some fallers rise again, which is the fall played backwards.
func (d dice) realFall(t *track, c *clip) {
	speed := d.logUniform(0.75, 1.35)
	if d.chance(0.3) {
		speed = d.logUniform(0.3, 0.75)
	}
	source, last := t.descent, len(t.skeletons)-1
	known := truthsOf[Fall]
	calm, settled := max(source.onset-4, 0), min(source.landed+5, last)
	for before := d.rows(0, 2.5); before > 0; before-- {
		c.show(t, bounce(float64(calm)-float64(before)*speed, 0, calm), known)
	}
	start := len(*c)
	inClip := func(row int) int { return start + int(float64(row-calm)/speed) }
	at := float64(calm)
	for ; at < float64(settled); at += speed {
		c.show(t, at, known)
	}
	for range d.rows(1, 4.5) {
		c.show(t, bounce(at, settled, last), known)
		at += speed
	}
	c.markFall(descent{onset: inClip(source.onset), committed: inClip(source.committed), landed: inClip(source.landed)})
	if d.chance(0.3) {
		d.rise(t, bounce(at, settled, last), c)
	}
	if !c.locate() {
		*c = (*c)[:0]
	}
}

// nearFall shows less than the first half of a fall, a pause, and the way back. Only the ground makes a fall.
func (d dice) nearFall(t *track, c *clip) {
	turn := t.descent.halfway - 1 - d.IntN(3)
	if turn <= t.descent.onset {
		return
	}
	known := truths{acts.Fall: no, acts.Lying: no, acts.Fight: no, acts.Run: no, acts.Ride: no}
	speed := d.logUniform(0.3, 1)
	for at := float64(max(t.descent.onset-d.rows(0.3, 1.5), 0)); at < float64(turn); at += speed {
		c.show(t, at, known)
	}
	for i := range d.rows(0, 1.5) {
		c.show(t, bounce(float64(turn)-0.2*float64(i), turn-1, turn), known)
	}
	for at := float64(turn); at >= 0 && at > float64(t.descent.onset-acts.FPS); at -= speed {
		c.show(t, at, known)
	}
	if !c.locate() {
		*c = (*c)[:0]
	}
}

// harmlessDescent shows the part of a normal track that is most like a fall.
func (d dice) harmlessDescent(t *track, c *clip) {
	speed := d.logUniform(0.8, 1.5)
	last := float64(min(t.descent.landed+acts.FPS, len(t.skeletons)-1))
	for at := float64(max(t.descent.onset-d.rows(0, 1.5), 0)); at <= last; at += speed {
		c.show(t, at, truthsOf[Normal])
	}
	c.markSpeedUnknown()
	if !c.locate() {
		*c = (*c)[:0]
	}
}

func (d dice) rise(t *track, from float64, c *clip) {
	known := truths{acts.Fall: no, acts.Fight: no, acts.Run: no, acts.Ride: no}
	speed := d.logUniform(0.4, 1)
	for at := from; at >= 0; at -= speed {
		c.show(t, at, known)
		if at > float64(t.descent.onset) {
			c.mark(int(acts.Lying), unknown, len(*c)-1, len(*c))
		}
	}
}
