package intake_test

import (
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

type jointEdit = func(index int, j pose.Joint) pose.Joint

func scaled(factor float32) jointEdit {
	return func(_ int, j pose.Joint) pose.Joint {
		return pose.Joint{X: j.X * factor, Y: j.Y * factor, Confidence: j.Confidence}
	}
}

func moved(to func(x, y float32) (float32, float32)) jointEdit {
	return func(_ int, j pose.Joint) pose.Joint {
		j.X, j.Y = to(j.X, j.Y)
		return j
	}
}

var transposed = moved(func(x, y float32) (float32, float32) { return y, x })

func TestInputWithOneReadingIsMended(t *testing.T) {
	nan := float32(math.NaN())
	wrist := func(with pose.Joint) jointEdit {
		return func(index int, j pose.Joint) pose.Joint {
			if index == pose.LeftWrist {
				return with
			}
			return j
		}
	}
	clean := film(25, 2, walker)
	withoutWrist := edited(clean, wrist(pose.Joint{}))
	for name, test := range map[string]struct {
		edit  jointEdit
		want  []pose.Frame
		codes []intake.Code
	}{
		"0,0 with a confidence": {wrist(pose.Joint{Confidence: 0.4}), withoutWrist, nil},
		"NaN":                   {wrist(pose.Joint{X: nan, Y: nan, Confidence: nan}), withoutWrist, nil},
		"clipped to the bottom": {wrist(pose.Joint{X: 80, Y: 960, Confidence: 0.8}), withoutWrist, nil},
		"clipped to the left":   {wrist(pose.Joint{Y: 450, Confidence: 0.8}), withoutWrist, nil},
		"fractions":             {scaled(1. / 960), clean, []intake.Code{intake.FractionsAsPixels}},
		"pixels as fractions":   {scaled(960), clean, []intake.Code{intake.PixelsAsFractions}},
	} {
		t.Run(name, func(t *testing.T) {
			sent := edited(clean, test.edit)
			got := admitAll(t, camera, sent)
			got.expectOnly(t, test.codes...)
			if got.withheld > 0 {
				t.Errorf("alarms were withheld in %d frames", got.withheld)
			}
			for i, frame := range got.frames {
				for index, j := range frame.Detections[0].Skeleton {
					// Scaling there and back rounds twice.
					want := test.want[i].Detections[0].Skeleton[index]
					if !(math.Hypot(float64(j.X-want.X), float64(j.Y-want.Y)) < 1e-3) || j.Present() != want.Present() {
						t.Fatalf("frame %d, %s: %v, want %v", i, pose.JointNames[index], j, want)
					}
				}
			}
			if name != "NaN" && !reflect.DeepEqual(sent, edited(clean, test.edit)) {
				t.Error("the caller's frames were changed")
			}
		})
	}
}

func TestNonsenseWithholdsAlarmsWithinASecond(t *testing.T) {
	clean := film(25, 6, walker)
	// COCO-17 with a neck at its end, read as OpenPose's 18 joints.
	scrambled := edited(clean, scaled(1))
	openPose, _ := pose.LayoutByName("coco18")
	for i := range scrambled {
		points := append(slices.Clone(clean[i].Detections[0].Skeleton[:]), clean[i].Detections[0].Skeleton[pose.Nose])
		openPose.Fill(&scrambled[i].Detections[0].Skeleton, func(k int) pose.Joint { return points[k] })
	}
	for name, test := range map[string]struct {
		frames []pose.Frame
		code   intake.Code
	}{
		"y before x": {edited(clean, transposed), intake.Sideways},
		"y before x, in fractions of 16:9": {
			edited(clean, moved(func(x, y float32) (float32, float32) { return y * 16 / 9, x * 9 / 16 })), intake.Sideways,
		},
		"turned": {edited(clean, moved(func(x, y float32) (float32, float32) { return 960 - y, x })), intake.Sideways},
		"y up":   {edited(clean, moved(func(x, y float32) (float32, float32) { return x, 960 - y })), intake.UpsideDown},
		"layout": {scrambled, intake.ImplausibleBodies},
		"depth": {edited(clean, func(index int, j pose.Joint) pose.Joint {
			j.Confidence = standing[index].Y/200 + 0.25
			return j
		}), intake.BadConfidence},
		"metres from the hips": {film(25, 6, func(t float64) []pose.Detection {
			return edited([]pose.Frame{{Detections: []pose.Detection{figure(1, t/100, 51, 0)}}}, scaled(0.017))[0].Detections
		}), intake.BodyCentered},
	} {
		t.Run(name, func(t *testing.T) {
			got := admitAll(t, camera, test.frames)
			since, seen := got.firstSeen[test.code]
			if !seen || since > 600*time.Millisecond {
				t.Fatalf("problems %v, want %s within 0.6 s", got.firstSeen, test.code)
			}
			if want := len(test.frames) - int(since/(40*time.Millisecond)); got.withheld != want {
				t.Errorf("alarms were withheld in %d frames, want all %d from then on", got.withheld, want)
			}
		})
	}
}

func TestDeclaredAxesKeepAlarmsOn(t *testing.T) {
	config := camera
	config.AxesDeclared = true
	got := admitAll(t, config, edited(film(25, 6, walker), transposed))
	if got.expectOnly(t, intake.Sideways); got.withheld > 0 {
		t.Errorf("alarms were withheld in %d frames", got.withheld)
	}
}

func TestAProblemEndsWithItsCause(t *testing.T) {
	frames := film(25, 30, func(t float64) []pose.Detection { return walker(math.Mod(t, 10)) })
	copy(frames, edited(frames[:100], transposed))
	got := admitAll(t, camera, frames)
	if got.expectOnly(t); got.withheld == 0 {
		t.Error("alarms were never withheld")
	}
}

func TestPeopleWhoFallAndLieAreNoProblem(t *testing.T) {
	one := func(x, y, tilt float64) []pose.Detection { return []pose.Detection{figure(1, x, y, tilt)} }
	// A fall speeds up, and takes 0.7 s from start.
	fallen := func(t, start float64) float64 { return math.Pow(min(max(t-start, 0)/0.7, 1), 2) }
	scenes := map[string]func(t, side float64) []pose.Detection{
		"falls at once":  func(t, side float64) []pose.Detection { return one(400, 500, side*math.Pi/2*fallen(t, 0)) },
		"falls headlong": func(t, side float64) []pose.Detection { return one(400, 500, side*math.Pi*fallen(t, 0.3)) },
		"lies":           func(t, side float64) []pose.Detection { return one(400+t/100, 500, side*math.Pi/2) },
		"crawls":         func(t, side float64) []pose.Detection { return one(480+side*10*t, 500, side*math.Pi/2) },
		"falls from a bed": func(t, side float64) []pose.Detection {
			return one(400, 500+60*fallen(t, 0.2), side*math.Pi/2)
		},
		"falls and slides": func(t, side float64) []pose.Detection {
			return one(400, 300+60*min(max(t-1, 0), 5), side*math.Pi/2*fallen(t, 0.3))
		},
		"turns over in bed": func(t, side float64) []pose.Detection {
			return one(400, 500+15*math.Sin(t), side*math.Pi/2)
		},
	}
	for name, scene := range scenes {
		for _, side := range []float64{-1, 1} {
			for _, fps := range []float64{5, 25} {
				config := intake.Config{Resolution: image, FPS: fps}
				got := admitAll(t, config, film(fps, 30, func(t float64) []pose.Detection { return scene(t, side) }))
				if len(got.firstSeen) > 0 || got.starts != 1 {
					t.Errorf("%s, side %v, %v a second: problems %v, %d starts", name, side, fps, got.firstSeen, got.starts)
				}
			}
		}
	}
}

func TestACameraThatIsTurnedLaterIsNoticed(t *testing.T) {
	frames := film(25, 90, func(t float64) []pose.Detection { return walker(math.Mod(t, 10)) })
	copy(frames[250:], edited(frames[250:], transposed))
	admitted := admitAll(t, camera, frames)
	if admitted.expectOnly(t, intake.Sideways); admitted.withheld == 0 {
		t.Error("alarms were never withheld")
	}
}

func TestSomebodyWhoMayStandSidewaysIsNamedBeforeTheyAreDown(t *testing.T) {
	stands := film(25, 59, func(t float64) []pose.Detection { return []pose.Detection{figure(1, 400+t/100, 500, 0)} })
	sideways := edited(stands, transposed)
	got := admitAll(t, camera, sideways)
	if got.expectOnly(t, intake.Sideways); got.withheld > 0 {
		t.Errorf("they may as well lie, but alarms were withheld in %d frames", got.withheld)
	}

	declared := camera
	declared.AxesDeclared = true
	got = admitAll(t, declared, sideways)
	got.expectOnly(t)
	got = admitAll(t, camera, slices.Concat(stands[:25], sideways[25:]))
	got.expectOnly(t)
}

func TestDoubtfulViewsAreNamedAndKeepAlarmsOn(t *testing.T) {
	small := camera
	small.Resolution = pose.Resolution{Width: 640, Height: 360}
	atDesk := edited(film(25, 8, func(t float64) []pose.Detection { return []pose.Detection{figure(1, 45+t, 130, 0)} }),
		func(index int, j pose.Joint) pose.Joint {
			if index > pose.RightShoulder {
				return pose.Joint{}
			}
			return scaled(10)(index, j)
		})
	for code, got := range map[intake.Code]outcome{
		intake.OutsideImage: admitAll(t, small, film(25, 4, walker)),
		intake.PartialView:  admitAll(t, camera, atDesk),
	} {
		if got.expectOnly(t, code); got.withheld > 0 {
			t.Errorf("%s: alarms were withheld in %d frames", code, got.withheld)
		}
	}
}

func TestMarkersOfMissingJointsAreNoDepths(t *testing.T) {
	for name, confidences := range map[string][2]float32{"-1": {0.4, -1}, "logits": {2.5, -0.7}} {
		got := admitAll(t, camera, edited(film(25, 3, walker), func(index int, j pose.Joint) pose.Joint {
			j.Confidence = confidences[0]
			if index <= pose.RightEar {
				j.Confidence = confidences[1]
			}
			return j
		}))
		if len(got.firstSeen) > 0 {
			t.Errorf("%s: problems %v", name, got.firstSeen)
		}
	}
}
