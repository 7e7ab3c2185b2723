package posefile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/pose"
)

// csvTable is the state of reading a CSV file.
type csvTable struct {
	*reader
	columns
	shape *tableShape
	// people has the columns of the points of each person in a row of a wide table.
	people []widePerson
	// counted numbers the frames of a table without a frame column. lastTime is the time cell of the last,
	// and counting has who is in it.
	counted  int64
	lastTime string
	counting []countedPerson
	body     longBody
}

type widePerson struct {
	name   string
	points []point
}

type countedPerson struct {
	track string
	box   pose.Box
}

// rowPlace is where a row belongs.
type rowPlace struct {
	frame       label
	track, time string
}

// longBody gathers the rows of one person of a long table.
type longBody struct {
	rowPlace
	joints map[int]pose.Joint
	named  bool
}

func (r *reader) parseCSV(text io.Reader) error {
	rows, shape := &r.rows, r.video.kind.table
	rows.Reset(text)
	rows.SkipTo(shape.firstLine)
	rows.Separator = shape.separator
	t := csvTable{reader: r, columns: shape.columns, shape: shape, body: longBody{joints: map[int]pose.Joint{}}}
	if err := t.findPeople(); err != nil {
		return r.haltf("line %d: %w", max(shape.firstLine-1, 1), err)
	}
	if t.columns.source < 0 && r.video.input.options.Source != "" && t.columns.file < 0 {
		t.columns.source = t.take
	}
	r.timing.unit = t.timeUnit
	if t.barePTS && t.time < 0 && r.video.input.options.FPS == 0 {
		r.doubt("the column pts has no known unit, so the frames are timed at %g a second: pass --fps, or name the "+
			"unit, as in pts_seconds, pts_ms or pts_ns", r.video.FPS)
	}
	for rows.Next() {
		if slices.Equal(rows.Cells, shape.header) { // Appending to a file often repeats its header.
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

// findPeople checks the header, and for a wide table finds the layout and each person's columns.
func (t *csvTable) findPeople() error {
	switch {
	case t.columns.fault != nil:
		return t.columns.fault
	case t.joint >= 0 && t.columns.frame < 0 && t.time < 0:
		return errors.New("the header has no column named frame")
	case t.joint >= 0 || t.list >= 0:
		return nil
	}
	individuals := t.shape.individuals
	if individuals == nil {
		individuals = []individual{{columns: t.columns}}
	}
	given := t.layout
	for _, each := range individuals {
		layout, points, err := each.wide(given)
		if err != nil {
			return err
		}
		if len(t.people) > 0 && *layout != *t.layout {
			return errors.New("the individuals have different joints")
		}
		t.layout = layout
		t.people = append(t.people, widePerson{each.name, points})
	}
	if given == nil {
		t.rival = t.layout.Rival()
	}
	return nil
}

var videoExtensions = []string{".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv"}

func (t *csvTable) readRow() error {
	// A row that ends after its frame or time is one in which nobody was found.
	cells, leading := len(t.rows.Cells), max(t.columns.frame, t.time, t.columns.source, 0)+1
	if t.rows.Filled() > t.shape.width || (cells < t.shape.width && cells > leading) {
		return fmt.Errorf("%d columns, where the table has %d", cells, t.shape.width)
	}
	if t.columns.source < 0 && slices.Contains(videoExtensions, strings.ToLower(path.Ext(t.rows.Cell(t.columns.file)))) {
		t.columns.source = t.columns.file
		if t.columns.frame == t.columns.file {
			t.columns.frame = -1
		}
	}
	if t.columns.source >= 0 {
		if wanted, err := t.wanted(t.rows.Cell(t.columns.source)); !wanted {
			return err
		}
	}
	place := rowPlace{track: t.rows.Cell(t.track), time: t.rows.Cell(t.time)}
	var err error
	switch place.frame, err = t.label(); {
	case err != nil:
		return err
	case t.joint >= 0:
		return t.readJoint(place)
	case t.list >= 0:
		return t.readList(place)
	}
	return t.readWide(place)
}

func (t *csvTable) readWide(place rowPlace) (err error) {
	for _, person := range t.people {
		var d pose.Detection
		t.fill(t.layout, &d.Skeleton, func(i int) pose.Joint { return t.rows.joint(person.points[i], &err) })
		if person.name != "" {
			place.track = person.name
		}
		if err == nil {
			err = t.addPerson(place, &d)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addPerson puts a person in a frame. A row without any joint only says that the frame exists.
func (t *csvTable) addPerson(place rowPlace, d *pose.Detection) error {
	if place.track != "" {
		t.setNamedTrack(d, place.track)
	}
	if t.columns.frame < 0 && t.time >= 0 && t.joint < 0 && t.comesAgain(place, &d.Skeleton) {
		place.frame.number = t.counted
		t.counted++
	}
	if err := t.watchForRestart(place.frame, d); err != nil {
		return err
	}
	if err := t.reader.frame(place.frame); err != nil {
		return err
	}
	if place.time != "" && !t.current.timed {
		t.readTime(place.time)
	}
	return t.personIfSeen(d)
}

// comesAgain reports whether a person is already in the frame of this time, and so begins the next frame.
// Without a frame column, that is the only sign of the frames within a whole second.
func (t *csvTable) comesAgain(place rowPlace, skeleton *pose.Skeleton) bool {
	seconds, err := table.ParseNumber(place.time)
	if err != nil {
		seconds, _ = table.ParseClock(place.time)
	}
	const epochMillis = 1e11
	if seconds != math.Trunc(seconds) || seconds > epochMillis || t.timeUnit > 0 && t.timeUnit < 1 {
		return false
	}
	mended := *skeleton
	mended.Mend(pose.Resolution{})
	box, _ := mended.Extent()
	x, y := box.Center()
	near := float64(max(box.Width(), box.Height())) / 3
	again := slices.ContainsFunc(t.counting, func(other countedPerson) bool {
		otherX, otherY := other.box.Center()
		return other.track == place.track && (place.track != "" || math.Hypot(float64(x-otherX), float64(y-otherY)) <= near)
	})
	if again || len(t.counting) == pose.MaxDetections {
		t.counting = t.counting[:0]
	}
	t.counting = append(t.counting, countedPerson{place.track, box})
	return again
}

func (t *csvTable) label() (label, error) {
	if t.columns.frame < 0 {
		cell := t.rows.Cell(t.time)
		if t.current != nil && t.current.timed && cell != "" && !strings.ContainsAny(cell, "0123456789") {
			return label{}, fmt.Errorf("%.40q is not a time", cell) // such as a row of totals
		}
		if t.time < 0 || cell != t.lastTime {
			t.counted++
			t.lastTime = cell
			t.counting = t.counting[:0]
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
func (t *csvTable) readJoint(place rowPlace) (err error) {
	joint := t.rows.joint(t.single, &err)
	name := t.rows.Cell(t.joint)
	index, named := pose.JointByName(name[strings.LastIndexByte(name, '.')+1:]) // MediaPipe prints PoseLandmark.NOSE.
	if number, failed := table.ParseNumber(name); failed == nil && number >= 0 && number < 1000 {
		index = int(number)
	} else if !named {
		return err // Heels, fingers and the like.
	}
	if err != nil {
		return err
	}
	b := &t.body
	if _, again := b.joints[index]; again || place.frame != b.frame || place.track != b.track {
		err = t.endBody()
	}
	b.rowPlace = place
	b.named = named
	b.joints[index] = joint
	return err
}

func (t *csvTable) endBody() error {
	b := &t.body
	if len(b.joints) == 0 {
		return nil
	}
	defer clear(b.joints)
	size := 0
	for index := range b.joints {
		size = max(size, index+1)
	}
	if b.named {
		t.layout, t.rival = &pose.Layouts[0], nil
	}
	if t.layout != nil {
		size = max(size, t.layout.Size) // Missing joints may have no row.
	}
	layout, err := t.layoutOf(size)
	if err != nil {
		return err
	}
	var d pose.Detection
	t.fill(layout, &d.Skeleton, func(i int) pose.Joint { return b.joints[i] })
	return t.addPerson(b.rowPlace, &d)
}
