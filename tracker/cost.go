package tracker

// fit is how a detection lies on a track.
type fit struct {
	position vector  // where it puts the track
	variance float32 // of position
	surprise vector  // position, less the one expected
	spread   float32 // the variance of surprise
}

// expectation is where a track is looked for.
type expectation struct {
	position vector
	variance float32
}

// cost is roughly the log odds against b being the person of k. Below zero, it beats calling b a newcomer.
func (k *track) cost(b *body, expected expectation) (float32, fit) {
	var f fit
	f.position, f.variance = k.locate(b)
	f.surprise, f.spread = f.position.minus(expected.position), f.variance+expected.variance
	area := k.size * k.size

	// Student's t, here and for the joints: people do jump, and estimators do misplace a limb.
	tail := 1 + f.surprise.square()/(placeTail*f.spread)
	cost := spreadWeight*log(float64(f.spread/area)) + placeWeight*log(float64(tail)) - newcomerCost
	cost += poseWeight * k.poseCost(b, f.position) / (float32(b.count) + poseDamping)
	cost += overlapWeight * (1 - moved(k.box, expected.position).Overlap(b.box))
	cost += directionWeight * k.turn(f.position)

	growth := k.growth(b)
	cost += sizeWeight*growth + unprovenCost/float32(k.seen)
	if k.missed > 1 {
		return cost + missedCost + lostCost*float32(k.unseen.Seconds()), f
	}
	// Whoever falls or lunges fits no prediction. Yet people seldom vanish just as a stranger appears in their place.
	distance := b.center.minus(expected.position.plus(k.center)).square() / area
	return min(cost, suddenWeight*(distance+suddenGrowth*growth)-suddenGain), f
}

// poseCost sums, over the joints of b, the log odds that a stranger rather than k would hold the joint there.
func (k *track) poseCost(b *body, position vector) float32 {
	scale := 1 / (jointTail * k.size * k.size * k.looseness)
	odds := 1.0 // a product, so that one logarithm serves all joints
	for _, p := range b.present() {
		joint := &k.joints[p.joint]
		tail := 1 + p.minus(position).minus(joint.vector).square()*joint.weight*scale
		odds *= float64(tail * tail * k.looseness / (joint.weight * strangerVariety * anatomy[p.joint].freedom))
	}
	return log(odds)
}

// withinLunge reports whether one sudden movement could have taken the person of k to b.
func (k *track) withinLunge(f *fit, b *body) bool {
	reach := (lungeBodies + lungeSpeed*float32(k.unseen.Seconds())) * k.size
	return f.surprise.square() < reach*reach && k.growth(b) < lungeGrowth
}

// growth is about the squared logarithm of the ratio of the two sizes, as far as that of b is certain.
func (k *track) growth(b *body) float32 {
	return b.certainty * (b.size - k.size) * (b.size - k.size) / (b.size * k.size)
}

// turn is near 1 if reaching position reverses a brisk movement, near -1 if it continues one, and 0 at rest.
func (k *track) turn(position vector) float32 {
	step, area := position.minus(k.lastPosition), k.size*k.size
	return -step.dot(k.velocity) / (sqrt(step.square()+stillStep*area) * sqrt(k.velocity.square()+stillSpeed*area))
}
