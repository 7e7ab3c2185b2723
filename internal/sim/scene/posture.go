package scene

import (
	"math"

	"github.com/skelwatch/skelwatch/pose"
)

// posture is a body's angles in radians. A limb at 0 hangs down, and swings forward as its angle grows.
type posture [angles]float64

// Each limb has two angles: the left one's, then the right one's.
const (
	thigh    = 0
	shin     = 2
	upperArm = 4
	forearm  = 6
	lean     = 8 // of the trunk
	topple   = 9 // of the whole body, about the feet
	angles   = 10
)

// gait swings the limbs through a stride, as far as swing, with the knees and elbows bent up to knee and elbow.
func gait(phase, swing, knee, elbow float64) (p posture) {
	for side := range 2 {
		sin, cos := math.Sincos(phase + math.Pi*float64(side))
		bend := (1 + cos) / 2
		p[thigh+side] = swing*sin + knee/6
		p[shin+side] = p[thigh+side] - knee*(0.1+0.9*bend*bend)
		p[upperArm+side] = -0.7 * swing * sin
		p[forearm+side] = p[upperArm+side] + elbow
	}
	return p
}

func walking(phase float64) posture { return gait(phase, 0.28, 0.6, 0.3) }

func (p posture) towards(other posture, share float64) posture {
	for i := range p {
		p[i] += (other[i] - p[i]) * share
	}
	return p
}

// point is a place in body heights, from the ground beneath the hips.
type point struct{ forward, left, up float64 }

// limb returns the far end of a bone that starts at p.
func (p point) limb(length, angle float64) point {
	sin, cos := math.Sincos(angle)
	return point{p.forward + length*sin, p.left, p.up - length*cos}
}

func (p point) aside(distance float64) point { return point{p.forward, p.left + distance, p.up} }

func (p posture) joints() (joints [pose.Joints]point) {
	upright := math.Pi - p[lean] - p[topple]
	var pelvis point
	neck := pelvis.limb(0.30, upright)
	head := neck.limb(0.11, upright)
	joints[pose.Nose] = head.limb(0.06, upright-1.7)
	for side, sign := range [2]float64{1, -1} {
		joints[pose.LeftEye+side] = head.limb(0.05, upright-1.3).aside(0.02 * sign)
		joints[pose.LeftEar+side] = head.aside(0.045 * sign)
		joints[pose.LeftShoulder+side] = neck.aside(0.1 * sign)
		joints[pose.LeftElbow+side] = joints[pose.LeftShoulder+side].limb(0.17, p[upperArm+side]-p[topple])
		joints[pose.LeftWrist+side] = joints[pose.LeftElbow+side].limb(0.14, p[forearm+side]-p[topple])
		joints[pose.LeftHip+side] = pelvis.aside(0.06 * sign)
		joints[pose.LeftKnee+side] = joints[pose.LeftHip+side].limb(0.23, p[thigh+side]-p[topple])
		joints[pose.LeftAnkle+side] = joints[pose.LeftKnee+side].limb(0.22, p[shin+side]-p[topple])
	}
	// Rest the lowest joint on the ground, and keep the feet in place while toppling.
	lowest := 0.0
	for _, joint := range joints {
		lowest = min(lowest, joint.up)
	}
	ahead := 0.45 * math.Sin(p[topple])
	for j := range joints {
		joints[j].up -= lowest
		joints[j].forward += ahead
	}
	return joints
}
