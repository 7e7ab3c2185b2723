package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

// operator types commands at a real server. Commands print to os.Stdout, so its tests cannot run in parallel.
type operator struct {
	*servertest.Server
	t *testing.T
}

func newOperator(t *testing.T) operator { return operator{servertest.Start(t, server.Settings{}), t} }

func (o operator) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// run returns what a command prints, followed by its error. The arguments are separated by "|".
func (o operator) run(line string) string {
	o.t.Helper()
	out, err := os.Create(filepath.Join(o.t.TempDir(), "out"))
	o.must(err)
	defer out.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out

	parser := kong.Must(new(commands), kong.BindTo(o.t.Context(), (*context.Context)(nil)))
	command, failure := parser.Parse(append(strings.Split(line, "|"), "--server", o.GRPCAddr()))
	if failure == nil {
		failure = command.Run()
	}
	printed, err := os.ReadFile(out.Name())
	o.must(err)
	if failure != nil {
		return string(printed) + "error: " + failure.Error()
	}
	return string(printed)
}

func (o operator) want(line, text string) {
	o.t.Helper()
	got := o.run(line)
	if !strings.Contains(got, text) || strings.Contains(got, "error: ") != strings.HasPrefix(text, "error: ") {
		o.t.Errorf("%s: want %q in:\n%s", line, text, got)
	}
}

func (o operator) await(line, text string) {
	o.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(o.run(line), text); {
		if time.Now().After(deadline) {
			o.t.Fatalf("%s: want %q in:\n%s", line, text, o.run(line))
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func TestSettingUpACamera(t *testing.T) {
	o := newOperator(t)
	refused := "error: " + o.GRPCAddr() + ": "
	for _, step := range [][2]string{
		{"cameras", "No cameras."},
		{"cameras|set|hall|--display-name|Front hall|--level|4.5", "4.5 (fixed)"},
		{"cameras", "hall (Front hall)"},
		{"cameras|kind|hall|Fight|--sensitivity|high", "fight: on, high sensitivity"},
		{"cameras|kind|hall|fight|--off", "fight: off"},
		{"cameras|kind|hall|fight|--on", "fight: on, high sensitivity"},
		{"cameras|kind|hall|figth|--off", `error: "figth" is no kind`},
		{"cameras|kind|hall|fall", "error: nothing to set"},
		{"cameras|zone|hall|till|--intrusion", `error: there is no zone "till" yet`},
		{"cameras|zone|hall|till|--corners|0,0 0.3,0.4|--intrusion", "till (0,0 0.3,0 0.3,0.4 0,0.4): intrusion"},
		{"cameras|zone|hall|till|--loitering|2m|--crowd|8", "intrusion, loitering after 2m0s, crowd above 8"},
		{"cameras|zone|hall|till|--schedule|Sat,Sun|--time-zone|UTC", "crowd above 8, Sat,Sun (UTC)"},
		{"cameras|zone|hall|till|--schedule|Sat|--time-zone|Nowhere", refused},
		{"cameras|zone|hall|till|--no-intrusion|--always", "): loitering after 2m0s, crowd above 8\n"},
		{"cameras|line|hall|gate|--ends|0.5,1 0.5,0|--direction|left-to-right", "crossing left to right"},
		{"cameras|line|hall|gate|--ends|0.4,1 0.4,0", "gate (0.4,1 0.4,0): crossing left to right"},
		{"cameras|mute|hall|2h", "muted until"},
		{"cameras|line|hall|gate|--remove", "till"},
		{"cameras|zone|hall|till|--remove", "Front hall"},
		{"cameras|zone|hall|till|--intrusion", `error: there is no zone "till" yet`},
		{"cameras|delete|hall|--yes", "Deleted"},
		{"cameras|show|hall", refused},
	} {
		o.want(step[0], step[1])
	}
}

func TestRespondingToAFall(t *testing.T) {
	o := newOperator(t)
	connection, err := client.Dial(client.Options{Server: o.GRPCAddr()})
	o.must(err)
	defer connection.Close()
	hall := scene.New(scene.Config{Seed: 1, Actors: []scene.Actor{{Act: scene.Collapse, From: 3 * time.Second}}})
	first := &pb.StreamRequest{Camera: wire.Camera("hall", hall.Resolution(), hall.FPS())}
	stream, err := connection.OpenStream(t.Context(), first)
	o.must(err)
	defer stream.Close()
	for frame := range hall.Frames(20 * 25) {
		_, err := stream.Score(wire.Frame(&frame))
		o.must(err)
	}
	idOf := func(kind string) string {
		o.await("events|--kind|"+kind, "Somebody")
		return strings.Fields(strings.Split(o.run("events|--kind|"+kind), "\n")[1])[0]
	}
	fall, down := idOf("fall"), idOf("down")

	o.want("events|--kind|fal", "error: --kind")
	o.want("events|--open", down)
	o.want("events|--incident|"+fall, "follows "+fall)
	o.await("cameras|show|hall", down)
	o.want("events|ack|"+fall+"|--by|Ada", "")
	o.want("events|--kind|fall", "acknowledged")
	o.want("events|--kind|fall|--unacknowledged", "No events.")
	o.want("events|mark|"+fall+"|--class|Slip", "")
	o.want("events|--kind|fall|--unmarked", "No events.")

	o.want("events|close|"+down+"|--by|Ada", "")
	o.await("events|--open", "No events.")
	o.want("events|--unacknowledged", "No events.")
	o.want("events|close|no-such-id", "error: "+o.GRPCAddr())
	shown, err := pb.NewEventServiceClient(o.Conn).GetEvent(t.Context(), &pb.GetEventRequest{Id: down})
	o.must(err)
	if e := shown.GetEvent(); !e.GetClosed() || e.GetAcknowledgement().GetBy() != "Ada" {
		t.Errorf("closed %v, acknowledged by %q", e.GetClosed(), e.GetAcknowledgement().GetBy())
	}
}
