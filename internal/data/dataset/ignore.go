package dataset

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/table"
)

// Ignore marks the frames that a CSV file lists, as camera, video, and first and last frame (inclusive).
func (d *Dataset) Ignore(name string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	started := false
	headed, err := table.Columns(f, []string{"camera", "video", "first", "last"}, func(cells []string, headed bool) error {
		err := d.ignoreRow(cells)
		if errors.Is(err, errNoRange) && !started && !headed {
			return nil // A title.
		}
		started = true
		return err
	})
	if err == nil && !started && !headed {
		err = errNoRange
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

var errNoRange = errors.New("want the columns camera, video, first and last, the last two being frame numbers")

func (d *Dataset) ignoreRow(cells []string) error {
	camera, name := cells[0], cells[1]
	first, firstIsFrame := table.WholeNumber(cells[2])
	last, lastIsFrame := table.WholeNumber(cells[3])
	if !firstIsFrame || !lastIsFrame {
		return errNoRange
	}
	// Spreadsheets turn 01 into 1.
	same := func(a, b string) bool { return strings.TrimLeft(a, "0") == strings.TrimLeft(b, "0") }
	i := slices.IndexFunc(
		d.Testing,
		func(v *Video) bool { return v.Mask != nil && same(v.Camera, camera) && same(v.Name, name) },
	)
	if i < 0 {
		return fmt.Errorf("camera %.40q has no video %.40q with a mask", camera, name)
	}
	v := d.Testing[i]
	if first < 0 || last < first || first >= int64(len(v.Mask)) {
		return fmt.Errorf("frames %d to %d are not a range of the %d in video %s", first, last, len(v.Mask), v.ID())
	}
	if v.Ignored == nil {
		v.Ignored = make([]bool, len(v.Mask))
	}
	for frame := first; frame <= min(last, int64(len(v.Mask))-1); frame++ {
		v.Ignored[frame] = true
	}
	return nil
}
