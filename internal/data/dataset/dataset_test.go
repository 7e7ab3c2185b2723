package dataset_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/pose"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func write(tb testing.TB, files map[string]string) string {
	tb.Helper()
	root := tb.TempDir()
	for name, content := range files {
		name = filepath.Join(root, name)
		must(tb, os.MkdirAll(filepath.Dir(name), 0o750))
		must(tb, os.WriteFile(name, []byte(content), 0o600))
	}
	return root
}

func open(tb testing.TB, name string, options posefile.Options) *dataset.Dataset {
	tb.Helper()
	d, err := dataset.Open(name, options)
	must(tb, err)
	tb.Cleanup(func() { must(tb, d.Close()) })
	return d
}

func array(tb testing.TB, values any) string {
	tb.Helper()
	var content bytes.Buffer
	must(tb, npy.Write(&content, values))
	return content.String()
}

// describe gives each video as ID:mask, with a star for tuning.
func describe(videos []*dataset.Video) string {
	var text []string
	for _, v := range videos {
		mask := strings.NewReplacer("true", "1", "false", "0", " ", "", "[", "", "]", "").Replace(fmt.Sprint(v.Mask))
		text = append(text, v.ID()+":"+mask+map[bool]string{true: "*"}[v.Tuning])
	}
	return strings.Join(text, " ")
}

// row is written as the original download writes it.
var row = "2.000000000000000000e+00" + strings.Repeat(",4.959876708984375000e+02", 34) + "\n"

func paperLayout(tb testing.TB) string {
	tb.Helper()
	return write(tb, map[string]string{
		"HR/training/trajectories/00/01_001/0001.csv": row,
		"HR/training/trajectories/00/yard/0001.csv":   row,
		"HR/training/trajectories/01/01_001/0001.csv": row,
		"HR/testing/trajectories/01/0014/0001.csv":    row,
		"HR/testing/trajectories/02/0014/0001.csv":    row,
		"HR/testing/trajectories/02/0015/0001.csv":    row,
		"HR/testing/frame_level_masks/01/01_0014.npy": array(tb, []uint8{0, 1, 1}),
		"HR/testing/frame_level_masks/02/02_0014.npy": array(tb, []float64{1, math.Copysign(0, -1), 0}),
		"HR/testing/frame_level_masks/02/02_0015.npy": array(tb, []int64{0, 0, 256}),
		"HR/testing/frame_level_masks/12/12_0152.npy": array(tb, []bool{false, true}),
	})
}

func TestPaperLayout(t *testing.T) {
	d := open(t, paperLayout(t), posefile.Options{})
	if got, want := describe(d.Training), "00/yard: 01/01_001:"; got != want {
		t.Errorf("training %q, want %q", got, want)
	}
	if got, want := describe(d.Testing), "01/0014:011* 02/0014:100 02/0015:001 12/0152:01*"; got != want {
		t.Errorf("testing %q, want %q", got, want)
	}
	trajectories, err := posefile.Group(d.Training[1].Frames())
	must(t, err)
	if got := trajectories[0]; got.Track != 1 || got.Frames[0] != 2 || got.Skeletons[0][pose.Nose].X != 495.9876708984375 {
		t.Errorf("trajectory %v", got)
	}
	if trajectories, err = posefile.Group(d.Testing[3].Frames()); len(trajectories) > 0 || err != nil {
		t.Errorf("the video without tracks gave %v, %v", trajectories, err)
	}
}

func TestOtherLayouts(t *testing.T) {
	person := `{"1":{"0":{"keypoints":[` + strings.Repeat("9,9,1,", 16) + `9,9,1]}}}`
	for name, test := range map[string]struct {
		files             map[string]string
		training, testing string
	}{
		"tracked-person": {map[string]string{
			"pose/train/01_001_alphapose_tracked_person.json": person,
			"pose/test/01_0014_alphapose_tracked_person.json": person,
			"gt/test_frame_mask/01_0014.npy":                  array(t, []float32{0, 1}),
		}, "01/001:", "01/0014:01*"},
		"classes": {map[string]string{"clap/a/1.csv": row, "wave/b.json": person, "a%2Fb/c.json": person},
			"a/b/c: clap/a: wave/b:", ""},
		"flat": {map[string]string{"a.json": person, "b.json": person, "b.npy": array(t, []int32{1})}, "default/a:",
			"default/b:1*"},
	} {
		t.Run(name, func(t *testing.T) {
			d := open(t, write(t, test.files), posefile.Options{})
			if describe(d.Training) != test.training || describe(d.Testing) != test.testing {
				t.Errorf("training %q, testing %q", describe(d.Training), describe(d.Testing))
			}
		})
	}
}

