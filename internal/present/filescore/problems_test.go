package filescore_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/present/filescore"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

func TestAProblemThatReadingAndScoringBothFindIsToldOnce(t *testing.T) {
	// Somebody stands still for a minute, with y before x.
	person := scene.New(scene.Config{Seed: 3, Walkers: 1}).Frame(0).Detections[0]
	for i, joint := range person.Skeleton {
		person.Skeleton[i].X, person.Skeleton[i].Y = joint.Y, joint.X
	}
	var text strings.Builder
	w, err := posefile.NewFrameWriter(&text, posefile.Header{Resolution: pose.Resolution{Width: 900, Height: 900}, FPS: 5})
	must(t, err)
	for n := range int64(300) {
		must(t, w.Write(pose.Frame{Number: n, Detections: []pose.Detection{person}}))
	}
	name := filepath.Join(t.TempDir(), "a.jsonl")
	must(t, os.WriteFile(name, []byte(text.String()), 0o600))

	var warnings []string
	input, err := posefile.Open(name, posefile.Options{Warn: func(err error) { warnings = append(warnings, err.Error()) }})
	must(t, err)
	defer input.Close()
	must(t, filescore.Run(t.Context(), local(t), input.Videos, filescore.Method{}, filescore.NewProblems()))
	if all := strings.Join(warnings, "\n"); strings.Count(all, "nobody has been upright") != 1 {
		t.Errorf("warnings:\n%s", all)
	}
}
