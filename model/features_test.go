package model

import (
	"testing"

	"github.com/skelwatch/skelwatch/pose"
)

func TestFeatures(t *testing.T) {
	m := randomModel(t, testShapes["mped"])
	row := make([]float32, FeatureSize)
	var s pose.Skeleton
	m.Features(row, &s)
	wantClose(t, "no joints", row, make([]float32, FeatureSize))

	// x: 0..99 widens by 10 to -10..109 and is clipped to 0..109. y: 200..400 widens by 20.1, and is clipped to 180..359.
	s[pose.Nose] = pose.Joint{X: 0, Y: 200, Confidence: 1}
	s[pose.LeftEye] = pose.Joint{X: 99, Y: 400, Confidence: 0.5}
	s[pose.RightEye] = pose.Joint{X: 500, Y: 5}
	m.Features(row, &s)
	wantClose(t, "global", Global.Of(row), []float32{54.5 / 640, 269.5 / 360, 109.0 / 640, 179.0 / 360})
	wantClose(t, "local", Local.Of(row)[:6], []float32{-0.5, -69.5 / 179, 44.5 / 109, 130.5 / 179, 0, 0})
	wantClose(t, "image", Image.Of(row)[:6], []float32{0, 200.0 / 360, 99.0 / 640, 400.0 / 360, 0, 0})
	if Image.Of(row)[0] == 0 {
		t.Error("a joint on the image's left edge counts as missing")
	}
}

func TestFitScalerLeavesOutWhatIsMissing(t *testing.T) {
	rows := make([]float32, 300*FeatureSize)
	for i := range 100 {
		rows[3*i*FeatureSize], rows[i*FeatureSize+1] = float32(i+1), 7
	}
	s := FitScaler([][]float32{rows})
	wantClose(t, "center", s.Center[:3], []float32{50, 7, 0})
	wantClose(t, "scale", s.Scale[:3], []float32{80, 1, 1})
}
