package acttrain

import (
	"math"

	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// The alterations keep the pose estimator's real noise, so the network learns that noise means nothing.

// How far below the waist hips and feet are, in body heights.
const hipsBelow, feetBelow = 0.13, 0.62

// onset draws the row at which an alteration starts. Half of them began before the person came into view.
func (d dice) onset(c clip) int {
	if d.chance(0.5) {
		return -acts.FPS
	}
	return d.IntN(len(c)/2 + 1)
}

// glide carries the same poses over the ground at a cyclist's speed.
func (d dice) glide(c clip) {
	onset := d.onset(c)
	velocity := rotate(pose.Vector{X: d.uniform(1.3, 3.5) / acts.FPS}, d.uniform(0, 2*math.Pi))
	// The camera looks down at a slant, so depth shows as less than its length, and as a change of size.
	slant, growth := d.uniform(0.2, 0.6), d.uniform(0.03, 0.16)
	var shift pose.Vector
	scale := float32(1)
	for i := max(onset, 0); i < len(c); i++ {
		share := ramp(i, onset, 6)
		scale *= 1 + share*growth*velocity.Y
		shift.X += share * velocity.X * scale * c[i].height
		shift.Y += share * velocity.Y * slant * scale * c[i].height
		c[i].move(scale, shift)
	}
	c.markFrom(acts.Anomaly, onset)
	c.markFrom(int(acts.Ride), onset)
}

// jump lifts the person in one parabola after another.
func (d dice) jump(c clip) {
	onset := max(d.onset(c), 0)
	for start := onset; start < len(c); {
		duration, height := d.rows(0.4, 0.9), d.uniform(0.12, 0.35)
		for i := start; i < min(start+duration, len(c)); i++ {
			x := float32(i-start) / float32(duration)
			c[i].move(1, pose.Vector{Y: -4 * x * (1 - x) * height * c[i].height})
		}
		start += duration + d.rows(0, 0.3)
	}
	c.markFrom(acts.Anomaly, onset)
}

// flail swings the arms, and sometimes a leg.
func (d dice) flail(c clip) {
	onset := d.onset(c)
	for side := range 2 {
		d.swing(c, onset, d.uniform(1, 2.5), d.uniform(0.6, 2.2), pose.LeftShoulder+side)
	}
	if d.chance(0.35) {
		d.swing(c, onset, d.uniform(0.7, 1.4), d.uniform(0.6, 1.5), pose.LeftHip+d.IntN(2))
	}
	c.markFrom(acts.Anomaly, onset)
	c.mark(int(acts.Fight), unknown, onset, len(c))
}

// swing turns the limb below a shoulder or a hip to and fro, by up to amplitude radians, so many times a second.
func (d dice) swing(c clip, onset int, amplitude, frequency float32, root int) {
	phase, rest := d.uniform(0, 2*math.Pi), d.uniform(-0.6, 0.6)*amplitude
	for i := max(onset, 0); i < len(c); i++ {
		s := &c[i].skeleton
		if !s[root].Present() {
			continue
		}
		sin, _ := sinCos(phase + 2*math.Pi*frequency*float32(i)/acts.FPS)
		angle := ramp(i, onset, 6) * (rest + amplitude*sin)
		// Left and right alternate, so the limb's further joints are two and four on.
		for _, joint := range [...]*pose.Joint{&s[root+2], &s[root+4]} {
			turned := rotate(pose.Vector{X: joint.X - s[root].X, Y: joint.Y - s[root].Y}, angle)
			joint.X = s[root].X + turned.X
			joint.Y = s[root].Y + turned.Y
		}
	}
}

// tilt is a direction on the ground in which a body leans, as a camera sees it.
type tilt struct {
	// sin and cos are of the direction: 0 is to the right, and a quarter turn is away from the camera.
	sin, cos float32
	// slant is how far up the image a unit of depth goes.
	slant float32
}

// tilt draws no direction in which a body on the ground would look upright.
func (d dice) tilt() (t tilt) {
	for {
		t.sin, t.cos = sinCos(d.uniform(0, 2*math.Pi))
		t.slant = d.uniform(0.1, 0.8)
		if t.sin*t.slant < 0.4 {
			return t
		}
	}
}

// apply leans a point of a flat, upright body by the angle with this sine and cosine. Y points up from the pivot.
func (t tilt) apply(p pose.Vector, sin, cos float32) pose.Vector {
	along, across := p.X*t.cos, -p.X*t.sin
	along, up := along*cos+p.Y*sin, p.Y*cos-along*sin
	depth := along*t.sin + across*t.cos
	return pose.Vector{X: along*t.cos - across*t.sin, Y: up + depth*t.slant}
}

// topple tips the person over about their feet, while the legs buckle.
func (d dice) topple(c clip, onset int) {
	duration := d.rows(0.5, 1.3)
	if d.chance(0.25) {
		duration = d.rows(1.3, 3)
	}
	direction, final := d.tilt(), d.uniform(1.3, 1.65)
	buckle, slide := d.uniform(0, 0.6), d.uniform(0, 0.5)
	for side := range 2 {
		d.swing(c, onset, d.uniform(0, 1.2), d.uniform(0, 0.15), pose.LeftShoulder+side)
		d.swing(c, onset, d.uniform(0, 0.4), 0, pose.LeftHip+side)
	}
	for i := onset; i < len(c); i++ {
		r := &c[i]
		progress := min(float32(i-onset)/float32(duration), 1)
		sin, cos := sinCos(final * progress * progress)
		feet := pose.Vector{X: r.waist.X, Y: r.waist.Y + feetBelow*r.height}
		for j := range r.skeleton {
			joint := &r.skeleton[j]
			up := feet.Y - joint.Y
			up -= progress * buckle * min(up, r.height/2)
			leaning := direction.apply(pose.Vector{X: joint.X - feet.X, Y: up}, sin, cos)
			joint.X = feet.X + leaning.X - progress*slide*direction.cos*r.height
			joint.Y = feet.Y - leaning.Y
		}
	}
	c.markFall(descent{onset: onset + duration/3, committed: onset + duration*9/10, landed: onset + duration})
}

// stoop has the person bend, squat or sit, and perhaps rise again. It is no anomaly, and above all no fall.
func (d dice) stoop(c clip) {
	onset := d.IntN(len(c)/2 + 1)
	down, up := float32(d.rows(0.6, 1.6)), float32(d.rows(0.6, 1.6))
	rises := onset + int(down) + d.rows(0, 3)
	direction, bend := d.tilt(), d.uniform(0.1, 1.7)
	sink := d.uniform(0, 0.34-0.15*bend)
	for i := onset; i < len(c); i++ {
		r, share := &c[i], ramp(i, onset, down)-ramp(i, rises, up)
		sin, cos := sinCos(share * bend)
		hips := pose.Vector{X: r.waist.X, Y: r.waist.Y + hipsBelow*r.height}
		shoulders := pose.Vector{Y: 0.35 * r.height}
		leaning := direction.apply(shoulders, sin, cos)
		for j := range pose.LeftAnkle {
			joint := &r.skeleton[j]
			switch {
			case j < pose.LeftElbow:
				p := direction.apply(pose.Vector{X: joint.X - hips.X, Y: hips.Y - joint.Y}, sin, cos)
				joint.X = hips.X + p.X
				joint.Y = hips.Y - p.Y
			case j < pose.LeftHip: // The arms hang from the shoulders.
				joint.X += leaning.X
				joint.Y += 0.8 * (shoulders.Y - leaning.Y)
			case j >= pose.LeftKnee:
				joint.X += 0.7 * share * sink * direction.cos * r.height
				joint.Y -= 0.75 * share * sink * r.height
			}
			joint.Y += share * sink * r.height
		}
	}
}
