package posefile_test

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

var sized = posefile.Options{Resolution: resolution}

type sample struct {
	name, format string
	ids          bool
	files        files
}

func everyFormat(frames []pose.Frame) []sample {
	perFrame := files{}
	for _, frame := range frames {
		perFrame[fmt.Sprintf("frame%d.json", frame.Number)] = toJSON(ultralyticsJSON(frame))
	}
	backwards := slices.Clone(frames)
	slices.Reverse(backwards)
	return []sample{
		{"tracked", "alphapose", true, alphaPose(frames, coco, jpg, number)},
		{"untracked", "alphapose", false, alphaPose(frames, coco, jpg, func(int64) any { return []float64{0} })},
		{
			"nested ids",
			"alphapose",
			false,
			alphaPose(frames, coco, jpg, func(int64) any { return []any{[]int{0}, []int{0}} }),
		},
		{"constant ids", "alphapose", false, alphaPose(frames, coco, jpg, func(int64) any { return 1 })},
		{
			"backwards",
			"alphapose",
			true,
			alphaPose(backwards, wholeBody, func(n int64) any { return fmt.Sprintf("cam2_%d.png", n) }, number),
		},
		{
			"PoseFlow",
			"alphapose",
			true,
			byImage(frames, func(d pose.Detection) object { return object{"keypoints": flat(d, coco, "xyg"), "idx": d.Track} },
				func(list []object) any { return list }),
		},
		{
			"cmu",
			"alphapose",
			false,
			byImage(frames, func(d pose.Detection) object { return object{"joints": flat(d, coco18, "xyg")} },
				func(list []object) any { return object{"bodies": list} }),
		},
		{
			"in lists",
			"tracked-person",
			true,
			trackedPerson(
				frames,
				"xyg",
			).edit(strings.NewReplacer(`{"7":`, `{"7":[`, "\n,\"10\":", `],"10":[`, "\n}", "]}").Replace),
		},
		{
			"an estimator's keypoints",
			"skelwatch",
			true,
			lines(frames, "detections", "keypoints", "track_id").edit(strings.NewReplacer("0,0,0,", "0,0,0.4,").Replace),
		},
		{"results", "coco", false, alphaPose(frames, coco, number, nil)},
		{"plain", "tracked-person", true, trackedPerson(frames, "xyg")},
		{
			"NaN",
			"tracked-person",
			true,
			trackedPerson(frames, "xyg").edit(func(s string) string { return strings.ReplaceAll(s, ",0.75,", ",NaN,") }),
		},
		{"body25", "openpose", false, openPose(frames, body25, "xyc")},
		{"fractions", "openpose", false, openPose(frames, coco18, "XYc")},
		{"signed", "openpose", false, openPose(frames, body25, "STc")},
		{"56", "ultralytics", false, ultralytics(frames, "XYc", false, false)},
		{"57 with confidence", "ultralytics", false, ultralytics(frames, "XYc", true, false)},
		{"57 with ids", "ultralytics", true, ultralytics(frames, "XYc", false, true)},
		{"58", "ultralytics", true, ultralytics(frames, "XYc", true, true)},
		{"39", "ultralytics", false, ultralytics(frames, "XY", false, false)},
		{"a file a frame", "ultralytics-json", true, perFrame},
		{"inferencer", "mmpose", false, files{"video.json": toJSON(mmPose(frames, wholeBody, "xy"))}},
		{"named", "mmpose", false, mmPoseWithNames(frames, slices.Concat(coco18, []string{"tail"}))},
		{"lines", "openpifpaf", true, lines(frames, "predictions", "keypoints", "id_")},
		{"one stream", "deepstream", true, deepStreamFile(frames, 1)},
		{"lines", "skelwatch", true, lines(frames, "detections", "joints", "track")},
		{"MoveNet", "csv", true, wideCSV(frames, coco, "YXg", byName)},
		{"MediaPipe names", "csv", true, wideCSV(frames, mediaPipe, "XYzg", byName)},
		{
			"MediaPipe from 1",
			"csv",
			true,
			wideCSV(frames, mediaPipe, "XYzg", func(i int, _, part string) string { return fmt.Sprint(part[:1], i+1) }),
		},
		{
			"numbered",
			"csv",
			true,
			wideCSV(frames, body25, "xyc", func(i int, _, part string) string { return fmt.Sprintf("kp%d_%s", i, part) }),
		},
		{"long by name", "csv", true, longCSV(frames, false)},
		{"long by number", "csv", true, longCSV(frames, true)},
		{"folder", "paper", true, paper(frames)},
		{"BODY_25B", "openpose", false, openPose(frames, body25B, "xyc")},
		{"trt_pose", "alphapose", true, alphaPose(frames, trtPose, jpg, number)},
		{
			"trt_pose numbered",
			"csv",
			true,
			wideCSV(frames, trtPose, "xyc", func(i int, _, part string) string { return fmt.Sprint(part, i) }),
		},
		{"sep-json", "openpose", false, separateJSON(frames)},
		{"COCO", "coco-annotations", true, annotations(frames, coco, true)},
		{"PoseTrack", "coco-annotations", true, annotations(frames, slices.Concat([]string{"head_top"}, coco18), false)},
		{"clip", "kinetics", false, kinetics(frames)},
		{"DeepLabCut", "csv", true, deepLabCut(frames)},
		{"pixels and fractions", "csv", true, pixelsBesideFractions(frames)},
		{"no header", "csv", true, headerless(frames, coco, "xyc", ",", jpg)},
		{"no header, with spaces", "csv", true, headerless(frames, mediaPipe, "XYzg", " ", number)},
		{"no header or confidences", "csv", true, headerless(frames, coco, "xy", ";", number)},
		{"Python's lists", "csv", true, listInCell(frames, "[(%v, %v, %v)", ", (%v, %v, %v)", "]")},
		{"NumPy's lists", "csv", true, listInCell(frames, "[[ %v %v  %v]", "\n [%v %v %v ]", "]")},
		{"tensors", "csv", true, listInCell(frames, "tensor([[%v, %v, %v]", ",\n [%v, %v, %v]", "], device='cuda:0')")},
		{"a file a frame", "numpy", false, arrayPerFrame(frames)},
		{"a file a frame", "lists", false, listPerFrame(frames)},
	}
}

