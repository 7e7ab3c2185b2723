package tracker

// Lengths are in body heights, variances in their squares, and times in seconds.
// docs/tracking.md tells how the values were chosen.

// How people move.
const (
	acceleration  = 0.5    // growth of the velocity's variance in a second
	wander        = 0.005  // growth of the position's variance in a second, beyond that
	drag          = 0.3    // the rate at which an unconfirmed velocity fades
	newcomerSpeed = 1.0    // variance of a new track's velocity
	placeNoise    = 0.0003 // variance of a measured position, however many joints tell it
	placeSpread   = 1.0    // how much the joints' own variances add to that
	flowNoise     = 0.001  // variance of optical flow
)

// How poses and sizes change.
const (
	jointNoise      = 0.0004 // variance of a measured joint
	poseChange      = 0.005  // growth of a trunk joint's variance in a second
	poseSpeed       = 0.02   // and in a second squared
	poseVariety     = 0.006  // where that growth ends
	strangerVariety = 0.006  // variance of a trunk joint between people

	// How many times more than the trunk's each joint's variance is.
	headFreedom  = 1.5
	elbowFreedom = 2.5
	wristFreedom = 5.0
	kneeFreedom  = 2.0
	ankleFreedom = 4.0

	sizeChange        = 5.0   // the rate at which earlier sizes are forgotten
	sizePrior         = 0.001 // the spread of joints that the usual size counts for
	halfCertainSpread = 0.2   // the spread of joints at which a size is half believed
	usualSizeGain     = 0.1   // how fast the usual size follows the people seen
)

// What a pairing costs, in units of log odds.
const (
	newcomerCost    = 10.0 // calling a detection a new person
	missedCost      = 1.0  // a track that was not in the previous frame
	unprovenCost    = 1.0  // a track that was seen only once
	faintCost       = 2.0  // a detection below StartConfidence
	spreadWeight    = 1.0
	placeWeight     = 2.5
	poseWeight      = 4.0
	overlapWeight   = 1.0
	directionWeight = 0.5
	sizeWeight      = 10.0

	placeTail   = 4.0   // the squared deviations at which a position's cost flattens
	jointTail   = 3.0   // likewise for a joint
	poseDamping = 4.0   // joints move together, so beyond about this many each says less
	stillStep   = 0.005 // the squared step that has no direction to speak of
	stillSpeed  = 0.25  // likewise the squared speed

	doubtMargin = 1.0 // a pairing that wins by less is doubtful
	doubtCost   = 2.0 // as is one that beats a newcomer by less
)

// Which detections are looked at.
const (
	reachBodies       = 0.5  // a track reaches this far,
	reachDeviations   = 4.0  // plus this many standard deviations of its position
	duplicateDistance = 0.04 // joints this close are one joint found twice
)

// How the camera moves.
const (
	shakeMemory    = 0.5 // seconds over which shake is averaged
	shakeWeight    = 1.0 // how much of it widens the search
	shakeTrust     = 1.0 // how readily a shared surprise is put down to it
	outlierDamping = 0.2 // how much a person's own large surprise is discounted
	panGain        = 0.3 // the share of a shift that is expected to go on
	panMemory      = 0.1 // seconds over which that is spread
	panDrag        = 1.0 // the rate at which a pan fades

	astrayDistance = 0.02  // the squared surprise at which a person is not where expected
	astrayShare    = 0.5   // the share of such people that suggests a jolt
	joltReach      = 2.5   // the largest jolt looked for
	joltAgreement  = 0.04  // the squared distance within which two people tell of the same jolt
	joltNoise      = 0.002 // variance of the jolt that they tell of
	joltCost       = 4.0   // what assuming a jolt costs
)
