package intake

import (
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// orientation is where a body's head points in the image.
type orientation int

const (
	upright orientation = iota
	headLeft
	headRight
	headDown
	orientations
)

// Lengths are in body heights. Somebody who lies is turned too, so the evidence for a turned image is people who
// are stretched out and travel at right angles to their body, as walkers do and as those who crawl or slide do not.
const (
	// kneeSpan is the distance from the shoulders to the knees.
	kneeSpan = 0.53
	// Travel counts in stretches of this length, which turning over in bed does not reach.
	stretchLength = 0.5
	// The image is turned once people have travelled this far. A fall from a bed is shorter.
	provenTravel = 1.5
	// Somebody who fell can slide further. So once people have been upright for stoodSeconds, a stretch
	// counts only if the distance between the feet, where they are seen, has varied by stepRange.
	stoodSeconds = 0.15
	stepRange    = 0.2

	// Proof would come after the first false alarm. So on a camera that has hardly shown anybody upright, it is
	// enough for a while that a whole body has moved at a steady walking pace for steadyLooks. A fall speeds up.
	hardlyAny   = 0.05
	steadyLooks = 4
	// Speeds are a second. Swapped fractions of a 16:9 image make a walker seem three times slower than they are.
	// Turning over in bed is as slow, so below plainWalk the feet must also swing, by minSwing of the travel.
	slowestWalk  = 0.13
	plainWalk    = 0.3
	minSwing     = 0.5
	fastestWalk  = 3
	maxLag       = 0.2
	steadyRatio  = 1.7
	suspectedFor = 3 * time.Second
)

// turnedBody is a stretched-out body that is not upright, followed from one look to the next.
type turnedBody struct {
	orientation orientation
	height      float32
	// along is the place of its shoulders along the body's axis.
	along float32
	// shoulders and knees are places across that axis, now and where the current stretch began.
	shoulders, knees           float32
	startShoulders, startKnees float32
	// steady counts the looks for which it has kept a walker's pace, which was firstSpeed at the first of them.
	// In that time its knees have fallen behind its shoulders by lag, of a travel of steadyTravel.
	steady                        int
	firstSpeed, lag, steadyTravel float32
	// stride is the distance across from one foot to the other, and swing how much it has changed in that time.
	stride, swing float32
	// Its stride has been between these in the current stretch. hasFeet says that it can be measured.
	leastStride, mostStride float32
	hasFeet                 bool
}

// orientationSurvey tells a turned image from people who lie.
type orientationSurvey struct {
	shares        [orientations]share
	travel        [orientations]float32
	uprightInView bool
	// seconds counts all the time for which torsos were seen, and uprightSeconds that for which they were upright.
	seconds, uprightSeconds float32

	// bodies are those of the last look, and spare is the memory for the next.
	bodies, spare []turnedBody
	lookedAt      time.Duration

	proven, suspected orientation
	suspectedAt       time.Duration
}

// observe takes a few of a frame's people, each of whom stands for so many seconds.
func (o *orientationSurvey) observe(now time.Duration, people []pose.Detection, seconds float32) {
	elapsed := now - o.lookedAt
	earlier := o.bodies
	if elapsed > longestGap {
		earlier = nil
	}
	o.lookedAt = now
	o.bodies, o.spare = o.spare[:0], o.bodies
	torsos, uprights := 0, 0
	for i := range people {
		skeleton := &people[i].Skeleton
		shoulders, hasShoulders := middle(skeleton, pose.LeftShoulder)
		hips, hasHips := middle(skeleton, pose.LeftHip)
		if !hasShoulders || !hasHips {
			continue
		}
		turn := orientationOf(shoulders, hips)
		for each := range orientations {
			o.shares[each].add(each == turn, seconds)
		}
		torsos++
		o.seconds += seconds
		if turn == upright {
			o.uprightSeconds += seconds
			uprights++
		} else if body, ok := stretchedOut(skeleton, turn, shoulders, hips); ok {
			o.follow(&body, earlier, float32(elapsed.Seconds()))
			o.bodies = append(o.bodies, body)
		}
	}
	o.uprightInView = uprights > 0 || torsos == 0
	if o.shares[upright].above(1 - mostBodies) {
		o.travel = [orientations]float32{}
	}
}

func orientationOf(shoulders, hips pose.Vector) orientation {
	switch x, y := hips.X-shoulders.X, hips.Y-shoulders.Y; {
	case y >= abs(x):
		return upright
	case -y >= abs(x):
		return headDown
	case x > 0:
		return headLeft
	}
	return headRight
}

// axes gives a point's place from head to foot, and across that, for a body so turned.
func (turn orientation) axes(point pose.Vector) (along, across float32) {
	switch turn {
	case headLeft:
		return point.X, point.Y
	case headRight:
		return -point.X, point.Y
	}
	return -point.Y, point.X
}

// stretchedOut measures a body, if its trunk and thighs both lie along its axis, as a walker's do.
func stretchedOut(skeleton *pose.Skeleton, turn orientation, shoulders, hips pose.Vector) (turnedBody, bool) {
	const slope = 0.6 // about 30 degrees
	knees, hasKnees := middle(skeleton, pose.LeftKnee)
	shouldersAlong, shouldersAcross := turn.axes(shoulders)
	hipsAlong, hipsAcross := turn.axes(hips)
	kneesAlong, kneesAcross := turn.axes(knees)
	straight := abs(hipsAcross-shouldersAcross) < slope*(hipsAlong-shouldersAlong) &&
		abs(kneesAcross-hipsAcross) < slope*(kneesAlong-hipsAlong)
	var stride float32
	left, right := skeleton[pose.LeftAnkle], skeleton[pose.RightAnkle]
	hasFeet := left.Present() && right.Present()
	if hasFeet {
		_, stride = turn.axes(pose.Vector{X: left.X - right.X, Y: left.Y - right.Y})
	}
	return turnedBody{
		stride: stride, leastStride: stride, mostStride: stride, hasFeet: hasFeet,
		orientation: turn, height: (kneesAlong - shouldersAlong) / kneeSpan, along: shouldersAlong,
		shoulders: shouldersAcross, knees: kneesAcross, startShoulders: shouldersAcross, startKnees: kneesAcross,
	}, hasKnees && straight
}

// follow continues the nearest of the earlier bodies, and counts its travel.
func (o *orientationSurvey) follow(body *turnedBody, earlier []turnedBody, seconds float32) {
	var before *turnedBody
	nearest := fastestWalk * seconds * body.height
	for i := range earlier {
		other := &earlier[i]
		distance := length(other.along-body.along, other.shoulders-body.shoulders)
		alike := other.orientation == body.orientation && abs(other.height-body.height) < 0.3*body.height
		if alike && distance < nearest {
			before, nearest = other, distance
		}
	}
	if before == nil {
		return
	}
	travel := together(body.shoulders-before.startShoulders, body.knees-before.startKnees) / body.height
	least, most := min(before.leastStride, body.stride), max(before.mostStride, body.stride)
	slides := o.somebodyStood() && body.hasFeet && most-least < stepRange*body.height
	switch {
	case abs(travel) < stretchLength:
		body.startShoulders = before.startShoulders
		body.startKnees = before.startKnees
		body.leastStride = least
		body.mostStride = most
	case !slides:
		o.travel[body.orientation] += abs(travel)
	}

	body.continuePace(before, seconds)
	if body.walks() {
		o.suspected = body.orientation
		o.suspectedAt = o.lookedAt
	}
}

func (o *orientationSurvey) somebodyStood() bool { return o.uprightSeconds >= stoodSeconds }

// mayStandSideways reports whether everybody so far could be standing, with y before x. They could as well be lying,
// so this withholds nothing. It holds from shortly before they count as down, and not all through a sleeper's night.
func (o *orientationSurvey) mayStandSideways() bool {
	const fromSeconds, untilSeconds = 45, 600
	return !o.somebodyStood() && o.seconds > fromSeconds && o.seconds < untilSeconds &&
		o.shares[headLeft].above(mostBodies)
}

func (b *turnedBody) walks() bool {
	travel := abs(b.steadyTravel)
	return b.steady >= steadyLooks && abs(b.lag) < maxLag*travel &&
		(abs(b.firstSpeed) >= plainWalk || b.swing > minSwing*travel)
}

// continuePace counts the looks for which the body has kept one speed, if that is a walker's.
func (b *turnedBody) continuePace(before *turnedBody, seconds float32) {
	step := b.shoulders - before.shoulders
	speed := step / b.height / seconds
	if abs(speed) < slowestWalk {
		return
	}
	b.steady = 1
	b.firstSpeed = speed
	b.steadyTravel = step
	b.lag = step - (b.knees - before.knees)
	b.swing = abs(b.stride - before.stride)
	if ratio := before.firstSpeed / speed; ratio < steadyRatio && ratio > 1/steadyRatio {
		b.steady += before.steady
		b.firstSpeed = before.firstSpeed
		b.steadyTravel += before.steadyTravel
		b.lag += before.lag
		b.swing += before.swing
	}
}

// together is the movement that two points share: the smaller one, or 0 if they move apart.
func together(a, b float32) float32 {
	switch {
	case a*b <= 0:
		return 0
	case abs(a) < abs(b):
		return a
	}
	return b
}

// verdict says how the image is turned.
func (o *orientationSurvey) verdict(now time.Duration) orientation {
	if o.proven != upright && !o.shares[o.proven].above(mostBodies/2) {
		o.proven = upright
	}
	for turn := headLeft; turn < orientations; turn++ {
		if o.travel[turn] >= provenTravel && o.shares[turn].above(mostBodies) {
			o.proven = turn
		}
	}
	if now-o.suspectedAt > suspectedFor || o.shares[upright].above(hardlyAny) {
		o.suspected = upright
	}
	if o.proven != upright {
		return o.proven
	}
	return o.suspected
}
