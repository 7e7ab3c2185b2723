package acts

import (
	"math"

	"github.com/skelwatch/skelwatch/pose"
)

// FPS is the rate of the rows that the network reads.
const FPS = 25

// The network sees 13 points: the mean of the head's joints, then the body's 12 joints in their usual order.
const (
	headPoint     = 0
	shoulderPoint = 1 // the left one; the right one follows, as for all below
	wristPoint    = 5
	hipPoint      = 7
	anklePoint    = 11
	points        = 13
	// With fewer points, neither size nor posture can be told.
	minPoints = 3
	// trunkPoints is the set of both shoulders and both hips.
	trunkPoints = 0b11<<shoulderPoint | 0b11<<hipPoint
)

// uprightHeights is how far below the waist an upright person's points are, in body heights.
var uprightHeights = [points]float32{-0.35, -0.22, -0.22, -0.06, -0.06, 0.08, 0.08, 0.13, 0.13, 0.38, 0.38, 0.62, 0.62}

// Where each group of features starts in a row.
const (
	seenFeatures    = 0                          // 1 for each point that is seen
	postureFeatures = seenFeatures + points      // each point's offset from an upright body's
	limbFeatures    = postureFeatures + 2*points // each point's velocity, less the body's
	travelFeatures  = limbFeatures + 2*points    // velocity of the body and the trunk, and two averages of the latter
	sizeFeatures    = travelFeatures + 8         // whether there are a size and a velocity; two changes of size
	descentFeatures = sizeFeatures + 4           // how much lower shoulders, hips and ankles are than of late
	// FeatureSize is the number of features in a row.
	FeatureSize = descentFeatures + 3
)

// The gains of the exponential moving averages, by their memory in seconds.
var (
	sizeGain      = gainFor(0.3)
	usualGain     = gainFor(2)
	briefGain     = gainFor(0.12)
	sustainedGain = gainFor(0.5)
)

func gainFor(memory float64) float32 { return float32(-math.Expm1(-1 / (memory * FPS))) }

// figure is a skeleton as the network sees it, in pixels.
type figure struct {
	points [points]pose.Vector
	// seen has the bits of points, not of joints.
	seen   pose.JointSet
	center pose.Vector
	// size is the height that the person would have upright. It is 0 until somebody has been seen.
	size float32
}

// read takes the skeleton's points, and returns how many there are.
func (f *figure) read(s *pose.Skeleton) (count int) {
	joints := s.Seen()
	var head, all mean
	for i := range (joints & (1<<pose.LeftShoulder - 1)).All() {
		head.add(pose.Vector{X: s[i].X, Y: s[i].Y})
	}
	body := joints >> pose.LeftShoulder << shoulderPoint
	f.seen = body
	if head.count > 0 {
		f.points[headPoint] = head.value()
		f.seen |= 1 << headPoint
		all.add(f.points[headPoint])
	}
	for i := range body.All() {
		joint := &s[pose.LeftShoulder+i-shoulderPoint]
		f.points[i] = pose.Vector{X: joint.X, Y: joint.Y}
		all.add(f.points[i])
	}
	f.center = all.value()
	return int(all.count)
}

// fitUpright compares the points' spread with that of the same points of an upright body. It returns the size that
// makes them equal, how far that can be trusted from 0 to 1, and the mean of those upright heights.
func (f *figure) fitUpright() (size, trust, meanHeight float32) {
	const widthVariance = 0.006 // of a body's points from side to side
	var count, spread, heights, squares float32
	for i := range f.seen.All() {
		dx, dy := f.points[i].X-f.center.X, f.points[i].Y-f.center.Y
		count++
		spread += dx*dx + dy*dy
		heights += uprightHeights[i]
		squares += uprightHeights[i] * uprightHeights[i]
	}
	upright := max(squares-heights*heights/count, 0) + widthVariance*count
	return sqrt((spread + count/4) / upright), min(2*upright, 1), heights / count
}

