package fit_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/learn/classify/fit"
	"github.com/skelwatch/skelwatch/internal/learn/classify/report"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
)

func TestEveryRecipeLearns(t *testing.T) {
	people := classifytest.Read(t, classifytest.Folder(t, 8, 0))
	for recipe, least := range map[classify.Recipe]float64{
		classify.Pooled: 0.9, classify.Acts: 0.9, classify.Combined: 0.9, fit.Auto: 0.9,
		classify.Encoded: 0.6, classify.FineTuned: 0.6, classify.Decoded: 0.5,
	} {
		t.Run(string(recipe), func(t *testing.T) {
			section, err := fit.Run(t.Context(), model.Default(), people, fit.Settings{Recipe: recipe, Folds: 2, Epochs: 40},
				t.Logf)
			if err != nil {
				t.Fatal(err)
			}
			m, err := section.Attach(model.Default())
			if err != nil {
				t.Fatal(err)
			}
			stored, err := classify.FromModel(m)
			if err != nil || !reflect.DeepEqual(stored.Section, section) {
				t.Fatalf("the checkpoint does not give the section back: %v", err)
			}
			r, err := report.CrossValidate(t.Context(), stored, people.Training)
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("accuracy %.2f", r.Accuracy)
			if r.Cases != 24 || r.Folds[0].Cases+r.Folds[1].Cases != 24 || r.Accuracy < least {
				t.Errorf("accuracy %.2f on %d clips of three classes, want %v on 24", r.Accuracy, r.Cases, least)
			}
		})
	}
}

func TestTestingVideosPlayNoPart(t *testing.T) {
	people := classifytest.Read(t, classifytest.Folder(t, 4, 0))
	settings := fit.Settings{Recipe: classify.Pooled, Folds: 2, Epochs: 2}
	with, errWith := fit.Run(t.Context(), model.Default(), people, settings, t.Logf)
	people.Testing = nil
	without, errWithout := fit.Run(t.Context(), model.Default(), people, settings, t.Logf)
	if errWith != nil || errWithout != nil || !reflect.DeepEqual(with, without) {
		t.Errorf("the classifiers differ: %v, %v", errWith, errWithout)
	}
}

func TestThinClasses(t *testing.T) {
	for _, c := range []struct {
		name            string
		falling, normal int
		settings        fit.Settings
		classes, said   string
	}{
		{"one video", 1, 4, fit.Settings{}, "[Falling Flailing Normal]", `class "Falling" has one video`},
		{"no Normal", 2, 0, fit.Settings{}, "[Falling Flailing]", "3-fold"},
		{"Normal left out", 2, 2, fit.Settings{NoNormal: true}, "[Falling Flailing]", "3-fold"},
		{"one class", 0, 2, fit.Settings{NoNormal: true}, "", "needs two classes"},
		{"too few videos", 1, 0, fit.Settings{}, "", "3 folds need 3 videos to hold out, and there are 2"},
		{"SMOTE on long windows", 2, 2, fit.Settings{Augment: []string{fit.SMOTE}}, "", "needs windows of one length"},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder := t.TempDir()
			classifytest.WriteClass(t, folder, "Falling", scene.Fall, c.falling, 0, 1)
			classifytest.WriteClass(t, folder, "Flailing", scene.Flail, 2, 0, 1)
			classifytest.WriteClass(t, folder, "NORMAL", scene.Walk, c.normal, 0, 1)
			c.settings.Recipe = classify.Pooled
			c.settings.Folds = 3
			c.settings.Epochs = 2
			var said strings.Builder
			section, err := fit.Run(t.Context(), model.Default(), classifytest.Read(t, folder), c.settings,
				func(format string, args ...any) {
					fmt.Fprintf(&said, format, args...)
				})
			if fmt.Fprint(&said, err); !strings.Contains(said.String(), c.said) || (err != nil) != (c.classes == "") {
				t.Fatalf("it said %q, want %q", &said, c.said)
			}
			if got := fmt.Sprint(section.Names); err == nil && got != c.classes {
				t.Errorf("classes %s, want %s", got, c.classes)
			}
		})
	}
}

func TestARareClassIsLearnedBesideACommonOne(t *testing.T) {
	folder := t.TempDir()
	classifytest.WriteClass(t, folder, "Flailing", scene.Flail, 4, 0, 1)
	classifytest.WriteClass(t, folder, "Normal", scene.Walk, 10, 7, 1)
	people := classifytest.Read(t, folder)
	section, err := fit.Run(t.Context(), model.Default(), people, fit.Settings{Recipe: classify.Pooled, Folds: 2}, t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	r, err := report.CrossValidate(t.Context(), classify.New(model.Default(), section), people.Training)
	if err != nil || r.Macro.F1 < 0.9 {
		t.Errorf("got %+v, %v", r, err)
	}
}
