//go:build integration

package systemtest

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

const (
	fleet = 300
	fps   = 25
	// pythonCamera comes after the fleet, which has camera-0 to camera-299.
	pythonCamera = "camera-300"
)

// Three replicas stand behind HAProxy, on three NATS servers. One replica and the NATS server that leads the
// events are killed at the same moment, and then another replica is restarted.
func TestFailover(t *testing.T) {
	installPython(t)
	nats := startNATS(t)
	replicas := make([]*daemon, 3)
	for i := range replicas {
		replicas[i] = startDaemon(t, "--nats-url", nats.url, "--nats-replicas=3",
			"--event-mib=64", "--recording-mib=1", "--false-alarms-per-hour=120")
	}
	proxy := startProxy(t, replicas)
	c := dial(t, proxy)
	model, err := c.GetModel(t.Context(), &skelwatchv1.GetModelRequest{})
	must(t, err)
	warmUpFleet(t, proxy, nats.url, model.Id)
	for _, replica := range replicas {
		eventually(t, "the store", func() error { return expect(replica.metric("skelwatch_store_up") == 1, "it is down") })
	}

	watched := watch(t, c)
	cameras := &fleetState{announced: newLedger()}
	python := launch(t, nil, "python", "testdata/camera.py", pythonCamera, proxy)
	config := load.Config{Cameras: fleet, Prefix: "camera-", Rate: fps, OnReply: cameras.note}
	finish := startLoad(t, proxy, config, eventful(2, 2*time.Minute))
	cameras.awaitScores(t)
	victim := -1
	eventually(t, "the Python camera", func() error {
		victim = slices.IndexFunc(replicas, func(d *daemon) bool {
			return strings.Contains(d.metrics(), `camera_connected{camera="`+pythonCamera+`"} 1`)
		})
		return expect(victim >= 0, "no replica has it")
	})
	cameras.announced.awaitMore(t, 2)

	nats.eventLeader(t).stop(syscall.SIGKILL)
	replicas[victim].stop(syscall.SIGKILL)
	cameras.awaitScores(t)
	cameras.announced.awaitMore(t, 2)

	restarted := replicas[(victim+1)%3]
	if code := restarted.stop(syscall.SIGTERM); code != 0 {
		t.Errorf("a replica that was asked to stop exits with %d", code)
	}
	restarted.start()
	restarted.awaitReady()
	cameras.awaitScores(t)
	cameras.announced.awaitMore(t, 2)

	if code := python.stop(syscall.SIGTERM); code != 0 {
		t.Errorf("the Python camera exits with %d", code)
	}
	report := finish()
	// The seconds on the clock depend on the machine, so they are logged, and the camera's own seconds are checked.
	if cameras.longestBlind > 2*fps || report.Reconnects < fleet/2 {
		t.Errorf("%d frames in a row had no score, over %d reconnections", cameras.longestBlind, report.Reconnects)
	}
	watched.awaitAll(t, "the watcher", cameras.announced)
	watched.awaitAll(t, "the watcher", stored(t, dial(t, restarted.grpc)))
	t.Logf("Go: %v\nPython: %s", report, read(t, python.log))
	t.Logf("most frames in a row without a score: %d; replies before their calibration: %d; event messages watched: %d",
		cameras.longestBlind, cameras.cold, len(watched.messages()))
}

// startProxy runs the shipped HAProxy file in front of three replicas, and returns its address once it answers.
func startProxy(t *testing.T, replicas []*daemon) string {
	proxy := freeAddress(t)
	env := []string{"PROXY=" + proxy}
	for i, replica := range replicas {
		env = append(env,
			fmt.Sprintf("REPLICA_%d=%s", i+1, replica.grpc), fmt.Sprintf("HTTP_PORT_%d=%s", i+1, port(replica.http)))
	}
	launch(t, env, "haproxy", "-db", "-f", root+"/deploy/haproxy/haproxy.cfg")
	c := dial(t, proxy)
	eventually(t, "the proxy", func() error {
		_, err := c.GetModel(t.Context(), &skelwatchv1.GetModelRequest{})
		return err
	})
	return proxy
}