// Stature returns how tall a skeleton would be upright, in pixels, and where its waist would then be.
// The height is 0 if the network cannot measure the skeleton.
func Stature(s *pose.Skeleton) (height float32, waist pose.Vector) {
	var f figure
	if f.read(s) < minPoints {
		return 0, waist
	}
	height, _, meanHeight := f.fitUpright()
	return height, pose.Vector{X: f.center.X, Y: f.center.Y - meanHeight*height}
}

// Measurer turns one person's skeletons, at FPS, into rows of features. The zero value is a new person.
type Measurer struct {
	last figure
	// skipped counts the rows since last that showed too little.
	skipped          float32
	size, usualSize  average
	brief, sustained pose.Vector
	// usualLevels are the average heights in the image of shoulders, hips and ankles.
	usualLevels [3]average
}

// Measure writes the next row's features, and reports whether the skeleton showed enough to have any.
func (m *Measurer) Measure(s *pose.Skeleton, row *[FeatureSize]float32) bool {
	*row = [FeatureSize]float32{}
	var now figure
	if now.read(s) < minPoints {
		m.skipped++
		return false
	}
	size, trust, meanHeight := now.fitUpright()
	m.size.add(size, trust, sizeGain)
	m.usualSize.add(size, trust, usualGain)
	now.size = m.size.value
	row[sizeFeatures] = 1
	row[sizeFeatures+2] = 3 * relativeChange(now.size, size)
	row[sizeFeatures+3] = 5 * relativeChange(m.usualSize.value, now.size)

	measurePosture(&now, meanHeight, row)
	m.measureMovement(&now, row)
	m.measureDescent(&now, row)
	m.last = now
	m.skipped = 0
	return true
}

func measurePosture(f *figure, meanHeight float32, row *[FeatureSize]float32) {
	const emphasis, limit = 5, 6
	scale := emphasis / f.size
	for i := range f.seen.All() {
		p := f.points[i]
		row[seenFeatures+i] = 1
		row[postureFeatures+2*i] = clip((p.X-f.center.X)*scale, limit)
		row[postureFeatures+2*i+1] = clip((p.Y-f.center.Y)*scale-emphasis*(uprightHeights[i]-meanHeight), limit)
	}
}

// measureMovement gives velocities in body heights a second.
func (m *Measurer) measureMovement(now *figure, row *[FeatureSize]float32) {
	rate := FPS / ((m.skipped + 1) * now.size)
	shared := now.seen & m.last.seen
	if shared == 0 {
		return
	}
	var velocities [points]pose.Vector
	var body, trunk mean
	for i := range shared.All() {
		from, to := m.last.points[i], now.points[i]
		velocities[i] = pose.Vector{X: (to.X - from.X) * rate, Y: (to.Y - from.Y) * rate}
		body.add(velocities[i])
	}
	for i := range (shared & trunkPoints).All() {
		trunk.add(velocities[i])
	}
	if trunk.count == 0 {
		trunk = body
	}
	whole := body.value()
	for i := range shared.All() {
		row[limbFeatures+2*i] = compress(velocities[i].X - whole.X)
		row[limbFeatures+2*i+1] = compress(velocities[i].Y - whole.Y)
	}
	follow(&m.brief, trunk.value(), briefGain)
	follow(&m.sustained, trunk.value(), sustainedGain)
	for i, v := range [...]pose.Vector{whole, trunk.value(), m.brief, m.sustained} {
		row[travelFeatures+2*i] = 2 * compress(v.X)
		row[travelFeatures+2*i+1] = 2 * compress(v.Y)
	}
	row[sizeFeatures+1] = 1
}

// measureDescent compares places and not velocities, so it sees a slow fall, and one whose joints flicker.
func (m *Measurer) measureDescent(now *figure, row *[FeatureSize]float32) {
	for i, left := range [...]int{shoulderPoint, hipPoint, anklePoint} {
		var pair mean
		for _, point := range [...]int{left, left + 1} {
			if now.seen.Has(point) {
				pair.add(now.points[point])
			}
		}
		if pair.count > 0 {
			level := pair.value().Y
			m.usualLevels[i].add(level, 1, usualGain)
			row[descentFeatures+i] = 5 * compress((level-m.usualLevels[i].value)/m.usualSize.value)
		}
	}
}
