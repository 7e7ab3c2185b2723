//go:build integration

package systemtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// adaptingSite is a server with one recording camera, whose model is a file that adapt can replace.
type adaptingSite struct {
	t          *testing.T
	server     *daemon
	checkpoint string
	score      func(*pb.Frame) (*pb.StreamResponse, error)
	frames     int64
	// started holds the first revision of each event that replies have told of.
	started []*pb.Event
	// taught holds the highest probability that replies have given each taught act.
	taught map[string]float32
}

func newAdaptingSite(t *testing.T) *adaptingSite {
	s := &adaptingSite{t: t, checkpoint: filepath.Join(t.TempDir(), "site.safetensors"), taught: map[string]float32{}}
	must(t, model.Default().Save(s.checkpoint))
	s.server = startDaemon(t, "--model", s.checkpoint)
	s.command("cameras", "set", "yard", "--record")
	request := &pb.StreamRequest{Camera: wire.Camera("yard", pose.Resolution{Width: 856, Height: 480}, 25)}
	stream, err := dial(t, s.server.grpc).OpenStream(t.Context(), request)
	must(t, err)
	t.Cleanup(func() { stream.Close() })
	s.score = stream.Score
	s.play(scene.Config{Seed: 1, Walkers: 4}, 330*time.Second)
	// Otherwise the camera could get used to a movement by itself.
	s.command("cameras", "freeze", "yard")
	return s
}

func (s *adaptingSite) command(args ...string) string {
	return run(s.t, slices.Concat([]string{"skelwatch"}, args, []string{"--server", s.server.grpc})...)
}

func (s *adaptingSite) send(frame pose.Frame) {
	frame.Number = s.frames
	s.frames++
	reply, err := s.score(wire.Frame(&frame))
	must(s.t, err)
	for _, e := range reply.GetEvents() {
		if e.GetRevision() == 1 {
			s.started = append(s.started, e)
		}
	}
	for _, detection := range reply.GetDetections() {
		for _, act := range detection.GetActs().GetTaught() {
			s.taught[act.GetName()] = max(s.taught[act.GetName()], act.GetProbability())
		}
	}
}

// play streams a scene and then an empty view, and returns the events that started.
func (s *adaptingSite) play(config scene.Config, length time.Duration) []*pb.Event {
	earlier := len(s.started)
	for frame := range scene.New(config).Frames(int(length.Seconds() * 25)) {
		s.send(frame)
	}
	for range 12 * 25 {
		s.send(pose.Frame{})
	}
	// A reply tells of an event only once it is stored.
	const counter = "skelwatch_events_total"
	if strings.Contains(s.server.metrics(), counter) {
		eventually(s.t, "the events", func() error {
			s.send(pose.Frame{})
			raised := int(s.server.metric(counter))
			return expect(len(s.started) >= raised, "replies told of %d of %d", len(s.started), raised)
		})
	}
	return s.started[earlier:]
}

// perform has so many new people do an act, and returns an event for each who raised one of a kind that begins so.
func (s *adaptingSite) perform(act scene.Act, people int, seed uint64, kind string) (events []*pb.Event) {
	for i := range uint64(people) {
		actor := scene.Actor{Act: act, From: 3 * time.Second, Until: 9 * time.Second}
		started := s.play(scene.Config{Seed: seed + i, Walkers: 1, Actors: []scene.Actor{actor}}, 11*time.Second)
		if j := slices.IndexFunc(started, func(e *pb.Event) bool { return strings.HasPrefix(e.GetKind(), kind) }); j >= 0 {
			events = append(events, started[j])
		}
	}
	return events
}

// provoke has new people flail until so many have raised an event, and returns the events and the people's number.
func (s *adaptingSite) provoke(wanted int) (events []*pb.Event, people int) {
	for ; len(events) < wanted; people++ {
		if people == 5*wanted {
			s.t.Fatalf("only %d of %d people who flail raise an event", len(events), people)
		}
		events = append(events, s.perform(scene.Flail, 1, 200+uint64(people), "")...)
	}
	return events, people
}

// status waits for a report that covers all the frames so far.
func (s *adaptingSite) status() (status *pb.CameraStatus) {
	service, asked := pb.NewCameraServiceClient(dial(s.t, s.server.grpc)), time.Now()
	eventually(s.t, "a new status", func() error {
		s.send(pose.Frame{})
		response, err := service.GetCamera(s.t.Context(), &pb.GetCameraRequest{Camera: "yard"})
		status = response.GetCamera().GetStatus()
		return expect(status.GetLastFrameTime().AsTime().After(asked), "it is %v, %v", status, err)
	})
	return status
}

