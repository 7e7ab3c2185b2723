package posefile

import (
	"math"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// The columns of a table without a header are told from its first sampleRows.
	sampleRows = 40
	// maxLeading columns may come before the joints: the video, the frame and the person.
	maxLeading = 3
	// A real body's intake.MeanBone is below this share of its diagonal.
	plausibleMeanBone = 0.3
)

// sample is the first rows of a table without a header.
type sample [][]string

// headerlessShape finds the one run of columns in the next rows that makes bodies. It returns nil if there is none.
func (t *rows) headerlessShape(given *pose.Layout) *tableShape {
	shape := &tableShape{columns: noColumns, separator: t.Separator}
	var rows sample
	for len(rows) < sampleRows && t.Next() {
		if t.cellIndex("x") >= 0 { // The rows so far were part of a header.
			return nil
		}
		if len(rows) == 0 && t.countsColumns() {
			continue
		}
		if len(rows) == 0 {
			shape.firstLine = t.Line
		}
		shape.width = max(shape.width, t.Filled())
		rows = append(rows, slices.Clone(t.Cells))
	}
	layouts := pose.Layouts
	if given != nil {
		layouts = []pose.Layout{*given}
	}
	for trailing := range 2 { // A class often comes last.
		for _, stride := range jointStrides {
			for i := range layouts {
				leading := shape.width - trailing - stride*layouts[i].Size
				if leading >= 0 && leading <= maxLeading && rows.fit(&shape.columns, &layouts[i], leading, stride) {
					return shape
				}
			}
		}
	}
	return nil
}

// countsColumns reports whether the row is 0, 1, 2 and so on, with which pandas heads unnamed columns.
func (t *rows) countsColumns() bool {
	first := 0
	if t.Cell(0) == "" {
		first = 1
	}
	for i := first; i < t.Filled(); i++ {
		if number, whole := table.WholeNumber(t.Cell(i)); !whole || number != int64(i-first) {
			return false
		}
	}
	return t.Filled() > maxLeading
}

// fit reports whether the rows hold a layout's points of stride numbers each, after so many leading columns.
// If so, it sets c.
func (s sample) fit(c *columns, layout *pose.Layout, leading, stride int) bool {
	found := noColumns
	found.numbered = map[int]point{}
	for i := range layout.Size {
		x := leading + i*stride
		p := point{x, x + 1, -1}
		if stride > 2 {
			p.confidence = x + stride - 1
		}
		found.numbered[i] = p
	}
	if !s.makesBodies(layout, found.numbered) || !s.nameLeading(&found, leading, stride > 2) {
		return false
	}
	*c = found
	return true
}

func (s sample) makesBodies(layout *pose.Layout, points map[int]point) bool {
	var bodies, plausible int
	for _, cells := range s {
		row := rows{table.Rows{Cells: cells}}
		var err error
		var body pose.Skeleton
		confident := true
		layout.Fill(&body, func(i int) pose.Joint {
			joint := row.joint(points[i], &err)
			confident = confident && !isOddConfidence(joint.Confidence)
			return joint
		})
		body.Mend(pose.Resolution{})
		if bone := intake.MeanBone(&body); bone > 0 {
			bodies++
			box, _ := body.Extent()
			diagonal := math.Hypot(float64(box.Width()), float64(box.Height()))
			if err == nil && confident && float64(bone) < plausibleMeanBone*diagonal {
				plausible++
			}
		}
	}
	return 2*plausible > bodies
}

// nameLeading tells what the columns before the joints are, and reports whether they can be such.
// With confidences, the joints' place is sure enough for a first column of fractions to be times.
func (s sample) nameLeading(c *columns, leading int, mayBeTimes bool) bool {
	mostValues := 0
	var others []int
	for column := range leading {
		values, fractional, numbered := s.describe(column)
		switch {
		case fractional && (column > 0 || !mayBeTimes):
			return false
		case fractional:
			c.time = column
		case numbered && values > mostValues && values > len(s)/sampleRows:
			if c.frame >= 0 {
				others = append(others, c.frame)
			}
			c.frame, mostValues = column, values
		default:
			others = append(others, column)
		}
	}
	if c.time >= 0 && c.frame >= 0 && mostValues*2 < len(s) {
		others = append(others, c.frame)
		c.frame = -1
	}
	slices.Sort(others)
	for _, column := range others {
		switch _, err := table.ParseNumber(s[0][min(column, len(s[0])-1)]); {
		case c.frame < 0 && c.time < 0:
			c.take = column
		case err != nil && column < c.frame, len(others) > 1 && column == others[0]:
			c.source = column
		default:
			c.track = column
		}
	}
	return true
}

// describe counts a column's different values, and says whether any is a fraction and whether most have digits.
func (s sample) describe(column int) (values int, fractional, numbered bool) {
	seen := map[string]bool{}
	withDigits := 0
	for _, cells := range s {
		if column >= len(cells) {
			continue
		}
		cell := cells[column]
		seen[cell] = true
		number, err := table.ParseNumber(cell)
		fractional = fractional || err == nil && !math.IsNaN(number) && number != math.Trunc(number)
		if strings.ContainsAny(cell, "0123456789") {
			withDigits++
		}
	}
	return len(seen), fractional, 2*withDigits > len(s)
}
