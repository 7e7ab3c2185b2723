package posefile

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/pose"
)

// ultralyticsBox is the number of columns before the joints: the class and the box.
const ultralyticsBox = 5

// yoloPerson is a line of YOLO's save_txt.
type yoloPerson struct {
	pose.Detection
	box  pose.Box
	line int
}

// parseUltralytics reads one frame's file of YOLO's save_txt, a line a person.
func (r *reader) parseUltralytics(text io.Reader) error {
	people, repeats, err := r.ultralyticsPeople(text)
	if err != nil {
		return err
	}
	if len(r.video.files) == 1 && looksAppended(people) {
		r.fault(fmt.Errorf("%s: it holds the same people several times over, so several frames were appended to one "+
			"file and their boundaries are lost: save a file a frame", r.file.Name))
		return nil
	}
	if repeats > 0 {
		r.fault(fmt.Errorf("%s: %d of its lines repeat an earlier one, as when a second run is appended to the file",
			r.file.Name, repeats))
	}
	if err := r.frame(r.file.label); err != nil {
		return r.row("line", 1, err)
	}
	for i := range people {
		if err := r.row("line", people[i].line, r.person(&people[i].Detection)); err != nil {
			return err
		}
	}
	return nil
}

// ultralyticsPeople reads the lines, and counts those that it leaves out because they repeat another.
func (r *reader) ultralyticsPeople(text io.Reader) (people []yoloPerson, repeats int, err error) {
	t := &r.rows
	t.Reset(text)
	t.Separator = ' '
	for t.Next() {
		person := yoloPerson{line: t.Line}
		if person.box, err = r.ultralyticsRow(&person.Detection); err != nil {
			if err := r.row("line", t.Line, err); err != nil {
				return nil, 0, err
			}
			continue
		}
		switch {
		case len(people) == pose.MaxDetections:
			return nil, 0, r.haltf("more than %d people in one frame, which is the limit", pose.MaxDetections)
		case slices.ContainsFunc(people, func(other yoloPerson) bool { return other.Skeleton == person.Skeleton }):
			repeats++
		default:
			people = append(people, person)
		}
	}
	return people, repeats, t.end(r)
}

// looksAppended reports whether the people of a file are in it more than twice each. Twice is ordinary: YOLO26
// has no non-maximum suppression, and the tracker makes one person of its near-duplicates.
func looksAppended(people []yoloPerson) bool {
	const sameBox = 0.8
	again := 0
	for i, person := range people {
		// Programs that write a placeholder box give everybody the same.
		if slices.ContainsFunc(people[:i], func(other yoloPerson) bool {
			return other.box != person.box && other.box.Overlap(person.box) > sameBox
		}) {
			again++
		}
	}
	return again >= 3 && 2*again > len(people)
}

// ultralyticsShape tells, for a line of so many columns, the numbers of each joint and those after the joints.
func ultralyticsShape(columns int, layout *pose.Layout) (stride, extra int) {
	size, values := cmp.Or(layout, &pose.Layouts[0]).Size, columns-ultralyticsBox
	stride = 3
	if values < 3*size {
		stride = 2
	}
	return stride, values - stride*size
}

// ultralyticsRow reads class, box, joints, and then perhaps the box's confidence and perhaps a track id.
func (r *reader) ultralyticsRow(d *pose.Detection) (box pose.Box, err error) {
	t := &r.rows
	size := cmp.Or(r.layout, &pose.Layouts[0]).Size
	stride, extra := ultralyticsShape(t.Filled(), r.layout)
	if extra < 0 || extra > 2 {
		return box, fmt.Errorf("%d columns do not hold a class, a box and %d joints; name other joints with --layout",
			t.Filled(), size)
	}
	layout, err := r.layoutOf(size)
	if err != nil {
		return box, err
	}
	layout.Fill(&d.Skeleton, func(i int) pose.Joint {
		p := point{ultralyticsBox + stride*i, ultralyticsBox + stride*i + 1, -1}
		if stride == 3 {
			p.confidence = p.y + 1
		}
		return t.joint(p, &err)
	})
	// A lone extra column is an id if it is a whole number: ids start at 1, and confidences stay below it.
	last := t.Number(t.Filled()-1, &err)
	if extra == 2 || (extra == 1 && last >= 1 && last == math.Trunc(last)) {
		setTrack(d, last)
	}
	x, y := float32(t.Number(1, &err)), float32(t.Number(2, &err))
	width, height := float32(t.Number(3, &err)), float32(t.Number(4, &err))
	return pose.Box{Left: x - width/2, Top: y - height/2, Right: x + width/2, Bottom: y + height/2}, err
}
