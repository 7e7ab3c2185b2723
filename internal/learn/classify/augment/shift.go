// Package augment makes more training examples from the ones there are.
// A joint that is missing in an example is missing in all that is made from it.
package augment

import (
	"math/rand/v2"
	"slices"

	"github.com/skelwatch/skelwatch/pose"
)

// shiftJitter is how far a shift may differ from the joint's mean movement, as a share of it.
const shiftJitter = 0.25

// Shift returns a copy of a trajectory in which each joint is displaced, forwards or backwards,
// by about its mean movement from one frame to the next.
func Shift(skeletons []pose.Skeleton, random *rand.Rand) []pose.Skeleton {
	shifted := slices.Clone(skeletons)
	for joint := range pose.Joints {
		movement := meanMovement(skeletons, joint)
		factor := float32(2*random.IntN(2)-1) * (1 + shiftJitter*(2*random.Float32()-1))
		for i := range shifted {
			if j := &shifted[i][joint]; j.Present() {
				j.X += factor * movement.X
				j.Y += factor * movement.Y
			}
		}
	}
	return shifted
}

// meanMovement ignores direction, or a joint that swings to and fro would seem to stand still.
func meanMovement(skeletons []pose.Skeleton, joint int) pose.Vector {
	var total pose.Vector
	var steps float32
	for i := 1; i < len(skeletons); i++ {
		if from, to := skeletons[i-1][joint], skeletons[i][joint]; from.Present() && to.Present() {
			total.X += max(to.X-from.X, from.X-to.X)
			total.Y += max(to.Y-from.Y, from.Y-to.Y)
			steps++
		}
	}
	return pose.Vector{X: total.X / max(steps, 1), Y: total.Y / max(steps, 1)}
}

// Mirror returns a trajectory as a mirror would show it, in an image of that width.
func Mirror(skeletons []pose.Skeleton, width int) []pose.Skeleton {
	mirrored := slices.Clone(skeletons)
	for i := range mirrored {
		s := &mirrored[i]
		for left := pose.LeftEye; left < pose.Joints; left += 2 {
			s[left], s[left+1] = s[left+1], s[left]
		}
		for joint := range s {
			if s[joint].Present() {
				s[joint].X = float32(width-1) - s[joint].X
			}
		}
	}
	return mirrored
}
