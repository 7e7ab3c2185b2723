package posefile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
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
		// A NaN beside a good coordinate is a fault, which validation names.
		spelled := func(column int) bool { return column < len(t.Cells) && strings.EqualFold(t.Cells[column], "nan") }
		if math.IsNaN(x) == math.IsNaN(y) || (!spelled(p.x) && !spelled(p.y)) {
			return pose.Joint{}
		}
	}
	if p.confidence < 0 {
		return pose.Joint{X: float32(x), Y: float32(y), Confidence: 1}
	}
	return pose.Joint{X: float32(x), Y: float32(y), Confidence: float32(t.Number(p.confidence, first))}
}

var (
	trackFileName = regexp.MustCompile(`(?i)^(person|track|id)?[-_ ]?\d+$`)
	jsonStart     = regexp.MustCompile(`^(\{|\[\s*([{\[]|$))`)
)

// tableFormat recognises a table by its header or its first rows of numbers.
func tableFormat(head []byte, whole bool, name string) (*format, error) {
	if !whole {
		head = head[:bytes.LastIndexAny(head, "\r\n")+1]
	}
	var t rows
	t.Reset(bytes.NewReader(head))
	cause := errors.New("it has no header that names joints' coordinates, such as nose_x and nose_y")
	for t.Next() && t.Line <= maxTitleRows {
		if text := strings.TrimSpace(t.Text()); jsonStart.MatchString(text) {
			return nil, fmt.Errorf("%w: line %d looks like JSON, but other text comes before it", errUnknownFormat, t.Line)
		}
		if !t.Numeric() {
			if c, ok := findColumns(t.Cells); ok && c.inPaperOrder() && trackFileName.MatchString(stem(name)) {
				return paperFormat, nil
			} else if ok {
				return csvFormat, nil
			}
			continue
		}
		if _, ok := t.paperRow(); ok {
			return paperFormat, nil
		}
		if t.LockSeparator(); t.Separator == ' ' && t.Filled() >= ultralyticsBox+2*6 {
			return ultralyticsFormat, nil
		}
		cause = fmt.Errorf("line %d has %d numbers, where the paper's trajectories have %d (a frame number and 17 joints), and no header names the columns", t.Line, t.Filled(), paperColumns)
		if t.Separator == ' ' && t.Filled() >= ultralyticsBox && t.Filled() <= ultralyticsBox+2 {
			cause = fmt.Errorf("line %d looks like a YOLO box without joints: run a pose model", t.Line)
		}
		t.Separator = 0
	}
	return nil, fmt.Errorf("%w: %w", errUnknownFormat, cause)
}
