package posefile

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/skelwatch/skelwatch/internal/data/table"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// namedFaults is how many faulty rows of a video are named. The rest are counted.
	namedFaults = 10
	// maxFaultRun faulty rows in a row mean that the file is not what it was taken for.
	maxFaultRun = 100
	// firstNamedTrack is the id of the first person whom a file calls by a name instead of a number.
	firstNamedTrack = 1_000_000
)

// reader is one pass over a video. A parser calls frame and then person for each row of a file, and gives
// the outcome to row.
type reader struct {
	video *Video
	file  *File
	order
	survey survey
	// lenient readers note what the survey would refuse, and go on.
	lenient bool

	layout *pose.Layout
	source *string
	names  map[string]int64

	good, faulty, faultRun int
	// faults wait here until the file as a whole has proved readable.
	faults []error

	json jsonState
	rows rows
}

// halt is an error that ends the pass. Any other error of a row only leaves that row out.
type halt struct{ error }

func (h halt) Unwrap() error { return h.error }

// errEnough ends a pass whose consumer wants no more.
var errEnough = errors.New("no more frames wanted")

func newReader(v *Video, yield func(pose.Frame) bool) *reader {
	r := &reader{video: v, order: order{yield: yield, index: map[label]*heldFrame{}}, names: map[string]int64{}}
	for _, layout := range []*pose.Layout{&v.kind.header.layout, &v.input.options.Layout} {
		if layout.Size > 0 {
			r.layout = layout
		}
	}
	return r
}

func (r *reader) read() error {
	err := r.readFiles()
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func (r *reader) readFiles() error {
	for _, r.file = range r.video.files {
		if err := r.file.withText(r.parse); err != nil {
			return err
		}
	}
	if source := r.video.input.options.Source; source != "" && r.source == nil {
		return fmt.Errorf("%s: no stream in it is called %q, as --source has it", r.video.place(), source)
	}
	// Among other videos, one whose only row is faulty is one faulty row.
	if r.faulty > 0 && r.good == 0 && len(r.faults) > 0 && (r.faulty > 1 || len(r.video.input.Videos) == 1) {
		return r.faults[0]
	}
	if r.faulty > namedFaults && r.faulty > r.good/4 && len(r.faults) > 0 {
		return fmt.Errorf("%w; %d of %d rows are faulty", r.faults[0], r.faulty, r.faulty+r.good)
	}
	if err := r.release(); err != nil {
		return err
	}
	if r.yielded == 0 && len(r.video.files) > 0 && len(r.video.input.Videos) == 1 {
		return fmt.Errorf("%s: %w", r.video.place(), errEmpty)
	}
	if r.faulty > namedFaults && !r.video.Live() {
		r.video.warn(fmt.Errorf("%s: %d faulty rows in all were left out", r.video.place(), r.faulty))
	}
	return nil
}

// row takes the outcome of the nth line or entry of the file, and returns an error if the pass must end.
func (r *reader) row(unit string, n int, err error) error {
	if err == nil {
		r.faultRun = 0
		return nil
	}
	if h, ok := errors.AsType[halt](err); ok {
		return h
	}
	err = fmt.Errorf("%s: %s %d: %w", r.file.Name, unit, n, err)
	if r.faultRun++; r.faultRun >= maxFaultRun && !r.video.Live() {
		if r.good == 0 && len(r.faults) > 0 {
			return halt{r.faults[0]}
		}
		return halt{fmt.Errorf("%w; so are the %d rows before it", err, maxFaultRun-1)}
	}
	r.fault(err)
	return nil
}

func (r *reader) fault(err error) {
	switch r.faulty++; {
	case r.video.Live():
		r.video.warn(fmt.Errorf("%w; left out", err))
	case r.faulty <= namedFaults:
		r.faults = append(r.faults, err)
	}
}

func (r *reader) reportFaults() {
	for _, err := range r.faults {
		r.video.warn(fmt.Errorf("%w; left out", err))
	}
	r.faults = nil
}

// haltf ends the pass for a cause that lies in the whole file.
func (r *reader) haltf(format string, arguments ...any) error {
	return halt{fmt.Errorf("%s: %w", r.file.Name, fmt.Errorf(format, arguments...))}
}

// layoutOf returns the layout of a person with so many points. A video keeps to one layout.
func (r *reader) layoutOf(points int) (*pose.Layout, error) {
	if r.layout == nil {
		layout, err := pose.LayoutBySize(points)
		if err != nil {
			return nil, fmt.Errorf("%w: give their names with --layout", err)
		}
		r.layout = &layout
	}
	if r.layout.Size != points {
		return nil, fmt.Errorf("%d joints, where the layout (%s) has %d", points, r.layout.Name, r.layout.Size)
	}
	return r.layout, nil
}

// person adds d to the current frame, once each estimator's way of marking a missing joint is turned into ours.
func (r *reader) person(d *pose.Detection) error { return r.add(d, false) }

// add is person for any skeleton. In one of our own, the confidence alone tells what is missing.
func (r *reader) add(d *pose.Detection, own bool) error {
	options, floor := &r.video.input.options, float32(defaultFloor)
	if options.MinConfidence != nil {
		floor = *options.MinConfidence
	} else if own {
		floor = 0
	}
	swap := options.Axes == "yx"
	for i := range d.Skeleton {
		j := &d.Skeleton[i]
		switch {
		case j.Confidence <= 0, j.Confidence < floor, isNaN(j.X) && isNaN(j.Y), j.X == 0 && j.Y == 0 && !own:
			*j = pose.Joint{}
		case j.Confidence > 1 && j.Confidence <= math.MaxFloat32, isNaN(j.Confidence) && !own:
			j.Confidence = 1
		}
		if swap {
			j.X, j.Y = j.Y, j.X
		}
	}
	if err := d.Validate(); err != nil {
		return err
	}
	return r.hold(d)
}

func isNaN(v float32) bool { return math.IsNaN(float64(v)) }

// setTrack reads an id that is a number. Negative ones, and DeepStream's 2^64-1, stand for no id.
func setTrack(d *pose.Detection, id float64) {
	if d.Tracked = id >= 0 && id < math.MaxInt64 && id == math.Trunc(id); d.Tracked {
		d.Track = int64(id)
	}
}

// setNamedTrack reads an id that is text.
func (r *reader) setNamedTrack(d *pose.Detection, name string) {
	if id, err := table.ParseNumber(name); err == nil {
		setTrack(d, id)
		return
	}
	if _, known := r.names[name]; !known {
		name = strings.Clone(name)
		track := firstNamedTrack + int64(len(r.names))
		r.names[name] = track
		r.video.trackNames.Store(track, name)
	}
	d.Track, d.Tracked = r.names[name], true
}

// wanted reports whether to read a row that belongs to the named stream of a file.
func (r *reader) wanted(source string) (bool, error) {
	if chosen := r.video.input.options.Source; chosen != "" && source != chosen {
		return false, nil
	}
	if r.source == nil {
		r.source = new(strings.Clone(source))
	}
	if *r.source != source {
		return false, r.haltf("it mixes several streams, such as %q and %q: choose one with --source", *r.source, source)
	}
	return true, nil
}
