package posefile

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/skelwatch/skelwatch/pose"
)

// paperColumns are a frame number, then x and y of each joint.
const paperColumns = 1 + 2*pose.Joints

// paperRow returns the column at which a row of the paper's trajectories starts, if the row is one.
func (t *rows) paperRow() (first int, ok bool) {
	for first < len(t.Cells)-paperColumns && strings.TrimSpace(t.Cells[first]) == "" {
		first++
	}
	return first, len(t.Cells)-first >= paperColumns && t.Filled()-first <= paperColumns
}

type paperRow struct {
	line      int
	frame     label
	detection pose.Detection
}

// parsePaper reads one person's file. Each row waits for the next, which shows whether its frame number is astray.
func (r *reader) parsePaper(text io.Reader) error {
	t := &r.rows
	t.Reset(text)
	track := r.fileTrack()
	var waiting, next paperRow
	previous, rising := int64(-1), false
	commit := func(stray bool) error {
		if waiting.line == 0 {
			return nil
		}
		if stray {
			return r.row(
				"line",
				waiting.line,
				fmt.Errorf("frame number %v is out of place after frame %d", waiting.frame, previous),
			)
		}
		rising = previous >= 0 && waiting.frame.number > previous
		previous = waiting.frame.number
		err := r.frame(waiting.frame)
		if err == nil {
			err = r.person(&waiting.detection)
		}
		return r.row("line", waiting.line, err)
	}
	for t.Next() {
		if t.Separator == 0 && t.isAbovePaperRows() {
			continue
		}
		if t.Separator == 0 {
			t.LockSeparator()
		}
		next.line = t.Line
		next.detection.Track, next.detection.Tracked = track, true
		err := t.readPaperRow(&next)
		if err != nil {
			err = r.row("line", t.Line, err)
		} else {
			err = commit(isStray(previous, waiting.frame.number, next.frame.number))
			waiting = next
		}
		if err != nil {
			return err
		}
	}
	if err := t.end(r); err != nil {
		return err
	}
	if t.Separator == 0 && t.Line > 2 && r.video.input.options.Format != "" {
		return r.haltf("no row is a frame number and 17 joints, as the paper's trajectories have")
	}
	return commit(rising && waiting.frame.number < previous-1)
}

// isAbovePaperRows reports whether the row is a title or a header.
func (t *rows) isAbovePaperRows() bool {
	short := t.Filled() < 3 && len(t.Cells) < paperColumns
	return t.Line <= maxTitleRows && (t.countsColumns() || !t.Numeric() || short)
}

// isStray reports whether a frame number lies well outside those of its neighbours, which follow each other closely.
func isStray(before, number, after int64) bool {
	return before >= 0 && after > before && after-before <= 3 && (number < before-1 || number > after+1)
}

func (t *rows) readPaperRow(row *paperRow) (err error) {
	first, ok := 0, len(t.Cells) == paperColumns
	if !ok {
		if first, ok = t.paperRow(); !ok {
			return fmt.Errorf("%d columns: want %d, a frame number and 17 joints", t.Filled(), paperColumns)
		}
	}
	for i := range row.detection.Skeleton {
		row.detection.Skeleton[i] = t.joint(point{first + 1 + 2*i, first + 2 + 2*i, -1}, &err)
	}
	frame := t.Number(first, &err)
	if err == nil {
		row.frame, err = numberLabel(frame)
	}
	return err
}

// fileTrack is the number in the file's name or, where that does not tell people apart, a new id.
func (r *reader) fileTrack() int64 {
	l := r.file.label
	number := strconv.FormatInt(l.number, 10)
	if _, taken := r.names[number]; l.stamp || taken {
		number, l.number = r.file.Path, firstNamedTrack+int64(len(r.names))
	}
	r.names[number] = l.number
	return l.number
}
