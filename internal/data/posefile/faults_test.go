package posefile_test

import (
	"archive/zip"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

func TestMisreadingsAreRefusedAndFlagsMendThem(t *testing.T) {
	frames := walk(12)
	with := func(change func(*posefile.Options)) *posefile.Options {
		options := sized
		change(&options)
		return &options
	}
	odd := slices.Concat(coco18, []string{"tail"})
	for _, test := range []struct {
		name, want string
		files      files
		options    posefile.Options
		mended     *posefile.Options
	}{
		{"fractions", "--resolution", ultralytics(frames, "XYc", false, true), posefile.Options{}, &sized},
		{"small resolution", "correct --resolution", paper(frames),
			posefile.Options{Resolution: pose.Resolution{Width: 640, Height: 360}}, &sized},
		{"unknown skeleton", "19 joints match no known", alphaPose(frames, odd, jpg, number), sized,
			with(func(o *posefile.Options) { must(t, o.Layout.UnmarshalText([]byte(strings.Join(odd, ",")))) })},
		{"several streams", "--source", deepStreamFile(frames, 2), sized, with(func(o *posefile.Options) { o.Source = "1" })},
		{"several clips", "--source", wideCSV(frames, coco, "xy", byName).edit(func(s string) string {
			header, rows, _ := strings.Cut(s, "\n")
			return header + ",file_name\n" + strings.ReplaceAll(rows, "\n", ",a.mp4\n") + strings.ReplaceAll(rows, "\n",
				",b.mp4\n")
		}), sized, with(func(o *posefile.Options) { o.Source = "b.mp4" })},
		{"around zero", "--units signed", trackedPerson(frames, "STc"), sized,
			with(func(o *posefile.Options) { o.Units = "signed" })},
		{"several videos", "--video", files{"a.json": trackedPerson(frames, "xyc")["01_0002_alphapose_tracked_person.json"],
			"b.json": `{"people":[]}`}, sized,
			with(func(o *posefile.Options) { o.Video = "a" })},
		{"3-D points", "3-D", files{"a.json": toJSON(mmPose(frames, coco, "xyz"))}, sized, nil},
		{"3-D numbers", "3-D", trackedPerson(frames, "xyz"), sized, nil},
		{"3-D columns", "3-D",
			wideCSV(frames, coco, "xyz", func(i int, _, part string) string { return fmt.Sprint(part, i) }), sized, nil},
		{"a hand", "skeleton \"own\" is unknown", mmPoseWithNames(frames, strings.Fields("wrist thumb1 thumb2")), sized, nil},
		{"other format", `no "people"`, alphaPose(frames, coco, jpg, number),
			*with(func(o *posefile.Options) { o.Format = "openpose" }), nil},
		{"no poses", "not a pose file", files{"a.csv": "name,age\nAda,36\n"}, sized, nil},
		{"half a joint", "only one of x and y for nose", wideCSV(frames, coco, "xy",
			byName).edit(func(s string) string { return strings.Replace(s, "nose_y", "note", 1) }), sized, nil},
		{"only a header", "holds no poses", wideCSV(nil, coco, "xy", byName), sized, nil},
		{"empty", "holds no poses", files{"a.json": "[]"}, sized, nil},
		{"cut short", "cut short", alphaPose(frames, coco, jpg, number).edit(func(s string) string { return s[:len(s)/2] }),
			sized, nil},
		{"far frame", "would be empty", alphaPose(frames, coco, func(n int64) any { return jpg(n + n/10*1e8) }, number),
			sized, nil},
		{"huge frame", "frame number 1e+30",
			alphaPose(frames, coco, func(n int64) any { return float64(n/12) * 1e30 }, number), sized, nil},
		{"nesting", "nested more than", files{"a.json": `[{"image_id":` + strings.Repeat("[", 1e6)}, sized, nil},
		{"huge value", "more than 8 MB", files{"a.json": `[{"image_id":"` + strings.Repeat("a", 20<<20)}, sized, nil},
		{"five joints", "names 5 joints, and 6 are needed", wideCSV(frames, coco[:5], "xy", byName), sized, nil},
		{"unknown names", "--layout", wideCSV(frames, coco, "xy",
			func(i int, _, part string) string { return fmt.Sprintf("%c%c_%s", 'a'+i, 'q', part) }), sized,
			with(func(o *posefile.Options) { o.Layout = pose.Layouts[0] })},
		{"numbers", "make no skeleton", files{"a.csv": strings.Repeat(strings.Repeat("1.5,900,-3,", 17)+"4\n", 5)}, sized,
			nil},
		{"pickle", "Python pickle", files{"a.dat": "\x80\x04\x95\x05\x00]\x94."}, sized, nil},
		{"gzip", "compressed with gzip", files{"a.csv.gz": "\x1f\x8b\x08\x00"}, sized, nil},
		{"a list in an object", "not a pose file", files{"a.json": `{"keypoints": [[[1, 2, 1]]]}`}, sized, nil},
		{"pickled array", "Python pickle", files{"a.npy": npyFile(1, "|O", false, []int{3}, nil)}, sized, nil},
		{"short array", "cut short", files{"a.npy": npyFile(1, "<f4", false, []int{1 << 40, 17, 3}, nil)}, sized, nil},
		{"3-D array", "3-D", files{"a.npy": npyFile(1, "<f4", false, []int{12, 2, 17, 3}, padded(frames, "xyz"))}, sized,
			nil},
		{"videos by path", "--source", twoVideos(frames, "video_path"), sized,
			with(func(o *posefile.Options) { o.Source = "b" })},
		{"numbers that start again", "line 24: the frame numbers start again", twoVideos(frames, "label"), sized,
			with(func(o *posefile.Options) { o.Source = "b" })},
		{"two header rows", "make the header one row", deepLabCut(frames).edit(strings.NewReplacer("scorer", "").Replace),
			sized, nil},
		{"newer", "version 2 is newer", files{"a.jsonl": `{"skelwatch":2}`}, sized, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			name := test.files.path(t)
			if _, _, err := read(name, test.options); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("error %v, want one with %q", err, test.want)
			}
			if test.mended != nil {
				expect(t, name, *test.mended, frames, true, "")
			}
		})
	}
}

