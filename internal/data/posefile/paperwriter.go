package posefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/skelwatch/skelwatch/pose"
)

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

// unsafeInPath is what would make a name more than one folder, or a hidden one.
var unsafeInPath = regexp.MustCompile(`^[._]|[/\\%[:cntrl:]]`)

// FolderName percent-encodes as little of a name as it can. Reading undoes it for a camera or a class.
func FolderName(name string) string {
	return unsafeInPath.ReplaceAllStringFunc(name, func(char string) string { return fmt.Sprintf("%%%02X", char) })
}
