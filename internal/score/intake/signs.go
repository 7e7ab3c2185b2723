package intake

import "github.com/skelwatch/skelwatch/pose"

// This file has the signs of misread input that one skeleton can show.

// jointsToTellOrder are needed before a skeleton's shape says anything of the order of its joints.
const jointsToTellOrder = 12

// Outside reports whether the box around a skeleton lies wholly outside the image.
// A box that only reaches beyond it is normal, as estimators guess at the joints that they cannot see.
func Outside(box pose.Box, image pose.Resolution) bool {
	return box.Left > float32(image.Width) || box.Top > float32(image.Height) || box.Right < 0 || box.Bottom < 0
}

// MeanBone is the mean length of a skeleton's bones, or 0 if it has none. Bones join neighbouring joints,
// so of two layouts, the right one gives the same points the shorter bones.
func MeanBone(body *pose.Skeleton) float32 {
	var sum, bones float32
	for _, bone := range &pose.Bones {
		if a, b := &body[bone[0]], &body[bone[1]]; a.Present() && b.Present() {
			sum += length(a.X-b.X, a.Y-b.Y)
			bones++
		}
	}
	return sum / max(bones, 1)
}

// isScrambled reports whether a skeleton is no body in any posture: its face is as large as a limb
// and its bones are long.
func isScrambled(body *pose.Skeleton, box pose.Box) bool {
	const (
		largestFace = 0.3
		longestMean = 0.25
	)
	var face float32
	for _, bone := range pose.Bones[:4] {
		if a, b := &body[bone[0]], &body[bone[1]]; a.Present() && b.Present() {
			face = max(face, length(a.X-b.X, a.Y-b.Y))
		}
	}
	size := length(box.Width(), box.Height())
	return face > largestFace*size && MeanBone(body) > longestMean*size
}

// hasDepthForConfidence reports whether a skeleton's confidences lie around zero, as depths relative to the hips
// do. Estimators that mark missing joints with -1, or that give logits, are sure of the joints that they do see.
func hasDepthForConfidence(body *pose.Skeleton) bool {
	const (
		fewestNegative = 4
		sure           = 0.5
	)
	var negative, positive, sum float32
	for i := range body {
		switch confidence := body[i].Confidence; {
		case confidence > 0:
			positive++
			sum += confidence
		case confidence < -0.02 && confidence > -1:
			negative++
		}
	}
	return negative >= fewestNegative && sum <= sure*positive
}

// isCenteredOnOrigin reports whether the middle of the hips is at 0,0.
func isCenteredOnOrigin(body *pose.Skeleton, box pose.Box) bool {
	hips, seen := middle(body, pose.LeftHip)
	return seen && box.Left < 0 && box.Top < 0 && length(hips.X, hips.Y) < 0.1*max(box.Width(), box.Height())
}

// isCloseUp reports whether a skeleton is a head and shoulders that fill much of the image, as at a desk.
func isCloseUp(body *pose.Skeleton, image pose.Resolution) bool {
	const shoulderSpan = 0.2 // of the image's width
	for i := pose.LeftHip; i < pose.Joints; i++ {
		if body[i].Present() && body[i].Y < float32(image.Height) {
			return false
		}
	}
	left, right := &body[pose.LeftShoulder], &body[pose.RightShoulder]
	return left.Present() && right.Present() && abs(left.X-right.X) > shoulderSpan*float32(image.Width)
}

// middle is the point between a left joint and its right twin, or the one of them that is present.
func middle(body *pose.Skeleton, leftJoint int) (point pose.Vector, seen bool) {
	left, right := &body[leftJoint], &body[leftJoint+1]
	if !left.Present() {
		left = right
	}
	if !right.Present() {
		right = left
	}
	return pose.Vector{X: (left.X + right.X) / 2, Y: (left.Y + right.Y) / 2}, left.Present()
}
