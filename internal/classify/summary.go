package classify

import (
	"math"

	"github.com/skelwatch/skelwatch/pose"
)

// bodyJoints leaves out eyes and ears, which many layouts lack.
var bodyJoints = [...]int{
	pose.Nose, pose.LeftShoulder, pose.RightShoulder, pose.LeftElbow, pose.RightElbow, pose.LeftWrist, pose.RightWrist,
	pose.LeftHip, pose.RightHip, pose.LeftKnee, pose.RightKnee, pose.LeftAnkle, pose.RightAnkle,
}

// limbs have a rough length, in torsos, so that a body's size can be told from whichever of them are seen.
var limbs = [...]struct {
	from, to int
	length   float32
}{
	{pose.LeftShoulder, pose.LeftElbow, 0.55}, {pose.LeftElbow, pose.LeftWrist, 0.45},
	{pose.RightShoulder, pose.RightElbow, 0.55}, {pose.RightElbow, pose.RightWrist, 0.45},
	{pose.LeftHip, pose.LeftKnee, 0.7}, {pose.LeftKnee, pose.LeftAnkle, 0.65},
	{pose.RightHip, pose.RightKnee, 0.7}, {pose.RightKnee, pose.RightAnkle, 0.65},
	{pose.LeftShoulder, pose.LeftHip, 1}, {pose.RightShoulder, pose.RightHip, 1},
	{pose.LeftShoulder, pose.RightShoulder, 0.45}, {pose.LeftHip, pose.RightHip, 0.3},
	{pose.Nose, pose.LeftShoulder, 0.45}, {pose.Nose, pose.RightShoulder, 0.45},
}

const (
	jointPairs = len(bodyJoints) * (len(bodyJoints) - 1) / 2
	// There are two signals for each joint, pair of joints and limb, and four statistics of each signal.
	summarySize = 2 * (len(bodyJoints) + jointPairs + len(limbs)) * 4
	// contact, in torsos, keeps the logarithm of a distance steady when two joints touch.
	contact = 0.12
)

// summarise appends how a body is held and how it moves over some frames, whatever its place and size in the image.
// A statistic of joints that were not seen is NaN.
func summarise(dst []float32, skeletons []pose.Skeleton) []float32 {
	center, size := placeAndSize(skeletons)
	perTorso := 1 / max(size, 1)
	for _, joint := range bodyJoints {
		var x, y signal
		for i := range skeletons {
			if j := &skeletons[i][joint]; j.Present() {
				x.add(i, (j.X-center.X)*perTorso)
				y.add(i, (j.Y-center.Y)*perTorso)
			}
		}
		dst = y.appendTo(x.appendTo(dst))
	}
	for a, from := range bodyJoints {
		for _, to := range bodyJoints[a+1:] {
			var distance, height signal
			for i := range skeletons {
				if between, length, ok := segment(&skeletons[i], from, to); ok {
					distance.add(i, float32(math.Log(float64(length*perTorso+contact))))
					height.add(i, between.Y*perTorso)
				}
			}
			dst = height.appendTo(distance.appendTo(dst))
		}
	}
	for _, limb := range limbs {
		var cosine, sine signal
		for i := range skeletons {
			if between, length, ok := segment(&skeletons[i], limb.from, limb.to); ok && length > 0 {
				cosine.add(i, between.X/length)
				sine.add(i, between.Y/length)
			}
		}
		dst = sine.appendTo(cosine.appendTo(dst))
	}
	return dst
}

func segment(s *pose.Skeleton, from, to int) (between pose.Vector, length float32, seen bool) {
	a, b := &s[from], &s[to]
	between = pose.Vector{X: b.X - a.X, Y: b.Y - a.Y}
	return between, root(between.X*between.X + between.Y*between.Y), a.Present() && b.Present()
}

// placeAndSize returns the mean place of the joints, and the length of the torso in pixels: 0 if no limb is seen.
func placeAndSize(skeletons []pose.Skeleton) (center pose.Vector, size float32) {
	var joints, pixels, torsos float32
	for i := range skeletons {
		for _, joint := range bodyJoints {
			if j := &skeletons[i][joint]; j.Present() {
				center.X, center.Y, joints = center.X+j.X, center.Y+j.Y, joints+1
			}
		}
		for _, limb := range limbs {
			if _, length, ok := segment(&skeletons[i], limb.from, limb.to); ok {
				pixels, torsos = pixels+length, torsos+limb.length
			}
		}
	}
	if torsos == 0 {
		return pose.Vector{}, 0
	}
	return pose.Vector{X: center.X / joints, Y: center.Y / joints}, pixels / torsos
}

// signal gathers the statistics of a value that is known in some frames.
type signal struct {
	count, first, last, lastTime float32
	// The sums are of the value less the first one, which keeps a small spread accurate.
	sum, squares, times, timeSquares, products float32
	travel, startTime                          float32
}

func (s *signal) add(frame int, value float32) {
	time := float32(frame)
	if s.count == 0 {
		s.first, s.last, s.startTime = value, value, time
	}
	s.travel += float32(math.Abs(float64(value - s.last)))
	s.last, s.lastTime = value, time
	value -= s.first
	s.count++
	s.sum += value
	s.squares += value * value
	s.times += time
	s.timeSquares += time * time
	s.products += time * value
}

// appendTo appends the mean, spread, speed and trend. The last three are skewed, and their roots are not.
func (s *signal) appendTo(dst []float32) []float32 {
	if s.count < 2 {
		unknown := float32(math.NaN())
		return append(dst, unknown, unknown, unknown, unknown)
	}
	mean, meanTime := s.sum/s.count, s.times/s.count
	spread := root(s.squares/s.count - mean*mean)
	speed := s.travel / (s.lastTime - s.startTime)
	trend := (s.products/s.count - mean*meanTime) / root(s.timeSquares/s.count-meanTime*meanTime)
	return append(dst, s.first+mean, root(spread), root(speed), root(trend)-root(-trend))
}

// root is the square root, or 0 below 0.
func root(x float32) float32 { return float32(math.Sqrt(float64(max(x, 0)))) }
