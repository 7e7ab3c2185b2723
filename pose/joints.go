package pose

import (
	"strings"
	"unicode"
)

// JointNames holds COCO's name for each joint of a Skeleton.
var JointNames = [Joints]string{
	"nose", "left_eye", "right_eye", "left_ear", "right_ear",
	"left_shoulder", "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
	"left_hip", "right_hip", "left_knee", "right_knee", "left_ankle", "right_ankle",
}

// Bones lists the pairs of joints that a drawing of a Skeleton connects.
var Bones = [...][2]int{
	{Nose, LeftEye}, {Nose, RightEye}, {LeftEye, LeftEar}, {RightEye, RightEar},
	{LeftEar, LeftShoulder}, {RightEar, RightShoulder},
	{LeftShoulder, RightShoulder}, {LeftShoulder, LeftHip}, {RightShoulder, RightHip}, {LeftHip, RightHip},
	{LeftShoulder, LeftElbow}, {LeftElbow, LeftWrist}, {RightShoulder, RightElbow}, {RightElbow, RightWrist},
	{LeftHip, LeftKnee}, {LeftKnee, LeftAnkle}, {RightHip, RightKnee}, {RightKnee, RightAnkle},
}

var jointBySpelling = func() map[string]int {
	joints := map[string]int{}
	for joint, name := range JointNames {
		side, part, sided := strings.Cut(name, "_")
		joints[side+part] = joint
		if sided {
			for _, spelling := range []string{side[:1] + part, part + side, part + side[:1]} {
				joints[spelling] = joint
			}
		}
	}
	return joints
}()

// JointByName finds a joint by any usual spelling: left_knee, LEFT KNEE, leftKnee, LKnee or knee_l.
func JointByName(name string) (joint int, ok bool) {
	joint, ok = jointBySpelling[lettersAndDigits(name)]
	return joint, ok
}

// lettersAndDigits drops the letter case and punctuation in which spellings of one name differ.
func lettersAndDigits(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
