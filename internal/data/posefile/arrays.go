package posefile

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/numpy"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// An array is held in memory, so its file may take maxArrayBytes.
	maxArrayBytes = 2 << 30
	// An axis of people may be this long. A longer one is one of clips.
	maxPeopleAxis = 100
)

// The names of the arrays in an .npz file, best first.
var (
	poseArrayNames  = strings.Fields("keypoints keypoint kpts poses pose joints landmarks skeletons skeleton data arr_0")
	scoreArrayNames = strings.Fields("keypoint_scores keypoint_score scores score confidences confidence conf visibility")
	frameArrayNames = strings.Fields("frames frame frame_ids frame_id frame_idx frame_inds frame_numbers")
	timeArrayNames  = strings.Fields("times time timestamps timestamp")
	trackArrayNames = strings.Fields("track_ids track_id tracks track ids person_ids person_id")

	// errNoPoseArray is passed over in silence in a folder, where such arrays are a data set's masks.
	errNoPoseArray = errors.New("it holds no array of frames x joints x 2, 3 or 4, with or without an axis of people")
	maskFolder     = regexp.MustCompile(`(?i)(^|/)([^/]*mask[^/]*|gt)/`)
)

// InMaskFolder reports whether a file is in a folder whose name says that it holds labels, such as frame_level_masks.
func (f *File) InMaskFolder() bool { return maskFolder.MatchString(f.Path) }

func isArrayName(name string) bool {
	return isNPZName(name) || strings.EqualFold(path.Ext(name), ".npy")
}

// poseArray is an array of frames x people x joints x numbers, with what its file says beside it.
type poseArray struct {
	joints *numpy.Array
	// scores is nil, or frames x people x joints. The others are nil, or have a value for each of the frames.
	scores, frames, times, tracks *numpy.Array
	fps                           float64
}

// arrayKind recognises an .npy file from its start, or reads an .npz file.
func arrayKind(file *File, head []byte, options *Options) (kind, error) {
	k := kind{format: numpyFormat}
	if !bytes.HasPrefix(head, []byte(numpy.Magic)) {
		found, err := readPoseArray(file, options)
		if err == nil {
			k.header.FPS = found.fps
			k.timed = found.times != nil
		}
		return k, err
	}
	shape, err := numpy.Shape(head)
	if err != nil {
		return k, pickleAdvice(err)
	}
	shape = slices.DeleteFunc(shape, func(length int) bool { return length == 1 })
	switch {
	case slices.Contains(shape, 0):
		return k, errEmpty
	case len(shape) < 2 || file.InMaskFolder() || len(shape) == 2 && !mayHoldJoints(shape, options.layout()):
		return k, fmt.Errorf("%w: its shape is %v", errNoPoseArray, shape)
	}
	onePerson := len(shape) == 2
	fewRows := len(shape) == 3 && shape[0] <= fewPeople
	k.mayBeOneFrame = (onePerson || fewRows) && shape[len(shape)-1] <= maxJointValues
	return k, nil
}

// mayHoldJoints reports whether an array of two axes can be one skeleton, or a flat one for each frame.
func mayHoldJoints(shape []int, given *pose.Layout) bool {
	_, err := withJointsLast(numpy.Empty(shape), given)
	return err == nil
}

func pickleAdvice(err error) error {
	if errors.Is(err, numpy.ErrPickled) {
		return errPickle
	}
	return err
}

func readPoseArray(file *File, options *Options) (*poseArray, error) {
	content, err := file.ReadAll(maxArrayBytes)
	if err != nil {
		return nil, err
	}
	arrays := map[string]*numpy.Array{}
	pickled := false
	if bytes.HasPrefix(content, []byte(numpy.Magic)) {
		arrays[poseArrayNames[0]], err = numpy.Parse(content)
	} else {
		pickled, err = readNPZ(content, arrays)
	}
	if err != nil {
		return nil, pickleAdvice(err)
	}
	found, err := choosePoseArray(arrays, options)
	if errors.Is(err, errNoPoseArray) && pickled {
		return nil, errPickle
	}
	return found, err
}

