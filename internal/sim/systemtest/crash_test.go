//go:build integration && linux

package systemtest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/load"
	"github.com/skelwatch/skelwatch/pose"
)

// One server, with its embedded store on a small disk, is killed again and again and runs out of room,
// while its webhook is up and its MQTT broker is down.
func TestCrashesAndAFullDiskLoseNoAnnouncedEvent(t *testing.T) {
	const cameras, kills = 4, 8
	disk := t.TempDir()
	if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=256m"); err != nil {
		t.Fatalf("mounting a small disk, which takes root: %v", err)
	}
	t.Cleanup(func() { must(t, syscall.Unmount(disk, syscall.MNT_DETACH)) })
	announced, posted, webhook := newLedger(), newLedger(), freeAddress(t)
	startWebhook(t, webhook, posted)
	brokerAddress, state := freeAddress(t), filepath.Join(disk, "state")
	server := startDaemon(t, "--state-dir", state, "--event-mib=128", "--recording-mib=1",
		"--false-alarms-per-hour=120", "--webhook", "http://"+webhook, "--mqtt", "mqtt://"+brokerAddress)
	restart := func() {
		server.stop(syscall.SIGKILL)
		server.start()
	}

	var warm [cameras]atomic.Bool
	onReply := func(camera int, reply *skelwatchv1.StreamResponse) {
		announced.add(reply.Events...)
		warm[camera].Store(!reply.WarmingUp && reply.Refusal == nil)
	}
	config := load.Config{Cameras: cameras, Prefix: "camera-", Rate: 20 * fps, OnReply: onReply}
	finish := startLoad(t, server.grpc, config, eventful(2, 40*time.Second))
	for i := range warm {
		eventually(t, "the warm-up", func() error { return expect(warm[i].Load(), "camera %d is not warm", i) })
	}
	announced.awaitMore(t, 2)

	random := rand.New(rand.NewPCG(1, 2))
	for i := range kills {
		// Every other kill falls in the start-up, or soon after.
		if i%2 == 0 {
			announced.awaitMore(t, 1)
		}
		time.Sleep(time.Duration(random.Int64N(int64(200 * time.Millisecond))))
		restart()
	}
	announced.awaitMore(t, 2)

	ballast := filepath.Join(disk, "ballast")
	fill(t, ballast)
	eventually(t, "the store to fail", func() error {
		return expect(server.metric("skelwatch_store_up") == 0, "it is up")
	})
	restart()
	frames := server.metric("skelwatch_frames_total")
	eventually(t, "scores on a full disk", func() error {
		return expect(server.metric("skelwatch_frames_total") > frames+1000, "too few")
	})
	must(t, os.Remove(ballast))
	announced.awaitMore(t, 4)
	finish()

	server.stop(syscall.SIGKILL)
	copied := t.TempDir()
	must(t, os.CopyFS(copied, os.DirFS(state)))
	broker := startLastingBroker(t, brokerAddress)
	server.start()
	posted.awaitAll(t, "the webhook", announced)
	broker.awaitAll(announced)

	// A copy of the folder as the crash left it has the events and the warm calibrations.
	restored := dial(t, startDaemon(t, "--state-dir", copied).grpc)
	if len(stored(t, restored).messages()) == 0 {
		t.Error("the copy has no events")
	}
	for i := range cameras {
		camera := wire.Camera(fmt.Sprint("camera-", i), pose.Resolution{Width: 856, Height: 480}, fps)
		stream, err := restored.OpenStream(t.Context(), &skelwatchv1.StreamRequest{Camera: camera})
		must(t, err)
		// Frames without people warm nothing up.
		eventually(t, "the stored calibration", func() error {
			reply, err := stream.Score(&skelwatchv1.Frame{})
			return expect(err == nil && !reply.WarmingUp, "camera %d: %v, %v", i, reply, err)
		})
		stream.Close()
	}
	t.Logf("all %d announced messages arrived both ways", len(announced.messages()))
}

// fill grows a file until its disk has no room.
func fill(t *testing.T, path string) {
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
}
