package posefile

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/valyala/fastjson"

	"github.com/skelwatch/skelwatch/pose"
)

// This file has the JSON formats in which one object holds the whole video.

// imageMember reads one frame of AlphaPose's formats "open" and "cmu", or of PoseFlow's tracked results.
func (r *reader) imageMember(image string) error {
	r.json.n++
	v, err := r.json.value()
	if err != nil {
		return err
	}
	people := cmp.Or(firstMember(v, "people", "bodies"), v)
	if people.Type() != fastjson.TypeArray {
		return r.jsonRow(fmt.Errorf("image %.40q has no list of people", image))
	}
	if err := r.jsonFrame(nameLabel(image), people.GetArray()); err != nil {
		return r.jsonRow(err)
	}
	return nil
}

// trackedPeople reads {track: {frame: person}}.
func (r *reader) trackedPeople() error {
	s := &r.json
	return s.members(func(track string) error {
		frame := func(frame string) error {
			s.n++
			v, err := s.value()
			if err != nil {
				return err
			}
			var d pose.Detection
			r.setNamedTrack(&d, track)
			if err = r.frame(nameLabel(frame)); err == nil {
				err = r.jsonPerson(v, &d)
			}
			if err != nil && !errors.As(err, new(halt)) {
				err = fmt.Errorf("track %.20q, frame %.20q: %w", track, frame, err)
			}
			return r.jsonRow(err)
		}
		if next, _ := s.peek(); next == '[' { // Some files cut a track's frames into several objects.
			return s.each("[]", func() error { return s.members(frame) })
		}
		return s.members(frame)
	})
}

// kineticsMember reads a member of a clip of ST-GCN's Kinetics-skeleton.
func (r *reader) kineticsMember(key string) error {
	if key == "data" {
		return r.jsonArray()
	}
	_, err := r.json.value()
	return err
}

// mmPoseMember reads a member of what MMPose's demos save.
func (r *reader) mmPoseMember(key string) error {
	if key == "instance_info" {
		return r.jsonArray()
	}
	v, err := r.json.value()
	if err == nil && key == "meta_info" {
		err = r.mmPoseSkeleton(v)
	}
	return err
}

// mmPoseSkeleton takes the layout from the joints' names in meta_info.
func (r *reader) mmPoseSkeleton(meta *fastjson.Value) error {
	byID := meta.GetObject("keypoint_id2name")
	if byID == nil || r.video.input.options.Layout.Size > 0 {
		return nil
	}
	names := make([]string, min(byID.Len(), 2000))
	for i := range names {
		names[i] = string(byID.Get(strconv.Itoa(i)).GetStringBytes())
	}
	layout, err := pose.LayoutFromNames(names)
	if err != nil {
		return r.haltf("meta_info: the skeleton %.40q is unknown: %w; name its joints with --layout",
			meta.GetStringBytes("dataset_name"), err)
	}
	r.layout = &layout
	return nil
}
