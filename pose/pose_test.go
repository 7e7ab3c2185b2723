package pose_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/pose"
)

func TestValidateNamesFieldAndCause(t *testing.T) {
	knee := func(j pose.Joint) []pose.Detection {
		return []pose.Detection{{}, {Skeleton: pose.Skeleton{pose.LeftKnee: j}}}
	}
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, test := range []struct {
		frame  pose.Frame
		field  string
		reason pose.Reason
	}{
		{pose.Frame{Number: 6}, "", ""},
		{pose.Frame{Number: 6, Detections: knee(pose.Joint{X: -40, Y: 9000, Confidence: 1})}, "", ""},
		{pose.Frame{Number: 5}, "number", pose.ReasonOutOfOrder},
		{pose.Frame{Number: -1}, "number", pose.ReasonOutOfRange},
		{pose.Frame{Number: 6, Detections: knee(pose.Joint{Y: nan})}, "detections[1].joints[left_knee].y",
			pose.ReasonNonFinite},
		{pose.Frame{Number: 6, Detections: knee(pose.Joint{Confidence: inf})}, "detections[1].joints[left_knee].confidence",
			pose.ReasonNonFinite},
		{pose.Frame{Number: 6, Detections: knee(pose.Joint{X: 1e30})}, "detections[1].joints[left_knee].x",
			pose.ReasonOutOfRange},
		{pose.Frame{Number: 6, Detections: []pose.Detection{{Flow: make([]pose.Vector, 2)}}}, "detections[0].flow",
			pose.ReasonJointCount},
		{pose.Frame{Number: 6, Detections: []pose.Detection{{Tracked: true}, {}, {Tracked: true}}}, "detections[2].track",
			pose.ReasonDuplicateTrack},
		{pose.Frame{Number: 6, Detections: make([]pose.Detection, pose.MaxDetections+1)}, "detections",
			pose.ReasonTooManyDetections},
	} {
		err := test.frame.ValidateAfter(5)
		fault, _ := errors.AsType[*pose.FieldError](err)
		if (err == nil) != (test.field == "") || (err != nil && (fault.Field != test.field || fault.Reason != test.reason)) {
			t.Errorf("error %v, want %s in %q", err, test.reason, test.field)
		}
	}
}

func TestLayoutFromText(t *testing.T) {
	for text, want := range map[string]string{
		"BODY_25": "body25",
		"COCO-17": "coco17",
		"nose,LHip,RHip,knee_l,Right Knee,leftAnkle,tail": "named",
		"h36m":               "unknown skeleton layout",
		"nose,left_hip,LHip": "left_hip is named twice",
		"nose,tail":          "only 1 of the joint names",
	} {
		var layout pose.Layout
		if err := layout.UnmarshalText(
			[]byte(text),
		); layout.Name != want &&
			(err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: layout %q, error %v; want %q", text, layout.Name, err, want)
		}
	}
}

func TestASizeTellsALayoutOrItsRival(t *testing.T) {
	for _, layout := range pose.Layouts {
		found, err := pose.LayoutBySize(layout.Size)
		if rival := found.Rival(); err != nil || found != layout && (rival == nil || *rival != layout) {
			t.Errorf("%d points: %q, %v; want %q", layout.Size, found.Name, err, layout.Name)
		}
	}
}