func TestAFaultyRowIsNamedAndLeftOut(t *testing.T) {
	frames, want := walk(12), walk(12)
	want[7].Detections = want[7].Detections[1:]
	x := fmt.Sprint(float64(frames[7].Detections[0].Skeleton[pose.LeftKnee].X))
	inPaper := func(old, with string) files {
		f := paper(frames)
		f["clip/0007.csv"] = strings.Replace(f["clip/0007.csv"], old, with, 1)
		return f
	}
	inJSON := func(with string) files {
		return alphaPose(frames, coco, jpg, number).edit(func(s string) string { return strings.Replace(s, x, with, 1) })
	}
	for warning, f := range map[string]files{
		"0007.csv: line 7: frame number 0 is out of place":      inPaper("\n8,", "\n0,"),
		"line 7: frame number 99999999999 is out of place":      inPaper("\n8,", "\n99999999999,"),
		"line 7: frame number 7.5 is not a whole number":        inPaper("\n8,", "\n7.5,"),
		`line 7: column 28: "oops" is not a number`:             inPaper(x, "oops"),
		"line 7: 36 columns":                                    inPaper(x, "1,2"),
		"line 7: joints[left_knee].x: +Inf is not a finite":     inPaper(x, "inf"),
		"entry 13: joints[left_knee].x: +Inf is not a finite":   inJSON("Infinity"),
		"entry 13: keypoints: 52 numbers":                       inJSON("1,2"),
		"entry 13: keypoints: 18 joints, where the layout (coc": inJSON("1,2,3,4"),
	} {
		t.Run(warning, func(t *testing.T) { expect(t, f.path(t), sized, want, true, warning) })
	}
}

func TestAppendedUltralyticsFramesAreRefused(t *testing.T) {
	text := ""
	for _, content := range ultralytics(walk(5), "XYc", false, false) {
		text += content
	}
	if _, _, err := read(
		files{"image0.txt": text}.path(t),
		sized,
	); err == nil ||
		!strings.Contains(err.Error(), "appended") {
		t.Errorf("error %v", err)
	}
}

func TestAZipThatClaimsTooMuchIsRefused(t *testing.T) {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "0001.csv", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	must(t, err)
	must(t, w.Close())
	if _, _, err := read(
		files{"a.zip": archive.String()}.path(t),
		sized,
	); err == nil ||
		!strings.Contains(err.Error(), "times its size") {
		t.Errorf("error %v", err)
	}
}

func TestARowOfTotalsIsNamedAndLeftOut(t *testing.T) {
	timed := timedTable("time", false, true, func(at time.Time) any { return at.UnixMilli() })
	for _, f := range []files{timed, headerless(walk(40), coco, "xy", ",", jpg)} {
		frames, warnings, err := read(f.edit(func(text string) string {
			_, numbers, _ := strings.Cut(text[strings.LastIndex(strings.TrimSpace(text), "\n")+1:], ",")
			return text + "Total," + numbers
		}).path(t), sized)
		if must(t, err); len(frames) != 40 || !strings.Contains(warnings, `"Total" is not`) {
			t.Errorf("%d frames, warnings %q", len(frames), warnings)
		}
	}
}

func TestTheFolderNamesTheClassWhateverTheHeadersCamera(t *testing.T) {
	const video = `{"skelwatch": 1, "camera": "hall", "resolution": "640x480"}` + "\n" + `{"detections": []}` + "\n"
	input, err := posefile.Open(files{"Fall/a.jsonl": video, "b.jsonl": video}.folder(t), posefile.Options{})
	must(t, err)
	defer input.Close()
	var got []string
	for _, v := range input.Videos {
		got = append(got, v.Camera+" "+v.Class())
	}
	slices.Sort(got)
	if want := []string{"hall Fall", "hall hall"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