func TestIgnore(t *testing.T) {
	root := paperLayout(t)
	for text, want := range map[string]string{
		"camera,video,first,last\n02,0015,1,2\n":                               "",
		"\ufeffLeft out\r\n\r\nVideo;Camera;First;Last\r\n15;2;1;2\r\n;;;\r\n": "",
		"02,0015,1,2\n":              "",
		"02,0015,1,2\n02,0015,x,2\n": "line 2: want the columns",
		"02,0015,1.0,2e+00\n":        "",
		"02,0015,1.5,2\n":            "want the columns",
		"02,0016,1,2\n":              `no video "0016"`,
		"02,0015,2,1\n":              "not a range",
	} {
		d := open(t, root, posefile.Options{})
		err := d.Ignore(filepath.Join(write(t, map[string]string{"ignore.csv": text}), "ignore.csv"))
		if want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: error %v, want %q", text, err, want)
		}
		if got := d.Testing[2].Ignored; want == "" && !slices.Equal(got, []bool{false, true, true}) {
			t.Errorf("%q: ignored %v, error %v", text, got, err)
		}
	}
}

func TestWriteKeepsTheSplitAndTheMasks(t *testing.T) {
	from, folder := open(t, paperLayout(t), posefile.Options{}), t.TempDir()
	must(t, from.Write(folder, func(v *posefile.Video) ([]pose.Trajectory, error) { return posefile.Group(v.Frames()) }))
	if to := open(
		t,
		folder,
		posefile.Options{},
	); describe(to.Training) != describe(from.Training) ||
		describe(to.Testing) != describe(from.Testing) {
		t.Errorf("training %q, testing %q", describe(to.Training), describe(to.Testing))
	}
}

func FuzzMask(f *testing.F) {
	f.Add([]byte(array(f, []float64{0, 1})))
	f.Add([]byte(array(f, []uint8{0, 1})))
	root := write(f, map[string]string{"a/1.csv": row})
	f.Fuzz(func(t *testing.T, content []byte) {
		must(t, os.WriteFile(filepath.Join(root, "a.npy"), content, 0o600))
		if d, err := dataset.Open(root, posefile.Options{}); err == nil {
			if len(d.Testing[0].Mask) > len(content) {
				t.Errorf("%d frames from %d bytes", len(d.Testing[0].Mask), len(content))
			}
			must(t, d.Close())
		}
	})
}

func count(tb testing.TB, videos []*dataset.Video) (tracks, rows int) {
	tb.Helper()
	for _, v := range videos {
		for trajectory, err := range v.Trajectories() {
			must(tb, err)
			tracks, rows = tracks+1, rows+len(trajectory.Frames)
		}
	}
	return tracks, rows
}

func TestShanghaiTechHasItsPublishedSize(t *testing.T) {
	var warnings []string
	d := open(t, shareddata.Path(t, "data/HR-ShanghaiTech.zip"), posefile.Options{
		Resolution: pose.Resolution{Width: 856, Height: 480},
		Warn:       func(err error) { warnings = append(warnings, err.Error()) },
	})
	frames, tuning := 0, 0
	for _, v := range d.Testing {
		if frames += len(v.Mask); v.Tuning {
			tuning++
		}
	}
	tracks, rows := count(t, d.Testing)
	// One of the 151,674 rows has a wrong frame number, and video 12_0152 has only a mask.
	if got, want := []int{
		len(d.Training),
		len(d.Testing),
		tuning,
		frames,
		tracks,
		rows,
	}, []int{
		323,
		102,
		34,
		39058,
		3080,
		151673,
	}; !slices.Equal(
		got,
		want,
	) {
		t.Errorf("got %v, want %v", got, want)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "11/0176/0022.csv: line 22") {
		t.Errorf("warnings %q", warnings)
	}
}

func BenchmarkReadShanghaiTech(b *testing.B) {
	name := shareddata.Path(b, "data/HR-ShanghaiTech.zip")
	b.ReportAllocs()
	for b.Loop() {
		_, rows := count(b, open(b, name, posefile.Options{}).Training)
		b.ReportMetric(float64(rows), "rows")
	}
}

func TestACameraMayBeNamedLikeASplit(t *testing.T) {
	d := open(t, write(t, map[string]string{
		"training/trajectories/test/1/0001.csv":  row,
		"training/trajectories/train/2/0001.csv": row,
	}), posefile.Options{Resolution: pose.Resolution{Width: 856, Height: 480}})
	if got := describe(d.Training); got != "test/1: train/2:" {
		t.Errorf("got %q", got)
	}
}
