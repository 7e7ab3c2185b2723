package tracker

// fit is how a detection lies on a track.
type fit struct {
	position   vector  // where it puts the track
	variance   float32 // of position
	innovation vector  // position, less the one expected
	spread     float32 // the variance of innovation
}

// expectation is where a track is looked for.
type expectation struct {
	position vector
	variance float32
}

// cost is roughly the log odds against b being the person of tr. Below zero, it beats calling b a newcomer.
func (tr *track) cost(b *body, expected expectation) (float32, fit) {
	var f fit
	f.position, f.variance = tr.locate(b)
	f.innovation = f.position.minus(expected.position)
	f.spread = f.variance + expected.variance
	area := tr.size * tr.size

	// Student's t, here and for the joints: people do jump, and estimators do misplace a limb.
	tail := 1 + f.innovation.square()/(placeTail*f.spread)
	cost := spreadWeight*log(float64(f.spread/area)) + placeWeight*log(float64(tail)) - newcomerCost
	cost += poseWeight * tr.poseCost(b, f.position) / (float32(b.count) + poseDamping)
	cost += overlapWeight * (1 - moved(tr.box, expected.position).Overlap(b.box))
	cost += directionWeight * tr.turn(f.position)

	growth := tr.growth(b)
	cost += sizeWeight*growth + unprovenCost/float32(tr.seen)
	if tr.missed > 1 {
		return cost + missedCost + lostCost*float32(tr.unseen.Seconds()), f
	}
	// Whoever falls or lunges fits no prediction. Yet people seldom vanish just as a stranger appears in their place.
	distance := b.center.minus(expected.position.plus(tr.center)).square() / area
	return min(cost, suddenWeight*(distance+suddenGrowth*growth)-suddenGain), f
}

// poseCost sums, over the joints of b, the log odds that a stranger rather than tr would hold the joint there.
func (tr *track) poseCost(b *body, position vector) float32 {
	scale := 1 / (jointTail * tr.size * tr.size * tr.poseNoise)
	odds := 1.0 // a product, so that one logarithm serves all joints
	for _, p := range b.present() {
		joint := &tr.joints[p.joint]
		tail := 1 + p.minus(position).minus(joint.vector).square()*joint.weight*scale
		odds *= float64(tail * tail * tr.poseNoise / (joint.weight * strangerVariety * anatomy[p.joint].freedom))
	}
	return log(odds)
}

// withinLunge reports whether one sudden movement could have taken the person of tr to b.
func (tr *track) withinLunge(f *fit, b *body) bool {
	reach := (lungeBodies + lungeSpeed*float32(tr.unseen.Seconds())) * tr.size
	return f.innovation.square() < reach*reach && tr.growth(b) < lungeGrowth
}

// growth is about the squared logarithm of the ratio of the two sizes, as far as that of b is certain.
func (tr *track) growth(b *body) float32 {
	return b.certainty * (b.size - tr.size) * (b.size - tr.size) / (b.size * tr.size)
}

// turn is near 1 if reaching position reverses a brisk movement, near -1 if it continues one, and 0 at rest.
func (tr *track) turn(position vector) float32 {
	step, area := position.minus(tr.lastPosition), tr.size*tr.size
	return -step.dot(tr.velocity) / (sqrt(step.square()+stillStep*area) * sqrt(tr.velocity.square()+stillSpeed*area))
}
