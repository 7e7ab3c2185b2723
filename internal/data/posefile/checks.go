package posefile

import (
	"fmt"
	"slices"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

// This file refuses, or warns of, what the survey shows would be misread.

// refuse notes a reason for which the video cannot be scored.
func (r *reader) refuse(format string, arguments ...any) {
	r.survey.refusals = append(r.survey.refusals, fmt.Errorf(format, arguments...))
}

// doubt warns of something that may be a mistake.
func (r *reader) doubt(format string, arguments ...any) {
	if !r.quiet {
		r.video.warn(fmt.Errorf("%s: %w", r.video.place(), fmt.Errorf(format, arguments...)))
	}
}

func (r *reader) checkCoordinates() {
	s, options := &r.survey, &r.video.input.options
	switch {
	case s.oddThirds*5 > s.thirds && options.MinConfidence == nil:
		r.refuse("the joints look 3-D: their third numbers are no confidences. Only 2-D image coordinates can be " +
			"scored; if these are such, leave z out, or pass --min-confidence if it is a confidence")
	case s.joints == 0:
		r.doubt("every joint is missing, or has a confidence below --min-confidence")
	case s.units == fractions && options.Units == "" && s.negative*3 > s.joints:
		r.refuse("the coordinates lie around zero, as 3-D or body-centred ones do. Only image coordinates can be " +
			"scored; if they run from -1 to 1 across the image, pass --units signed")
	}
}

// checkBodies runs the live path's survey over the held frames. What would withhold a stream's alarms refuses a file.
func (r *reader) checkBodies() {
	v, options := r.video, &r.video.input.options
	bodies := intake.NewSurvey(v.Resolution, v.AxesDeclared)
	clock := pose.Clock{FPS: v.FPS}
	withPeople, unusable, headsLeft := 0, 0, 0
	for _, held := range r.held {
		bodies.Observe(clock.Advance(&held.Frame), held.Detections)
		if len(held.Detections) == 0 {
			continue
		}
		withPeople++
		if bodies.MostHeadsLeft() {
			headsLeft++
		}
		if problems := bodies.Problems(); len(problems) > 0 && problems[0].Severity == intake.Unusable {
			unusable++
		}
	}
	// PoseLift has y before x in this format, and its shoppers often browse without walking.
	alwaysLeft := headsLeft > 0 && 100*headsLeft >= 98*withPeople
	if v.kind.format == trackedPersonFormat && !v.AxesDeclared && alwaysLeft && r.somebodyShiftsVertically() {
		r.refuse("nobody is ever upright, and people move about with their heads to the left, as when y comes " +
			"before x, which is so in PoseLift: pass --axes yx")
		return
	}
	// The flag that settles a matter also lets the file through.
	settled := map[intake.Code]bool{
		intake.ImplausibleBodies: options.Layout.Size > 0,
		intake.BadConfidence:     options.MinConfidence != nil,
		intake.BodyCentered:      options.Units != "",
	}
	for _, problem := range bodies.Problems() {
		// A turned image shows only once people walk, which may be late.
		turned := problem.Code == intake.Sideways || problem.Code == intake.UpsideDown
		switch {
		case problem.Severity != intake.Unusable && turned, settled[problem.Code]:
			if !r.quiet {
				v.WarnOfProblem(v.place(), problem)
			}
		case problem.Severity == intake.Unusable && (turned || 2*unusable >= withPeople):
			r.refuse("%v", problem)
		}
	}
}

// somebodyShiftsVertically reports whether a track of the held frames moves up or down the image by a good part of
// its length, which somebody who lies on the floor does not.
func (r *reader) somebodyShiftsVertically() bool {
	const part = 0.3
	first := map[int64]pose.Box{}
	for _, held := range r.held {
		for i := range held.Detections {
			d := &held.Detections[i]
			box, present := d.Skeleton.Extent()
			start, seen := first[d.Track]
			if present >= pose.MinNamedJoints && !seen {
				first[d.Track] = box
			}
			shift := max(min(box.Top-start.Top, box.Bottom-start.Bottom), min(start.Top-box.Top, start.Bottom-box.Bottom))
			if seen && present > 0 && shift > part*start.Width() {
				return true
			}
		}
	}
	return false
}

func (r *reader) checkResolution() {
	s, v := &r.survey, r.video
	if v.Resolution == (pose.Resolution{}) && s.units != pixels && s.joints > 0 {
		r.refuse("the coordinates are fractions of the image, and %w", errNoResolution)
	}
	if v.Resolution == (pose.Resolution{}) || s.units != pixels {
		return
	}
	people := len(s.boxes)
	outside := slices.DeleteFunc(s.boxes, func(box pose.Box) bool { return !intake.Outside(box, v.Resolution) })
	s.boxes = nil
	evidence := fmt.Sprintf("a resolution of %v (joints reach x = %.0f and y = %.0f)",
		v.Resolution, s.extent.Right, s.extent.Bottom)
	remedy := "correct --resolution"
	turnedImage := pose.Resolution{Width: v.Resolution.Height, Height: v.Resolution.Width}
	stillOutside := func(box pose.Box) bool { return intake.Outside(box, turnedImage) }
	if !v.AxesDeclared && !slices.ContainsFunc(outside, stillOutside) {
		remedy = "pass --axes yx if y comes before x, or else correct --resolution"
	}
	inCorner := s.extent.Right < float32(v.Resolution.Width)/3 && s.extent.Bottom < float32(v.Resolution.Height)/3
	switch {
	case len(outside)*4 > people && len(outside) >= 3:
		r.refuse("%d%% of the people lie outside %s: %s", 100*len(outside)/people, evidence, remedy)
	case len(outside)*50 > people && len(outside) >= 3:
		r.doubt("%d of %d people lie outside %s: %s", len(outside), people, evidence, remedy)
	case inCorner && people >= 50 && len(v.input.Videos) == 1:
		r.doubt("everybody is in one corner of %s: check --resolution", evidence)
	}
}
