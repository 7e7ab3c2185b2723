package posefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/skelwatch/skelwatch/pose"
)

// paperColumns are a frame number, then x and y of each joint.
const paperColumns = 1 + 2*pose.Joints

// paperRow returns the column at which a row of the paper's trajectories starts, if the row is one.
func (t *rows) paperRow() (first int, ok bool) {
	for first < len(t.cells)-paperColumns && strings.TrimSpace(t.cells[first]) == "" {
		first++
	}
	return first, len(t.cells)-first >= paperColumns && t.filled()-first <= paperColumns
}

type paperRow struct {
	line      int
	frame     label
	detection pose.Detection
}

// parsePaper reads one person's file. Each row waits for the next, which shows whether its frame number is astray.
func (r *reader) parsePaper(text io.Reader) error {
	t := &r.rows
	t.reset(text)
	track := r.fileTrack()
	var waiting, next paperRow
	previous, rising := int64(-1), false
	commit := func(stray bool) error {
		if waiting.line == 0 {
			return nil
		}
		if stray {
			return r.row("line", waiting.line, fmt.Errorf("frame number %v is out of place after frame %d", waiting.frame, previous))
		}
		previous, rising = waiting.frame.number, previous >= 0 && waiting.frame.number > previous
		err := r.frame(waiting.frame)
		if err == nil {
			err = r.person(&waiting.detection)
		}
		return r.row("line", waiting.line, err)
	}
	for t.next() {
		if t.separator == 0 {
			// pandas heads unnamed columns with their numbers.
			counting := len(t.cells) == paperColumns && t.cells[1] == "1" && t.cells[2] == "2" && t.cells[paperColumns-1] == "34"
			if t.line <= maxTitleRows && (counting || !t.numeric() || t.filled() < 3 && len(t.cells) < paperColumns) {
				continue
			}
			t.lockSeparator()
		}
		next.line, next.detection.Track, next.detection.Tracked = t.line, track, true
		err := t.readPaperRow(&next)
		if err != nil {
			err = r.row("line", t.line, err)
		} else {
			here, after := waiting.frame.number, next.frame.number
			err = commit(previous >= 0 && after > previous && after-previous <= 3 && (here < previous-1 || here > after+1))
			waiting = next
		}
		if err != nil {
			return err
		}
	}
	if err := t.end(r); err != nil {
		return err
	}
	if t.separator == 0 && t.line > 2 && r.video.input.options.Format != "" {
		return r.haltf("no row is a frame number and 17 joints, as the paper's trajectories have")
	}
	return commit(rising && waiting.frame.number < previous-1)
}

func (t *rows) readPaperRow(row *paperRow) (err error) {
	first, ok := 0, len(t.cells) == paperColumns
	if !ok {
		if first, ok = t.paperRow(); !ok {
			return fmt.Errorf("%d columns: want %d, a frame number and 17 joints", t.filled(), paperColumns)
		}
	}
	for i := range row.detection.Skeleton {
		row.detection.Skeleton[i] = t.joint(point{first + 1 + 2*i, first + 2 + 2*i, -1}, &err)
	}
	frame := t.number(first, &err)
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

// WriteTrajectory writes one person's file of the paper's layout. It has no confidences: a missing joint is 0,0.
func WriteTrajectory(w io.Writer, trajectory pose.Trajectory) error {
	out := bufio.NewWriter(w)
	for i, frame := range trajectory.Frames {
		row := strconv.AppendInt(out.AvailableBuffer(), frame, 10)
		for _, j := range &trajectory.Skeletons[i] {
			if !j.Present() {
				j = pose.Joint{}
			}
			row = strconv.AppendFloat(append(row, ','), float64(j.X), 'f', -1, 32)
			row = strconv.AppendFloat(append(row, ','), float64(j.Y), 'f', -1, 32)
		}
		if _, err := out.Write(append(row, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WriteTrajectories writes a video's folder of the paper's layout, a file a person. It replaces no file.
func WriteTrajectories(folder string, trajectories []pose.Trajectory) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	for _, trajectory := range trajectories {
		name := filepath.Join(folder, fmt.Sprintf("%04d.csv", trajectory.Track))
		f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(WriteTrajectory(f, trajectory), f.Close()); err != nil {
			return err
		}
	}
	return nil
}