// The stream is a bare one, with no deadline for a reply, so only the proxy can end it.
func TestTheProxyCutsOffAFrozenReplica(t *testing.T) {
	replicas := []*daemon{startDaemon(t), startDaemon(t), startDaemon(t)}
	scoring := skelwatchv1.NewScoringServiceClient(dial(t, startProxy(t, replicas)))
	street := scene.New(scene.Config{Walkers: 1})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	open := func() skelwatchv1.ScoringService_StreamClient {
		stream, err := scoring.Stream(ctx)
		must(t, err)
		frame := street.Frame(0)
		camera := wire.Camera("lobby", street.Resolution(), street.FPS())
		must(t, stream.Send(&skelwatchv1.StreamRequest{Camera: camera, Frame: wire.Frame(&frame)}))
		_, err = stream.Recv()
		must(t, err)
		return stream
	}
	stream := open()
	frozen := slices.IndexFunc(replicas, func(d *daemon) bool {
		return strings.Contains(d.metrics(), `camera_connected{camera="lobby"} 1`)
	})
	must(t, replicas[frozen].cmd.Process.Signal(syscall.SIGSTOP))
	start := time.Now()
	_, err := stream.Recv()
	if ctx.Err() != nil || err == nil {
		t.Fatalf("the stream was not cut: %v", err)
	}
	open()
	t.Logf("the camera had a reply from another replica after %v; its stream ended with %v", time.Since(start), err)
}

// warmUpFleet warms one camera up, and stores what it learned under every camera's id, which saves minutes.
func warmUpFleet(t *testing.T, proxy, natsURL, model string) {
	config := load.Config{Cameras: 1, Prefix: "first-", Rate: 40 * fps}
	finish := startLoad(t, proxy, config, load.Generate(scene.Config{Walkers: 3}))
	options := store.Options{URL: natsURL, Replicas: 3, EventMiB: 64, RecordingMiB: 1}
	shared, err := store.Open(options, slog.New(slog.DiscardHandler))
	must(t, err)
	defer shared.Close()
	var learned *store.Learned
	eventually(t, "a warm calibration in the store", func() error {
		if learned, err = shared.Learned(t.Context(), "first-0", model); learned == nil {
			return expect(false, "there is none: %v", err)
		}
		saved, err := calibration.Unmarshal(learned.Calibration)
		return expect(err == nil && !saved.Status().WarmingUp, "it is warming up: %v", err)
	})
	finish()
	for i := range fleet + 1 {
		id := fmt.Sprint("camera-", i)
		eventually(t, "the copy for "+id, func() error { return shared.PutLearned(t.Context(), id, model, learned) })
	}
}

// fleetState follows every camera's replies.
type fleetState struct {
	announced *ledger

	mu           sync.Mutex
	warmScores   [fleet]int // replies with a score, since awaitScores began
	blind        [fleet]int // replies since the last one with a score
	longestBlind int
	cold         int // replies that said warming up
}

func (f *fleetState) note(camera int, reply *skelwatchv1.StreamResponse) {
	f.announced.add(reply.Events...)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.blind[camera]++
	switch {
	case reply.Score == nil:
		f.longestBlind = max(f.longestBlind, f.blind[camera])
	case reply.WarmingUp:
		f.blind[camera] = 0
		f.cold++
	default:
		f.blind[camera] = 0
		f.warmScores[camera]++
	}
}

// awaitScores waits until every camera has had two more seconds of scores while warm.
// One that warmed up anew would need two minutes, which is beyond patience.
func (f *fleetState) awaitScores(t *testing.T) {
	t.Helper()
	f.mu.Lock()
	clear(f.warmScores[:])
	f.mu.Unlock()
	eventually(t, "scores from every camera", func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		i := slices.IndexFunc(f.warmScores[:], func(scores int) bool { return scores < 2*fps })
		return expect(i < 0, "camera %d has too few", i)
	})
}