func (s *adaptingSite) mark(events []*pb.Event, mark *pb.Mark) {
	service := pb.NewEventServiceClient(dial(s.t, s.server.grpc))
	for _, e := range events {
		eventually(s.t, "the end of the event", func() error {
			stored, err := service.GetEvent(s.t.Context(), &pb.GetEventRequest{Id: e.GetId()})
			return expect(stored.GetEvent().GetPhase() == pb.EventPhase_EVENT_PHASE_END, "it is open: %v", err)
		})
		_, err := service.MarkEvent(s.t.Context(), &pb.MarkEventRequest{Id: e.GetId(), Mark: mark})
		must(s.t, err)
	}
}

func (s *adaptingSite) adapt(out string) (string, error) {
	output, err := exec.CommandContext(s.t.Context(), "go", "run", root+"/cmd/skelwatch-train", "adapt",
		"--server", s.server.grpc, "--out", out, "--steps", "500").CombinedOutput()
	s.t.Logf("%s", output)
	return string(output), err
}

func (s *adaptingSite) adaptAndReload() {
	_, err := s.adapt(s.checkpoint)
	must(s.t, err)
	eventually(s.t, "the reload", func() error {
		const reloads = `skelwatch_reloads_total{outcome="success",what="model"}`
		return expect(strings.Contains(s.server.metrics(), reloads), "no reload is counted")
	})
}

func TestAdaptingEndsFalseAlarmsAndKeepsFalls(t *testing.T) {
	s := newAdaptingSite(t)
	falls := len(s.perform(scene.Collapse, 10, 100, "fall"))
	if falls < 5 {
		t.Fatalf("%d of 10 falls are caught, which is too few to test", falls)
	}
	alarms, people := s.provoke(10)
	s.mark(alarms, &pb.Mark{FalseAlarm: true})
	before := s.status()
	if before.GetWatchedHours() == 0 || before.GetObservedSeconds() == 0 {
		t.Fatalf("the camera has learned nothing that it could lose: %v", before)
	}
	s.adaptAndReload()
	if now := s.status(); now.GetWarmingUp() || now.GetModel() != before.GetModel() ||
		now.GetWatchedHours() < before.GetWatchedHours() || now.GetObservedSeconds() < before.GetObservedSeconds() {
		t.Errorf("the camera lost what it had learned: from %v to %v", before, now)
	}

	after := s.perform(scene.Flail, 2*people, 300, "")
	fallsAfter := s.perform(scene.Collapse, 10, 100, "fall")
	t.Logf("false alarms: 10 of %d, then %d of %d others; falls: %d, then %d",
		people, len(after), 2*people, falls, len(fallsAfter))
	if len(after) > 2*len(alarms)/5 || len(fallsAfter) < falls {
		t.Fatal("want a fifth of the false alarms, and as many falls")
	}

	// Marks that call falls harmless make a worse model.
	s.mark(fallsAfter, &pb.Mark{FalseAlarm: true})
	worse := filepath.Join(t.TempDir(), "worse.safetensors")
	output, err := s.adapt(worse)
	if _, missing := os.Stat(worse); err == nil || missing == nil || !strings.Contains(output, "the new model is worse") {
		t.Errorf("a model that misses falls was not refused: %v", err)
	}
}

func TestATaughtClassRaisesItsOwnEvents(t *testing.T) {
	s := newAdaptingSite(t)
	examples, _ := s.provoke(9)
	s.mark(examples, &pb.Mark{Label: "Wild waving"})
	s.adaptAndReload()

	const kind = "taught:wild-waving"
	if events := s.play(scene.Config{Seed: 2, Walkers: 4}, time.Minute); len(events) > 0 {
		t.Errorf("walkers raised %v", events[0].GetKind())
	}
	if others := s.perform(scene.Collapse, 3, 100, kind); len(others) > 0 {
		t.Errorf("%d of 3 falls were taken for it", len(others))
	}
	if events := s.perform(scene.Flail, 5, 300, kind); len(events) < 4 || s.taught["wild-waving"] < 0.5 {
		t.Errorf("%d of 5 raised it, and the replies had %v", len(events), s.taught)
	}
	s.command("cameras", "kind", "yard", kind, "--off")
	eventually(t, "the kind to be off", func() error {
		return expect(len(s.perform(scene.Flail, 2, 300, kind)) == 0, "it is still raised")
	})
}
