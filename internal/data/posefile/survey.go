package posefile

import (
	"errors"
	"fmt"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

var errNoResolution = errors.New("the file does not give the image's resolution: pass --resolution WxH")

// survey is what the first people of a video tell about how to read all of them.
type survey struct {
	// units is empty until there have been joints to tell it by.
	units        string
	placeholders bool
	// refusals are the reasons for which the video cannot be scored.
	refusals []error

	frames, people, joints int
	// extent and boxes are in the file's units: that of all the joints, and that of each person.
	extent pose.Box
	boxes  []pose.Box
	// fractional counts the joints of people who look like fractions of the image, and negative those of them below 0.
	fractional, negative int
	// thirds counts the numbers taken as confidences for their place alone, and oddThirds those that cannot be one.
	thirds, oddThirds int

	tracked, repeated int
	ids               map[int64]bool
}

// surveyHeld decides from the held frames how the video is to be read, unless that is decided,
// and turns them into pixels.
func (r *reader) surveyHeld() error {
	s := &r.survey
	undecided := s.units == ""
	if undecided {
		r.chooseLayout()
		for _, held := range r.held {
			s.count(&held.Frame)
		}
		if s.joints > 0 {
			s.units = s.tellUnits(r.video)
			s.placeholders = s.idsArePlaceholders(r.video.kind.format)
		}
	}
	for _, held := range r.held {
		s.apply(&held.Frame, r.video)
	}
	if !undecided || s.people == 0 || r.video.Live() && s.joints == 0 {
		return nil
	}
	r.checkCoordinates()
	r.checkBodies()
	r.checkResolution()
	if len(s.refusals) == 0 || r.lenient {
		return nil
	}
	return fmt.Errorf("%s: %w", r.video.place(), s.refusals[0])
}

// chooseLayout settles which of two layouts with the same number of points makes the more plausible bodies.
func (r *reader) chooseLayout() {
	if r.rival == nil {
		return
	}
	var usual, rival float32
	for _, held := range r.held {
		for i := range held.rivals {
			asUsual, asRival := intake.MeanBone(&held.Detections[i].Skeleton), intake.MeanBone(&held.rivals[i])
			if asUsual > 0 && asRival > 0 {
				usual += asUsual
				rival += asRival
			}
		}
	}
	if rival < usual {
		r.layout = r.rival
		for _, held := range r.held {
			for i := range held.rivals {
				held.Detections[i].Skeleton = held.rivals[i]
			}
		}
	}
	if usual > 0 {
		r.rival = nil
	}
}

func (s *survey) count(frame *pose.Frame) {
	if s.ids == nil {
		s.ids = map[int64]bool{}
	}
	s.frames++
	for i := range frame.Detections {
		d := &frame.Detections[i]
		s.people++
		if d.Tracked {
			s.tracked++
			s.ids[d.Track] = true
			if frame.SameTrack(i) >= 0 {
				s.repeated++
			}
		}
		s.countJoints(&d.Skeleton)
	}
}

func (s *survey) countJoints(skeleton *pose.Skeleton) {
	box, present := skeleton.Extent()
	if present == 0 {
		return
	}
	s.extent = widen(s.extent, box, s.joints == 0)
	s.joints += present
	s.boxes = append(s.boxes, box)
	if !box.LooksLikeFractions() {
		return
	}
	s.fractional += present
	for _, j := range skeleton {
		if j.X < 0 || j.Y < 0 {
			s.negative++
		}
	}
}

// widen returns the box around a and b, or b when it is the first.
func widen(a, b pose.Box, first bool) pose.Box {
	if first {
		return b
	}
	return pose.Box{
		Left: min(a.Left, b.Left), Top: min(a.Top, b.Top), Right: max(a.Right, b.Right), Bottom: max(a.Bottom, b.Bottom),
	}
}

func (s *survey) tellUnits(v *Video) string {
	switch {
	case v.input.options.Units != "":
		return v.input.options.Units
	case v.kind.format == ultralyticsFormat && s.fractional > 0:
		return fractions
	case s.fractional*10 < s.joints*9 || s.joints < 3:
		return pixels
	case v.kind.format == openPoseFormat && s.negative*50 > s.joints:
		return signed
	}
	return fractions
}

// idsArePlaceholders catches the constants and row numbers that estimators write when they do not track.
func (s *survey) idsArePlaceholders(f *format) bool {
	switch {
	case f.byTrack:
		return false
	case s.repeated*5 > s.tracked, len(s.ids) == 1 && s.repeated > 0:
		return true
	case f == ownFormat:
		return false
	}
	alwaysZero := len(s.ids) == 1 && s.ids[0]
	neverRepeated := len(s.ids) == s.tracked && s.frames >= 10 && s.tracked >= 10
	return alwaysZero || neverRepeated
}

// apply turns a frame's coordinates into pixels, mends its skeletons, and drops ids that are placeholders.
func (s *survey) apply(frame *pose.Frame, v *Video) {
	for i := range frame.Detections {
		d := &frame.Detections[i]
		if s.placeholders {
			d.Track, d.Tracked = 0, false
		}
		if v.Resolution == (pose.Resolution{}) {
			continue
		}
		if s.units != pixels {
			s.scale(&d.Skeleton, v.Resolution)
		}
		// The published figures need the paper's trajectories to the last joint.
		if v.kind.format != paperFormat && d.Skeleton.NeedsMending(v.Resolution) {
			d.Skeleton.Mend(v.Resolution)
		}
	}
}

func (s *survey) scale(skeleton *pose.Skeleton, image pose.Resolution) {
	for i := range skeleton {
		j := &skeleton[i]
		if s.units == signed && j.Present() {
			j.X, j.Y = (j.X+1)/2, (j.Y+1)/2
		}
		j.X *= float32(image.Width)
		j.Y *= float32(image.Height)
	}
}