// readNPZ adds the arrays of numbers in an .npz file, and reports whether it has pickled ones too.
func readNPZ(content []byte, arrays map[string]*numpy.Array) (pickled bool, _ error) {
	archive, err := openZip(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return false, fmt.Errorf("not a NumPy file: %w", err)
	}
	room := min(zipAllowance+zipRatio*int64(len(content)), maxArrayBytes)
	for _, entry := range archive.File {
		member, err := (&File{Name: entry.Name, Open: entry.Open}).ReadAll(room)
		if err != nil {
			return false, err
		}
		room -= int64(len(member))
		array, err := numpy.Parse(member)
		if err == nil {
			arrays[strings.TrimSuffix(entry.Name, ".npy")] = array
		}
		pickled = pickled || errors.Is(err, numpy.ErrPickled)
	}
	return pickled, nil
}

func firstArray(arrays map[string]*numpy.Array, names []string) *numpy.Array {
	for _, name := range names {
		if array := arrays[name]; array != nil {
			return array
		}
	}
	return nil
}

// choosePoseArray takes the array that --source names, or one with a usual name, or the only one that can be poses.
func choosePoseArray(arrays map[string]*numpy.Array, options *Options) (*poseArray, error) {
	joints := firstArray(arrays, append([]string{options.Source}, poseArrayNames...))
	if joints == nil {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(arrays)), func(name string) bool {
			_, err := withJointsLast(arrays[name], options.layout())
			return err != nil
		})
		switch len(names) {
		case 0:
			return nil, errNoPoseArray
		case 1:
			joints = arrays[names[0]]
		default:
			return nil, fmt.Errorf("it holds several videos, such as %q and %q: choose one with --source", names[0], names[1])
		}
	}
	found := &poseArray{}
	if fps := arrays["fps"]; fps != nil && fps.Len() == 1 && fps.At() > 0 && fps.At() <= pose.MaxFPS {
		found.fps = fps.At()
	}
	if err := found.arrange(joints, firstArray(arrays, scoreArrayNames), options.layout()); err != nil {
		return nil, err
	}
	perFrame := func(names []string) *numpy.Array {
		if array := firstArray(arrays, names); array != nil && slices.Equal(array.Shape, found.joints.Shape[:1]) {
			return array
		}
		return nil
	}
	found.frames = perFrame(frameArrayNames)
	found.times = perFrame(timeArrayNames)
	if found.joints.Shape[1] == 1 {
		found.tracks = perFrame(trackArrayNames)
	}
	return found, nil
}

// withJointsLast returns a view of an array that ends in joints x numbers, after at most two other axes.
func withJointsLast(array *numpy.Array, given *pose.Layout) (*numpy.Array, error) {
	a := array.Squeezed()
	axes := len(a.Shape)
	isJoints := func(length int) bool {
		_, err := pose.LayoutBySize(length)
		return given == nil && err == nil || given != nil && given.Size == length
	}
	switch {
	case axes < 2 || axes > 4 || a.Len() == 0:
	case axes == 4 && isJoints(a.Shape[2]) && channelsFirst(a):
		return a.Transposed(1, 3, 2, 0), nil
	case a.Shape[axes-1] <= maxJointValues && isJoints(a.Shape[axes-2]):
		return a, nil
	case axes == 3 && a.Shape[0] <= 3 && isJoints(a.Shape[2]):
		return a.Transposed(1, 2, 0), nil
	case axes == 2 || axes == 3:
		if stride := jointStride(a.Shape[axes-1], given); stride > 0 {
			return a.Split(stride), nil
		}
	}
	return nil, fmt.Errorf(
		"%w: its shape is %v; name an unknown skeleton's joints with --layout",
		errNoPoseArray,
		array.Shape,
	)
}

// channelsFirst tells ST-GCN's (x, y, score) x frames x joints x people from people x frames x joints x (x, y),
// by whether the third slice holds only confidences. With two slices they cannot be told apart.
func channelsFirst(a *numpy.Array) bool {
	if a.Shape[0] != 3 {
		return false
	}
	var highest [3]float64
	for slice := range highest {
		for frame := range a.Shape[1] {
			for joint := range a.Shape[2] {
				if value := a.At(slice, frame, joint, 0); value > highest[slice] {
					highest[slice] = value
				}
			}
		}
	}
	return highest[2] > 0 && highest[2] <= 1 && (highest[0] > 2 || a.Shape[1] > maxJointValues && a.Shape[3] == 2)
}

