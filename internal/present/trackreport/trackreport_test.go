package trackreport

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/tracker"
)

func open(t *testing.T, path string, options posefile.Options) []*posefile.Video {
	t.Helper()
	input, err := posefile.Open(path, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { input.Close() })
	return input.Videos
}

// twoWalkers is a video of frames 4 to 6. The middle one is empty, and the last lists the people the other way round.
func twoWalkers(t *testing.T, withIDs bool) []*posefile.Video {
	t.Helper()
	s := scene.New(scene.Config{Walkers: 2})
	frames := []pose.Frame{s.Frame(4), s.Frame(6)}
	slices.Reverse(frames[1].Detections)
	var text strings.Builder
	lines, err := posefile.NewFrameWriter(&text, posefile.Header{Resolution: s.Resolution()})
	for _, frame := range frames {
		frame.Detections[0].Tracked, frame.Detections[1].Tracked = withIDs, withIDs
		err = errors.Join(err, lines.Write(frame))
	}
	path := filepath.Join(t.TempDir(), "walk.jsonl")
	if err := errors.Join(err, os.WriteFile(path, []byte(text.String()), 0o600)); err != nil {
		t.Fatal(err)
	}
	return open(t, path, posefile.Options{})
}

func TestJSON(t *testing.T) {
	var got strings.Builder
	err := Follow(t.Context(), twoWalkers(t, false)[0], tracker.Config{}, JSON(&got))
	const first = `{"frame":4,"people":[{"track":%,"detection":0},{"track":&,"detection":1}]}
{"frame":5,"people":[]}
{"frame":6,"people":[{"track":&,"detection":0},{"track":%,"detection":1}]}
`
	// Either walker may be track 1.
	wants := []string{
		strings.NewReplacer("%", "1", "&", "2").Replace(first),
		strings.NewReplacer("%", "2", "&", "1").Replace(first),
	}
	if err != nil || !slices.Contains(wants, got.String()) {
		t.Errorf("got %s and %v, want %s", &got, err, wants[0])
	}
}

func TestMOTCountsFromOne(t *testing.T) {
	frame := &pose.Frame{Detections: make([]pose.Detection, 2)}
	frame.Detections[1].Skeleton[pose.Nose] = pose.Joint{X: 10, Y: 0, Confidence: 1}
	frame.Detections[1].Skeleton[pose.LeftAnkle] = pose.Joint{X: 30, Y: 90, Confidence: 0.5}
	labels := []tracker.Label{{Track: tracker.None}, {Track: 7}}
	var got strings.Builder
	if err, want := MOT(
		&got,
		0,
	)(
		frame,
		labels,
	), "1,7,11.00,1.00,20.00,90.00,0.75,-1,-1,-1\n"; err != nil ||
		got.String() != want {
		t.Errorf("got %q and %v, want %q", &got, err, want)
	}
	if MOT(&got, 1)(frame, labels) == nil {
		t.Error("a frame before the first was written")
	}
}

func TestEvaluation(t *testing.T) {
	if _, err := Summarize(t.Context(), twoWalkers(t, false), tracker.Config{}, true); !errors.Is(err, posefile.ErrNoIDs) {
		t.Errorf("without ids: got %v", err)
	}
	summary, err := Summarize(t.Context(), twoWalkers(t, true), tracker.Config{}, true)
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := summary.WriteTable(&table); err != nil {
		t.Fatal(err)
	}
	const want = "video frames detections dropped tracks IDF1 switches default/walk 3 4 0 2 1.0000 0"
	if got := strings.Join(strings.Fields(table.String()), " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPoseTrack(t *testing.T) {
	path := shareddata.Path(t, "data/PoseTrack.zip")
	for _, c := range []struct {
		folder   string
		fps      float64
		idf1     float64
		switches int
	}{{"clean", 25, 0.993, 3}, {"hard", 8, 0.968, 38}} {
		videos := slices.DeleteFunc(
			open(t, path, posefile.Options{FPS: c.fps}),
			func(v *posefile.Video) bool { return v.Camera != c.folder },
		)
		got, err := Summarize(t.Context(), videos, tracker.Config{}, true)
		if err != nil {
			t.Fatal(err)
		}
		if len(videos) != 30 || got.IDF1 < c.idf1 || got.Switches > c.switches {
			t.Errorf(
				"%s, %d videos: %+v, want IDF1 %v and at most %d switches",
				c.folder,
				len(videos),
				got.Counts,
				c.idf1,
				c.switches,
			)
		}
	}
}
