package posefile

import (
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
		case "keypoint_scores":
			scores = member
		case "track", "track_id", "idx", "id_", "object_id", "person_id":
			id = member
		case "flow":
			flow = member
		}
	})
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
	exact := r.video.kind.format == ownFormat && string(field) == "joints"
	if exact {
		n := &r.json.numbers
		values := flow.GetArray()
		for i := 0; i < len(values); i += 2 {
			d.Flow = append(d.Flow, pose.Vector{X: n.at(values, i), Y: n.at(values, i+1)})
		}
		if n.err != nil {
			return fmt.Errorf("flow: %w", n.err)
		}
	}
	return r.add(d, exact)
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
func (r *reader) jsonSkeleton(skeleton *pose.Skeleton, points, scores *fastjson.Value, withDepth bool) error {
	n := &r.json.numbers
	n.err = nil
	list := points.GetArray()
	switch {
	case points.Type() == fastjson.TypeObject:
		x, y, visible := points.GetArray("x"), points.GetArray("y"), points.GetArray("visible")
		if points.Exists("z") {
			return r.threeDimensional()
		}
		layout, err := r.layoutOf(len(x))
		if err != nil {
			return err
		}
		layout.Fill(skeleton, func(i int) pose.Joint {
			return pose.Joint{X: n.at(x, i), Y: n.at(y, i), Confidence: n.orOne(visible, i)}
		})

	case len(list) > 0 && list[0].Type() == fastjson.TypeArray:
		confidences := scores.GetArray()
		if len(list[0].GetArray()) > 2 && confidences != nil {
			return r.threeDimensional()
		}
		layout, err := r.layoutOf(len(list))
		if err != nil {
			return err
		}
		layout.Fill(skeleton, func(i int) pose.Joint {
			point := list[i].GetArray()
			if len(point) > 2 {
				return pose.Joint{X: n.at(point, 0), Y: n.at(point, 1), Confidence: r.third(n.at(point, len(point)-1))}
			}
			return pose.Joint{X: n.at(point, 0), Y: n.at(point, 1), Confidence: n.orOne(confidences, i)}
		})

	default:
		stride := 3
		if withDepth {
			stride = 4
		} else if (r.layout == nil && len(list) == 2*pose.Joints) || (r.layout != nil && len(list) == 2*r.layout.Size) {
			stride = 2
		}
		if len(list)%stride != 0 {
			return fmt.Errorf("%d numbers do not make joints of %d numbers each (17 joints take %d); 3-D joints cannot be scored", len(list), stride, pose.Joints*stride)
		}
		layout, err := r.layoutOf(len(list) / stride)
		if err != nil {
			return err
		}
		layout.Fill(skeleton, func(i int) pose.Joint {
			joint := pose.Joint{X: n.at(list, i*stride), Y: n.at(list, i*stride+1), Confidence: 1}
			if stride > 2 {
				joint.Confidence = r.third(n.at(list, i*stride+stride-1))
			}
			return joint
		})
	}
	return n.err
}

func (r *reader) threeDimensional() error {
	return r.haltf("the joints are 3-D, and only 2-D image coordinates can be scored: save the estimator's 2-D poses instead")
}

// third notes a number that is taken as a confidence only because it follows x and y.
func (r *reader) third(confidence float32) float32 {
	// COCO's visibility flags go up to 2.
	if r.survey.thirds++; confidence < -0.05 || confidence > 3 {
		r.survey.oddThirds++
	}
	return confidence
}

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
