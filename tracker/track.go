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
	m.positionVariance += dt*(2*m.covariance+dt*(m.velocityVariance+push/3)) + positionDrift*area*dt
	m.covariance += dt * (m.velocityVariance + push/2)
	m.velocityVariance += push
	keep := 1 / (1 + drag*dt)
	m.velocity = m.velocity.times(keep)
	m.covariance *= keep
	m.velocityVariance = m.velocityVariance * keep * keep
}

// correct takes in a position that was measured with the given variance.
func (m *motion) correct(measured vector, variance float32) {
	innovation := measured.minus(m.position)
	total := m.positionVariance + variance
	positionGain, velocityGain := m.positionVariance/total, m.covariance/total
	m.position = m.position.plus(innovation.times(positionGain))
	m.velocity = m.velocity.plus(innovation.times(velocityGain))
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

	noiseScale
	size, sizeWeight float32
	lastPosition     vector
	unseen           time.Duration
	seen, missed     int // frames in all, and frames since the last
}

// noiseScale makes the Kalman filter adaptive: it is how far a person departs from what is predicted, as multiples
// of the process noise in settings.go.
// It is learned, because a stroller seen by a good estimator and a sprinter
// seen by a poor one cannot share one tolerance.
type noiseScale struct {
	motionNoise float32 // of the whole body
	poseNoise   float32 // of the joints
}

type trackJoint struct {
	vector
	variance float32 // in square body heights
	weight   float32 // the inverse variance of its next measurement
}

func (tr *track) start(id int64, b *body, velocity vector, usual noiseScale) {
	*tr = track{id: id, noiseScale: usual, size: b.size, motion: motion{position: b.center, velocity: velocity}}
	tr.positionVariance = placeNoise * b.size * b.size
	tr.velocityVariance = newcomerSpeed * b.size * b.size * max(1, tr.motionNoise)
	for j := range tr.joints {
		tr.joints[j] = trackJoint{vector: vector{0, anatomy[j].y * b.size}, variance: poseVariety * anatomy[j].freedom}
	}
	for _, p := range b.present() {
		tr.joints[p.joint] = trackJoint{vector: p.minus(b.center), variance: jointNoise}
	}
	tr.remember(b, b.center)
}

func (tr *track) predict(dt float32) {
	tr.before = tr.motion
	tr.motion.predict(dt, tr.size*tr.size*tr.motionNoise)
	tr.missed++
	growth := dt * (poseChange + poseSpeed*dt)
	for j := range tr.joints {
		joint, freedom := &tr.joints[j], anatomy[j].freedom
		joint.variance += growth * freedom
		if limit := poseVariety * freedom; joint.variance > limit {
			joint.variance = limit
		}
		joint.weight = 1 / (joint.variance + jointNoise)
	}
}

// locate returns the position that lays the track's pose best over b, and that position's variance.
func (tr *track) locate(b *body) (position vector, variance float32) {
	var weights float32
	for _, p := range b.present() {
		joint := &tr.joints[p.joint]
		position = position.plus(p.minus(joint.vector).times(joint.weight))
		weights += joint.weight
	}
	share := 1 / weights
	return position.times(share), (placeNoise + placeSpread*share*tr.poseNoise) * tr.size * tr.size
}

// follow continues the track with b, for which locate gave position and variance.
func (tr *track) follow(b *body, position vector, variance float32) {
	jump := position.minus(tr.position).square() / (tr.positionVariance + variance)
	tr.motionNoise = clamp(jump*tr.motionNoise*motionNoiseGain, minMotionNoise, maxMotionNoise)
	tr.correct(position, variance)
	var change float32
	for _, p := range b.present() {
		joint := &tr.joints[p.joint]
		gain := joint.variance * joint.weight
		step := p.minus(position).minus(joint.vector)
		change += step.square() * joint.weight
		joint.vector = joint.plus(step.times(gain))
		joint.variance = gain * jointNoise
	}
	if b.count > 1 {
		change /= float32(b.count-1) * tr.size * tr.size
		tr.poseNoise = clamp(change*poseNoiseGain, minPoseNoise, maxPoseNoise)
	}
	tr.sizeWeight /= 1 + sizeChange*float32(tr.unseen.Seconds())
	tr.remember(b, position)
}

func (tr *track) remember(b *body, position vector) {
	weight := b.certainty + sizePrior
	tr.sizeWeight += weight
	tr.size += (b.size - tr.size) * weight / tr.sizeWeight
	tr.box = moved(b.box, position.times(-1))
	tr.center = b.center.minus(position)
	tr.lastPosition = tr.position
	tr.unseen = 0
	tr.missed = 0
	tr.seen++
}
