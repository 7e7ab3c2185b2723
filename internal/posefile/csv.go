package posefile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/pose"
)

// table is the state of reading a CSV file with named columns.
type table struct {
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
	rows.reset(text)
	t := table{reader: r}
	t.body.joints = map[int]pose.Joint{}
	if err := t.readHeader(); err != nil {
		return err
	}
	header := slices.Clone(rows.cells)
	for rows.next() {
		if slices.Equal(rows.cells, header) { // Appending to a file often repeats its header.
			continue
		}
		if err := r.row("line", rows.line, t.readRow()); err != nil {
			return err
		}
	}
	if err := rows.end(r); err != nil {
		return err
	}
	return r.row("line", rows.line, t.endBody())
}

func (t *table) readHeader() (err error) {
	for found := false; !found; t.columns, found = findColumns(t.rows.cells) {
		if !t.rows.next() || t.rows.line > maxTitleRows {
			return t.haltf("no header names joints' coordinates, such as nose_x and nose_y or x0 and y0")
		}
	}
	t.rows.lockSeparator()
	t.width = t.rows.filled()
	switch {
	case t.columns.fault != nil:
		err = t.columns.fault
	case t.columns.frame < 0 && t.time < 0 && t.joint >= 0:
		err = errors.New("the header has no column named frame")
	case t.joint < 0:
		t.layout, t.points, err = t.wide(t.layout)
	}
	if err != nil {
		return t.haltf("line %d: %w", t.rows.line, err)
	}
	return nil
}

func (t *table) cell(column int) string {
	if column < 0 || column >= len(t.rows.cells) {
		return ""
	}
	return strings.TrimSpace(t.rows.cells[column])
}

var videoExtensions = []string{".mp4", ".avi", ".mov", ".mkv"}

func (t *table) readRow() error {
	// A row of one or two cells is a frame in which nobody was found.
	if n := len(t.rows.cells); (n > t.width && t.rows.filled() > t.width) || (n < t.width && n > max(t.columns.frame, t.time, t.columns.source, 0)+1) {
		return fmt.Errorf("%d columns, where the header has %d", n, t.width)
	}
	if t.columns.source < 0 && t.columns.file != t.columns.frame && slices.Contains(videoExtensions, strings.ToLower(path.Ext(t.cell(t.columns.file)))) {
		t.columns.source = t.columns.file
	}
	if t.columns.source >= 0 {
		if wanted, err := t.wanted(t.cell(t.columns.source)); !wanted {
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
	return t.add(l, t.cell(t.track), &d)
}

// add puts a person in a frame. A row without any joint only says that the frame exists.
func (t *table) add(l label, track string, d *pose.Detection) error {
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

func (t *table) label() (label, error) {
	if t.columns.frame < 0 {
		if moment := t.cell(t.time); t.time < 0 || moment != t.moment {
			t.counted, t.moment = t.counted+1, moment
		}
		return label{number: max(t.counted-1, 0)}, nil
	}
	cell := t.cell(t.columns.frame)
	if _, err := parseNumber(cell); err != nil && strings.ContainsAny(cell, "0123456789.") {
		return nameLabel(cell), nil
	}
	var err error
	number := t.rows.number(t.columns.frame, &err)
	if err != nil {
		return label{}, err
	}
	return numberLabel(number)
}

// readJoint reads a row of a long table. A person ends where the frame or the track changes, or a joint comes again.
func (t *table) readJoint(l label) (err error) {
	joint := t.rows.joint(t.single, &err)
	name := t.cell(t.joint)
	place, named := pose.JointByName(name[strings.LastIndexByte(name, '.')+1:]) // MediaPipe prints PoseLandmark.NOSE.
	if number, failed := parseNumber(name); failed == nil && number >= 0 && number < 1000 {
		place = int(number)
	} else if !named {
		return err // Heels, fingers and the like.
	}
	if err != nil {
		return err
	}
	b := &t.body
	if _, again := b.joints[place]; again || l != b.frame || t.cell(t.track) != b.track {
		err = t.endBody()
	}
	b.frame, b.track, b.named, b.joints[place] = l, t.cell(t.track), named, joint
	return err
}

func (t *table) endBody() error {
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

// joint reads a joint's cells. It is missing when either coordinate has no value. It keeps the first error in *first.
func (t *rows) joint(p point, first *error) pose.Joint {
	x, y := t.number(p.x, first), t.number(p.y, first)
	if math.IsNaN(x) || math.IsNaN(y) {
		// A NaN beside a good coordinate is a fault, which validation names.
		spelled := func(column int) bool { return column < len(t.cells) && strings.EqualFold(t.cells[column], "nan") }
		if math.IsNaN(x) == math.IsNaN(y) || (!spelled(p.x) && !spelled(p.y)) {
			return pose.Joint{}
		}
	}
	if p.confidence < 0 {
		return pose.Joint{X: float32(x), Y: float32(y), Confidence: 1}
	}
	return pose.Joint{X: float32(x), Y: float32(y), Confidence: float32(t.number(p.confidence, first))}
}
