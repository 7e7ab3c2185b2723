package acttrain

import (
	"math"

	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// The alterations keep the pose estimator's real noise, so the network learns that noise means nothing.

// How far below the waist hips and feet are, in body heights.
const hipsBelow, feetBelow = 0.13, 0.62

// span is the rows in which an alteration holds.
type span struct{ onset, end int }

// span draws when an alteration holds. Half began before the person came into view. Some end in view,
// or the network would learn that whoever was odd once stays so.
func (d dice) span(rows int) span {
	s := span{onset: -acts.FPS, end: math.MaxInt32}
	if d.chance(0.5) {
		s.onset = d.IntN(rows/2 + 1)
	}
	if d.chance(0.5) {
		s.end = max(s.onset, 0) + d.rows(0.7, 2)
	}
	return s
}

// strength is how fully the alteration holds in a row, from 0 to 1.
func (s span) strength(row int) float32 { return ramp(row, s.onset, 6) - ramp(row, s.end, 6) }

// glide carries the same poses over the ground at a cyclist's speed.
func (d dice) glide(c clip) {
	during := d.span(len(c))
	velocity := rotate(pose.Vector{X: d.uniform(1.3, 3.5) / acts.FPS}, d.uniform(0, 2*math.Pi))
	// The camera looks down at a slant, so depth shows as less than its length, and as a change of size.
	slant, growth := d.uniform(0.2, 0.6), d.uniform(0.03, 0.16)
	if d.chance(0.5) {
		d.seat(c, during)
	}
	var shift pose.Vector
	scale := float32(1)
	for i := range c {
		share := during.strength(i)
		scale *= 1 + share*growth*velocity.Y
		shift.X += share * velocity.X * scale * c[i].height
		shift.Y += share * velocity.Y * slant * scale * c[i].height
		c[i].move(scale, shift)
	}
	c.markDuring(acts.Anomaly, during)
	c.markDuring(int(acts.Ride), during)
}

// seat has a rider reach forwards and pedal.
func (d dice) seat(c clip, during span) {
	forwards, cadence := d.uniform(-1, 1), d.uniform(0, 1.3)
	phase := d.uniform(0, 2*math.Pi)
	for i := range c {
		s, size := &c[i].skeleton, during.strength(i)*c[i].height
		for side := range 2 {
			sin, cos := sinCos(phase + math.Pi*float32(side) + 2*math.Pi*cadence*float32(i)/acts.FPS)
			for joint, shift := range [...]pose.Vector{
				pose.LeftElbow: {X: 0.1 * forwards, Y: -0.02},
				pose.LeftWrist: {X: 0.22 * forwards, Y: -0.09},
				pose.LeftKnee:  {X: 0.17 * forwards, Y: -0.11 + 0.06*sin},
				pose.LeftAnkle: {X: (0.09 + 0.08*cos) * forwards, Y: -0.12 + 0.08*sin},
			} {
				s[joint+side].X += size * shift.X
				s[joint+side].Y += size * shift.Y
			}
		}
	}
}

// jump lifts the person in one parabola after another.
func (d dice) jump(c clip) {
	during := d.span(len(c))
	during.onset = max(during.onset, 0)
	start, end := during.onset, min(during.end, len(c))
	for start < end {
		duration, height := d.rows(0.4, 0.9), d.uniform(0.12, 0.35)
		for i := start; i < min(start+duration, len(c)); i++ {
			x := float32(i-start) / float32(duration)
			c[i].move(1, pose.Vector{Y: -4 * x * (1 - x) * height * c[i].height})
		}
		during.end = start + duration
		start = during.end + d.rows(0, 0.3)
	}
	c.markDuring(acts.Anomaly, during)
}

// flail swings the arms, and sometimes a leg.
func (d dice) flail(c clip) {
	during := d.span(len(c))
	for side := range 2 {
		d.swing(c, during, d.uniform(1, 2.5), d.uniform(0.6, 2.2), pose.LeftShoulder+side)
	}
	if d.chance(0.35) {
		d.swing(c, during, d.uniform(0.7, 1.4), d.uniform(0.6, 1.5), pose.LeftHip+d.IntN(2))
	}
	c.markDuring(acts.Anomaly, during)
	c.mark(int(acts.Fight), unknown, during.onset, len(c))
	for i := range c {
		if s := &c[i].skeleton; !s[pose.LeftWrist].Present() && !s[pose.RightWrist].Present() {
			c[i].truths[acts.Anomaly] = unknown
		}
	}
}

// swing turns the limb below a shoulder or a hip to and fro, by up to amplitude radians, so many times a second.
func (d dice) swing(c clip, during span, amplitude, frequency float32, root int) {
	phase, rest := d.uniform(0, 2*math.Pi), d.uniform(-0.6, 0.6)*amplitude
	for i := range c {
		s := &c[i].skeleton
		if !s[root].Present() {
			continue
		}
		sin, _ := sinCos(phase + 2*math.Pi*frequency*float32(i)/acts.FPS)
		angle := during.strength(i) * (rest + amplitude*sin)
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
		d.swing(c, span{onset, len(c)}, d.uniform(0, 1.2), d.uniform(0, 0.15), pose.LeftShoulder+side)
		d.swing(c, span{onset, len(c)}, d.uniform(0, 0.4), 0, pose.LeftHip+side)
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
	down, up := float32(d.rows(0.5, 1.6)), float32(d.rows(0.6, 1.6))
	rises := onset + int(down) + d.rows(0, 3)
	direction, bend := d.tilt(), d.uniform(0.1, 1.9)
	var sink float32
	if c.isStanding() {
		sink = d.uniform(0, 0.34-0.13*bend)
	}
	for i := onset; i < len(c); i++ {
		share := ramp(i, onset, down) - ramp(i, rises, up)
		c[i].bend(direction, share*bend)
		c[i].sink(direction, share*sink)
	}
}

// bend leans the trunk about the hips. The arms hang from the shoulders.
func (r *row) bend(direction tilt, angle float32) {
	sin, cos := sinCos(angle)
	hips, seen := middle(&r.skeleton, pose.LeftHip, pose.RightHip)
	if !seen {
		hips = pose.Vector{X: r.waist.X, Y: r.waist.Y + hipsBelow*r.height}
	}
	shift := func(x, y float32) pose.Vector {
		leaning := direction.apply(pose.Vector{X: x - hips.X, Y: hips.Y - y}, sin, cos)
		return pose.Vector{X: hips.X + leaning.X - x, Y: hips.Y - leaning.Y - y}
	}
	shoulders, seen := middle(&r.skeleton, pose.LeftShoulder, pose.RightShoulder)
	if !seen {
		shoulders = pose.Vector{X: hips.X, Y: hips.Y - 0.35*r.height}
	}
	arms := shift(shoulders.X, shoulders.Y)
	for j := range pose.LeftHip {
		joint, by := &r.skeleton[j], arms
		if j < pose.LeftElbow {
			by = shift(joint.X, joint.Y)
		}
		joint.X += by.X
		joint.Y += by.Y
	}
}

// sink lowers the hips by so many body heights, over knees that go forwards.
func (r *row) sink(direction tilt, depth float32) {
	for j := range pose.LeftKnee {
		r.skeleton[j].Y += depth * r.height
	}
	for j := pose.LeftKnee; j < pose.LeftAnkle; j++ {
		r.skeleton[j].X += 0.7 * depth * direction.cos * r.height
		r.skeleton[j].Y += 0.25 * depth * r.height
	}
}

// walkOut has the person leave the image at its lower edge, which is no fall. Some estimators squeeze
// all the joints into what is left of the body.
func (d dice) walkOut(c clip) {
	edge := c[0].waist.Y + d.uniform(0.2, 0.9)*c[0].height
	speed, squeeze := d.uniform(0.3, 0.9)/acts.FPS, d.uniform(-1, 1)
	for i := range c {
		r := &c[i]
		r.move(1, pose.Vector{Y: speed * float32(i) * r.height})
		top, hips := r.waist.Y-0.35*r.height, r.waist.Y+hipsBelow*r.height
		scale := float32(1)
		if squeeze > 0 && hips > edge && top < edge {
			scale = max(1-squeeze, 0.95*(edge-top)/(hips-top))
		}
		for j := range r.skeleton {
			joint := &r.skeleton[j]
			joint.Y = top + scale*(joint.Y-top)
			if joint.Y > edge {
				joint.Confidence = 0
			}
		}
	}
	c.markSpeedUnknown()
}
