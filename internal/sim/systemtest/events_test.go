//go:build integration

package systemtest

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

// startWebhook notes the events that it receives, until it is closed.
func startWebhook(t *testing.T, address string, posted *ledger) io.Closer {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted.addJSON(body)
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return server
}

func TestAnnouncedEventsArriveThroughKillsAndOutages(t *testing.T) {
	me, err := user.Current()
	must(t, err)
	brokerAddress, webhookAddress := freeAddress(t), freeAddress(t)
	broker := launch(t, nil, "mosquitto", "-c", write(t, "mosquitto.conf", fmt.Sprintf(
		"listener %s 127.0.0.1\nallow_anonymous true\nuser %s\npersistence true\npersistence_location %s/\n", port(brokerAddress), me.Username, t.TempDir())))
	// The subscriber's session lasts, so the broker keeps for it what comes while it is away.
	collect := func(flags ...string) ([]byte, error) {
		return exec.Command("mosquitto_sub", append(flags, "-h", "127.0.0.1", "-p", port(brokerAddress), "-t", "skelwatch/events/+", "-q", "1", "-c", "-i", "test")...).Output()
	}
	eventually(t, "the subscription", func() error {
		_, err := collect("-E")
		return err
	})
	announced, posted, published := newLedger(), newLedger(), newLedger()
	webhook := startWebhook(t, webhookAddress, posted)
	server := startDaemon(t, "--false-alarms-per-hour", "120", "--webhook", "http://"+webhookAddress, "--mqtt", "mqtt://"+brokerAddress)
	finish := startLoad(t, server.grpc, load.Config{Cameras: 4, Prefix: "site/door #", Rate: 250, OnReply: func(_ int, reply *skelwatchv1.StreamResponse) {
		announced.add(reply.Events...)
	}}, eventful(2, 20*time.Second))

	random := rand.New(rand.NewPCG(1, 2))
	for _, change := range []func(){
		func() {},
		func() { webhook.Close() },
		func() { broker.stop(syscall.SIGTERM) },
		func() { startWebhook(t, webhookAddress, posted) },
		broker.start,
	} {
		change()
		announced.awaitMore(t, 5+random.IntN(10))
		server.stop(syscall.SIGKILL)
		server.start()
	}
	announced.awaitMore(t, 1)
	finish()

	posted.awaitAll(t, "the webhook", announced)
	eventually(t, "the broker", func() error {
		// It ends by timing out, which it reports as a failure.
		messages, _ := collect("-W", "1")
		for line := range strings.Lines(string(messages)) {
			published.addJSON([]byte(line))
		}
		for message := range announced.messages() {
			if !published.messages()[message] {
				return fmt.Errorf("it lacks %s", message)
			}
		}
		return nil
	})
	t.Logf("all %d announced messages arrived both ways", len(announced.messages()))
}

func TestFromANewCameraToItsOwnModel(t *testing.T) {
	state, files := t.TempDir(), t.TempDir()
	recording, checkpoint := filepath.Join(files, "site.zip"), filepath.Join(files, "site.safetensors")
	camera := scene.New(scene.Config{Seed: 7, Walkers: 4, Resolution: pose.Resolution{Width: 1280, Height: 720}, FPS: 15})
	watch := func(server *daemon, frames int) (last *skelwatchv1.StreamResponse) {
		stream, err := dial(t, server.grpc).OpenStream(t.Context(), &skelwatchv1.StreamRequest{Camera: wire.Camera("front door", camera.Resolution(), camera.FPS())})
		must(t, err)
		defer stream.Close()
		for frame := range camera.Frames(frames) {
			last, err = stream.Score(wire.Frame(&frame))
			must(t, err)
		}
		return last
	}

	server := startDaemon(t, "--state-dir", state)
	run(t, "skelwatch", "cameras", "set", "front door", "--record", "--server", server.grpc)
	embedded := watch(server, 15*300).GetModel()
	// Stopping stores the last of the recording.
	server.stop(syscall.SIGTERM)
	server = startDaemon(t, "--state-dir", state)
	const flags = "--resolution 1280x720 --fps 15"
	if advice := run(t, "skelwatch", "export", "--out", recording, "--server", server.grpc); !strings.Contains(advice, flags) {
		t.Fatalf("export says %q, want the flags %s", advice, flags)
	}
	run(t, append([]string{"go", "run", root + "/cmd/skelwatch-train", "fit", recording, "--out", checkpoint, "--epochs", "1"}, strings.Fields(flags)...)...)
	server.stop(syscall.SIGTERM)

	// Three seconds are far too few to warm up in, so only the checkpoint can know the camera.
	if reply := watch(startDaemon(t, "--state-dir", state, "--model", checkpoint), 45); reply.GetModel() == embedded || reply.Score == nil || reply.GetWarmingUp() {
		t.Errorf("served by model %s (embedded: %s), warming up: %v", reply.GetModel(), embedded, reply.GetWarmingUp())
	}
}
