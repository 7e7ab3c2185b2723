package posefile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/valyala/fastjson"

	"github.com/skelwatch/skelwatch/pose"
)

// This file reads bare lists of numbers: JSON files of them, and the cells of a table.

// A joint is a list of up to maxJointValues numbers: x, y, perhaps z, and perhaps a confidence.
const maxJointValues = 4

// fewPeople is the most that a file of one frame is taken to hold, where it could also be a short video.
const fewPeople = 10

// listKind recognises how nested lists are laid out, from their start.
func listKind(text []byte, whole bool) kind {
	k := kind{format: listFormat}
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	k.lines = len(rest) > 0 && bytes.Count(first, []byte("[")) == bytes.Count(first, []byte("]"))
	if !whole || k.lines {
		return k
	}
	if list, err := fastjson.ParseBytes(text); err == nil {
		k.oneFrame = isPerson(list)
		k.mayBeOneFrame = len(list.GetArray()) <= fewPeople
	}
	return k
}

// isPerson reports whether a list is one person's numbers, or their joints.
func isPerson(v *fastjson.Value) bool {
	list := v.GetArray()
	if len(list) == 0 {
		return false
	}
	inner := list[0].GetArray()
	if list[0].Type() != fastjson.TypeArray {
		return list[0].Type() != fastjson.TypeNull || list[len(list)-1].Type() != fastjson.TypeArray
	}
	return len(inner) > 0 && len(inner) <= maxJointValues && inner[0].Type() != fastjson.TypeArray
}

// peopleIn returns the people of a frame, which is one person or a list of them.
func peopleIn(frame *fastjson.Value) []*fastjson.Value {
	if isPerson(frame) {
		return []*fastjson.Value{frame}
	}
	return frame.GetArray()
}

// listFrame reads the next frame of nested lists.
func (r *reader) listFrame(frame *fastjson.Value) error {
	if frame.Type() != fastjson.TypeArray && frame.Type() != fastjson.TypeNull {
		return errors.New("a frame must be a list")
	}
	people := peopleIn(frame)
	if len(people) > maxPeopleAxis {
		return r.haltf("a frame would have %d people: list frames, then people, then joints", len(people))
	}
	if err := r.frame(r.impliedLabel()); err != nil {
		return err
	}
	for _, person := range people {
		var d pose.Detection
		if len(person.GetArray()) == 0 {
			continue
		}
		if err := r.jsonSkeleton(&d.Skeleton, person, nil, false); err != nil {
			return err
		}
		if err := r.personIfSeen(&d); err != nil {
			return err
		}
	}
	r.faultRun = 0
	return r.frameEnds()
}

// listDocument reads a list of frames, or a file's only frame.
func (r *reader) listDocument() error {
	s := &r.json
	next := func() error {
		s.n++
		frame, err := s.value()
		if err != nil {
			return err
		}
		return r.jsonRow(r.listFrame(frame))
	}
	if r.video.kind.oneFrame {
		return next()
	}
	return s.each("[]", next)
}

var (
	// Python prints np.float32(1.5) for a number, and array([…], dtype=float32) or tensor([…]) for a list.
	typedNumber = regexp.MustCompile(`(?:np|numpy)\.\w+\(([^()]*)\)`)
	typedList   = regexp.MustCompile(`(?s)\b(?:array|tensor)\((\[[^()]*\])[^()]*\)`)
	listToken   = regexp.MustCompile(`[\[\]()]|[^\s,;\[\]()]+`)
)

// cellAsJSON rewrites a list as Python or NumPy prints it: with tuples, without commas, or with None.
func cellAsJSON(cell string) []byte {
	cell = typedList.ReplaceAllString(typedNumber.ReplaceAllString(cell, "$1"), "$1")
	var text []byte
	for _, token := range listToken.FindAllString(cell, -1) {
		closes := token == "]" || token == ")"
		if len(text) > 0 && !closes && text[len(text)-1] != '[' {
			text = append(text, ',')
		}
		switch {
		case closes:
			token = "]"
		case token == "(":
			token = "["
		case token == "None":
			token = "null"
		}
		text = append(text, strings.TrimSuffix(token, ".")...)
	}
	return text
}

// readList reads a row that has a person's joints, or a frame's people, in one cell.
func (t *csvTable) readList(place rowPlace) error {
	var people []*fastjson.Value
	var scores *fastjson.Value
	if cell := t.rows.Cell(t.list); cell != "" {
		if strings.Contains(cell, "...") {
			return fmt.Errorf("column %d: NumPy left numbers out when it printed the list: save array.tolist()", t.list+1)
		}
		list, err := t.json.parseText(cellAsJSON(cell))
		if err != nil {
			return fmt.Errorf("column %d: %.40q is not a list of numbers", t.list+1, cell)
		}
		people = peopleIn(list)
		if len(people) == 1 && t.listScores >= 0 {
			scores, _ = fastjson.ParseBytes(cellAsJSON(t.rows.Cell(t.listScores)))
		}
	}
	if len(people) == 0 {
		return t.addPerson(place, new(pose.Detection))
	}
	if len(people) > 1 {
		place.track = ""
	}
	for _, person := range people {
		var d pose.Detection
		if err := t.jsonSkeleton(&d.Skeleton, person, scores, false); err != nil {
			return err
		}
		if err := t.addPerson(place, &d); err != nil {
			return err
		}
	}
	return nil
}
