package tracker

// Lengths are in body heights, variances in their squares, and times in seconds.
// docs/tracking.md tells how the values were chosen.

// How people move.
const (
	acceleration  = 0.18    // growth of the velocity's variance in a second
	positionDrift = 0.003   // growth of the position's variance in a second, beyond that
	drag          = 0.31    // the rate at which an unconfirmed velocity fades
	newcomerSpeed = 0.56    // variance of a new track's velocity
	placeNoise    = 0.00032 // variance of a measured position, however many joints tell it
	placeSpread   = 1.3     // how much the joints' own variances add to that
	flowNoise     = 0.001   // variance of optical flow
)

// How poses and sizes change.
const (
	jointNoise      = 0.000096 // variance of a measured joint
	poseChange      = 0.0021   // growth of a trunk joint's variance in a second
	poseSpeed       = 0.0097   // and in a second squared
	poseVariety     = 0.011    // where that growth ends
	strangerVariety = 0.0044   // variance of a trunk joint between people

	// How many times more than the trunk's each joint's variance is.
	headFreedom  = 2.0
	elbowFreedom = 6.6
	wristFreedom = 8.2
	kneeFreedom  = 3.2
	ankleFreedom = 5.9

	sizeChange        = 6.8    // the rate at which earlier sizes are forgotten
	sizePrior         = 0.0019 // the spread of joints that the usual size counts for
	halfCertainSpread = 0.19   // the spread of joints at which a size is half believed
	meanSizeGain      = 0.1    // how fast the usual size follows the people seen
)

// How a track adapts its noise: the scale of its last error, and the bounds.
const (
	motionNoiseGain = 2.2
	minMotionNoise  = 0.18
	maxMotionNoise  = 13.0
	poseNoiseGain   = 0.31
	minPoseNoise    = 0.22
	maxPoseNoise    = 6.8
	meanNoiseGain   = 0.039 // how fast the noise that newcomers start with follows the people seen
)

// What a pairing costs, in units of log odds.
const (
	newcomerCost    = 11.0 // calling a detection a new person
	missedCost      = 0.4  // a track that was not in the previous frame
	lostCost        = 3.3  // and for each second since it was seen
	unprovenCost    = 0.48 // a track that was seen only once
	faintCost       = 2.0  // a detection below StartConfidence
	spreadWeight    = 0.29
	placeWeight     = 3.7
	poseWeight      = 2.6
	overlapWeight   = 0.78
	directionWeight = 0.52
	sizeWeight      = 5.7

	placeTail   = 4.4    // the squared deviations at which a position's cost flattens
	jointTail   = 0.94   // likewise for a joint
	poseDamping = 8.4    // joints move together, so beyond about this many each says less
	stillStep   = 0.0036 // the squared step that has no direction to speak of
	stillSpeed  = 0.38   // likewise the squared speed

	suddenGain   = 0.3 // what a person of the previous frame beats a newcomer by, in any pose, at the expected place
	suddenWeight = 1.5 // how that shrinks with the squared distance
	suddenGrowth = 4.0 // and with a change of size

	doubtMargin = 3.0  // a pairing that wins by less is doubtful
	doubtCost   = 4.0  // as is one that beats a newcomer by less, unless a lunge explains it:
	lungeBodies = 0.08 // an innovation of this length,
	lungeSpeed  = 2.2  // plus this speed,
	lungeGrowth = 0.03 // with no more change of size than this
)

// Which detections are looked at.
const (
	reachBodies       = 0.25 // a track reaches this far,
	reachDeviations   = 5.0  // plus this many standard deviations of its position
	topSpeed          = 8.0  // of a newcomer
	suddenSpeed       = 3.0  // of a change of course
	duplicateDistance = 0.07 // joints this close are one joint found twice
)

// How the camera moves.
const (
	shakeMemory    = 0.37  // seconds over which shake is averaged
	shakeWeight    = 1.3   // how much of it widens the search
	shakeTrust     = 1.4   // how readily a shared innovation is put down to it
	outlierDamping = 0.15  // how much a person's own large innovation is discounted
	panGain        = 0.33  // the share of a shift that is expected to go on
	panMemory      = 0.062 // seconds over which that is spread
	panDrag        = 2.9   // the rate at which a pan fades

	offDistance   = 0.023  // the squared innovation at which a person is not where expected
	offShare      = 0.6    // the share of such people that suggests a jolt
	joltReach     = 2.9    // the largest jolt looked for
	joltAgreement = 0.14   // the squared distance within which two people tell of the same jolt
	joltNoise     = 0.0022 // variance of the jolt that they tell of
	joltCost      = 6.5    // what assuming a jolt costs
)
