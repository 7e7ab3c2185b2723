package posefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/valyala/fastjson"

	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/pose"
)

// jsonPerson adds the person v to the current frame. d may come with a track id.
func (r *reader) jsonPerson(v *fastjson.Value, d *pose.Detection) error {
	object := v.GetObject()
	if object == nil {
		return errors.New("a person must be an object")
	}
	var points, scores, id, flow *fastjson.Value
	var field []byte
	object.Visit(func(key []byte, member *fastjson.Value) {
		switch string(key) {
		case "joints", "keypoints", "pose_keypoints_2d", "pose_keypoints", "pose25d":
			points, field = member, key
		case "pose":
			if r.video.kind.format == kineticsFormat {
				points, field = member, key
			}
		case "keypoint_scores":
			scores = member
		case "track", "track_id", "idx", "id_", "object_id", "person_id":
			id = member
		case "flow":
			flow = member
		}
	})
	if r.video.kind.format == kineticsFormat {
		scores = object.Get("score")
	}
	if points == nil {
		return errors.New("the person has no keypoints")
	}
	if err := r.jsonSkeleton(&d.Skeleton, points, scores, string(field) == "pose25d"); err != nil {
		if errors.As(err, new(halt)) {
			return err
		}
		return fmt.Errorf("%s: %w", field, err)
	}
	if id != nil && !d.Tracked {
		r.jsonTrack(d, id)
	}
	if r.video.kind.format != annotationFormat {
		r.warnOfRestart(d)
	}
	if r.video.kind.format != ownFormat || string(field) != "joints" {
		return r.person(d)
	}
	n := &r.json.numbers
	values := flow.GetArray()
	for i := 0; i < len(values); i += 2 {
		d.Flow = append(d.Flow, pose.Vector{X: n.at(values, i), Y: n.at(values, i+1)})
	}
	if n.err != nil {
		return fmt.Errorf("flow: %w", n.err)
	}
	// Our own lines are read as a stream is, in which every confidence above 0 counts.
	return r.add(d, 0)
}

func (r *reader) jsonTrack(d *pose.Detection, id *fastjson.Value) {
	for list := id.GetArray(); len(list) == 1; list = id.GetArray() {
		id = list[0]
	}
	if name := id.GetStringBytes(); name != nil {
		r.setNamedTrack(d, string(name))
	} else if exact, err := id.Uint64(); err == nil && exact != math.MaxUint64 {
		d.Track, d.Tracked = int64(exact&math.MaxInt64), true
	} else if number, err := id.Float64(); err == nil {
		setTrack(d, number)
	}
}

// jsonSkeleton reads joints in any of three shapes: {x: [], y: [], visible: []}, [[x, y], ...] and [x, y, c, ...].
func (r *reader) jsonSkeleton(skeleton *pose.Skeleton, points, scores *fastjson.Value, withDepth bool) (err error) {
	r.json.numbers.err = nil
	switch list := points.GetArray(); {
	case points.Type() == fastjson.TypeObject:
		err = r.jointsByAxis(skeleton, points)
	case len(list) > 0 && list[0].Type() == fastjson.TypeArray:
		err = r.nestedJoints(skeleton, list, scores.GetArray())
	default:
		err = r.flatJoints(skeleton, list, scores.GetArray(), withDepth)
	}
	return cmp.Or(err, r.json.numbers.err)
}

func (r *reader) jointsByAxis(skeleton *pose.Skeleton, points *fastjson.Value) error {
	if points.Exists("z") {
		return r.threeDimensional()
	}
	x, y, visible := points.GetArray("x"), points.GetArray("y"), points.GetArray("visible")
	layout, err := r.layoutOf(len(x))
	if err != nil {
		return err
	}
	n := &r.json.numbers
	r.fill(layout, skeleton, func(i int) pose.Joint {
		return pose.Joint{X: n.at(x, i), Y: n.at(y, i), Confidence: n.orOne(visible, i)}
	})
	return nil
}

func (r *reader) nestedJoints(skeleton *pose.Skeleton, list, confidences []*fastjson.Value) error {
	if len(list[0].GetArray()) > 2 && confidences != nil {
		return r.threeDimensional()
	}
	layout, err := r.layoutOf(len(list))
	if err != nil {
		return err
	}
	n := &r.json.numbers
	r.fill(layout, skeleton, func(i int) pose.Joint {
		point := list[i].GetArray()
		if len(point) > 2 {
			return pose.Joint{X: n.at(point, 0), Y: n.at(point, 1), Confidence: r.third(n.at(point, len(point)-1))}
		}
		return pose.Joint{X: n.at(point, 0), Y: n.at(point, 1), Confidence: n.orOne(confidences, i)}
	})
	return nil
}

func (r *reader) flatJoints(skeleton *pose.Skeleton, list, confidences []*fastjson.Value, withDepth bool) error {
	stride := cmp.Or(jointStride(len(list), r.layout), 3)
	if withDepth {
		stride = 4
	} else if len(confidences) > 0 && len(list) == 2*len(confidences) {
		stride = 2
	}
	if len(list)%stride != 0 {
		return fmt.Errorf("%d numbers do not make joints of %d numbers each (17 joints take %d); "+
			"3-D joints cannot be scored", len(list), stride, pose.Joints*stride)
	}
	layout, err := r.layoutOf(len(list) / stride)
	if err != nil {
		return err
	}
	n := &r.json.numbers
	r.fill(layout, skeleton, func(i int) pose.Joint {
		joint := pose.Joint{X: n.at(list, i*stride), Y: n.at(list, i*stride+1)}
		if stride > 2 {
			joint.Confidence = r.third(n.at(list, i*stride+stride-1))
		} else {
			joint.Confidence = n.orOne(confidences, i)
		}
		return joint
	})
	return nil
}

func (r *reader) threeDimensional() error {
	return r.haltf("the joints are 3-D, and only 2-D image coordinates can be scored: " +
		"save the estimator's 2-D poses instead")
}

// third notes a number that is taken as a confidence only because it follows x and y.
func (r *reader) third(confidence float32) float32 {
	r.survey.thirds++
	if isOddConfidence(confidence) {
		r.survey.oddThirds++
	}
	return confidence
}

// isOddConfidence allows for COCO's visibility flags, which go up to 2, and for -1 as the mark of a missing joint.
func isOddConfidence(value float32) bool { return value < -0.05 && value != -1 || value > 3 }

// numbers reads the numbers of arrays and keeps the first error.
type numbers struct {
	text []byte
	err  error
}

// at returns list[i], which is NaN for null.
func (n *numbers) at(list []*fastjson.Value, i int) float32 {
	if i >= len(list) {
		n.err = fmt.Errorf("an array of %d numbers is too short", len(list))
		return 0
	}
	if list[i].Type() == fastjson.TypeNull {
		return float32(math.NaN())
	}
	n.text = list[i].MarshalTo(n.text[:0])
	text := unsafe.String(unsafe.SliceData(n.text), len(n.text))
	number, err := table.ParsePlain(text)
	if err != nil {
		n.err = fmt.Errorf("%.40s is not a number", text)
	}
	return float32(number)
}

func (n *numbers) orOne(list []*fastjson.Value, i int) float32 {
	if list == nil {
		return 1
	}
	return n.at(list, i)
}
