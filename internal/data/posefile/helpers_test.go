package posefile_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

var resolution = pose.Resolution{Width: 1280, Height: 720}

// files maps paths to contents.
type files map[string]string

type object = map[string]any

// standing is where an upright person's joints are, from the middle of the hips.
var standing = [pose.Joints][2]float32{
	{0, -80}, {3, -83}, {-3, -83}, {7, -81}, {-7, -81}, {18, -58}, {-18, -58}, {23, -30}, {-23, -30},
	{25, -4}, {-25, -4}, {11, 0}, {-11, 0}, {12, 44}, {-12, 44}, {13, 88}, {-13, 88},
}

// walk makes frames 1 to n of two tracked people who each lack a joint. Frame 4 is empty.
func walk(n int) []pose.Frame {
	random := rand.New(rand.NewPCG(1, 2))
	frames := make([]pose.Frame, n)
	for i := range frames {
		frames[i].Number = int64(i + 1)
		for person := 0; person < 2 && i != 3; person++ {
			d := pose.Detection{Track: int64(7 + 3*person), Tracked: true}
			for k, at := range standing {
				d.Skeleton[k] = pose.Joint{
					X: float32(200+500*person+i%400) + at[0] + random.Float32(), Y: 400 + at[1] + random.Float32(), Confidence: 0.75,
				}
			}
			d.Skeleton[(i+person)%5] = pose.Joint{}
			frames[i].Detections = append(frames[i].Detections, d)
		}
	}
	return frames
}

func (f files) folder(tb testing.TB) string {
	tb.Helper()
	root := tb.TempDir()
	for name, content := range f {
		name = filepath.Join(root, name)
		must(tb, os.MkdirAll(filepath.Dir(name), 0o750))
		must(tb, os.WriteFile(name, []byte(content), 0o600))
	}
	return root
}

// path writes the files and returns that of the only one, or else their folder's.
func (f files) path(tb testing.TB) string {
	tb.Helper()
	if names := slices.Collect(maps.Keys(f)); len(names) == 1 {
		return filepath.Join(f.folder(tb), names[0])
	}
	return f.folder(tb)
}

func (f files) zip(tb testing.TB) string {
	tb.Helper()
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for name, content := range f {
		entry, err := w.Create(name)
		must(tb, err)
		_, err = entry.Write([]byte(content))
		must(tb, err)
	}
	must(tb, w.Close())
	return files{"poses.zip": archive.String()}.path(tb)
}

func (f files) edit(change func(string) string) files {
	changed := files{}
	for name, content := range f {
		changed[name] = change(content)
	}
	return changed
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// read returns the frames of an input's only video, and the warnings.
func read(name string, options posefile.Options) (frames []pose.Frame, warnings string, err error) {
	options.Warn = func(err error) { warnings += err.Error() + "\n" }
	input, err := posefile.Open(name, options)
	if err != nil {
		return nil, warnings, err
	}
	defer input.Close()
	video, err := input.One()
	if err != nil {
		return nil, warnings, err
	}
	for frame, err := range video.Frames() {
		if err != nil {
			return frames, warnings, err
		}
		frames = append(frames, frame)
	}
	return frames, warnings, nil
}

// expect reads an input and compares it with want. Warnings must contain warning, or be absent when it is empty.
func expect(t *testing.T, name string, options posefile.Options, want []pose.Frame, ids bool, warning string) {
	t.Helper()
	got, warnings, err := read(name, options)
	must(t, err)
	if !strings.Contains(warnings, warning) || (warning == "" && warnings != "") {
		t.Errorf("warnings %q, want %q", warnings, warning)
	}
	if len(got) != len(want) {
		t.Fatalf("%d frames, want %d", len(got), len(want))
	}
	for i, frame := range got {
		if frame.Number != want[i].Number || len(frame.Detections) != len(want[i].Detections) {
			t.Fatalf(
				"frame %d with %d people, want frame %d with %d",
				frame.Number,
				len(frame.Detections),
				want[i].Number,
				len(want[i].Detections),
			)
		}
		for k, d := range frame.Detections {
			w := want[i].Detections[k]
			if d.Tracked != ids || (ids && d.Track != w.Track) {
				t.Fatalf("frame %d: track %d, tracked %v; want %d, %v", frame.Number, d.Track, d.Tracked, w.Track, ids)
			}
			for n, j := range d.Skeleton {
				// Fractions of the image are rounded to float32 on the way.
				if math.Hypot(float64(j.X-w.Skeleton[n].X), float64(j.Y-w.Skeleton[n].Y)) > 1e-3 ||
					j.Present() != w.Skeleton[n].Present() {
					t.Fatalf("frame %d, person %d, %s: %v, want %v", frame.Number, k, pose.JointNames[n], j, w.Skeleton[n])
				}
			}
		}
	}
}

func toJSON(v any) string {
	text, err := json.MarshalIndent(v, "", " ")
	if err != nil {
		panic(err)
	}
	return string(text)
}

func jsonLine(v any) string { return strings.Join(strings.Fields(toJSON(v)), "") + "\n" }

func join(separator string, cells ...any) string {
	text := make([]string, len(cells))
	for i, cell := range cells {
		text[i] = fmt.Sprint(cell)
	}
	return strings.Join(text, separator) + "\n"
}
