package posefile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/pose"
)

// maxTitleRows may stand above a table's header or first row.
const maxTitleRows = 30

// rows is a table of joints.
type rows struct{ table.Rows }

// end returns the error that stopped the rows, if any.
func (t *rows) end(r *reader) error {
	if err := t.Err(); err != nil {
		return r.haltf("%w", err)
	}
	return nil
}

// joint reads a joint's cells. It is missing when either coordinate has no value. It keeps the first error in *first.
func (t *rows) joint(p point, first *error) pose.Joint {
	x, y := t.Number(p.x, first), t.Number(p.y, first)
	if math.IsNaN(x) || math.IsNaN(y) {
		return pose.Joint{}
	}
	if p.confidence < 0 {
		return pose.Joint{X: float32(x), Y: float32(y), Confidence: 1}
	}
	return pose.Joint{X: float32(x), Y: float32(y), Confidence: float32(t.Number(p.confidence, first))}
}

// tableShape is how the rows of a CSV file are to be read.
type tableShape struct {
	columns
	// individuals has the columns of each person, where a row holds several.
	individuals []individual
	separator   byte
	// header is the last line before the rows, if it names the columns. width is the number of columns.
	header []string
	width  int
	// firstLine is the first that may be a row.
	firstLine int
}

type individual struct {
	name string
	columns
}

var (
	trackFileName = regexp.MustCompile(`(?i)^(person|track|id)?[-_ ]?\d+$`)
	jsonStart     = regexp.MustCompile(`^(\{|\[\s*([{\[]|$))`)
)

// tableKind recognises a table by its header or its first rows of numbers. With onlyCSV, it tries no other format.
func tableKind(head []byte, whole bool, name string, layout *pose.Layout, onlyCSV bool) (kind, error) {
	if !whole {
		head = head[:bytes.LastIndexAny(head, "\r\n")+1]
	}
	var t rows
	t.Reset(bytes.NewReader(head))
	cause := errors.New("it has no header that names joints' coordinates, such as nose_x and nose_y")
	for t.Next() && t.Line <= maxTitleRows {
		if jsonStart.MatchString(strings.TrimSpace(t.Text())) {
			return kind{}, fmt.Errorf("%w: line %d looks like JSON, but other text comes before it", errUnknownFormat, t.Line)
		}
		if t.Numeric() {
			k, err := t.numericKind(head, layout, onlyCSV)
			if err == nil {
				return k, nil
			}
			cause = err
			continue
		}
		shape := t.headedShape(head)
		switch {
		case shape == nil && t.cellIndex("x") >= 0 && t.cellIndex("y") >= 0 && t.Filled() >= 2*pose.MinNamedJoints:
			// The rows below must not be taken for a table without a header, whose columns are in a set order.
			return kind{}, fmt.Errorf("%w: line %d has x and y without their joints: make the header one row, "+
				"such as nose_x,nose_y", errUnknownFormat, t.Line)
		case shape == nil:
		case !onlyCSV && shape.individuals == nil && shape.inPaperOrder() && trackFileName.MatchString(stem(name)):
			return kind{format: paperFormat}, nil
		default:
			return kind{format: csvFormat, table: shape, timed: shape.time >= 0}, nil
		}
	}
	return kind{}, fmt.Errorf("%w: %w", errUnknownFormat, cause)
}

// rowsFrom returns a second reading of a table's start, whose next row is the current one of t.
func (t *rows) rowsFrom(head []byte) *rows {
	again := new(rows)
	again.Reset(bytes.NewReader(head))
	again.SkipTo(t.Line)
	again.Separator = t.OwnSeparator()
	return again
}

// headedShape reads the current row as a header, or as the first of DeepLabCut's. It returns nil if it is neither.
func (t *rows) headedShape(head []byte) *tableShape {
	if index := t.cellIndex("scorer"); index >= 0 {
		if shape := t.rowsFrom(head).deepLabCutShape(index); shape != nil {
			return shape
		}
	}
	found, ok := findColumns(t.Cells)
	if !ok || found.list >= 0 && !t.rowsFrom(head).hasList(found.list) {
		return nil
	}
	return t.shapeBelow(found)
}

// cellIndex is the first column of the row that holds a word, in any letter case, or -1.
func (t *rows) cellIndex(word string) int {
	return slices.IndexFunc(t.Cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), word) })
}

// shapeBelow is the shape of the rows under the current one, which is their header.
func (t *rows) shapeBelow(found columns) *tableShape {
	return &tableShape{
		columns: found, separator: t.OwnSeparator(), header: slices.Clone(t.Cells), width: t.Filled(),
		firstLine: t.Line + 1,
	}
}

// hasList reports whether a column holds a list in any row.
func (t *rows) hasList(column int) bool {
	for t.Next() {
		if strings.ContainsAny(t.Cell(column), "[(") {
			return true
		}
	}
	return false
}

// numericKind recognises a table whose current row is numbers, with no header above it.
func (t *rows) numericKind(head []byte, layout *pose.Layout, onlyCSV bool) (kind, error) {
	if _, ok := t.paperRow(); ok && !onlyCSV && (layout == nil || layout.Name == pose.Layouts[0].Name) {
		return kind{format: paperFormat}, nil
	}
	const fewestYOLOColumns = ultralyticsBox + 2*pose.MinNamedJoints
	mayBeYOLO := t.OwnSeparator() == ' ' && !onlyCSV
	_, extra := ultralyticsShape(t.Filled(), layout)
	if !mayBeYOLO || extra < 0 || extra > 2 {
		if shape := t.rowsFrom(head).headerlessShape(layout); shape != nil {
			return kind{format: csvFormat, table: shape, timed: shape.time >= 0}, nil
		}
	}
	switch {
	case mayBeYOLO && t.Filled() >= fewestYOLOColumns:
		return kind{format: ultralyticsFormat, oneFrame: true}, nil
	case mayBeYOLO && t.Filled() >= ultralyticsBox && t.Filled() <= ultralyticsBox+2:
		return kind{}, fmt.Errorf("line %d looks like a YOLO box without joints: run a pose model", t.Line)
	}
	return kind{}, fmt.Errorf("line %d has %d numbers that make no skeleton of a known layout, and no header above "+
		"names joints: add one such as frame,nose_x,nose_y,…, or name the joints with --layout", t.Line, t.Filled())
}
