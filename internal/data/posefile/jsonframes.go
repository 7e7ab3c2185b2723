package posefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/valyala/fastjson"

	"github.com/skelwatch/skelwatch/pose"
)

// jsonState is the reader's place in a JSON file.
type jsonState struct {
	jsonStream
	numbers numbers
	// unit and n say which line or entry is being read.
	unit string
	n    int
	// implied is the label of the next frame that gives none: the file's name tells the first.
	implied label
	// image is the last image name read and imageLabel its label, kept because everybody in a frame repeats it.
	image      []byte
	imageLabel label
}

// parseJSON reads all the JSON formats. They differ in the names of members, and in what holds a frame's people:
// an object, a bare array, or nothing but the image_id that each person carries.
func (r *reader) parseJSON(text io.Reader) error {
	s := &r.json
	s.reset(text)
	s.unit = "entry"
	s.n = 0
	s.implied = label{}
	if r.video.kind.oneFrame && r.file.pipe == nil {
		s.implied = r.file.label
	}
	var err error
	if r.video.kind.lines && !r.video.kind.oneFrame || r.video.Live() {
		err = r.jsonLines()
	} else {
		for _, more := s.peek(); more && err == nil; _, more = s.peek() {
			err = r.jsonDocument()
		}
	}
	if err == nil && !errors.Is(s.err, io.EOF) {
		err = s.failure("")
	}
	switch {
	case err == nil || errors.As(err, new(halt)):
		return err
	case r.video.kind.oneFrame: // A damaged file is one faulty frame.
		return r.jsonRow(err)
	}
	return r.haltf("%w", err)
}

func (r *reader) jsonRow(err error) error { return r.row(r.json.unit, max(r.json.n, 1), err) }

func (r *reader) jsonLines() error {
	s := &r.json
	s.unit = "line"
	for line, more := s.line(); more; line, more = s.line() {
		s.n++
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		v, err := s.parseText(line)
		if err == nil {
			err = r.jsonValue(v)
		}
		if err != nil {
			if err := r.jsonRow(err); err != nil {
				return err
			}
		}
	}
	return nil
}

// jsonDocument reads one top-level value, which may be larger than memory.
func (r *reader) jsonDocument() error {
	s := &r.json
	first, _ := s.peek()
	switch {
	case r.video.kind.format == trackedPersonFormat:
		return r.trackedPeople()
	case r.video.kind.format == listFormat:
		return r.listDocument()
	case r.video.kind.format == annotationFormat:
		return r.annotations()
	case first == '[':
		return r.jsonArray()
	case r.video.kind.format == kineticsFormat:
		return s.members(r.kineticsMember)
	case r.video.kind.format == alphaPoseFormat && r.video.kind.wrapped:
		return s.members(r.imageMember)
	case r.video.kind.format == mmPoseFormat && r.video.kind.wrapped:
		return s.members(r.mmPoseMember)
	case first != '{':
		return s.failure("[ or {")
	}
	s.n++
	v, err := s.value()
	if err != nil {
		return err
	}
	if err := r.jsonValue(v); err != nil {
		return r.jsonRow(err)
	}
	return nil
}

// jsonArray streams an array of frames, or of one frame's people.
func (r *reader) jsonArray() error {
	s := &r.json
	before, people := s.n, false
	err := s.each("[]", func() error {
		s.n++
		v, err := s.value()
		if err != nil {
			return err
		}
		if s.n == before+1 && r.isBarePerson(v) {
			people = true
			if err := r.frame(r.impliedLabel()); err != nil {
				return halt{err}
			}
		}
		if people {
			return r.jsonRow(r.jsonPerson(v, new(pose.Detection)))
		}
		if err := r.jsonValue(v); err != nil {
			return r.jsonRow(err)
		}
		return nil
	})
	if err == nil && s.n == before && r.video.kind.people != "" {
		return r.frame(r.impliedLabel())
	}
	return err
}

// isBarePerson reports whether v is a person whose frame is the array around it.
func (r *reader) isBarePerson(v *fastjson.Value) bool {
	return r.video.kind.people != "" && v.Exists("keypoints") && !v.Exists("image_id")
}

func (r *reader) impliedLabel() label {
	l := r.json.implied
	r.json.implied.number++
	return l
}

