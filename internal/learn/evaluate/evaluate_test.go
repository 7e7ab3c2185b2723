package evaluate

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// A generated video has people from frame firstSeen to just before lastSeen,
// and one of them runs in the labelled frames.
const (
	firstSeen, lastSeen, videoLength = 10, 150, 200
	runFrom, runUntil                = 75, 125
)

// generated returns test videos without ids, on two cameras in turn, of which every third is for tuning.
func generated(t *testing.T, videos int) *dataset.Dataset {
	t.Helper()
	root := t.TempDir()
	for v := range videos {
		runner := scene.Actor{Act: scene.Run, From: runFrom * time.Second / 25, Until: runUntil * time.Second / 25}
		s := scene.New(scene.Config{Seed: uint64(v), Walkers: 2, Actors: []scene.Actor{runner}})
		file, err := os.Create(filepath.Join(root, fmt.Sprintf("%d.jsonl", v)))
		must(t, err)
		writer, err := posefile.NewFrameWriter(file, posefile.Header{Resolution: s.Resolution(), FPS: s.FPS()})
		must(t, err)
		for n := int64(firstSeen); n < lastSeen; n++ {
			must(t, writer.Write(s.Frame(n)))
		}
		must(t, file.Close())
	}
	input, err := posefile.Open(root, posefile.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, input.Close()) })
	data := &dataset.Dataset{}
	for v, video := range input.Videos {
		video.Camera = fmt.Sprint(v % 2)
		mask := make([]bool, videoLength)
		for frame := runFrom; frame < runUntil; frame++ {
			mask[frame] = true
		}
		data.Testing = append(data.Testing, &dataset.Video{Video: video, Mask: mask, Tuning: v%3 == 0})
	}
	return data
}

func score(t *testing.T, data *dataset.Dataset, o Options) []Scored {
	t.Helper()
	videos, err := Score(t.Context(), data, model.Default(), o)
	must(t, err)
	return videos
}

func sameScores(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) })
}

func TestEveryProtocolFindsTheRunner(t *testing.T) {
	data := generated(t, 2)
	for _, o := range []Options{
		{Protocol: Live},
		{Protocol: Batch, Stride: 2},
		{Protocol: Paper},
		{Protocol: Live, Conditions: Conditions{AsFPS: 8, Jitter: 10 * time.Millisecond, HideLegs: true}},
	} {
		o.KeepClips = true
		videos := score(t, data, o)
		if auc := Measure(videos).AUC; auc < 0.75 {
			t.Errorf("%+v: AUC %.3f", o, auc)
		}
		for _, frame := range videos[0].Clip.Frames {
			if frame.Scored && frame.Score != float32(videos[0].Scores[frame.Number]) {
				t.Fatalf("%+v: the clip and the scores differ in frame %d", o, frame.Number)
			}
		}
	}
}

func TestAVideoIsScoredAfreshAndToItsEnd(t *testing.T) {
	data := generated(t, 4)
	all, tuning, rest := score(
		t,
		data,
		Options{},
	), score(
		t,
		data,
		Options{Split: "tuning"},
	), score(
		t,
		data,
		Options{Split: "rest"},
	)
	if len(all) != 4 || len(tuning) != 2 || len(rest) != 2 {
		t.Fatalf("%d videos, %d for tuning and %d others", len(all), len(tuning), len(rest))
	}
	if !sameScores(all[3].Scores, tuning[1].Scores) || !sameScores(all[2].Scores, rest[1].Scores) {
		t.Error("a video's scores depend on the videos before it")
	}
	if s := all[0].Scores; !math.IsNaN(s[0]) || math.IsNaN(s[lastSeen]) || !math.IsNaN(s[videoLength-1]) {
		t.Errorf("scores %v before anybody came, %v just after all left, %v at the end", s[0], s[lastSeen], s[videoLength-1])
	}
}