func TestOneSceneReadsAlikeInEveryFormat(t *testing.T) {
	frames := walk(12)
	for _, s := range everyFormat(frames) {
		t.Run(s.format+"/"+s.name, func(t *testing.T) {
			name := s.files.path(t)
			expect(t, name, sized, frames, s.ids, "")
			expect(t, s.files.zip(t), posefile.Options{Resolution: resolution, Format: s.format}, frames, s.ids, "")

			input, err := posefile.Open(name, sized)
			must(t, err)
			found, err := input.Videos[0].Inspect()
			must(t, err)
			if found.Format != s.format || found.Frames != 12 || found.EmptyFrames != 1 || found.Detections != 22 ||
				len(found.Problems) > 0 {
				t.Errorf("inspection:\n%v", found)
			}
			if ids, err := input.Videos[0].HasIDs(); ids != s.ids || err != nil {
				t.Errorf("HasIDs() = %v, %v", ids, err)
			}
			must(t, input.Close())
		})
	}
}

func TestFramesWithoutNumbersCountFromZero(t *testing.T) {
	frames := slices.Delete(walk(12), 3, 4)
	for i := range frames {
		frames[i].Number = int64(i)
	}
	var text string
	var array []any
	for _, frame := range frames {
		text, array = text+jsonLine(ultralyticsJSON(frame)), append(array, ultralyticsJSON(frame))
	}
	start := time.Date(2026, 3, 1, 11, 59, 55, 0, time.UTC)
	for name, f := range map[string]files{
		"a line a frame": {"cam7.jsonl": text},
		"nested arrays":  {"cam7.json": toJSON(array)},
		"clock": alphaPose(frames, coco, func(n int64) any {
			return start.Add(time.Duration(n)*time.Second).Format("20060102_150405") + ".jpg"
		}, number),
		"epoch": alphaPose(frames, coco,
			func(n int64) any { return strconv.FormatFloat(1772366395+float64(n)/4, 'f', -1, 64) + ".jpg" }, number),
		"milliseconds": alphaPose(frames, coco, func(n int64) any { return jpg(1772366395000 + 40*n) }, number),
	} {
		t.Run(name, func(t *testing.T) { expect(t, f.path(t), sized, frames, true, "") })
	}
}

