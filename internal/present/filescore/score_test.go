package filescore_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/present/filescore"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	frames  = 150
	absent  = 30
	faller  = 500
	persons = 3
)

// writeScene writes a scene in which person 500 falls and frame 30 is absent, as JSON lines and in the paper's layout.
func writeScene(t *testing.T) (lines, paper string) {
	t.Helper()
	s := scene.New(scene.Config{
		Seed: 3, Walkers: persons - 1, Actors: []scene.Actor{{Act: scene.Fall, From: 3 * time.Second}},
	})
	var text strings.Builder
	w, err := posefile.NewFrameWriter(&text, posefile.Header{})
	must(t, err)
	people, err := posefile.Group(func(yield func(pose.Frame, error) bool) {
		for frame := range s.Frames(frames) {
			for i := range frame.Detections {
				d := &frame.Detections[i]
				d.Track, d.Tracked = int64(faller+i), true
				for k, j := range d.Skeleton {
					if d.Skeleton[k] = (pose.Joint{}); j.Present() {
						d.Skeleton[k] = pose.Joint{X: j.X, Y: j.Y, Confidence: 1} // The paper's layout has no confidences.
					}
				}
			}
			if frame.Number != absent {
				must(t, w.Write(frame))
				yield(frame, nil)
			}
		}
	})
	must(t, err)
	lines = filepath.Join(t.TempDir(), "=scene.jsonl")
	paper = t.TempDir()
	must(t, os.WriteFile(lines, []byte(text.String()), 0o600))
	must(t, posefile.WriteTrajectories(paper, people))
	return lines, paper
}

func local(t *testing.T) filescore.Scorer {
	t.Helper()
	scorer, err := filescore.NewLocal("")
	must(t, err)
	return scorer
}

func run(
	t *testing.T, scorer filescore.Scorer, name string, method filescore.Method,
	output func(*bufio.Writer) filescore.Output,
) string {
	t.Helper()
	input, err := posefile.Open(name, posefile.Options{Resolution: pose.Resolution{Width: 856, Height: 480}})
	must(t, err)
	defer input.Close()
	var text strings.Builder
	out := bufio.NewWriter(&text)
	must(t, filescore.Run(t.Context(), scorer, input.Videos, method, output(out)))
	must(t, out.Flush())
	return text.String()
}

func asJSON(out *bufio.Writer) filescore.Output { return filescore.NewJSON(out, false, true) }

func summarize(t *testing.T, scorer filescore.Scorer, name string, method filescore.Method) string {
	t.Helper()
	return run(t, scorer, name, method, func(out *bufio.Writer) filescore.Output {
		return filescore.NewSummary(t.Context(), out, scorer, event.Rules{PerHour: 60, Plain: method.Plain})
	})
}

func remote(t *testing.T, checkpoint string) filescore.Scorer {
	t.Helper()
	connection, err := client.Dial(client.Options{
		Server: servertest.Start(t, server.Settings{Model: checkpoint}).GRPCAddr(),
	})
	must(t, err)
	t.Cleanup(func() { must(t, connection.Close()) })
	return filescore.Remote{Client: connection}
}

func TestServerAndProcessAgree(t *testing.T) {
	scorers := []filescore.Scorer{local(t), remote(t, "")}
	name, _ := writeScene(t)
	seen := map[string]bool{}
	for _, method := range []filescore.Method{
		{}, {Plain: true}, {Retrack: true}, {Batch: true}, {Batch: true, Plain: true, Stride: 3, Retrack: true},
	} {
		method.Explain = true
		var outputs [2]string
		for i, scorer := range scorers {
			outputs[i] = run(t, scorer, name, method, asJSON) + summarize(t, scorer, name, method)
		}
		if outputs[0] != outputs[1] {
			t.Errorf("%+v: in process\n...%s\non the server\n...%s", method, outputs[0][len(outputs[0])-900:],
				outputs[1][len(outputs[1])-900:])
		}
		if seen[outputs[0]] {
			t.Errorf("%+v gives what another method gave", method)
		}
		seen[outputs[0]] = true
	}
}

func TestFormatsAgree(t *testing.T) {
	lines, paper := writeScene(t)
	if run(t, local(t), lines, filescore.Method{}, asJSON) != run(t, local(t), paper, filescore.Method{}, asJSON) {
		t.Error("JSON lines and the paper's layout score differently")
	}
}

func TestJSONAndCSVHoldEveryFrame(t *testing.T) {
	name, _ := writeScene(t)
	rows, err := csv.NewReader(strings.NewReader(run(t, local(t), name, filescore.Method{},
		func(out *bufio.Writer) filescore.Output {
			return filescore.NewCSV(out, true)
		}))).ReadAll()
	must(t, err)
	lines := strings.Split(strings.TrimSpace(run(t, local(t), name, filescore.Method{}, asJSON)), "\n")
	if len(lines) != frames || len(rows) != 2+(frames-1)*persons {
		t.Fatalf("%d lines and %d rows", len(lines), len(rows))
	}
	if !strings.HasPrefix(lines[0], `{"frame":0,"score":null,"people":[{"track":500,"score":null,"acts":{"fall":`) ||
		!strings.HasSuffix(lines[absent], `"people":[]}`) {
		t.Errorf("first frame %s, absent frame %s", lines[0], lines[absent])
	}
	var last struct {
		Score  float32
		People []struct{ Score float32 }
	}
	must(t, json.Unmarshal([]byte(lines[frames-1]), &last))
	if got, want := strings.Join(rows[len(rows)-persons], ","), fmt.Sprintf("'=scene,149,5.960,%v,500,%v", last.Score,
		last.People[0].Score); got != want {
		t.Errorf("row %s, want %s", got, want)
	}
}

