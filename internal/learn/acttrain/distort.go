package acttrain

import (
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// viewpoint is a change of camera.
type viewpoint struct {
	mirrored bool
	// shear and stretch apply to x, and then the image is turned by the angle of sin and cos.
	shear, stretch, sin, cos float32
}

func (d dice) viewpoint() viewpoint {
	v := viewpoint{mirrored: d.chance(0.5), stretch: d.uniform(0.86, 1.16)}
	v.sin, v.cos = sinCos(d.normal(0.07))
	// A wide lens high on a wall shows people squat, and leaning away from the middle.
	if d.chance(0.15) {
		v.stretch = d.uniform(1, 1.5)
		v.sin, v.cos = sinCos(d.normal(0.2))
	}
	// The training falls were filmed at eye level. From above and at an angle, the floor runs up the image.
	if d.chance(0.35) {
		sin, cos := sinCos(d.uniform(-1, 1))
		v.stretch *= cos
		v.shear = sin * d.uniform(0.3, 0.8)
	}
	return v
}

func (v viewpoint) project(x, y float32) (float32, float32) {
	if v.mirrored {
		x = -x
	}
	y += v.shear * x
	x *= v.stretch
	return v.cos*x - v.sin*y, v.sin*x + v.cos*y
}

func (v viewpoint) apply(c clip) {
	for i := range c {
		r := &c[i]
		r.waist.X, r.waist.Y = v.project(r.waist.X, r.waist.Y)
		for j := range r.skeleton {
			joint := &r.skeleton[j]
			joint.X, joint.Y = v.project(joint.X, joint.Y)
		}
		if v.mirrored {
			swapSides(&r.skeleton, pose.LeftEye)
		}
	}
}

// swapSides exchanges left and right, from a left joint on.
func swapSides(s *pose.Skeleton, from int) {
	for left := from; left < pose.Joints; left += 2 {
		s[left], s[left+1] = s[left+1], s[left]
	}
}

// degrade gives a clip the faults of another pose estimator, another room and another frame rate, whatever it shows.
// Otherwise the network would tell the classes apart by where their videos came from.
func (d dice) degrade(c clip, donor *track) {
	if d.chance(0.6) {
		d.lend(c, donor)
	}
	if d.chance(0.5) {
		d.jitter(c, float32(d.logUniform(0.002, 0.02)))
	}
	if d.chance(0.08) {
		d.shake(c)
	}
	d.hideParts(c)
	if d.chance(0.12) {
		d.occlude(c)
	}
	if d.chance(0.25) {
		d.flicker(c)
	}
	if d.chance(0.2) {
		d.glitch(c)
	}
	if d.chance(0.25) {
		dropFrames(c, d.IntN(4)+2, 0, len(c))
	} else if d.chance(0.2) {
		start := d.IntN(len(c))
		dropFrames(c, d.IntN(13)+2, start, start+15)
	}
}

// lend adds the noise of another person's track, and sometimes takes away the joints that it lacks.
func (d dice) lend(c clip, donor *track) {
	withGaps := d.chance(0.4)
	start := d.IntN(len(donor.skeletons))
	for i := range c {
		at := int(bounce(float64(start+i), 1, len(donor.skeletons)-2))
		before, now, after := &donor.skeletons[at-1], &donor.skeletons[at], &donor.skeletons[at+1]
		height, _ := acts.Stature(now)
		if height == 0 {
			continue
		}
		scale := c[i].height / height
		for j := range now {
			joint := &c[i].skeleton[j]
			if before[j].Present() && now[j].Present() && after[j].Present() {
				joint.X += scale * (now[j].X - (before[j].X+after[j].X)/2)
				joint.Y += scale * (now[j].Y - (before[j].Y+after[j].Y)/2)
			} else if withGaps && !now[j].Present() {
				joint.Confidence = 0
			}
		}
	}
}

// jitter adds white noise with a deviation in body heights.
func (d dice) jitter(c clip, deviation float32) {
	for i := range c {
		for j := range c[i].skeleton {
			if joint := &c[i].skeleton[j]; joint.Present() {
				joint.X += d.normal(deviation * c[i].height)
				joint.Y += d.normal(deviation * c[i].height)
			}
		}
	}
}

// shake moves the image as a hand-held camera does. Most videos of fights were filmed so.
func (d dice) shake(c clip) {
	const kept = 0.85
	jolt := d.uniform(0.05, 0.4) / acts.FPS
	var velocity, shift pose.Vector
	for i := range c {
		velocity.X = kept*velocity.X + d.normal(jolt*c[i].height)
		velocity.Y = kept*velocity.Y + d.normal(jolt*c[i].height)
		shift.X += velocity.X
		shift.Y += velocity.Y
		c[i].move(1, shift)
	}
	// Whether the person hurries can no longer be told.
	c.markSpeedUnknown()
}

func (c clip) hide(firstJoint, endJoint int) {
	for i := range c {
		clear(c[i].skeleton[firstJoint:endJoint])
	}
}

func (d dice) hideParts(c clip) {
	if d.chance(0.15) {
		c.hide(pose.Nose, pose.LeftShoulder)
	}
	if d.chance(0.1) {
		c.hide(pose.LeftKnee, pose.Joints)
	} else if d.chance(0.07) {
		c.hide(pose.LeftAnkle, pose.Joints)
	}
}

// occlude hides what is below a line that stays where it is in the image, as a bed or a table does.
func (d dice) occlude(c clip) {
	r := &c[d.IntN(len(c)/2+1)]
	line := r.waist.Y + d.uniform(0.15, 0.6)*r.height
	slope, x := d.normal(0.3), r.waist.X
	for i := range c {
		for j := range c[i].skeleton {
			if joint := &c[i].skeleton[j]; joint.Y > line+slope*(joint.X-x) {
				joint.Confidence = 0
			}
		}
	}
}

// flicker loses joints for a few rows at a time. Estimators do that most to people on the ground.
func (d dice) flicker(c clip) {
	loss, recovery := d.uniform(0.005, 0.08), d.uniform(0.08, 0.4)
	var lost [pose.Joints]bool
	for i := range c {
		for j := range lost {
			if lost[j] {
				lost[j] = !d.chance(recovery)
				c[i].skeleton[j].Confidence = 0
			} else {
				lost[j] = d.chance(loss)
			}
		}
	}
}

// glitch spoils a few short stretches as pose estimators do. What is true of the person stays true.
func (d dice) glitch(c clip) {
	for range d.IntN(3) + 1 {
		start := d.IntN(len(c))
		stretch := c[start:min(start+1+d.IntN(5), len(c))]
		switch d.IntN(5) {
		case 0:
			d.jitter(stretch, d.uniform(0.04, 0.3))
		case 1:
			from := [...]int{pose.LeftEye, pose.LeftHip}[d.IntN(2)]
			for i := range stretch {
				swapSides(&stretch[i].skeleton, from)
			}
		case 2:
			d.misplaceJoints(stretch)
		case 3:
			d.displace(stretch)
		default: // The track moves on to a neighbour, for good.
			d.displace(c[start:])
		}
	}
}

func (d dice) misplaceJoints(c clip) {
	first := d.IntN(pose.Joints)
	end := min(first+1+d.IntN(6), pose.Joints)
	x, y := d.normal(0.4), d.normal(0.4)
	for i := range c {
		for j := first; j < end; j++ {
			c[i].skeleton[j].X += x * c[i].height
			c[i].skeleton[j].Y += y * c[i].height
		}
	}
}

func (d dice) displace(c clip) {
	scale := float32(d.logUniform(0.7, 1.4))
	shift := pose.Vector{X: d.normal(0.3 * c[0].height), Y: d.normal(0.2 * c[0].height)}
	for i := range c {
		c[i].move(scale, shift)
	}
}

// dropFrames keeps only every step-th row from first up to end, and interpolates the others as the pipeline would.
func dropFrames(c clip, step, first, end int) {
	for from := first; from+step < min(end, len(c)); from += step {
		for i := 1; i < step; i++ {
			c[from+i].skeleton = between(&c[from].skeleton, &c[from+step].skeleton, float32(i)/float32(step))
		}
	}
}
