package posefile

import (
	"fmt"
	"io"
	"math"

	"github.com/skelwatch/skelwatch/pose"
)

// ultralyticsBox is the number of columns before the joints: the class and the box.
const ultralyticsBox = 5

// parseUltralytics reads one frame's file of YOLO's save_txt, a line a person.
func (r *reader) parseUltralytics(text io.Reader) error {
	t := &r.rows
	t.Reset(text)
	t.Separator = ' '
	var people []pose.Detection
	var boxes []pose.Box
	var lines []int
	repeats, overlaps := 0, 0
	for t.Next() {
		var d pose.Detection
		box, err := r.ultralyticsRow(&d)
		if err != nil {
			if err := r.row("line", t.Line, err); err != nil {
				return err
			}
			continue
		}
		closest, same := float32(0), false
		for i, other := range boxes {
			if other == box { // Programs that write a placeholder box give everybody the same.
				same = same || people[i].Skeleton == d.Skeleton
			} else {
				closest = max(closest, box.Overlap(other))
			}
		}
		switch {
		case len(people) == pose.MaxDetections:
			return r.haltf("more than %d people in one frame, which is the limit", pose.MaxDetections)
		case same:
			repeats++
			continue
		case closest > 0.8: // YOLO keeps one of two boxes that overlap by more than 0.7.
			overlaps++
		}
		people, boxes, lines = append(people, d), append(boxes, box), append(lines, t.Line)
	}
	if err := t.end(r); err != nil {
		return err
	}
	if overlaps >= 2 && overlaps*4 >= len(people) {
		r.fault(fmt.Errorf("%s: it holds the same people several times over, so several frames were appended to one file and their boundaries are lost: save a file a frame", r.file.Name))
		return nil
	}
	if repeats > 0 {
		r.fault(fmt.Errorf("%s: %d of its lines repeat an earlier one, as when a second run is appended to the file", r.file.Name, repeats))
	}
	if err := r.frame(r.file.label); err != nil {
		return r.row("line", 1, err)
	}
	for i := range people {
		if err := r.row("line", lines[i], r.person(&people[i])); err != nil {
			return err
		}
	}
	return nil
}

// ultralyticsRow reads class, box, joints, and then perhaps the box's confidence and perhaps a track id.
func (r *reader) ultralyticsRow(d *pose.Detection) (box pose.Box, err error) {
	t := &r.rows
	size, values := pose.Joints, t.Filled()-ultralyticsBox
	if r.layout != nil {
		size = r.layout.Size
	}
	stride := 3
	if values < 3*size {
		stride = 2
	}
	extra := values - stride*size
	if extra < 0 || extra > 2 {
		return box, fmt.Errorf("%d columns do not hold a class, a box and %d joints; name other joints with --layout", t.Filled(), size)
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
	if last := t.Number(ultralyticsBox+values-1, &err); extra == 2 || (extra == 1 && last >= 1 && last == math.Trunc(last)) {
		setTrack(d, last)
	}
	x, y, width, height := float32(t.Number(1, &err)), float32(t.Number(2, &err)), float32(t.Number(3, &err)), float32(t.Number(4, &err))
	return pose.Box{Left: x - width/2, Top: y - height/2, Right: x + width/2, Bottom: y + height/2}, err
}
