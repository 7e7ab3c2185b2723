package corpus_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
)

func TestDealKeepsVideosWholeAndSpreadsClasses(t *testing.T) {
	var trajectories []*corpus.Trajectory
	for class, videos := range map[string]int{"lone": 1, "rare": 3, "common": 12} {
		for video := range videos {
			for _, label := range []string{class, class, classify.Normal} {
				trajectories = append(trajectories, &corpus.Trajectory{Video: fmt.Sprint(class, video), Label: label})
			}
		}
	}
	for seed := range uint64(20) {
		_, unvalidated, err := corpus.AssignFolds(trajectories, 3, seed)
		if err != nil || !slices.Equal(unvalidated, []string{"lone"}) {
			t.Fatalf("seed %d: got %v, %v", seed, unvalidated, err)
		}
		folds := map[string]int{}
		counts := map[string]int{}
		for _, person := range trajectories {
			if fold, seen := folds[person.Video]; seen && fold != person.Fold {
				t.Fatalf("seed %d: %s is in two folds", seed, person.Video)
			}
			folds[person.Video] = person.Fold
			counts[fmt.Sprint(person.Label, person.Fold)]++
		}
		const want = "map[Normal-1:1 Normal0:5 Normal1:5 Normal2:5 common0:8 common1:8 common2:8 " +
			"lone-1:2 rare0:2 rare1:2 rare2:2]"
		if got := fmt.Sprint(counts); got != want {
			t.Fatalf("seed %d: got %s", seed, got)
		}
	}
}

func TestRelabellingTellsActorsFromBystanders(t *testing.T) {
	people := classifytest.Read(t, classifytest.Folder(t, 8, 3))
	r, err := people.Relabel(t.Context(), model.Default(), corpus.Mixture)
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	var actors, bystanders float64
	for _, person := range people.Training {
		counts[fmt.Sprint(person.Folder == classify.Normal, person.Label == person.Folder)]++
		if person.Folder != classify.Normal && person.Label == person.Folder {
			if person.ID == 1 {
				actors += 1.0 / 16
			} else {
				bystanders += 1.0 / 48
			}
		}
	}
	if s := r.Splits[0]; s.KeptAbnormal != counts["false true"] || s.Moved != counts["false false"] ||
		s.KeptNormal != counts["true true"] || s.Dropped != counts["true false"] {
		t.Errorf("the report has %+v and the labels %v", s, counts)
	}
	t.Logf("kept %.2f of the actors and %.2f of the bystanders", actors, bystanders)
	if actors < 0.4 || bystanders > actors/2 {
		t.Error("that does not tell them apart")
	}
	for _, person := range people.Testing {
		if person.Label == classify.Normal && person.Score > r.Threshold || person.Score == 0 {
			t.Errorf("%s: score %v gave %s at threshold %v", person.Video, person.Score, person.Label, r.Threshold)
		}
	}
}

func TestRelabellingLeavesEachVideoAnActorAndAGuardsLabelsAlone(t *testing.T) {
	folder := t.TempDir()
	// These falls are walks, so their scores are like the Normal ones.
	classifytest.WriteClass(t, folder, "Fall", scene.Walk, 6, 2, 1)
	classifytest.WriteClass(t, folder, "Normal", scene.Flail, 3, 2, 2)
	events := map[string]string{"Fall": "0123456789abcdef01234567", "Normal": "0123456789abcdef01234568"}
	for class, id := range events {
		if err := os.Rename(filepath.Join(folder, class, "clip0"), filepath.Join(folder, class, id)); err != nil {
			t.Fatal(err)
		}
	}
	people := classifytest.Read(t, folder)
	if _, err := people.Relabel(t.Context(), model.Default(), corpus.Mixture); err != nil {
		t.Fatal(err)
	}
	changed := 0
	for _, video := range corpus.Cases(people.Training, true) {
		kept := 0
		for _, person := range video.People {
			if person.Label == video.Label {
				kept++
			}
		}
		name := video.People[0].Video
		if kept == 0 || strings.HasSuffix(name, events[video.Label]) && kept != 3 {
			t.Errorf("%d of the 3 people in %s keep its label", kept, name)
		}
		changed += 3 - kept
	}
	if changed < 5 {
		t.Errorf("only %d labels changed, which tests nothing", changed)
	}
}

func TestRelabellingNeedsNormal(t *testing.T) {
	people := &corpus.Corpus{Training: []*corpus.Trajectory{{Folder: "a"}, {Folder: "b"}}}
	if _, err := people.Relabel(t.Context(), model.Default(), corpus.Mixture); err == nil ||
		!strings.Contains(err.Error(), "folder named Normal") {
		t.Errorf("got %v", err)
	}
}

func TestLabelsAsPeopleCorrectThem(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(t.TempDir(), "labels.csv")
	classifytest.WriteClass(t, folder, "=Fall, hard", scene.Fall, 1, 1, 1)
	classifytest.WriteClass(t, folder, "normal", scene.Walk, 1, 0, 1)
	if err := classifytest.Read(t, folder).WriteLabels(path); err != nil {
		t.Fatal(err)
	}
	written, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(written), `,0,29,0.000000,"'=Fall, hard"`) {
		t.Fatalf("wrote %s, %v", written, err)
	}
	const header = "video,track,label,note\n"
	for _, c := range []struct{ table, want string }{
		{string(written), "=Fall, hard|=Fall, hard|Normal"},
		{"\ufeffMy labels\r\n\r\nLabel;Note;Track;Video\r\n" +
			"NORMAL;a, b;2;training/=Fall, hard/clip0\r\nDropped;;1;Training/normal/clip0\r\n", "=Fall, hard|Normal|dropped"},
		{header + "training/normal/clip0,1,\"=fall, hard\",\ntesting/normal/other,1,Normal,\n",
			"=Fall, hard|=Fall, hard|=Fall, hard"},
		{header + "training/normal/clip0,1,Norml,\n", `line 2: label "Norml"`},
		{header + "training/normal/clip0,1,,\n", `line 2: label ""`},
		{header + "training/normal/clip0,7,Normal,\n", "with a track 7"},
		{header + "training/normal/clip0,1,Normal,\ntraining/normal/clip0,1,dropped,\n",
			"line 3: track 1 of training/normal/clip0 is listed twice"},
		{"training/normal/clip0,1,Normal\n", "no row names the columns"},
	} {
		if err := os.WriteFile(path, []byte(c.table), 0o600); err != nil {
			t.Fatal(err)
		}
		people := classifytest.Read(t, folder)
		err := people.ReadLabels(path)
		got := people.Training[0].Label + "|" + people.Training[1].Label + "|" + people.Training[2].Label
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.table, got, c.want)
		}
	}
}
