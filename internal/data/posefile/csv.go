package posefile

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/pose"
)

// namedTable is the state of reading a CSV file with named columns.
type namedTable struct {
	*reader
	columns
	// points are the columns of a wide table's joints, and width is the number of columns in the header.
	points []point
	width  int
	// counted numbers the frames of a table without a frame column. moment is the time of the last.
	counted int64
	moment  string
	// body gathers the rows of one person of a long table.
	body struct {
		frame  label
		track  string
		joints map[int]pose.Joint
		named  bool
	}
}

func (r *reader) parseCSV(text io.Reader) error {
	rows := &r.rows
	rows.Reset(text)
	t := namedTable{reader: r}
	t.body.joints = map[int]pose.Joint{}
	if err := t.readHeader(); err != nil {
		return err
	}
	header := slices.Clone(rows.Cells)
	for rows.Next() {
		if slices.Equal(rows.Cells, header) { // Appending to a file often repeats its header.
			continue
		}
		if err := r.row("line", rows.Line, t.readRow()); err != nil {
			return err
		}
	}
	if err := rows.end(r); err != nil {
		return err
	}
	return r.row("line", rows.Line, t.endBody())
}

func (t *namedTable) readHeader() (err error) {
	for found := false; !found; t.columns, found = findColumns(t.rows.Cells) {
		if !t.rows.Next() || t.rows.Line > maxTitleRows {
			return t.haltf("no header names joints' coordinates, such as nose_x and nose_y or x0 and y0")
		}
	}
	t.rows.LockSeparator()
	t.width = t.rows.Filled()
	switch {
	case t.columns.fault != nil:
		err = t.columns.fault
	case t.columns.frame < 0 && t.time < 0 && t.joint >= 0:
		err = errors.New("the header has no column named frame")
	case t.joint < 0:
		t.layout, t.points, err = t.wide(t.layout)
	}
	if err != nil {
		return t.haltf("line %d: %w", t.rows.Line, err)
	}
	return nil
}

var videoExtensions = []string{".mp4", ".avi", ".mov", ".mkv"}

func (t *namedTable) readRow() error {
	// A row of one or two cells is a frame in which nobody was found.
	if n := len(t.rows.Cells); (n > t.width && t.rows.Filled() > t.width) || (n < t.width && n > max(t.columns.frame, t.time, t.columns.source, 0)+1) {
		return fmt.Errorf("%d columns, where the header has %d", n, t.width)
	}
	if t.columns.source < 0 && t.columns.file != t.columns.frame && slices.Contains(videoExtensions, strings.ToLower(path.Ext(t.rows.Cell(t.columns.file)))) {
		t.columns.source = t.columns.file
	}
	if t.columns.source >= 0 {
		if wanted, err := t.wanted(t.rows.Cell(t.columns.source)); !wanted {
			return err
		}
	}
	l, err := t.label()
	if err != nil {
		return err
	}
	if t.joint >= 0 {
		return t.readJoint(l)
	}
	var d pose.Detection
	t.layout.Fill(&d.Skeleton, func(i int) pose.Joint { return t.rows.joint(t.points[i], &err) })
	if err != nil {
		return err
	}
	return t.add(l, t.rows.Cell(t.track), &d)
}

// add puts a person in a frame. A row without any joint only says that the frame exists.
func (t *namedTable) add(l label, track string, d *pose.Detection) error {
	if err := t.reader.frame(l); err != nil {
		return err
	}
	if !slices.ContainsFunc(d.Skeleton[:], func(j pose.Joint) bool { return j.X != 0 || j.Y != 0 }) {
		return nil
	}
	if track != "" {
		t.setNamedTrack(d, track)
	}
	return t.person(d)
}

func (t *namedTable) label() (label, error) {
	if t.columns.frame < 0 {
		if moment := t.rows.Cell(t.time); t.time < 0 || moment != t.moment {
			t.counted, t.moment = t.counted+1, moment
		}
		return label{number: max(t.counted-1, 0)}, nil
	}
	cell := t.rows.Cell(t.columns.frame)
	if _, err := table.ParseNumber(cell); err != nil && strings.ContainsAny(cell, "0123456789.") {
		return nameLabel(cell), nil
	}
	var err error
	number := t.rows.Number(t.columns.frame, &err)
	if err != nil {
		return label{}, err
	}
	return numberLabel(number)
}

// readJoint reads a row of a long table. A person ends where the frame or the track changes, or a joint comes again.
func (t *namedTable) readJoint(l label) (err error) {
	joint := t.rows.joint(t.single, &err)
	name := t.rows.Cell(t.joint)
	place, named := pose.JointByName(name[strings.LastIndexByte(name, '.')+1:]) // MediaPipe prints PoseLandmark.NOSE.
	if number, failed := table.ParseNumber(name); failed == nil && number >= 0 && number < 1000 {
		place = int(number)
	} else if !named {
		return err // Heels, fingers and the like.
	}
	if err != nil {
		return err
	}
	b := &t.body
	if _, again := b.joints[place]; again || l != b.frame || t.rows.Cell(t.track) != b.track {
		err = t.endBody()
	}
	b.frame, b.track, b.named, b.joints[place] = l, t.rows.Cell(t.track), named, joint
	return err
}

func (t *namedTable) endBody() error {
	b := &t.body
	if len(b.joints) == 0 {
		return nil
	}
	defer clear(b.joints)
	size := 0
	for place := range b.joints {
		size = max(size, place+1)
	}
	if b.named {
		t.layout = &pose.Layouts[0]
	}
	if t.layout != nil {
		size = max(size, t.layout.Size) // Missing joints may have no row.
	}
	layout, err := t.layoutOf(size)
	if err != nil {
		return err
	}
	var d pose.Detection
	layout.Fill(&d.Skeleton, func(i int) pose.Joint { return b.joints[i] })
	return t.add(b.frame, b.track, &d)
}