// arrange brings the axes of the joints, and of scores if that fits them, into the order of a poseArray.
func (p *poseArray) arrange(joints, scores *numpy.Array, given *pose.Layout) (err error) {
	if joints.Len() == 0 {
		p.joints = numpy.Empty([]int{0, 0, pose.Joints, 2})
		return nil
	}
	if joints, err = withJointsLast(joints, given); err != nil {
		return err
	}
	if scores != nil {
		if scores = scores.Squeezed(); !slices.Equal(scores.Shape, joints.Shape[:len(joints.Shape)-1]) {
			scores = nil
		}
	}
	for len(joints.Shape) < 4 {
		axis := len(joints.Shape) - 2
		joints = joints.Expanded(axis)
		if scores != nil {
			scores = scores.Expanded(axis)
		}
	}
	if joints.Shape[1] > 1 && changeAlong(joints, 0, 1) < changeAlong(joints, 1, 0) {
		joints = joints.Transposed(1, 0, 2, 3)
		if scores != nil {
			scores = scores.Transposed(1, 0, 2)
		}
	}
	if joints.Shape[1] > maxPeopleAxis {
		return fmt.Errorf("its array holds %d clips or people: save each video in a file of its own", joints.Shape[1])
	}
	p.joints, p.scores = joints, scores
	return nil
}

// changeAlong is the mean distance between skeletons that are a step apart on the first two axes. It is less from
// frame to frame than from person to person. Where no two such skeletons are there, it is less for a longer axis.
func changeAlong(joints *numpy.Array, firstStep, secondStep int) float64 {
	const enough = 200
	var sum, count float64
	for i := range min(joints.Shape[0]-firstStep, enough) {
		for k := range min(joints.Shape[1]-secondStep, enough) {
			for joint := range joints.Shape[2] {
				from, to := joints.At(i, k, joint, 0), joints.At(i+firstStep, k+secondStep, joint, 0)
				if change := math.Abs(to - from); from != 0 && to != 0 && change < pose.MaxCoordinate {
					sum += change
					count++
				}
			}
		}
	}
	if count == 0 {
		return pose.MaxCoordinate * (1 + 1/float64(joints.Shape[secondStep]))
	}
	return sum / count
}

// parseArray reads an .npy or .npz file.
func (r *reader) parseArray() error {
	array, err := readPoseArray(r.file, &r.video.input.options)
	if err != nil {
		return r.haltf("%w", err)
	}
	r.source = new(r.video.input.options.Source)
	for index := range array.joints.Shape[0] {
		if err := r.row("row", index, r.arrayRow(array, index)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) arrayRow(array *poseArray, index int) (err error) {
	l := label{number: int64(index)}
	if r.video.kind.oneFrame {
		l = r.file.label
	} else if array.frames != nil {
		l, err = numberLabel(array.frames.At(index))
	}
	if err == nil {
		err = r.frame(l)
	}
	if err != nil {
		return err
	}
	if array.times != nil {
		r.setMoment(array.times.At(index))
	}
	layout, err := r.layoutOf(array.joints.Shape[2])
	if err != nil {
		return err
	}
	for person := range array.joints.Shape[1] {
		var d pose.Detection
		r.fill(layout, &d.Skeleton, func(joint int) pose.Joint { return r.arrayJoint(array, index, person, joint) })
		if array.tracks != nil {
			setTrack(&d, array.tracks.At(index))
		}
		if err := r.personIfSeen(&d); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) arrayJoint(array *poseArray, index, person, joint int) pose.Joint {
	value := func(i int) float32 { return float32(array.joints.At(index, person, joint, i)) }
	found := pose.Joint{X: value(0), Y: value(1), Confidence: 1}
	if values := array.joints.Shape[3]; array.scores != nil {
		found.Confidence = float32(array.scores.At(index, person, joint))
	} else if values > 2 {
		found.Confidence = r.third(value(values - 1))
	}
	return found
}