func TestSpreadsheetsChangeNothing(t *testing.T) {
	frames := walk(12)
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for name, change := range map[string]func(string) string{
		"byte order mark": func(s string) string { return "\ufeff" + s },
		"CRLF":            replace("\n", "\r\n"),
		"CR":              replace("\n", "\r"),
		"decimal commas":  replace(",", ";", ".", ","),
		"tabs":            replace(",", "\t"),
		"spaces":          replace(",", ", "),
		"title":           func(s string) string { return "Poses, gate 3, 2026" + strings.Repeat(",", 32) + "\n\n" + s },
		"blank lines":     replace("\n", "\n\n,,,,\n"),
		"empty cells":     func(s string) string { return regexp.MustCompile(`,0,0\b`).ReplaceAllString(s, ",,") },
		"extra columns":   replace("\n", ",,\n"),
		"quotes":          func(s string) string { return regexp.MustCompile(`[^,\n]+`).ReplaceAllString(s, `"$0"`) },
		"UTF-16": func(s string) string {
			text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return text
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, paper(frames).edit(change).path(t), sized, frames, true, "")
			expect(t, wideCSV(frames, coco, "xyc", byName).edit(change).path(t), sized, frames, true, "")
		})
	}
	header := "frame"
	for _, name := range coco {
		header += "," + name + "_x," + name + "_y"
	}
	expect(t, paper(frames).edit(func(s string) string { return header + "\n" + s }).path(t), sized, frames, true, "")
}