func TestSummaryNamesWhoFell(t *testing.T) {
	name, _ := writeScene(t)
	text := summarize(t, local(t), name, filescore.Method{Explain: true})
	for _, want := range []string{" 0:03.", "; track 500, score", "tracks: 3", "why\n    500 ", "not calibrated"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestEventsCarryTheirClass(t *testing.T) {
	checkpoint := classifytest.Checkpoint(t)
	inProcess, err := filescore.NewLocal(checkpoint)
	must(t, err)
	name, _ := writeScene(t)
	for _, scorer := range []filescore.Scorer{inProcess, remote(t, checkpoint)} {
		if text := summarize(t, scorer, name, filescore.Method{}); !strings.Contains(text, "; looks like Falling") {
			t.Errorf("%T:\n%s", scorer, text)
		}
	}
}

func events(t *testing.T, scorer filescore.Scorer, name string) string {
	t.Helper()
	return run(t, scorer, name, filescore.Method{}, func(out *bufio.Writer) filescore.Output {
		return filescore.NewEvents(t.Context(), out, scorer, event.Rules{})
	})
}

func TestEventsAreOneLineEachAndTheSameFromAServer(t *testing.T) {
	name, _ := writeScene(t)
	text := events(t, local(t), name)
	var got struct {
		Video, Kind, Summary string
		StartFrame           int `json:"start_frame"`
		EndFrame             int `json:"end_frame"`
		Track                int
		Alarm                bool
	}
	must(t, json.Unmarshal([]byte(text), &got))
	// The fall begins in frame 75 and takes half a second.
	inTime := got.StartFrame > 75 && got.StartFrame < 110 && got.EndFrame >= got.StartFrame
	if got.Video != "=scene" || got.Kind != "fall" || got.Track != faller || !got.Alarm || !inTime {
		t.Errorf("got %s", text)
	}
	if fromServer := events(t, remote(t, ""), name); fromServer != text {
		t.Errorf("in process %s, from a server %s", text, fromServer)
	}
}

func TestAnEventCallsANamedTrackByItsName(t *testing.T) {
	name, _ := writeScene(t)
	text, err := os.ReadFile(name)
	must(t, err)
	must(t, os.WriteFile(name, bytes.ReplaceAll(text, []byte(`"track":500`), []byte(`"track":"Ada"`)), 0o600))
	if got := events(t, local(t), name); !strings.Contains(got, `"name":"Ada"`) {
		t.Errorf("got %s", got)
	}
}

func TestJSONNamesEveryAct(t *testing.T) {
	name, _ := writeScene(t)
	lines := strings.Split(strings.TrimSpace(run(t, local(t), name, filescore.Method{}, asJSON)), "\n")
	var last struct {
		People []struct{ Acts map[string]float32 }
	}
	must(t, json.Unmarshal([]byte(lines[frames-1]), &last))
	for act := range acts.Count {
		if _, named := last.People[0].Acts[act.String()]; !named {
			t.Errorf("no %v in %s", act, lines[frames-1])
		}
	}
	if last.People[0].Acts["lying"] < 0.5 || last.People[1].Acts["lying"] > 0.5 {
		t.Errorf("only the first person lies, and the line is %s", lines[frames-1])
	}
}

func TestOneOddVideoDoesNotStopTheOthers(t *testing.T) {
	name, _ := writeScene(t)
	text, err := os.ReadFile(name)
	must(t, err)
	folder := filepath.Dir(name)
	// The odd one is read first, and does not give its resolution.
	must(t, os.WriteFile(filepath.Join(folder, "0.jsonl"), text, 0o600))
	var header bytes.Buffer
	_, err = posefile.NewFrameWriter(&header, posefile.Header{Resolution: pose.Resolution{Width: 856, Height: 480}})
	must(t, err)
	must(t, os.WriteFile(name, append(header.Bytes(), text...), 0o600))
	var warnings []error
	input, err := posefile.Open(folder, posefile.Options{Warn: func(err error) { warnings = append(warnings, err) }})
	must(t, err)
	defer input.Close()
	var lines strings.Builder
	scorer := local(t)
	output := filescore.NewEvents(t.Context(), bufio.NewWriter(&lines), scorer, event.Rules{})
	must(t, filescore.Run(t.Context(), scorer, input.Videos, filescore.Method{}, output))
	scored := strings.Contains(lines.String(), `"video":"=scene","kind":"fall"`)
	if !scored || input.Skipped() == nil || len(warnings) == 0 {
		t.Errorf("got %q, with the warnings %v and the error %v", lines.String(), warnings, input.Skipped())
	}
}
