package pose

import (
	"fmt"
	"strings"
)

// Layout is the order in which a pose estimator lists a body's points.
type Layout struct {
	Name string
	// Size is the number of points in the list.
	Size int
	// Index is the place in the list of each joint of a Skeleton, or -1 for a joint that the estimator lacks.
	Index [Joints]int
}

var cocoFirst = [Joints]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}

// Layouts lists the known layouts. Of those that have the same size, the most common comes first.
var Layouts = []Layout{
	{"coco17", 17, cocoFirst},
	{"coco18", 18, [Joints]int{0, 15, 14, 17, 16, 5, 2, 6, 3, 7, 4, 11, 8, 12, 9, 13, 10}},
	{"trtpose18", 18, cocoFirst},
	{"body25", 25, [Joints]int{0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11}},
	{"body25b", 25, cocoFirst},
	{"halpe26", 26, cocoFirst},
	{"mediapipe33", 33, [Joints]int{0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28}},
	{"deepstream34", 34, [Joints]int{15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 1, 2, 4, 5, 7, 8}},
	{"halpe68", 68, cocoFirst},
	{"wholebody133", 133, cocoFirst},
	{"halpe136", 136, cocoFirst},
}

const (
	// maxNamedPoints is above MediaPipe Holistic's 543, the longest list in use.
	maxNamedPoints = 1024
	// MinNamedJoints keeps out skeletons of animals and hands that share a name or two with a person's.
	MinNamedJoints = 6
)

// LayoutByName finds one of Layouts, whatever the letter case and punctuation: BODY_25 is body25.
func LayoutByName(name string) (Layout, error) {
	spelled := lettersAndDigits(name)
	if spelled == "trtpose" {
		spelled = "trtpose18"
	}
	for _, layout := range Layouts {
		if layout.Name == spelled {
			return layout, nil
		}
	}
	return Layout{}, fmt.Errorf("unknown skeleton layout %q: want one of %s, or the joints' names",
		name, layoutNames())
}

// LayoutBySize finds the first of Layouts that has so many points.
func LayoutBySize(points int) (Layout, error) {
	for _, layout := range Layouts {
		if layout.Size == points {
			return layout, nil
		}
	}
	return Layout{}, fmt.Errorf("%d joints match no known skeleton layout (%s)", points, layoutNames())
}

// Rival returns the other one of Layouts that has as many points as l, or nil. Only the bodies can tell the two apart.
func (l *Layout) Rival() *Layout {
	for i := range Layouts {
		if other := &Layouts[i]; other.Size == l.Size && other.Name != l.Name {
			return other
		}
	}
	return nil
}

// LayoutFromNames makes the layout whose points have these names.
// Points that are not joints of a Skeleton are passed over.
func LayoutFromNames(names []string) (Layout, error) {
	if len(names) > maxNamedPoints {
		return Layout{}, fmt.Errorf("%d joint names: the limit is %d", len(names), maxNamedPoints)
	}
	layout := Layout{Name: "named", Size: len(names)}
	for joint := range layout.Index {
		layout.Index[joint] = -1
	}
	known := 0
	for point, name := range names {
		joint, ok := JointByName(name)
		if !ok {
			continue
		}
		if layout.Index[joint] >= 0 {
			return Layout{}, fmt.Errorf("joint %s is named twice", JointNames[joint])
		}
		layout.Index[joint] = point
		known++
	}
	if known < MinNamedJoints {
		return Layout{}, fmt.Errorf("only %d of the joint names are known, and %d are needed among %s",
			known, MinNamedJoints, strings.Join(JointNames[:], ", "))
	}
	return layout, nil
}

// UnmarshalText reads a layout's name, or the names of its points with commas between them.
func (l *Layout) UnmarshalText(text []byte) (err error) {
	if names := strings.Split(string(text), ","); len(names) > 1 {
		*l, err = LayoutFromNames(names)
	} else {
		*l, err = LayoutByName(names[0])
	}
	return err
}

// Fill sets each joint of skeleton to point(i), where i is its place in the list and below l.Size.
func (l *Layout) Fill(skeleton *Skeleton, point func(i int) Joint) {
	for joint, i := range &l.Index {
		if i < 0 {
			skeleton[joint] = Joint{}
		} else {
			skeleton[joint] = point(i)
		}
	}
}

func layoutNames() string {
	names := make([]string, len(Layouts))
	for i := range Layouts {
		names[i] = Layouts[i].Name
	}
	return strings.Join(names, ", ")
}
