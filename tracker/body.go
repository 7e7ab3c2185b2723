package tracker

import "github.com/skelwatch/skelwatch/pose"

// anatomy describes each joint of an upright person one unit tall: where it is, seen from
// the body's middle, and how freely it moves. Left and right are not told apart, because a
// person may face either way.
var anatomy = [pose.Joints]struct{ y, side, freedom float32 }{
	pose.Nose:          {-0.42, 0.02, headFreedom},
	pose.LeftEye:       {-0.44, 0.03, headFreedom},
	pose.RightEye:      {-0.44, 0.03, headFreedom},
	pose.LeftEar:       {-0.43, 0.04, headFreedom},
	pose.RightEar:      {-0.43, 0.04, headFreedom},
	pose.LeftShoulder:  {-0.31, 0.09, 1},
	pose.RightShoulder: {-0.31, 0.09, 1},
	pose.LeftElbow:     {-0.14, 0.12, elbowFreedom},
	pose.RightElbow:    {-0.14, 0.12, elbowFreedom},
	pose.LeftWrist:     {-0.03, 0.12, wristFreedom},
	pose.RightWrist:    {-0.03, 0.12, wristFreedom},
	pose.LeftHip:       {0.02, 0.06, 1},
	pose.RightHip:      {0.02, 0.06, 1},
	pose.LeftKnee:      {0.26, 0.07, kneeFreedom},
	pose.RightKnee:     {0.26, 0.07, kneeFreedom},
	pose.LeftAnkle:     {0.50, 0.08, ankleFreedom},
	pose.RightAnkle:    {0.50, 0.08, ankleFreedom},
}

// Bounds, in pixels, that keep all arithmetic finite.
const (
	minSize      = 1
	maxMagnitude = 1e8
)

// defaultSize is the height in pixels that people are taken to have until somebody is seen.
const defaultSize = 100

// body is a detection, measured once for all the tracks that it is compared with.
type body struct {
	joints     [pose.Joints]point // the first count are present
	count      int
	box        pose.Box
	center     vector  // where the middle of the body would be, were all of it seen
	size       float32 // likewise its height
	certainty  float32 // of size, from 0 for a lone joint to nearly 1 for head to foot
	confidence float32 // the mean over the joints
	flowed     bool    // the joints are moved back to where they were in the previous frame
	pair       int     // the pairing that took it, or Unassigned
}

type point struct {
	vector
	joint uint8
}

func (b *body) present() []point { return b.joints[:b.count] }

// measure fills b from a skeleton, less its flow. meanSize stands in where too few joints tell
// the size. A skeleton with no joints, or with absurd ones, gives a count of 0.
func (b *body) measure(s *pose.Skeleton, flow []pose.Vector, meanSize float32) {
	b.flowed = len(flow) == 1 || len(flow) == pose.Joints
	if b.flowed {
		before := *s
		for j := range before {
			before[j].X -= flow[j%len(flow)].X
			before[j].Y -= flow[j%len(flow)].Y
		}
		s = &before
	}
	b.box, b.count = s.Extent()
	if b.count == 0 {
		return
	}

	// The size is the joints' spread over the spread of the same joints in anatomy,
	// which holds for half a body and for one that lies down.
	corner := vector{b.box.Left, b.box.Top}
	var sum vector
	var squares, modelSum, modelSquares, confidence float32
	n := 0
	for j := range s.Seen().All() {
		at, model := vector{s[j].X, s[j].Y}, &anatomy[j]
		b.joints[n] = point{at, uint8(j)}
		n++
		at = at.minus(corner)
		sum = sum.plus(at)
		squares += at.square()
		modelSum += model.y
		modelSquares = modelSquares + model.y*model.y + model.side*model.side
		confidence += s[j].Confidence
	}
	share := 1 / float32(n)
	spread := (squares - sum.square()*share) * (1 - share)
	modelSpread := (modelSquares - modelSum*modelSum*share) * (1 - share)
	b.size = max(minSize, sqrt((spread+sizePrior*meanSize*meanSize)/(modelSpread+sizePrior)))
	b.certainty = modelSpread / (modelSpread + halfCertainSpread)
	b.center = corner.plus(sum.times(share)).minus(vector{0, modelSum * share * b.size})
	b.confidence = confidence * share
	if !(b.center.square()+b.size*b.size < maxMagnitude*maxMagnitude) {
		b.count = 0
	}
}

// duplicates reports whether b and other are two skeletons of one person: most joints of the
// sparser one are in both, at nearly the same places.
func (b *body) duplicates(other *body) bool {
	limit := duplicateDistance * max(b.size, other.size)
	shared, alike := 0, 0
	for mine, theirs := b.present(), other.present(); len(mine) > 0 && len(theirs) > 0; {
		switch {
		case mine[0].joint < theirs[0].joint:
			mine = mine[1:]
		case mine[0].joint > theirs[0].joint:
			theirs = theirs[1:]
		default:
			shared++
			if mine[0].minus(theirs[0].vector).square() < limit*limit {
				alike++
			}
			mine, theirs = mine[1:], theirs[1:]
		}
	}
	return 2*shared > min(b.count, other.count) && 4*alike >= 3*shared
}
