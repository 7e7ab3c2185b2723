package posefile

import (
	"errors"
	"fmt"
	"math"
	"slices"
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
	// quiet readers warn of nothing, since they see only the start of a video that will be read again.
	quiet bool

	layout *pose.Layout
	// rival is the other layout with as many points, until the survey has chosen. rivalSkeleton is the last person in it.
	rival         *pose.Layout
	rivalSkeleton pose.Skeleton
	timing        timing
	restarts      restartWatch
	source        *string
	names         map[string]int64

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
	r := &reader{video: v, names: map[string]int64{}}
	r.order = order{yield: yield, index: map[label]*heldFrame{}, holdLimit: maxHeld, stride: 1}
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
		if err := r.parseFile(); err != nil {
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
	if r.released == 0 && len(r.video.files) > 0 && len(r.video.input.Videos) == 1 {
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
	r.faultRun++
	if r.faultRun >= maxFaultRun && !r.video.Live() {
		if r.good == 0 && len(r.faults) > 0 {
			return halt{r.faults[0]}
		}
		return halt{fmt.Errorf("%w; so are the %d rows before it", err, maxFaultRun-1)}
	}
	r.fault(err)
	return nil
}

func (r *reader) fault(err error) {
	r.faulty++
	switch {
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
		r.layout, r.rival = &layout, layout.Rival()
	}
	if r.layout.Size != points {
		return nil, fmt.Errorf("%d joints, where the layout (%s) has %d", points, r.layout.Name, r.layout.Size)
	}
	return r.layout, nil
}

// jointStrides are the numbers that a joint may take in a flat list, likeliest first.
var jointStrides = []int{3, 4, 2}

// jointStride is how many numbers each joint takes in a flat list of this length, or 0 if no layout fits it.
func jointStride(length int, layout *pose.Layout) int {
	for _, stride := range jointStrides {
		if layout != nil && length == stride*layout.Size {
			return stride
		}
		if layout == nil && length%stride == 0 && slices.ContainsFunc(pose.Layouts, func(known pose.Layout) bool {
			return known.Size == length/stride
		}) {
			return stride
		}
	}
	return 0
}

// fill is layout.Fill, and also reads the points in the rival layout.
func (r *reader) fill(layout *pose.Layout, skeleton *pose.Skeleton, point func(i int) pose.Joint) {
	layout.Fill(skeleton, point)
	if r.rival != nil {
		r.rival.Fill(&r.rivalSkeleton, point)
	}
}

// person adds d to the current frame.
func (r *reader) person(d *pose.Detection) error { return r.add(d, defaultFloor) }

// personIfSeen is person for formats that pad their frames with people who have no position.
func (r *reader) personIfSeen(d *pose.Detection) error {
	if !slices.ContainsFunc(d.Skeleton[:], func(j pose.Joint) bool { return j.X < 0 || j.X > 0 || j.Y < 0 || j.Y > 0 }) {
		return nil
	}
	return r.person(d)
}

// add is person with the confidence below which a joint is missing, unless the options give one.
func (r *reader) add(d *pose.Detection, floor float32) error {
	options := &r.video.input.options
	if options.MinConfidence != nil {
		floor = *options.MinConfidence
	}
	normalise(&d.Skeleton, floor, options.Axes == "yx")
	if r.rival != nil {
		normalise(&r.rivalSkeleton, floor, options.Axes == "yx")
		if err := (&pose.Detection{Skeleton: r.rivalSkeleton}).Validate(); err != nil {
			return err
		}
	}
	if err := d.Validate(); err != nil {
		return err
	}
	return r.hold(d)
}

// normalise puts x first, and turns each estimator's way of marking a missing joint into ours.
func normalise(skeleton *pose.Skeleton, floor float32, swap bool) {
	for i := range skeleton {
		j := &skeleton[i]
		switch {
		case j.Confidence <= 0 || j.Confidence < floor:
			*j = pose.Missing(j.Confidence)
		case j.Confidence > 1 && j.Confidence <= math.MaxFloat32:
			j.Confidence = 1
		}
		if swap {
			j.X, j.Y = j.Y, j.X
		}
	}
	skeleton.Mend(pose.Resolution{})
}

// setTrack reads an id that is a number. Negative ones, and DeepStream's 2^64-1, stand for no id.
func setTrack(d *pose.Detection, id float64) {
	d.Tracked = id >= 0 && id < math.MaxInt64 && id == math.Trunc(id)
	if d.Tracked {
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
