package adapt

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

var quick, standard = Settings{Steps: 100, Seed: 1}, Settings{Steps: 1000, Seed: 1}

// recorded returns a camera's recording of some walkers.
func recorded(camera string, walkers int, length time.Duration) pipeline.Recording {
	s := scene.New(scene.Config{Seed: 7, Walkers: walkers})
	config := pipeline.Config{Camera: camera, Resolution: s.Resolution(), FPS: s.FPS()}
	return pipeline.Recording{Config: config, Frames: func(yield func(pose.Frame, error) bool) {
		for frame := range s.Frames(int(length.Seconds() * s.FPS())) {
			if !yield(frame, nil) {
				return
			}
		}
	}}
}

func rowNamed(t *testing.T, c *Comparison, part string) Row {
	t.Helper()
	i := slices.IndexFunc(c.Rows, func(r Row) bool { return strings.Contains(r.Name, part) })
	if i < 0 {
		t.Fatalf("no row says %q: %+v", part, c.Rows)
	}
	return c.Rows[i]
}

func networkOf(t *testing.T, m *model.Model) *acts.Network {
	t.Helper()
	n, err := acts.FromModel(m)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestRecordingsAloneOnlyCalibrate(t *testing.T) {
	site := Site{Model: model.Default(), Recordings: []pipeline.Recording{recorded("yard", 1, 5*time.Minute)}}
	adapted, comparison, err := Run(t.Context(), site, quick, t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	if adapted.ID() != site.Model.ID() || !slices.Equal(networkOf(t, adapted).Person, networkOf(t, site.Model).Person) {
		t.Error("a network changed")
	}
	// The fifth minute is held out, and a person's first moments are not measured.
	set, err := pipeline.Calibrations(adapted)
	if err != nil || set.Cameras["yard"] == nil || set.Cameras["yard"].Seconds > 240 {
		t.Errorf("got %+v, %v: want the yard calibrated on at most 4 minutes", set, err)
	}
	if row := rowNamed(t, comparison, "recorded"); row.Cases != 1 || comparison.Worse() {
		t.Errorf("got %+v", comparison.Rows)
	}
}

func TestATaughtActSurvivesAdaptingWithoutItsExamples(t *testing.T) {
	examples := performed(scene.Flail, "Wild waving", 9)
	tooShort := []pipeline.Recording{recorded("yard", 1, time.Second)}
	site := Site{Model: model.Default(), Marked: examples, Recordings: tooShort}
	taught, comparison, err := Run(t.Context(), site, quick, t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	if row := rowNamed(t, comparison, "taught:wild-waving"); row.Cases != 3 || row.Old != 0 || row.New < 2 {
		t.Errorf("got %+v, want 0 of 3 and then at least 2", row)
	}
	before, _ := pipeline.Calibrations(site.Model)
	if after, _ := pipeline.Calibrations(taught); !reflect.DeepEqual(before, after) {
		t.Error("a second of recording changed the calibration")
	}

	again, _, err := Run(t.Context(), Site{Model: taught, Marked: performed(scene.Loiter, "", 3)}, quick, t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	comparison, err = compare(t.Context(), site, again, sortMarks(examples, nil, t.Logf))
	if err != nil {
		t.Fatal(err)
	}
	if row := rowNamed(t, comparison, "taught:wild-waving"); row.New < 2 {
		t.Errorf("after adapting again: got %+v", row)
	}
}

func TestABlindModelIsWorse(t *testing.T) {
	n := networkOf(t, model.Default()).Clone()
	clear(n.Person)
	for act := range n.Calibration {
		n.Calibration[act].Offset = -10
	}
	blind := model.Default().Clone()
	if err := n.AddTo(blind); err != nil {
		t.Fatal(err)
	}
	classes := sortMarks(performed(scene.Collapse, "Fall", 9), nil, t.Logf)
	comparison, err := compare(t.Context(), Site{Model: model.Default()}, blind, classes)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"marked fall: raise the kind", "generated falls", "generated fights"} {
		if row := rowNamed(t, comparison, name); !row.Worse || row.New != 0 {
			t.Errorf("got %+v", row)
		}
	}
	var text strings.Builder
	if err := comparison.Print(&text); err != nil || !comparison.Worse() || !strings.Contains(text.String(), "worse") {
		t.Errorf("got %v and\n%s", err, &text)
	}
}

func TestRunFails(t *testing.T) {
	broken := recorded("gate", 1, time.Second)
	broken.Frames = func(yield func(pose.Frame, error) bool) { yield(pose.Frame{}, errors.New("bad row")) }
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		ctx  context.Context
		site Site
		want string
	}{
		{t.Context(), Site{}, "nothing to learn from"},
		{t.Context(), Site{Marked: marked("Theft", 2)}, "nothing to learn from"},
		{t.Context(), Site{Recordings: []pipeline.Recording{broken}}, `a recording of "gate"`},
		{cancelled, Site{Marked: performed(scene.Flail, "", 1)}, context.Canceled.Error()},
	} {
		c.site.Model = model.Default()
		if _, _, err := Run(c.ctx, c.site, quick, t.Logf); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

// BenchmarkRun adapts with the default settings to a small site and to a large one. Each camera sees 5 people.
func BenchmarkRun(b *testing.B) {
	for _, c := range []struct {
		name                    string
		marks, cameras, minutes int
	}{{"small", 10, 1, 10}, {"large", 300, 10, 60}} {
		b.Run(c.name, func(b *testing.B) {
			site := Site{Model: model.Default(), Marked: performed(scene.Flail, "", c.marks)}
			for i := range c.cameras {
				site.Recordings = append(site.Recordings, recorded(string(rune('a'+i)), 5, time.Duration(c.minutes)*time.Minute))
			}
			for b.Loop() {
				if _, _, err := Run(b.Context(), site, standard, func(string, ...any) {}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