func TestZipsOfMacOSAndWindows(t *testing.T) {
	frames := walk(12)
	mac, windows := files{"clip/.DS_Store": "\x00\x01"}, files{`clip\Thumbs.db`: "\x00\x01"}
	for name, content := range paper(frames) {
		mac[name], mac["__MACOSX/"+strings.Replace(name, "/", "/._", 1)] = content, "\x00\x05\x16\x07"
		windows["Caf\x82\\"+strings.ToUpper(strings.ReplaceAll(name, "/", `\`))] = content
	}
	expect(t, mac.zip(t), sized, frames, true, "")
	expect(t, windows.zip(t), sized, frames, true, "")
}

func TestWrittenFilesReadBack(t *testing.T) {
	frames := walk(12)
	frames[1].Time = time.Date(2026, 3, 1, 12, 0, 0, 4e7, time.UTC)
	frames[1].Detections[0].Flow = []pose.Vector{{X: 1, Y: -2}}
	var text strings.Builder
	w, err := posefile.NewFrameWriter(&text, posefile.Header{Camera: "gate", Resolution: resolution, FPS: 15})
	must(t, err)
	for _, frame := range frames {
		must(t, w.Write(frame))
	}
	name := files{"out.jsonl": text.String()}.path(t)
	got, _, err := read(name, posefile.Options{})
	if must(t, err); fmt.Sprint(got) != fmt.Sprint(frames) {
		t.Errorf("read back\n%v, want\n%v", got, frames)
	}
	input, err := posefile.Open(name, posefile.Options{})
	must(t, err)
	defer input.Close()
	video := input.Videos[0]
	if video.Camera != "gate" || video.Resolution != resolution || video.FPS != 15 {
		t.Errorf("camera %q, %v, %v a second", video.Camera, video.Resolution, video.FPS)
	}
	trajectories, err := posefile.Group(video.Frames())
	must(t, err)
	folder := t.TempDir()
	must(t, posefile.WriteTrajectories(folder, trajectories))
	expect(t, folder, sized, frames, true, "")
	if posefile.WriteTrajectories(folder, trajectories) == nil {
		t.Error("existing files were replaced")
	}
}

func TestVersionOneStillOpens(t *testing.T) {
	text := `{"skelwatch":1,"camera":"gate","resolution":"640x480","fps":10,` +
		`"layout":"nose,l_hip,r_hip,l_knee,r_knee,l_ankle"}
{"frame":3,"time":"2026-03-01T12:00:00Z",` +
		`"detections":[{"track":0,"joints":[5,6,0.05, 1,2,0, 3,4,1, 0,0,0, 0,0,0, 0,0,0]}]}`
	got, _, err := read(files{"v1.jsonl": text}.path(t), posefile.Options{})
	must(t, err)
	want := pose.Skeleton{pose.Nose: {X: 5, Y: 6, Confidence: 0.05}, pose.RightHip: {X: 3, Y: 4, Confidence: 1}}
	if d := got[0].Detections[0]; d.Skeleton != want || !d.Tracked || got[0].Number != 3 || got[0].Time.Hour() != 12 {
		t.Errorf("got %v", got)
	}
}

func TestStandardInputIsLive(t *testing.T) {
	source, sink, err := os.Pipe()
	must(t, err)
	stdin := os.Stdin
	os.Stdin = source
	defer func() { os.Stdin = stdin }()
	// A reader that waits for more than the line in hand meets this deadline.
	must(t, source.SetReadDeadline(time.Now().Add(20*time.Second)))
	text := strings.SplitAfter(lines(walk(6), "detections", "joints", "track")["poses.json"], "\n")
	send := func(line string) {
		_, err := io.WriteString(sink, line)
		must(t, err)
	}
	send(text[0])
	var warnings []string
	input, err := posefile.Open("-", posefile.Options{Warn: func(err error) { warnings = append(warnings, err.Error()) }})
	must(t, err)
	seen := 0
	for frame, err := range input.Videos[0].Frames() {
		must(t, err)
		if seen++; frame.Number != int64(seen) {
			t.Fatalf("frame %d, want %d", frame.Number, seen)
		}
		if seen == 2 {
			send(text[2][:40] + "\n" + text[0])
		}
		if send(text[seen]); seen == 6 {
			must(t, sink.Close())
		}
	}
	if seen != 6 || len(warnings) != 2 || !strings.Contains(warnings[0], "line 3: not valid JSON") ||
		!strings.Contains(warnings[1], "line 4: frame 1 is out of order") {
		t.Errorf("%d frames, warnings %q", seen, warnings)
	}
}

func TestLongFilesStreamOrAreSorted(t *testing.T) {
	const n = 70_000
	line := func(frame int) string { return fmt.Sprintf("{\"frame\":%d,\"detections\":[]}\n", frame) }
	var rising, falling strings.Builder
	for i := range n {
		rising.WriteString(line(i))
		falling.WriteString(line(n - 1 - i))
	}
	// Frames come out before the reader meets what ends the file. One wild number would not.
	got, _, err := read(files{"long.jsonl": rising.String() + line(1e9) + line(1e9+1)}.path(t), sized)
	if len(got) != n+1 || err == nil {
		t.Errorf("rising: %d frames, error %v", len(got), err)
	}
	got, _, err = read(files{"long.jsonl": falling.String()}.path(t), sized)
	if len(got) != n || err != nil || got[0].Number != 0 {
		t.Errorf("falling: %d frames, error %v", len(got), err)
	}
}
