package tracker

import (
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// motion is a Kalman filter of constant velocity, in pixels and seconds. Both axes share one covariance.
type motion struct {
	position, velocity                             vector
	positionVariance, covariance, velocityVariance float32
}

// predict moves on by dt seconds. area is the square of the person's size.
func (m *motion) predict(dt, area float32) {
	m.position = m.position.plus(m.velocity.times(dt))
	push := acceleration * area * dt
	m.positionVariance += dt*(2*m.covariance+dt*(m.velocityVariance+push/3)) + wander*area*dt
	m.covariance += dt * (m.velocityVariance + push/2)
	m.velocityVariance += push
	keep := 1 / (1 + drag*dt)
	m.velocity, m.covariance, m.velocityVariance = m.velocity.times(keep), m.covariance*keep, m.velocityVariance*keep*keep
}

// correct takes in a position that was measured with the given variance.
func (m *motion) correct(measured vector, variance float32) {
	surprise, total := measured.minus(m.position), m.positionVariance+variance
	positionGain, velocityGain := m.positionVariance/total, m.covariance/total
	m.position = m.position.plus(surprise.times(positionGain))
	m.velocity = m.velocity.plus(surprise.times(velocityGain))
	m.velocityVariance -= velocityGain * m.covariance
	m.positionVariance *= 1 - positionGain
	m.covariance *= 1 - positionGain
}

// track is what is known of one person: how they move, and the pose they were last in.
type track struct {
	id int64
	motion
	before motion // as of the previous frame, where optical flow leads back to

	// The pose, seen from position. A joint that goes missing keeps its place and loses weight.
	joints [pose.Joints]trackJoint
	box    pose.Box
	center vector

	temper
	size, sizeWeight float32
	lastPosition     vector
	unseen           time.Duration
	seen, missed     int // frames in all, and frames since the last
}

// temper is how far a person departs from what is predicted, as multiples of the variances in
// settings.go. It is learned, because a stroller seen by a good estimator and a sprinter
// seen by a poor one cannot share one tolerance.
type temper struct {
	agility   float32 // of the whole body
	looseness float32 // of the joints
}

type trackJoint struct {
	vector
	variance float32 // in square body heights
	weight   float32 // the inverse variance of its next measurement
}

func (k *track) start(id int64, b *body, velocity vector, usual temper) {
	*k = track{id: id, temper: usual, size: b.size, motion: motion{position: b.center, velocity: velocity}}
	k.positionVariance, k.velocityVariance = placeNoise*b.size*b.size, newcomerSpeed*b.size*b.size*max(1, k.agility)
	for j := range k.joints {
		k.joints[j] = trackJoint{vector: vector{0, anatomy[j].y * b.size}, variance: poseVariety * anatomy[j].freedom}
	}
	for _, p := range b.present() {
		k.joints[p.joint] = trackJoint{vector: p.minus(b.center), variance: jointNoise}
	}
	k.remember(b, b.center)
}

func (k *track) predict(dt float32) {
	k.before = k.motion
	k.motion.predict(dt, k.size*k.size*k.agility)
	k.missed++
	growth := dt * (poseChange + poseSpeed*dt)
	for j := range k.joints {
		joint, freedom := &k.joints[j], anatomy[j].freedom
		joint.variance += growth * freedom
		if limit := poseVariety * freedom; joint.variance > limit {
			joint.variance = limit
		}
		joint.weight = 1 / (joint.variance + jointNoise)
	}
}

// locate returns the position that lays the track's pose best over b, and that position's variance.
func (k *track) locate(b *body) (position vector, variance float32) {
	var weights float32
	for _, p := range b.present() {
		joint := &k.joints[p.joint]
		position = position.plus(p.minus(joint.vector).times(joint.weight))
		weights += joint.weight
	}
	share := 1 / weights
	return position.times(share), (placeNoise + placeSpread*share*k.looseness) * k.size * k.size
}

// follow continues the track with b, for which locate gave position and variance.
func (k *track) follow(b *body, position vector, variance float32) {
	jump := position.minus(k.position).square() / (k.positionVariance + variance)
	k.agility = clamp(jump*k.agility*agilityScale, leastAgility, mostAgility)
	k.correct(position, variance)
	var change float32
	for _, p := range b.present() {
		joint := &k.joints[p.joint]
		gain := joint.variance * joint.weight
		step := p.minus(position).minus(joint.vector)
		change += step.square() * joint.weight
		joint.vector = joint.plus(step.times(gain))
		joint.variance = gain * jointNoise
	}
	if b.count > 1 {
		change /= float32(b.count-1) * k.size * k.size
		k.looseness = clamp(change*loosenessScale, leastLooseness, mostLooseness)
	}
	k.sizeWeight /= 1 + sizeChange*float32(k.unseen.Seconds())
	k.remember(b, position)
}

func (k *track) remember(b *body, position vector) {
	weight := b.certainty + sizePrior
	k.sizeWeight += weight
	k.size += (b.size - k.size) * weight / k.sizeWeight
	k.box, k.center = moved(b.box, position.times(-1)), b.center.minus(position)
	k.lastPosition, k.unseen, k.missed = k.position, 0, 0
	k.seen++
}
