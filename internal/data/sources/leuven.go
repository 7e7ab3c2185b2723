package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/pose"
)

// leuvenFile gives a video's name. The repository is github.com/BingniQ/2D-Skeleton-Based-Fall-Dectetion, where
// store_json_to_dataset in SVM/data_preprocessor.py writes files such as dataset/Fall2_Cam5.avi_keys.csv.
var leuvenFile = regexp.MustCompile(`(?:^|/)(Fall\d+_Cam\d+)[^/]*\.csv$`)

// leuvenVideos are those that the manual's figures were measured on.
var leuvenVideos = []string{
	"Fall2_Cam5", "Fall3_Cam5", "Fall6_Cam5", "Fall18_Cam2", "Fall18_Cam3", "Fall18_Cam4", "Fall18_Cam5", "Fall19_Cam2",
	"Fall19_Cam4", "Fall19_Cam5", "Fall20_Cam2", "Fall20_Cam4", "Fall20_Cam5", "Fall34_Cam5", "Fall35_Cam5",
}

// leuvenColumns are x and y of each joint in COCO's order, then the frame and its class. There are no confidences.
var leuvenColumns = strings.Fields(`
	Nose_x Nose_y LEye_x LEye_y REye_x REye_y LEar_x LEar_y REar_x REar_y
	LShoulder_x LShoulder_y RShoulder_x RShoulder_y LElbow_x LElbow_y RElbow_x RElbow_y
	LWrist_x LWrist_y RWrist_x RWrist_y LHip_x LHip_y RHip_x RHip_y
	LKnee_x LKnee_y RKnee_x RKnee_y LAnkle_x LAnkle_y RAnkle_x RAnkle_y
	frame class`)

var leuvenActs = map[int64]string{0: "", 1: "fall"}

func readLeuven(clone string, add func(*video) error) error {
	files, err := find(clone, leuvenFile)
	if err != nil {
		return err
	}
	header := posefile.Header{Resolution: pose.Resolution{Width: 800, Height: 480}, FPS: 30}
	for _, name := range leuvenVideos {
		i := slices.IndexFunc(files, func(file match) bool { return file.groups[0] == name })
		if i < 0 {
			return fmt.Errorf("%s holds no file %s*.csv: see docs/data-sets.md for what to clone", clone, name)
		}
		v := &video{folder: "Fall", name: name, header: header}
		if err := readLeuvenVideo(files[i].path, v); err != nil {
			return fmt.Errorf("%s: %w", files[i].path, err)
		}
		if err := add(v); err != nil {
			return err
		}
	}
	return nil
}

func readLeuvenVideo(path string, v *video) error {
	err := readTable(path, leuvenColumns, func(cells []string) error { return addLeuvenRow(v, cells) })
	if err == nil && len(v.frames) == 0 {
		return errors.New("it has no rows")
	}
	return err
}

func addLeuvenRow(v *video, cells []string) error {
	const frameColumn, classColumn = 2 * pose.Joints, 2*pose.Joints + 1
	number, err := parseFrame(cells[frameColumn])
	if err != nil {
		return err
	}
	class, whole := table.WholeNumber(cells[classColumn])
	act, known := leuvenActs[class]
	if !whole || !known {
		return fmt.Errorf("class %q: want 0 or 1", cells[classColumn])
	}
	coordinates, err := parseNumbers(cells[:frameColumn], leuvenColumns)
	if err != nil {
		return err
	}
	var person pose.Detection
	for i := range person.Skeleton {
		person.Skeleton[i] = newJoint(coordinates[2*i], coordinates[2*i+1], 1)
	}
	return v.add(number, act, person)
}