// jsonValue reads a frame, a list of frames, or a person who names a frame.
func (r *reader) jsonValue(v *fastjson.Value) error {
	member := r.video.kind.people
	list := v.GetArray()
	switch {
	case r.video.kind.format == listFormat:
		return r.listFrame(v)
	case v.Type() == fastjson.TypeArray && (len(list) == 0 || r.isBarePerson(list[0])):
		return r.jsonFrame(r.impliedLabel(), list)
	case v.Type() == fastjson.TypeArray:
	case member == "":
		return r.imagePerson(v)
	case r.video.kind.format == deepStreamFormat && v.Exists("batches"):
		list = v.GetArray("batches")
	case r.video.kind.format == ownFormat && v.Exists("skelwatch") && !v.Exists(member):
		return nil // The header was read when the file was opened.
	default:
		return r.frameObject(v, member)
	}
	for _, item := range list {
		if err := r.jsonValue(item); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) frameObject(v *fastjson.Value, member string) error {
	people := firstMember(v, member, "bodies") // as AlphaPose's format "cmu" calls OpenPose's people
	number := firstMember(v, "frame", "frame_id", "frame_num", "frame_index")
	if people == nil && (number == nil || r.video.kind.format != deepStreamFormat) {
		return fmt.Errorf("no %q, which %s has for each frame", member, r.video.kind.name)
	}
	if people != nil && people.Type() != fastjson.TypeArray && people.Type() != fastjson.TypeNull {
		return fmt.Errorf("%s: want an array", member)
	}
	if source := firstMember(v, "source_id", "batch_id"); source != nil {
		if wanted, err := r.wanted(source.String()); !wanted {
			return err
		}
	}
	var err error
	l := r.impliedLabel()
	if number != nil {
		if l, err = r.jsonLabel(number); err != nil {
			return err
		}
		r.json.implied = label{l.prefix, l.number + 1, l.stamp}
	}
	var captured time.Time
	if text := v.Get("time"); text != nil && r.video.kind.format == ownFormat {
		if captured, err = time.Parse(time.RFC3339Nano, string(text.GetStringBytes())); err != nil {
			return fmt.Errorf("time: %.60s is not a time such as \"2026-05-01T12:00:00.04Z\"", text)
		}
	}
	if err := r.frame(l); err != nil {
		return err
	}
	r.current.Time = captured
	if !captured.IsZero() {
		r.current.moment, r.current.timed = float64(captured.UnixMicro())/1e6, true
		r.timing.unit = 1
	}
	r.jsonTime(v)
	return r.jsonPeople(people.GetArray())
}

func (r *reader) jsonFrame(l label, people []*fastjson.Value) error {
	if err := r.frame(l); err != nil {
		return err
	}
	return r.jsonPeople(people)
}

// jsonPeople adds all the people of the current frame.
func (r *reader) jsonPeople(people []*fastjson.Value) error {
	r.faultRun = 0
	for i, person := range people {
		if err := r.jsonPerson(person, new(pose.Detection)); err != nil {
			if err := r.jsonRow(fmt.Errorf("person %d: %w", i+1, err)); err != nil {
				return err
			}
		}
	}
	return r.frameEnds()
}

// imagePerson reads an entry of AlphaPose's or COCO's results.
func (r *reader) imagePerson(v *fastjson.Value) error {
	image := firstMember(v, "image_id", "frame", "frame_id", "frame_num", "frame_number", "frame_idx", "frame_index")
	if image == nil {
		return fmt.Errorf("no \"image_id\", which %s has for each person", r.video.kind.name)
	}
	l, err := r.jsonLabel(image)
	if err == nil {
		err = r.frame(l)
	}
	if err != nil {
		return err
	}
	r.jsonTime(v)
	// An empty list of joints only says that the frame exists.
	if joints := v.Get("keypoints"); joints == nil || joints.Type() != fastjson.TypeArray || len(joints.GetArray()) > 0 {
		err = r.jsonPerson(v, new(pose.Detection))
	}
	if err == nil {
		r.faultRun = 0
	}
	return err
}

// jsonTime gives the current frame the time in v, if there is one, as a table's time column would.
func (r *reader) jsonTime(v *fastjson.Value) {
	if !r.video.kind.timed || r.current.timed {
		return
	}
	switch member := firstMember(v, "time", "timestamp"); {
	case member == nil:
	case member.Type() == fastjson.TypeString:
		r.readTime(string(member.GetStringBytes()))
	case member.Type() == fastjson.TypeNumber:
		r.setMoment(member.GetFloat64())
	}
}

func (r *reader) jsonLabel(v *fastjson.Value) (label, error) {
	s := &r.json
	if name := v.GetStringBytes(); len(name) > 0 {
		if !bytes.Equal(name, s.image) {
			s.image = append(s.image[:0], name...)
			s.imageLabel = nameLabel(string(name))
		}
		return s.imageLabel, nil
	}
	number, err := v.Float64()
	if err != nil {
		return label{}, fmt.Errorf("frame %.40s is neither a number nor an image's name", v)
	}
	l, err := numberLabel(number)
	if number > pose.MaxFrameNumber && !r.video.Live() {
		return l, r.haltf("%s %d: %w", s.unit, s.n, err)
	}
	return l, err
}

func firstMember(v *fastjson.Value, keys ...string) *fastjson.Value {
	for _, key := range keys {
		if member := v.Get(key); member != nil {
			return member
		}
	}
	return nil
}
