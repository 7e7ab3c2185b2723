package posefile

import (
	"errors"
	"fmt"

	"github.com/skelwatch/skelwatch/pose"
)

// A live input's units are told by its first people, and the rest is judged once this many have been seen.
const liveSurvey = 250

var errNoResolution = errors.New("the file does not give the image's resolution: pass --resolution WxH")

// survey is what the first people of a video tell about how to read all of them.
type survey struct {
	units        string
	placeholders bool
	// problems are reasons to refuse the video.
	problems []error

	frames, people, joints int
	extent                 pose.Box
	// small and negative count joints, by their coordinates.
	small, negative int
	// The torsos are counted by where they point, from shoulders to hips.
	torsos, down, right, up int
	// centres are the middles of the people's extents.
	centres []pose.Vector
	// thirds counts the numbers taken as confidences for their place alone, and oddThirds those that cannot be one.
	thirds, oddThirds int

	tracked, repeated int
	ids               map[int64]bool
}

// surveyHeld decides from the held frames how the video is to be read, unless that is decided.
func (r *reader) surveyHeld() error {
	s, v := &r.survey, r.video
	decided := s.units != ""
	if decided && (!v.Live() || s.people >= liveSurvey) {
		return nil
	}
	for _, held := range r.held {
		s.count(&held.Frame)
	}
	if !decided && s.joints > 0 {
		s.units, s.placeholders = s.tellUnits(v), s.idsArePlaceholders(v.kind.format)
	}
	if s.people == 0 || (v.Live() && (s.joints == 0 || (decided && s.people < liveSurvey))) {
		return nil
	}
	s.problems = s.judge(v, !r.lenient)
	switch {
	case r.lenient || len(s.problems) == 0:
	case decided:
		v.warn(fmt.Errorf("%s: %w", v.place(), s.problems[0]))
	default:
		return fmt.Errorf("%s: %w", v.place(), s.problems[0])
	}
	return nil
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
		box, present := d.Skeleton.Extent()
		if present == 0 {
			continue
		}
		s.extent = widen(s.extent, box, s.joints == 0)
		s.joints += present
		x, y := box.Center()
		s.centres = append(s.centres, pose.Vector{X: x, Y: y})
		if abs(x) <= 2 && abs(y) <= 2 && box.Width() <= 4 && box.Height() <= 4 {
			s.small += present
			for _, j := range &d.Skeleton {
				if j.X < 0 || j.Y < 0 {
					s.negative++
				}
			}
		}
		s.countTorso(&d.Skeleton)
	}
}

func (s *survey) countTorso(body *pose.Skeleton) {
	var x, y float32
	for side := range 2 {
		if shoulder, hip := body[pose.LeftShoulder+side], body[pose.LeftHip+side]; shoulder.Present() && hip.Present() {
			x, y = x+hip.X-shoulder.X, y+hip.Y-shoulder.Y
		}
	}
	switch {
	case x == 0 && y == 0:
		return
	case y > abs(x):
		s.down++
	case -y > abs(x):
		s.up++
	case x > 1.5*abs(y):
		s.right++
	}
	s.torsos++
}

func abs(v float32) float32 { return max(v, -v) }

// widen returns the box around a and b, or b when it is the first.
func widen(a, b pose.Box, first bool) pose.Box {
	if first {
		return b
	}
	return pose.Box{Left: min(a.Left, b.Left), Top: min(a.Top, b.Top), Right: max(a.Right, b.Right), Bottom: max(a.Bottom, b.Bottom)}
}

func (s *survey) tellUnits(v *Video) string {
	switch {
	case v.input.options.Units != "":
		return v.input.options.Units
	case v.kind.format == ultralyticsFormat && s.small > 0:
		return fractions
	case s.small*10 < s.joints*9 || s.joints < 3 || v.kind.header.Version > 0:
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
	}
	return f != ownFormat && ((len(s.ids) == 1 && s.ids[0]) || (len(s.ids) == s.tracked && s.frames >= 10 && s.tracked >= 10))
}

// judge lists what would make the scores wrong. When strict, it warns of what is only doubtful.
func (s *survey) judge(v *Video, strict bool) (problems []error) {
	options := &v.input.options
	alone := len(v.input.Videos) == 1
	problem := func(format string, arguments ...any) { problems = append(problems, fmt.Errorf(format, arguments...)) }
	doubt := func(format string, arguments ...any) {
		if strict {
			v.warn(fmt.Errorf("%s: %w", v.place(), fmt.Errorf(format, arguments...)))
		}
	}
	if s.oddThirds*5 > s.thirds && options.MinConfidence == nil {
		problem("the joints look 3-D: their third numbers are no confidences. Only 2-D image coordinates can be scored; if these are such, pass --min-confidence")
	}
	if s.joints == 0 {
		if problems == nil {
			doubt("every joint is missing, or has a confidence below --min-confidence")
		}
		return problems
	}
	if s.units == fractions && options.Units == "" && s.negative*3 > s.joints {
		problem("the coordinates lie around zero, as 3-D or body-centred ones do. Only image coordinates can be scored; if they run from -1 to 1 across the image, pass --units signed")
	}
	// People do lie down, so their posture is a reason to refuse only in a format known to swap its axes.
	if options.Axes == "" && alone && v.kind.byTrack && v.kind.format != paperFormat && s.torsos >= 3 && s.right*10 >= s.torsos*8 {
		problem("the bodies lie on their side, so the axes look swapped: pass --axes yx if y comes before x, or --axes xy if the people do lie")
	}
	if v.Resolution == (pose.Resolution{}) {
		if s.units != pixels {
			problem("the coordinates are fractions of the image, and %w", errNoResolution)
		}
		return problems
	}
	if s.units != pixels {
		return problems
	}
	width, height := float32(v.Resolution.Width), float32(v.Resolution.Height)
	outside := 0
	for _, c := range s.centres {
		if c.X > 1.05*width || c.Y > 1.05*height {
			outside++
		}
	}
	reach := fmt.Sprintf("joints reach x = %.0f and y = %.0f", s.extent.Right, s.extent.Bottom)
	switch {
	case outside*4 > len(s.centres) && outside >= 3 && options.Resolution != (pose.Resolution{}):
		problem("%d%% of the people lie outside a resolution of %v (%s): correct --resolution", 100*outside/len(s.centres), v.Resolution, reach)
	case outside*50 > len(s.centres):
		doubt("%d of %d people lie outside a resolution of %v (%s): check --resolution", outside, len(s.centres), v.Resolution, reach)
	case alone && len(s.centres) >= 50 && s.extent.Right < width/3 && s.extent.Bottom < height/3:
		doubt("everybody is in one corner of a resolution of %v (%s): check --resolution", v.Resolution, reach)
	}
	return problems
}

// apply turns a frame's coordinates into pixels, and drops ids that are placeholders.
func (s *survey) apply(frame *pose.Frame, resolution pose.Resolution) {
	scale := s.units != pixels && resolution != pose.Resolution{}
	for i := range frame.Detections {
		d := &frame.Detections[i]
		if s.placeholders {
			d.Track, d.Tracked = 0, false
		}
		for k := 0; scale && k < pose.Joints; k++ {
			j := &d.Skeleton[k]
			if s.units == signed && j.Present() {
				j.X, j.Y = (j.X+1)/2, (j.Y+1)/2
			}
			j.X, j.Y = j.X*float32(resolution.Width), j.Y*float32(resolution.Height)
		}
	}
}
