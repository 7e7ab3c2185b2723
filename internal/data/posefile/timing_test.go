package posefile_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

// timedTable has a walk at 5 frames a second, with each row's time as spell writes it.
func timedTable(column string, withFrames, withIDs bool, spell func(time.Time) any) files {
	start := time.Date(2026, 5, 1, 9, 59, 58, 4e8, time.UTC)
	header := []any{
		column,
		map[bool]string{true: "frame", false: "a"}[withFrames],
		map[bool]string{true: "id", false: "b"}[withIDs],
	}
	for _, name := range coco {
		header = append(header, name+"_x", name+"_y")
	}
	text := join(",", header...)
	frames := slices.Delete(walk(41), 3, 4)
	for i, frame := range frames {
		for _, d := range frame.Detections {
			at := spell(start.Add(time.Duration(i) * 200 * time.Millisecond))
			text += join(",", append([]any{at, i, d.Track}, flat(d, coco, "xy")...)...)
		}
	}
	return files{"a.csv": text}
}

func TestATimeColumnGivesThePace(t *testing.T) {
	layout := func(layout string) func(time.Time) any { return func(at time.Time) any { return at.Format(layout) } }
	for name, test := range map[string]struct {
		column string
		spell  func(time.Time) any
	}{
		"seconds":            {"time", func(at time.Time) any { return float64(at.UnixMilli()%1e6) / 1000 }},
		"milliseconds":       {"timestamp", func(at time.Time) any { return at.UnixMilli() % 1e6 }},
		"named milliseconds": {"Time (ms)", func(at time.Time) any { return at.UnixMilli() % 1e6 }},
		"since 1970": {"timestamp", func(at time.Time) any {
			return fmt.Sprintf("%.3f", float64(at.UnixMilli())/1e3)
		}},
		"nanoseconds":          {"ts", func(at time.Time) any { return at.UnixNano() }},
		"ISO":                  {"datetime", layout(time.RFC3339Nano)},
		"time of day":          {"time", layout("3:04:05.000 PM")},
		"whole seconds":        {"timestamp", func(at time.Time) any { return at.Unix() }},
		"whole seconds, dated": {"timestamp", layout("02/01/2006 15:04:05")},
	} {
		for _, columns := range [][2]bool{{true, true}, {false, true}, {false, false}} {
			t.Run(fmt.Sprint(name, columns), func(t *testing.T) {
				path := timedTable(test.column, columns[0], columns[1], test.spell).path(t)
				frames, warnings, err := read(path, sized)
				must(t, err)
				if len(frames) != 40 || warnings != "" {
					t.Fatalf("%d frames, warnings %q", len(frames), warnings)
				}
				for i := 1; i < len(frames); i++ {
					if step := frames[i].Time.Sub(frames[i-1].Time); step != 200*time.Millisecond || len(frames[i].Detections) != 2 {
						t.Fatalf("frame %d comes after %v, with %d people", i, step, len(frames[i].Detections))
					}
				}
				if fps := only(t, path, sized).FPS; fps != 5 {
					t.Errorf("%v frames a second", fps)
				}
			})
		}
	}
}

func only(t *testing.T, path string, options posefile.Options) *posefile.Video {
	t.Helper()
	input, err := posefile.Open(path, options)
	must(t, err)
	t.Cleanup(func() { must(t, input.Close()) })
	return input.Videos[0]
}

func TestTimesThatAreNotUsedAreNamed(t *testing.T) {
	counter := func(at time.Time) any { return at.UnixMilli() % 1e6 / 200 }
	for warning, test := range map[string]struct {
		spell func(time.Time) any
		fps   float64
	}{
		"count 1, 2, 3":        {counter, 0},
		"do not rise":          {func(at time.Time) any { return float64(at.UnixMilli()%700) / 1e4 }, 0},
		"is not a time":        {func(at time.Time) any { return at.Format("Monday") }, 0},
		"but --fps 30 is used": {func(at time.Time) any { return at.UnixMilli() }, 30},
	} {
		options := posefile.Options{Resolution: resolution, FPS: test.fps}
		frames, warnings, err := read(timedTable("time", true, true, test.spell).path(t), options)
		if must(t, err); !strings.Contains(warnings, warning) || !frames[5].Time.IsZero() {
			t.Errorf("warnings %q, want %q; time %v", warnings, warning, frames[5].Time)
		}
	}
}

func TestAStrayTimeAmongAbsentFramesIsNoPause(t *testing.T) {
	for _, stray := range []float64{0, 1.7e9 + 3600} {
		numbers := []int64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 17, 18, 19, 20}
		text := ""
		for _, n := range numbers {
			stamp := map[bool]float64{false: 1.7e9 + float64(n)/25, true: stray}[n == 13]
			text += fmt.Sprintf(`{"frame": %d, "timestamp": %f, "detections": []}`+"\n", n, stamp)
		}
		frames, _, err := read(files{"a.jsonl": text}.path(t), sized)
		must(t, err)
		clock := pose.Clock{FPS: 25}
		for i := range frames {
			if at := clock.Advance(&frames[i]); at != time.Duration(frames[i].Number)*40*time.Millisecond {
				t.Fatalf("with a time of %v: frame %d is at %v", stray, frames[i].Number, at)
			}
		}
	}
}

