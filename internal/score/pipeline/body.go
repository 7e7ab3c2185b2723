package pipeline

import (
	"math"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// jointHeights is where the joints of an upright person are, in body heights below their mean.
// It tells the size of a body from whichever joints are seen.
var jointHeights = [pose.Joints]float32{
	-0.34, -0.36, -0.36, -0.35, -0.35, -0.22, -0.22, -0.06, -0.06, 0.08, 0.08, 0.13, 0.13, 0.38, 0.38, 0.62, 0.62,
}

const (
	// A skeleton with fewer joints tells neither size nor posture.
	minJoints = 4
	usualTilt = 0.05
)

// smoothingGains holds each moving average's gain for one of the model's rows, with the model's rate and height.
type smoothingGains struct {
	size, growth, velocity, limbs, tilt float32
	fps, imageHeight                    float32
}

func newSmoothingGains(m *model.Model) smoothingGains {
	gain := func(seconds float64) float32 { return gainOver(1/m.FPS, seconds) }
	return smoothingGains{
		size: gain(0.18), growth: gain(0.8), velocity: gain(0.093), limbs: gain(0.25), tilt: gain(0.11),
		fps: float32(m.FPS), imageHeight: float32(m.Resolution.Height),
	}
}

// body measures how one person moves, from rows at the model's rate. Lengths are in body heights.
type body struct {
	last                      pose.Skeleton
	lastSeen                  pose.JointSet
	x, y, lastSize, growth    float32
	size, tilt, vx, vy, limbs average
	// age counts all the rows, and sinceLast those since last.
	age, sinceLast float32
}

// measured reports whether there were two rows to compare.
func (b *body) measured() bool { return b.vx.weight > 0 }

func (b *body) add(s *pose.Skeleton, gains *smoothingGains) {
	b.age++
	b.sinceLast++
	seen := s.Seen()
	if seen.Len() < minJoints {
		return
	}
	box, _ := s.Extent()
	b.x, b.y = box.Center()
	size, tilt := sizeAndTilt(s, seen, b.x, b.y)
	b.size.add(size, gains.size)
	b.tilt.add(tilt, gains.tilt)

	if shared := seen & b.lastSeen; shared != 0 {
		whole, limbs := displacement(&b.last, s, shared)
		rate := gains.fps / b.sinceLast
		b.vx.add(whole.X*rate/b.size.value, gains.velocity)
		b.vy.add(whole.Y*rate/b.size.value, gains.velocity)
		b.limbs.add(limbs*rate/b.size.value, gains.limbs)
		// The relative change stands in for the log of the ratio.
		growth := 2 * (size - b.lastSize) / (size + b.lastSize) * rate
		follow(&b.growth, growth, gains.growth)
	}
	b.last = *s
	b.lastSeen = seen
	b.lastSize = size
	b.sinceLast = 0
}

// sizeAndTilt compares the joints, taken about a point near them, with those of an upright body.
// Tilt is 1 less their correlation with it: near 0 for a walker, and 1 for somebody who lies.
func sizeAndTilt(s *pose.Skeleton, seen pose.JointSet, aboutX, aboutY float32) (size, tilt float32) {
	var n, sumX, sumY, squares, heights, heightSquares, products float32
	for i := range seen.All() {
		x, y, height := s[i].X-aboutX, s[i].Y-aboutY, jointHeights[i]
		n++
		sumX += x
		sumY += y
		squares += x*x + y*y
		heights += height
		heightSquares += height * height
		products += height * y
	}
	spread := squares - (sumX*sumX+sumY*sumY)/n
	upright := heightSquares - heights*heights/n
	size = sqrt((max(spread, 0) + n/4) / (upright + 0.005*n))
	// Joints of about one height, such as a head alone, cannot tell the tilt.
	if upright <= 0.005*n || spread <= 1 {
		return size, usualTilt
	}
	return size, max(0, 1-(products-heights*sumY/n)/sqrt(spread*upright))
}

// displacement returns how far the shared joints went on average, and how far about that average.
func displacement(from, to *pose.Skeleton, shared pose.JointSet) (whole pose.Vector, limbs float32) {
	count := float32(shared.Len())
	for i := range shared.All() {
		whole.X += to[i].X - from[i].X
		whole.Y += to[i].Y - from[i].Y
	}
	whole.X /= count
	whole.Y /= count
	for i := range shared.All() {
		limbs += length(to[i].X-from[i].X-whole.X, to[i].Y-from[i].Y-whole.Y)
	}
	return whole, limbs / count
}

// observation lacks the networks' outputs, which come later.
func (b *body) observation(gains *smoothingGains) calibration.Observation {
	size, tilt := log(b.size.value/gains.imageHeight), sqrt(b.tilt.value)
	return calibration.Observation{
		Age:    (b.age - 1) / gains.fps,
		Motion: [...]float32{b.vx.value, b.vy.value, size, b.growth},
		Gait:   [...]float32{b.vx.value, b.vy.value, log(b.limbs.value + 0.025), tilt},
		Place:  [...]float32{b.x / gains.imageHeight, b.y / gains.imageHeight, size, tilt},
	}
}

func abs(x float32) float32       { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32      { return float32(math.Sqrt(float64(x))) }
func log(x float32) float32       { return float32(math.Log(float64(x))) }
func length(x, y float32) float32 { return sqrt(x*x + y*y) }
