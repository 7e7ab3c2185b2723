package posefile_test

import (
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/pose"
)

// acted makes four seconds of one person, whose hips are at x, y and who leans by tilt radians at each time.
func acted(place func(t float64) (x, y, tilt float64)) []pose.Frame {
	frames := make([]pose.Frame, 100)
	for i := range frames {
		x, y, tilt := place(float64(i) / 25)
		sin, cos := math.Sincos(tilt)
		d := pose.Detection{Track: 7, Tracked: true}
		for k, at := range standing {
			dx, dy := float64(at[0]), float64(at[1])
			d.Skeleton[k] = pose.Joint{X: float32(x + dx*cos - dy*sin), Y: float32(y + dx*sin + dy*cos), Confidence: 0.75}
		}
		frames[i] = pose.Frame{Number: int64(i), Detections: []pose.Detection{d}}
	}
	return frames
}

func TestPeopleWhoLieAreRead(t *testing.T) {
	for _, down := range []float64{-math.Pi / 2, math.Pi / 2, math.Pi} {
		falls := acted(func(t float64) (x, y, tilt float64) { return 400, 300 + 80*min(t, 0.8), down * min(t/0.8, 1) })
		lies := acted(func(float64) (x, y, tilt float64) { return 400, 300, down })
		for _, frames := range [][]pose.Frame{falls, lies} {
			expect(t, trackedPerson(frames, "xyc").path(t), sized, frames, true, "")
			expect(t, wideCSV(frames, coco, "xy", byName).path(t), sized, frames, true, "")
		}
	}
}

func TestPeopleWhoWalkAboutTurnedAreRefused(t *testing.T) {
	tilts := map[string]float64{"--axes yx": -math.Pi / 2, "heads to the right": math.Pi / 2, "upside down": math.Pi}
	for want, tilt := range tilts {
		path := wideCSV(acted(func(t float64) (x, y, _ float64) {
			return 400 - 110*t*math.Cos(tilt), 130 + 110*t*math.Abs(math.Sin(tilt)), tilt
		}), coco, "xy", byName).path(t)
		if _, _, err := read(path, sized); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
		if _, warnings, err := read(
			path,
			posefile.Options{Resolution: resolution, Axes: "xy"},
		); err != nil ||
			warnings == "" {
			t.Errorf("with the axes declared: error %v, warnings %q", err, warnings)
		}
	}
}

func TestPoseLiftIsToldToSwapItsAxes(t *testing.T) {
	for name, x := range map[string]float64{"inside the image": 300, "outside it": 1000} {
		browses := acted(func(t float64) (_, y, tilt float64) { return x + 20*t, 300, 0 })
		path := trackedPerson(browses, "yxc").path(t)
		if _, _, err := read(path, sized); err == nil || !strings.Contains(err.Error(), "--axes yx") {
			t.Errorf("%s: error %v", name, err)
		}
		expect(t, path, posefile.Options{Resolution: resolution, Axes: "yx"}, browses, true, "")
	}
}

func TestYOLOsNearDuplicatesAndClippedJoints(t *testing.T) {
	frames, want := walk(6), walk(6)
	for i := range frames {
		for _, d := range frames[i].Detections {
			for k := pose.LeftShoulder; k < pose.Joints; k++ {
				d.Skeleton[k].X++
			}
			d.Skeleton[pose.LeftAnkle].Y = 720
			frames[i].Detections = append(frames[i].Detections, d)
			d.Skeleton[pose.LeftAnkle] = pose.Joint{}
			want[i].Detections = append(want[i].Detections, d)
		}
	}
	expect(t, ultralytics(frames, "XYc", true, false).path(t), sized, want, false, "")
}

func TestAnOddVideoIsSkippedAndZipsWithinAreRead(t *testing.T) {
	zipped := func(f files) string {
		content, err := os.ReadFile(f.zip(t))
		must(t, err)
		return string(content)
	}
	good := wideCSV(walk(12), coco, "xy", byName)
	clip := files{"clip.csv": good[slices.Collect(maps.Keys(good))[0]]}
	folder := files{
		"Fall/a.csv": clip["clip.csv"], "Fall/b.json": `[{"image_id":1,"keypoints":[1,2,`,
		"Fall/more.zip": zipped(clip), "Walk/one.zip": zipped(paper(walk(12))), "Walk/two.zip": zipped(paper(walk(12))),
		"Walk/broken.zip": "PK",
	}
	for _, path := range []string{folder.folder(t), folder.zip(t)} {
		warnings := 0
		input, err := posefile.Open(path, posefile.Options{Resolution: resolution, Warn: func(error) { warnings++ }})
		must(t, err)
		var read []string
		for _, video := range input.Videos {
			fault := video.Check()
			if must(t, video.Skip(fault)); fault == nil {
				read = append(read, video.ID())
			}
		}
		if want := []string{"Fall/a", "Fall/clip", "Walk/clip", "Walk/clip"}; !slices.Equal(read, want) || warnings != 2 {
			t.Errorf("read %v with %d warnings, want %v with 2", read, warnings, want)
		}
		if err := input.Skipped(); err == nil || !strings.Contains(err.Error(), "2 files or videos") {
			t.Errorf("at the end: %v", err)
		}
		if err := input.Videos[0].Skip(os.ErrClosed); err == nil {
			t.Error("an error that is not the video's was swallowed")
		}
		must(t, input.Close())
	}
}

// Every real fall and fight is read with no flag, and the live checks never withhold its alarms.
func TestRealFallsAndFightsPassTheChecks(t *testing.T) {
	for _, name := range []string{"Falls2017", "FallVision", "Le2i", "Leuven", "RLVS"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			input, err := posefile.Open(shareddata.Path(t, "data/"+name+".zip"), posefile.Options{Warn: func(error) {}})
			must(t, err)
			defer input.Close()
			for _, video := range input.Videos {
				live := intake.New(intake.Config{Resolution: video.Resolution, FPS: video.FPS})
				for frame, err := range video.Frames() {
					must(t, err)
					_, err = live.Admit(&frame)
					if must(t, err); live.WithholdAlarms() {
						t.Fatalf("%s, frame %d: %v", video.ID(), frame.Number, live.Problems())
					}
				}
			}
		})
	}
}
