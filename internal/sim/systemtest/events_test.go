//go:build integration

package systemtest

import (
	"math/rand/v2"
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

func TestAnnouncedEventsArriveThroughKillsAndOutages(t *testing.T) {
	webhookAddress, broker := freeAddress(t), startLastingBroker(t, freeAddress(t))
	announced, posted := newLedger(), newLedger()
	webhook := startWebhook(t, webhookAddress, posted)
	server := startDaemon(t, "--false-alarms-per-hour", "120",
		"--webhook", "http://"+webhookAddress, "--mqtt", "mqtt://"+broker.address)
	onReply := func(_ int, reply *skelwatchv1.StreamResponse) { announced.add(reply.Events...) }
	config := load.Config{Cameras: 4, Prefix: "site/door #", Rate: 250, OnReply: onReply}
	finish := startLoad(t, server.grpc, config, eventful(2, 20*time.Second))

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
	broker.awaitAll(announced)
	t.Logf("all %d announced messages arrived both ways", len(announced.messages()))
}

func TestFromANewCameraToItsOwnModel(t *testing.T) {
	state, files := t.TempDir(), t.TempDir()
	recording, checkpoint := filepath.Join(files, "site.zip"), filepath.Join(files, "site.safetensors")
	camera := scene.New(scene.Config{Seed: 7, Walkers: 4, Resolution: pose.Resolution{Width: 1280, Height: 720}, FPS: 15})
	watch := func(server *daemon, frames int) (last *skelwatchv1.StreamResponse) {
		request := &skelwatchv1.StreamRequest{Camera: wire.Camera("front door", camera.Resolution(), camera.FPS())}
		stream, err := dial(t, server.grpc).OpenStream(t.Context(), request)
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
	advice := run(t, "skelwatch", "export", "--out", recording, "--server", server.grpc)
	if !strings.Contains(advice, flags) {
		t.Fatalf("export says %q, want the flags %s", advice, flags)
	}
	fit := []string{"go", "run", root + "/cmd/skelwatch-train", "fit", recording, "--out", checkpoint, "--epochs", "1"}
	run(t, append(fit, strings.Fields(flags)...)...)
	server.stop(syscall.SIGTERM)

	// Three seconds are far too few to warm up in, so only the checkpoint can know the camera.
	reply := watch(startDaemon(t, "--state-dir", state, "--model", checkpoint), 45)
	if reply.GetModel() == embedded || reply.Score == nil || reply.GetWarmingUp() {
		t.Errorf("served by model %s (embedded: %s), warming up: %v", reply.GetModel(), embedded, reply.GetWarmingUp())
	}
}