func TestConditions(t *testing.T) {
	video := generated(t, 1).Testing[0]
	c := Conditions{AsResolution: pose.Resolution{Width: 1712, Height: 240}, AsFPS: 12.5, Jitter: 10 * time.Millisecond}
	c.HideLegs, c.HideHead = true, true
	var original []pose.Frame
	for frame, err := range labelledFrames(video) {
		must(t, err)
		original = append(original, frame)
	}
	var sent int64
	var earliest, latest time.Duration
	for frame, err := range c.Frames(video) {
		must(t, err)
		wrong := frame.Time.Sub(time.Unix(0, 0)) - time.Duration(sent)*80*time.Millisecond
		earliest, latest = min(earliest, wrong), max(latest, wrong)
		for i, d := range frame.Detections {
			was, is := original[2*sent].Detections[i].Skeleton[pose.LeftHip], d.Skeleton[pose.LeftHip]
			shown := func(joint int) bool { return d.Skeleton[joint].Present() }
			hidden := []int{pose.Nose, pose.RightEar, pose.LeftKnee, pose.RightAnkle}
			if is.X != 2*was.X || is.Y != was.Y/2 || slices.ContainsFunc(hidden, shown) {
				t.Fatalf("frame %d: a hip at %v gives %v", sent, was, d.Skeleton)
			}
		}
		sent++
	}
	if sent != videoLength/2 || earliest < -c.Jitter || earliest > -c.Jitter/2 || latest > c.Jitter ||
		latest < c.Jitter/2 {
		t.Errorf("%d frames, with timestamps wrong by %v to %v", sent, earliest, latest)
	}
	data := &dataset.Dataset{Testing: []*dataset.Video{video}}
	if counted := Summarize(score(t, data, Options{Conditions: c})).Frames; counted != videoLength/2 {
		t.Errorf("%d frames count, want only those sent", counted)
	}
}

func TestPaperProtocolTakesWhatAModelHas(t *testing.T) {
	data := generated(t, 1)
	for has, shape := range map[string]model.Shape{
		"reconstruction": {Architecture: model.Autoencoder, Window: 1, HiddenGlobal: 4, HiddenLocal: 4},
		"prediction": {
			Architecture: model.GlobalOnly, Window: 4, Horizon: 2, HiddenGlobal: 4, HiddenLocal: 4, PredictOnly: true,
		},
	} {
		m, err := model.New(shape, pose.Resolution{Width: 640, Height: 360}, 25, 1)
		must(t, err)
		frameErrors, err := RunPaper(t.Context(), data, m, Options{})
		must(t, err)
		both, err := frameErrors.Scores("both")
		must(t, err)
		for _, name := range []string{"reconstruction", "prediction"} {
			one, err := frameErrors.Scores(name)
			if (err == nil) != (name == has) ||
				err == nil && (!slices.Equal(one[0].Scores, both[0].Scores) || one[0].Scores[runFrom] <= 0) {
				t.Errorf("a model with only %s, asked for %s: %v", has, name, err)
			}
		}
	}
}

func TestQuantilesGiveTiesTheLowest(t *testing.T) {
	videos := []Scored{{Scores: []float64{0, 7, 0}}, {Scores: []float64{3, 9}}}
	toQuantiles(videos)
	if got := slices.Concat(videos[0].Scores, videos[1].Scores); !slices.Equal(got, []float64{0, 0.75, 0, 0.5, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	data := generated(t, 1)
	short := &dataset.Dataset{Testing: []*dataset.Video{{Video: data.Testing[0].Video, Mask: make([]bool, 50)}}}
	for _, c := range []struct {
		data *dataset.Dataset
		o    Options
		want string
	}{
		{short, Options{}, "frame 50 has no label"},
		{short, Options{Protocol: Batch}, "frame 50 has no label"},
		{short, Options{Protocol: Paper}, "frame 50 has no label"},
		{data, Options{Split: "rest"}, "no test video"},
		{data, Options{Score: "prediction"}, "needs --protocol paper"},
		{data, Options{Conditions: Conditions{AsFPS: 30}}, "above the video's 25"},
		{data, Options{Conditions: Conditions{AsFPS: math.NaN()}}, "--as-fps NaN"},
	} {
		if _, err := Score(t.Context(), c.data, model.Default(), c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.o, err, c.want)
		}
	}
}
