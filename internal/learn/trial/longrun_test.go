package trial

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/learn/train"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const videoFrames = 250

func writeVideo(t *testing.T, folder string, act scene.Act) {
	t.Helper()
	s := scene.New(scene.Config{Actors: []scene.Actor{{Act: act, From: 2 * time.Second, Until: 5 * time.Second}}})
	people, err := posefile.Group(func(yield func(pose.Frame, error) bool) {
		for frame := range s.Frames(videoFrames) {
			frame.Detections[0].Tracked = true
			yield(frame, nil)
		}
	})
	if err == nil {
		err = posefile.WriteTrajectories(folder, people)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestALongRunTellsCatchesFromFalseAlarms(t *testing.T) {
	root := t.TempDir()
	for split, videos := range map[string][]scene.Act{
		"training": {scene.Walk, scene.Run},
		"testing":  {scene.Run, scene.Walk, scene.Run},
	} {
		for i, act := range videos {
			writeVideo(t, filepath.Join(root, split, "trajectories", "yard", fmt.Sprint(i)), act)
		}
	}
	set, err := dataset.Open(root, posefile.Options{Resolution: pose.Resolution{Width: 856, Height: 480}})
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	// The first sprint is labelled, a walk is labelled too, and the last sprint is not.
	for i, video := range set.Testing {
		video.Mask = make([]bool, videoFrames)
		for frame := 50; frame < 125; frame++ {
			video.Mask[frame] = i < 2
		}
	}
	scorer, err := pipeline.New(model.Default())
	if err != nil {
		t.Fatal(err)
	}
	run, err := RunLong(t.Context(), scorer, set, event.Rules{}, false)
	if err != nil {
		t.Fatal(err)
	}
	seconds := int(run.Hours*3600 + 0.5)
	if run.Incidents != 2 || run.Caught != 1 || run.FalseAlarms != 2 || run.FalseInLabelled != 1 || seconds != 44 {
		t.Errorf("got %+v, want 1 of 2 caught, and 2 false alarms in 44 seconds, one in a labelled video", run.CameraRun)
	}
}

func TestAFoldHasNetworksOfItsOwn(t *testing.T) {
	root := t.TempDir()
	for i := range 4 {
		writeVideo(t, filepath.Join(root, "yard", fmt.Sprint(i)), scene.Walk)
	}
	set, err := dataset.Open(root, posefile.Options{Resolution: pose.Resolution{Width: 856, Height: 480}})
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	settings, err := train.Preset("default")
	if err != nil {
		t.Fatal(err)
	}
	settings.Epochs = 10
	recipe := Recipe{Movement: settings, Acts: acttrain.Settings{Steps: 1, Rate: 0.001}}
	m, err := recipe.Fit(t.Context(), set.Training[1:], set.Training[:1])
	if err != nil {
		t.Fatal(err)
	}
	own, errOwn := acts.FromModel(m)
	embedded, errEmbedded := acts.FromModel(model.Default())
	if errOwn != nil || errEmbedded != nil || own.ID() == embedded.ID() {
		t.Errorf("the fold borrows the embedded act network (%v, %v)", errOwn, errEmbedded)
	}

	others := []*acttrain.Video{{Origin: acttrain.Origin{Name: "0"}}, {Origin: acttrain.Origin{Name: "1"}}}
	if kept := without(others, set.Training[:1]); len(kept) != 1 || kept[0].Name != "1" {
		t.Errorf("another view of the video that is left out is learned from: %v", kept)
	}
}
