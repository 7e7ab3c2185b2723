package main

import (
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"

	"github.com/skelwatch/skelwatch/pose"
)

// Two sets come from github.com/monjar/Fall-detection-study, which holds them mixed, as they were compiled on Kaggle.
// Only their names tell FallVision's videos from those of Falls2017.
var (
	kaggleFile     = regexp.MustCompile(`^data/KaggleRealDataset/(Fall|No_Fall)/Keypoints_CSV/([^/]+)_keypoints\.csv$`)
	fallVisionName = regexp.MustCompile(`^[BCS]_[DMN]_`)
)

// kaggleColumns are those of a table that has a row for each joint of each frame.
var kaggleColumns = []string{"Frame", "Keypoint", "X", "Y", "Confidence"}

// kaggleMinSkeletons keeps out the videos in which the estimator hardly found anybody.
const kaggleMinSkeletons = 10

func readFallVision(clone string, add func(*video) error) error { return readKaggle(clone, true, add) }
func readFalls2017(clone string, add func(*video) error) error  { return readKaggle(clone, false, add) }

func readKaggle(clone string, fallVision bool, add func(*video) error) error {
	files, err := find(clone, kaggleFile)
	if err != nil {
		return err
	}
	// The compilation holds some videos twice, under different names.
	seen := map[string]bool{}
	for _, file := range files {
		class, name := file.groups[0], file.groups[1]
		if fallVisionName.MatchString(name) != fallVision {
			continue
		}
		// The two classes use the same names.
		v := &video{folder: "Normal", name: "n_" + name}
		if class == "Fall" {
			v = &video{folder: "Fall", name: "f_" + name}
		}
		if err := readKaggleVideo(file.path, v); err != nil {
			return fmt.Errorf("%s: %w", file.path, err)
		}
		digest := skeletonDigest(v)
		if skeletons, _ := v.count(); skeletons < kaggleMinSkeletons || seen[digest] {
			continue
		}
		seen[digest] = true
		v.header.Resolution = guessResolution(v)
		v.header.FPS = 30
		if err := add(v); err != nil {
			return err
		}
	}
	return nil
}

func readKaggleVideo(path string, v *video) error {
	var frames []pose.Frame
	err := readTable(path, kaggleColumns, func(cells []string) error {
		number, err := parseFrame(cells[0])
		if err != nil {
			return err
		}
		joint, known := pose.JointByName(cells[1])
		if !known {
			return fmt.Errorf("keypoint %q: want the name of one of COCO's joints", cells[1])
		}
		values, err := parseNumbers(cells[2:], kaggleColumns[2:])
		if err != nil {
			return err
		}
		if len(frames) == 0 || frames[len(frames)-1].Number != number {
			frames = append(frames, pose.Frame{Number: number, Detections: make([]pose.Detection, 1)})
		}
		// What the source calls eyes and ears all lie within a few pixels of one eye.
		if joint == pose.Nose || joint >= pose.LeftShoulder {
			frames[len(frames)-1].Detections[0].Skeleton[joint] = toWholePixels(newJoint(values[0], values[1], values[2]))
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, frame := range frames {
		if err := v.add(frame.Number, "", frame.Detections...); err != nil {
			return err
		}
	}
	return nil
}

func toWholePixels(joint pose.Joint) pose.Joint {
	joint.X = float32(math.RoundToEven(float64(joint.X)))
	joint.Y = float32(math.RoundToEven(float64(joint.Y)))
	return joint
}

func skeletonDigest(v *video) string {
	digest := sha256.New()
	for _, frame := range v.frames {
		for _, person := range frame.Detections {
			fmt.Fprint(digest, person.Skeleton)
		}
	}
	return string(digest.Sum(nil))
}

// guessResolution returns the first size that holds most of the shoulders and hips. The source records none, and
// MediaPipe also places joints outside the image.
func guessResolution(v *video) pose.Resolution {
	const minShare = 0.85
	for _, size := range []pose.Resolution{
		{Width: 1920, Height: 1080}, {Width: 1080, Height: 1920}, {Width: 1920, Height: 1920},
	} {
		if inside, all := countTorsoJoints(v, size); float64(inside) >= minShare*float64(all) {
			return size
		}
	}
	return pose.Resolution{Width: 3840, Height: 3840}
}

func countTorsoJoints(v *video, size pose.Resolution) (inside, all int) {
	for _, frame := range v.frames {
		for _, person := range frame.Detections {
			for _, i := range []int{pose.LeftShoulder, pose.RightShoulder, pose.LeftHip, pose.RightHip} {
				joint := person.Skeleton[i]
				if !joint.Present() {
					continue
				}
				all++
				if joint.X <= float32(size.Width) && joint.Y <= float32(size.Height) {
					inside++
				}
			}
		}
	}
	return inside, all
}
