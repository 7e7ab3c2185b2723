package main

import (
	"image/gif"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

var renderedScene = scene.New(scene.Config{
	Walkers: 1, Actors: []scene.Actor{{Act: scene.Run, From: 4 * time.Second, Until: 5 * time.Second}},
})

// rendered runs the command and opens what it wrote.
func rendered(t *testing.T, out string, arguments ...string) (*os.File, error) {
	var command renderCommand
	out = filepath.Join(t.TempDir(), out)
	if _, err := kong.Must(&command).Parse(append(arguments, "--size", "214", "--out", out)); err != nil {
		return nil, err
	}
	if err := command.Run(t.Context()); err != nil {
		return nil, err
	}
	file, err := os.Open(out)
	t.Cleanup(func() { file.Close() })
	return file, err
}

func renderedFrames(t *testing.T, arguments ...string) int {
	t.Helper()
	file, err := rendered(t, "clip.GIF", arguments...)
	if err != nil {
		t.Fatal(err)
	}
	animation, err := gif.DecodeAll(file)
	if err != nil {
		t.Fatal(err)
	}
	return len(animation.Image)
}

func TestRenderAFile(t *testing.T) {
	var lines strings.Builder
	writer, err := posefile.NewFrameWriter(&lines, posefile.Header{Resolution: renderedScene.Resolution()})
	for n := int64(0); n < 50 && err == nil; n++ {
		err = writer.Write(renderedScene.Frame(n))
	}
	input := filepath.Join(t.TempDir(), "video.jsonl")
	if err != nil || os.WriteFile(input, []byte(lines.String()), 0o600) != nil {
		t.Fatalf("write the input: %v", err)
	}
	if frames := renderedFrames(t, input, "--from", "10", "--to", "29"); frames != 20 {
		t.Errorf("%d frames from 10 to 29", frames)
	}
	file, err := rendered(t, "still.png", input, "--frame", "0")
	if err != nil {
		t.Fatal(err)
	}
	if config, err := png.DecodeConfig(file); err != nil || config.Width != 214 {
		t.Errorf("width %d, %v", config.Width, err)
	}
	for want, arguments := range map[string][]string{
		"none of the frames": {"a.png", input, "--frame", "50"},
		".gif or .png":       {"a.jpg", input},
		"either an input":    {"a.gif"},
	} {
		if _, err := rendered(t, arguments[0], arguments[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", arguments, err, want)
		}
	}
}

func TestRenderAnEvent(t *testing.T) {
	var settings server.Settings
	settings.Monitor.FalseAlarmsPerHour = 30
	s := servertest.Start(t, settings)
	connection, err := client.Dial(client.Options{Server: s.GRPCAddr()})
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	stream, err := connection.OpenStream(t.Context(), &skelwatchv1.StreamRequest{
		Camera: &skelwatchv1.Camera{Id: "yard", Width: 856, Height: 480},
	})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	for frame := range renderedScene.Frames(400) {
		if _, err := stream.Score(wire.Frame(&frame)); err != nil {
			t.Fatal(err)
		}
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		list, _ := skelwatchv1.NewEventServiceClient(s.Conn).ListEvents(t.Context(), &skelwatchv1.ListEventsRequest{})
		if events := list.GetEvents(); len(events) > 0 && events[0].Phase == skelwatchv1.EventPhase_EVENT_PHASE_END {
			if frames := renderedFrames(t, "--event", events[0].Id, "--server", s.GRPCAddr()); frames < 90 {
				t.Errorf("%d frames, want the event's and those of three seconds before", frames)
			}
			return
		}
	}
	t.Fatal("the run raised no event")
}