func TestOneWarningAboutTimesDoesNotHideAnother(t *testing.T) {
	odd := map[int]any{5: "soon", 20: 9999}
	row := -1
	table := timedTable("time", true, true, func(time.Time) any {
		row++
		return cmp.Or(odd[row/2], any(float64(row/2)/5))
	})
	_, warnings, err := read(table.path(t), sized)
	if must(t, err); !strings.Contains(warnings, "is not a time") || !strings.Contains(warnings, "far from those") {
		t.Errorf("warnings %q", warnings)
	}
}

func TestPresentationTimesNeedAUnit(t *testing.T) {
	millis := func(at time.Time) any { return at.UnixMilli() % 1e6 }
	_, warnings, err := read(timedTable("pts", true, true, millis).path(t), sized)
	if must(t, err); !strings.Contains(warnings, "the column pts has no known unit") {
		t.Errorf("warnings %q", warnings)
	}
	if fps := only(t, timedTable("pts_ms", true, true, millis).path(t), sized).FPS; fps != 5 {
		t.Errorf("pts_ms gives %v frames a second", fps)
	}
}

func TestInspectingWarnsAsReadingDoes(t *testing.T) {
	counter := func(at time.Time) any { return at.UnixMilli() % 1e6 / 200 }
	for _, column := range []string{"pts", "time"} {
		path := timedTable(column, true, true, counter).path(t)
		_, want, err := read(path, sized)
		must(t, err)
		got, options := "", sized
		options.Warn = func(err error) { got += err.Error() + "\n" }
		_, err = only(t, path, options).Inspect()
		if must(t, err); got != want || got == "" {
			t.Errorf("with a column %s, inspecting warns %q and reading %q", column, got, want)
		}
	}
}

func TestFewFramesAtUnevenStepsAreWarnedOf(t *testing.T) {
	for steps, wantWarning := range map[[4]int64]bool{{1, 20, 12, 30}: true, {1, 3, 2, 5}: false} {
		frames := walk(13)
		for i := 1; i < len(frames); i++ {
			frames[i].Number = frames[i-1].Number + steps[i%len(steps)]
		}
		_, warnings, err := read(alphaPose(frames, coco, jpg, number).path(t), sized)
		if must(t, err); strings.Contains(warnings, "quick movements are missed") != wantWarning {
			t.Errorf("steps %v: warnings %q", steps, warnings)
		}
	}
}

func TestAFileOfEveryFewFramesHasNoEmptyOnesBetween(t *testing.T) {
	frames := walk(12)
	for i := range frames {
		frames[i].Number *= 25
	}
	expect(t, alphaPose(frames, coco, jpg, number).path(t), sized, frames, true, "one frame in 25")
}

func TestOneWildFrameNumberIsPutInItsPlace(t *testing.T) {
	wild := func(n int64) any { return n + map[int64]int64{6: 1 << 32}[n] }
	expect(t, alphaPose(walk(12), coco, wild, number).path(t), sized, walk(12), true, "is taken as 6")
}

func TestConvertedFilesKeepTimesAndNames(t *testing.T) {
	table := timedTable("time", false, true, func(at time.Time) any { return at.UnixMilli() })
	named := table.edit(func(text string) string {
		return regexp.MustCompile(`(?m)^(\d+,\d+),7,`).ReplaceAllString(text, "$1,anna,")
	})
	video := only(t, named.path(t), sized)
	var text strings.Builder
	writer, err := posefile.NewFrameWriter(&text, posefile.Header{})
	must(t, err)
	writer.TrackName = video.TrackName
	var want []pose.Frame
	for frame, err := range video.Frames() {
		must(t, err)
		must(t, writer.Write(frame))
		want = append(want, frame)
	}
	converted := only(t, files{"a.jsonl": text.String()}.path(t), sized)
	for frame, err := range converted.Frames() {
		must(t, err)
		if name := converted.TrackName(
			frame.Detections[0].Track,
		); name != "anna" ||
			!frame.Time.Equal(want[frame.Number].Time) {
			t.Fatalf("frame %d: name %q, time %v", frame.Number, name, frame.Time)
		}
	}
	if converted.FPS != 5 {
		t.Errorf("%v frames a second", converted.FPS)
	}
}

func TestTimesTooCloseForACameraAreWarnedOfAndNotUsed(t *testing.T) {
	// A spreadsheet's 1,200 for 1200 milliseconds could as well have a decimal comma.
	grouped := func(at time.Time) any {
		millis := at.UnixMilli() % 1e6
		return fmt.Sprintf(`"%d,%03d"`, millis/1000, millis%1000)
	}
	frames, warnings, err := read(timedTable("pts_ms", true, true, grouped).path(t), sized)
	if must(t, err); !strings.Contains(warnings, "its times show 5000 frames a second") {
		t.Errorf("warnings %q", warnings)
	}
	if last := frames[len(frames)-1]; !last.Time.IsZero() {
		t.Errorf("the last frame has the time %v", last.Time)
	}
}
