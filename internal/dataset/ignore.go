package dataset

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/skelwatch/skelwatch/internal/posefile"
)

var ignoreColumns = []string{"camera", "video", "first", "last"}

// Ignore marks the frames that a CSV file lists, as camera, video, and first and last frame (inclusive).
func (d *Dataset) Ignore(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	columns, started := []int{0, 1, 2, 3}, false
	err = posefile.EachRow(f, func(cells []string) error {
		header := make([]int, len(ignoreColumns))
		for i, want := range ignoreColumns {
			header[i] = slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, want) })
		}
		if !slices.Contains(header, -1) {
			columns, started = header, true
			return nil
		}
		err := d.ignoreRow(cells, columns)
		if errors.Is(err, errNoRange) && !started {
			return nil // A title.
		}
		started = true
		return err
	})
	if err == nil && !started {
		err = errNoRange
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

var errNoRange = errors.New("want the columns camera, video, first and last, the last two being frame numbers")

func (d *Dataset) ignoreRow(cells []string, columns []int) error {
	if len(cells) <= slices.Max(columns) {
		return errNoRange
	}
	camera, name := cells[columns[0]], cells[columns[1]]
	first, firstIsFrame := frameNumber(cells[columns[2]])
	last, lastIsFrame := frameNumber(cells[columns[3]])
	if !firstIsFrame || !lastIsFrame {
		return errNoRange
	}
	// Spreadsheets turn 01 into 1.
	same := func(a, b string) bool { return strings.TrimLeft(a, "0") == strings.TrimLeft(b, "0") }
	i := slices.IndexFunc(d.Testing, func(v *Video) bool { return v.Mask != nil && same(v.Camera, camera) && same(v.Name, name) })
	if i < 0 {
		return fmt.Errorf("camera %.40q has no video %.40q with a mask", camera, name)
	}
	v := d.Testing[i]
	if first < 0 || last < first || first >= len(v.Mask) {
		return fmt.Errorf("frames %d to %d are not a range of the %d in video %s", first, last, len(v.Mask), v.ID())
	}
	if v.Ignored == nil {
		v.Ignored = make([]bool, len(v.Mask))
	}
	for frame := first; frame <= min(last, len(v.Mask)-1); frame++ {
		v.Ignored[frame] = true
	}
	return nil
}

// frameNumber also takes a whole number written as 75.0 or 7.5e+01, as NumPy and pandas do.
func frameNumber(cell string) (int, bool) {
	number, err := strconv.ParseFloat(cell, 64)
	return int(number), err == nil && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
}
