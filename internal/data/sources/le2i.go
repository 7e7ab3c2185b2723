package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strings"

	"github.com/skelwatch/skelwatch/pose"
)

// le2iFile gives a video's room and number. The repository is github.com/Runki2018/fall_detection.
var le2iFile = regexp.MustCompile(`^classifier/data/le2i_falldataset/(\w+)/annotations/video \((\d+)\)\.json$`)

// le2iActs names the source's labels, which it calls normal, falling and faint.
var le2iActs = map[int]string{0: "", 1: "fall", 2: "lying"}

// le2iJoints are the last of COCO's, in the same order: the source has no head.
const le2iJoints = pose.Joints - pose.LeftShoulder

type le2iFrame struct {
	Width, Height int
	Number        float64 `json:"frame_id"`
	// Keypoints has x, y and confidence for each joint, or is empty.
	Keypoints []float64
	Label     int
}

func readLe2i(clone string, add func(*video) error) error {
	files, err := find(clone, le2iFile)
	if err != nil {
		return err
	}
	for _, file := range files {
		room, number := strings.ToLower(file.groups[0]), file.groups[1]
		v := &video{folder: "Normal", name: fmt.Sprintf("%s_%02s", room, number)}
		// The source does not record the frame rates.
		v.header.FPS = 25
		if strings.HasPrefix(room, "home") {
			v.header.FPS = 24
		}
		if err := readLe2iVideo(file.path, v); err != nil {
			return fmt.Errorf("%s: %w", file.path, err)
		}
		if err := add(v); err != nil {
			return err
		}
	}
	return nil
}

func readLe2iVideo(path string, v *video) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var file struct{ Annotations []json.RawMessage }
	if err := json.Unmarshal(content, &file); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("byte %d: %w", syntax.Offset, err)
		}
		return err
	}
	if len(file.Annotations) == 0 {
		return errors.New(`it has no "annotations"`)
	}
	for i, annotation := range file.Annotations {
		if err := addLe2iFrame(v, annotation); err != nil {
			return fmt.Errorf("annotation %d: %w", i+1, err)
		}
	}
	return nil
}

func addLe2iFrame(v *video, annotation []byte) error {
	var frame le2iFrame
	if err := json.Unmarshal(annotation, &frame); err != nil {
		return err
	}
	act, known := le2iActs[frame.Label]
	switch values := len(frame.Keypoints); {
	case !known:
		return fmt.Errorf("label %d: want 0, 1 or 2", frame.Label)
	case values != 0 && values != 3*le2iJoints:
		return fmt.Errorf("keypoints has %d numbers: want %d or none", values, 3*le2iJoints)
	case frame.Number != math.Trunc(frame.Number):
		return fmt.Errorf("frame_id %v: want a whole number", frame.Number)
	}
	v.header.Resolution = pose.Resolution{Width: frame.Width, Height: frame.Height}
	if err := v.header.Resolution.Validate(); err != nil {
		return err
	}
	if act == "fall" {
		v.folder = "Fall"
	}
	var person pose.Detection
	for i := range len(frame.Keypoints) / 3 {
		point := frame.Keypoints[3*i:]
		person.Skeleton[pose.LeftShoulder+i] = newJoint(point[0], point[1], point[2])
	}
	return v.add(int64(frame.Number), act, person)
}
