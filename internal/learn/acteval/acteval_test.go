package acteval

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/model"
)

func TestEventsAreCaughtOrFalseByLabelAndTime(t *testing.T) {
	video := func(name string, label acttrain.Label, starts ...int64) *Outcome {
		return &Outcome{
			Origin: acttrain.Origin{Name: name, Label: label}, FPS: 10,
			Starts: map[event.Kind][]int64{event.Fall: starts},
		}
	}
	fall := map[string][]Span{"fall": {{100, 120}}}
	report := NewReport([]*Outcome{
		video("timely", acttrain.Fall, 125, 140),
		video("early and late", acttrain.Fall, 89, 151),
		video("missed", acttrain.Fall),
		video("without times", acttrain.Fall, 7),
		video("normal", acttrain.Normal, 125),
	}, Times{"timely": fall, "early and late": fall, "missed": fall})
	for i, want := range []string{"2 caught, 2 false in 1 videos, median delay 0.50 s, 1 without times", "1 false"} {
		if got := report[i].Fall.text(i == 0); got != want {
			t.Errorf("%s videos: got %q, want %q", report[i].Label, got, want)
		}
	}
}

func TestTimesAreReadAsPeopleSaveThem(t *testing.T) {
	read := func(text string) (Times, error) {
		name, times := filepath.Join(t.TempDir(), "times.csv"), Times{}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return times, times.Read(name)
	}
	got, err := read("Ward 3\r\n\r\nLabel;Video;First;Last\r\nFall;a;3;9.0\r\n")
	if want := (Times{"a": {"fall": {{3, 9}}}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	for text, want := range map[string]string{
		"video,first,last,label\na,9,3,fall\n": "no range of frames",
		"video,first,last,label\n":             "no times",
		"a,3,9,fall\n":                         "no header",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

// The floors are a little under the figures in docs/acts.md, so that they catch a fault and not a retraining.
func TestTheEmbeddedNetworkOnSitesThatItNeverSaw(t *testing.T) {
	scorer, err := pipeline.New(model.Default())
	if err != nil {
		t.Fatal(err)
	}
	inputs := acttrain.Inputs{
		Data:  []string{shareddata.Path(t, "data/Le2i.zip"), shareddata.Path(t, "data/UCF-Normal.zip")},
		Poses: posefile.Options{Warn: func(error) {}},
	}
	all := func(set *dataset.Dataset) []*dataset.Video { return set.Training }
	outcomes, err := acttrain.Each(context.Background(), inputs, all, func(v acttrain.Labelled) (*Outcome, error) {
		return Watch(context.Background(), scorer, Camera{}, v)
	})
	if err != nil {
		t.Fatal(err)
	}
	caught, wrong := 0, 0
	for _, g := range NewReport(outcomes, nil) {
		caught += g.Fall.Caught
		wrong += g.Fall.False + g.Fight.False
	}
	if caught < 91 || wrong > 4 {
		t.Errorf("%d of 99 falls caught with %d false events: want at least 91 and at most 4", caught, wrong)
	}
}
