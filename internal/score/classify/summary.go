package classify

import (
	"math"
	"slices"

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
	// minDistance, in torsos, keeps the logarithm of a distance steady when two joints touch.
	minDistance = 0.12
)

// summarise appends how a body is held and how it moves over some frames, whatever its place and size in the image.
// A statistic of joints that were not seen is NaN.
func summarise(dst []float32, skeletons []pose.Skeleton) []float32 {
	center, size := placeAndSize(skeletons)
	perTorso := 1 / max(size, 1)
	samples := make([]sample, 0, len(skeletons))
	dst = appendJointPlaces(dst, samples, skeletons, center, perTorso)
	dst = appendJointDistances(dst, samples, skeletons, perTorso)
	return appendLimbDirections(dst, samples, skeletons)
}

// This and the next two use samples as scratch memory.
func appendJointPlaces(
	dst []float32, samples []sample, skeletons []pose.Skeleton, center pose.Vector, perTorso float32,
) []float32 {
	for _, joint := range bodyJoints {
		samples = samples[:0]
		for i := range skeletons {
			if j := &skeletons[i][joint]; j.Present() {
				values := [2]float32{(j.X - center.X) * perTorso, (j.Y - center.Y) * perTorso}
				samples = append(samples, sample{float32(i), values})
			}
		}
		dst = appendStatistics(dst, samples)
	}
	return dst
}

func appendJointDistances(dst []float32, samples []sample, skeletons []pose.Skeleton, perTorso float32) []float32 {
	for a, from := range bodyJoints {
		for _, to := range bodyJoints[a+1:] {
			samples = samples[:0]
			for i := range skeletons {
				if p, q := &skeletons[i][from], &skeletons[i][to]; p.Present() && q.Present() {
					between, length := segment(p, q)
					values := [2]float32{fastLog(length*perTorso + minDistance), between.Y * perTorso}
					samples = append(samples, sample{float32(i), values})
				}
			}
			dst = appendStatistics(dst, samples)
		}
	}
	return dst
}

func appendLimbDirections(dst []float32, samples []sample, skeletons []pose.Skeleton) []float32 {
	for _, limb := range limbs {
		samples = samples[:0]
		for i := range skeletons {
			p := &skeletons[i][limb.from]
			q := &skeletons[i][limb.to]
			if between, length := segment(p, q); p.Present() && q.Present() && length > 0 {
				values := [2]float32{between.X / length, between.Y / length}
				samples = append(samples, sample{float32(i), values})
			}
		}
		dst = appendStatistics(dst, samples)
	}
	return dst
}

func segment(from, to *pose.Joint) (between pose.Vector, length float32) {
	x, y := to.X-from.X, to.Y-from.Y
	return pose.Vector{X: x, Y: y}, float32(math.Sqrt(float64(x*x + y*y)))
}

// placeAndSize returns the mean place of the joints, and the length of the torso in pixels: 0 if no limb is seen.
func placeAndSize(skeletons []pose.Skeleton) (center pose.Vector, size float32) {
	var joints, pixels, torsos float32
	for i := range skeletons {
		for _, joint := range bodyJoints {
			if j := &skeletons[i][joint]; j.Present() {
				center.X += j.X
				center.Y += j.Y
				joints++
			}
		}
		for _, limb := range limbs {
			if p, q := &skeletons[i][limb.from], &skeletons[i][limb.to]; p.Present() && q.Present() {
				_, length := segment(p, q)
				pixels += length
				torsos += limb.length
			}
		}
	}
	if torsos == 0 {
		return pose.Vector{}, 0
	}
	return pose.Vector{X: center.X / joints, Y: center.Y / joints}, pixels / torsos
}

// sample is the values of two signals in a frame in which they are known.
type sample struct {
	time   float32
	values [2]float32
}

// appendStatistics appends each signal's mean, spread, speed and trend.
// The last three are skewed, and their roots are not.
func appendStatistics(dst []float32, samples []sample) []float32 {
	if len(samples) < 2 {
		return append(dst, slices.Repeat([]float32{float32(math.NaN())}, 8)...)
	}
	count := float32(len(samples))
	duration := samples[len(samples)-1].time - samples[0].time
	for signal, first := range samples[0].values {
		var times, timeSquares, sum, squares, products float32
		var travel float64
		last := first
		for i := range samples {
			time := samples[i].time
			value := samples[i].values[signal]
			travel += math.Abs(float64(value - last))
			last = value
			// The sums are of the value less the first one, which keeps a small spread accurate.
			value -= first
			times += time
			timeSquares += time * time
			sum += value
			squares += value * value
			products += time * value
		}
		mean, meanTime := sum/count, times/count
		spread := clampedSqrt(squares/count - mean*mean)
		trend := (products/count - mean*meanTime) / clampedSqrt(timeSquares/count-meanTime*meanTime)
		speed := float32(travel) / duration
		signedRoot := clampedSqrt(trend) - clampedSqrt(-trend)
		dst = append(dst, first+mean, clampedSqrt(spread), clampedSqrt(speed), signedRoot)
	}
	return dst
}

// fastLog is the natural logarithm of a positive number, to float32's precision.
// math.Log took half of BenchmarkSummarise.
func fastLog(x float32) float32 {
	const rootOfHalf = 0x3f3504f3
	bits := int32(math.Float32bits(x))
	exponent := (bits - rootOfHalf) >> 23
	fraction := math.Float32frombits(uint32(bits - exponent<<23))
	z := (fraction - 1) / (fraction + 1)
	square := z * z
	return float32(exponent)*math.Ln2 + z*(2+square*(2.0/3+square*(2.0/5+square*(2.0/7))))
}

// clampedSqrt is the square root, or 0 below 0.
func clampedSqrt(x float32) float32 { return float32(math.Sqrt(float64(max(x, 0)))) }
