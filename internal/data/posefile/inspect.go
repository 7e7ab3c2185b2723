package posefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skelwatch/skelwatch/pose"
)

// Inspection is what a video holds.
type Inspection struct {
	Video      string          `json:"video"`
	Format     string          `json:"format"`
	Layout     string          `json:"layout"`
	Units      string          `json:"units"`
	Resolution pose.Resolution `json:"resolution,omitzero"`
	FPS        float64         `json:"fps"`

	Frames      int64 `json:"frames"`
	FirstFrame  int64 `json:"first_frame"`
	LastFrame   int64 `json:"last_frame"`
	EmptyFrames int64 `json:"empty_frames"`
	Detections  int64 `json:"detections"`
	MostPeople  int   `json:"most_people"`
	// Tracks is the number of ids, which is 0 when there are none or only placeholders.
	Tracks     int `json:"tracks"`
	FaultyRows int `json:"faulty_rows"`

	// X and Y are the least and greatest coordinates: in pixels, or in the file's units without a resolution.
	X [2]float32 `json:"x"`
	Y [2]float32 `json:"y"`
	// Missing is the share of all joints that are missing, and MissingByJoint that of each by its name.
	Missing        float64            `json:"missing"`
	MissingByJoint map[string]float64 `json:"missing_by_joint"`

	// Problems are the reasons for which scoring would refuse the video.
	Problems []string `json:"problems"`
}

// Inspect reads the whole video. It warns as Frames does, and reports what Frames would refuse, as far as the video
// can be read at all.
func (v *Video) Inspect() (*Inspection, error) {
	found := &Inspection{Video: v.Path, Format: v.kind.name, Resolution: v.Resolution, FPS: v.FPS, Problems: []string{}}
	counts := tally{tracks: map[int64]bool{}}
	r := newReader(v, func(frame pose.Frame) bool {
		found.count(&frame, &counts)
		return true
	})
	r.lenient = true
	if err := r.read(); err != nil {
		return nil, videoError{err}
	}
	found.Layout = pose.Layouts[0].Name
	found.Units = r.survey.units
	found.Tracks = len(counts.tracks)
	found.FaultyRows = r.faulty
	if r.layout != nil {
		found.Layout = r.layout.Name
	}
	found.X = [2]float32{counts.extent.Left, counts.extent.Right}
	found.Y = [2]float32{counts.extent.Top, counts.extent.Bottom}
	found.MissingByJoint = map[string]float64{}
	for k, n := range counts.missing {
		share := float64(n) / float64(max(found.Detections, 1))
		found.MissingByJoint[pose.JointNames[k]] = share
		found.Missing += share / pose.Joints
	}
	for _, problem := range r.survey.refusals {
		if !errors.Is(problem, errNoResolution) {
			found.Problems = append(found.Problems, problem.Error())
		}
	}
	if v.Resolution == (pose.Resolution{}) {
		found.Problems = append(found.Problems, errNoResolution.Error())
	}
	return found, nil
}

// tally is what an inspection counts on the way.
type tally struct {
	extent   pose.Box
	anyJoint bool
	missing  [pose.Joints]int64
	tracks   map[int64]bool
}

func (n *Inspection) count(frame *pose.Frame, counts *tally) {
	if n.Frames == 0 {
		n.FirstFrame = frame.Number
	}
	n.Frames++
	if len(frame.Detections) == 0 {
		n.EmptyFrames++
	}
	n.LastFrame = frame.Number
	n.MostPeople = max(n.MostPeople, len(frame.Detections))
	for i := range frame.Detections {
		d := &frame.Detections[i]
		n.Detections++
		if d.Tracked {
			counts.tracks[d.Track] = true
		}
		if box, present := d.Skeleton.Extent(); present > 0 {
			counts.extent = widen(counts.extent, box, !counts.anyJoint)
			counts.anyJoint = true
		}
		for k, j := range &d.Skeleton {
			if !j.Present() {
				counts.missing[k]++
			}
		}
	}
}

// String sets the inspection out for people.
func (n *Inspection) String() string {
	var text strings.Builder
	line := func(name, format string, arguments ...any) {
		fmt.Fprintf(&text, "%-16s%s\n", name, fmt.Sprintf(format, arguments...))
	}
	line("video", "%s", n.Video)
	line("format", "%s", n.Format)
	line("layout", "%s", n.Layout)
	line(
		"frames",
		"%d, numbered %d to %d, %d of them empty; %g a second",
		n.Frames,
		n.FirstFrame,
		n.LastFrame,
		n.EmptyFrames,
		n.FPS,
	)
	ids := "no track ids"
	if n.Tracks > 0 {
		ids = fmt.Sprintf("track ids: %d", n.Tracks)
	}
	line("people", "%d detections, at most %d in a frame; %s", n.Detections, n.MostPeople, ids)
	if n.Units != "" {
		units := n.Units
		if n.Resolution != (pose.Resolution{}) && units != pixels {
			units = "pixels, from " + units
		}
		line("coordinates", "x %.5g to %.5g, y %.5g to %.5g (%s)", n.X[0], n.X[1], n.Y[0], n.Y[1], units)
		worst := slices.MaxFunc(
			pose.JointNames[:],
			func(a, b string) int { return cmp.Compare(n.MissingByJoint[a], n.MissingByJoint[b]) },
		)
		if n.Missing == 0 {
			line("missing joints", "none")
		} else {
			line("missing joints", "%.1f%%, most often %s (%.0f%%)", 100*n.Missing, worst, 100*n.MissingByJoint[worst])
		}
	}
	if n.FaultyRows > 0 {
		line("faulty rows", "%d, left out", n.FaultyRows)
	}
	for _, problem := range n.Problems {
		line("to score it", "%s", problem)
	}
	return text.String()
}
