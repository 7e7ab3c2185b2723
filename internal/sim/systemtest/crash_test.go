//go:build integration && linux

package systemtest

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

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
	announced, posted, published := newLedger(), newLedger(), newLedger()
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted.addJSON(body)
	}))
	defer webhook.Close()
	broker, state := freeAddress(t), filepath.Join(disk, "state")
	server := startDaemon(t, "--state-dir", state, "--event-mib=128", "--recording-mib=1",
		"--false-alarms-per-hour=120", "--webhook", webhook.URL, "--mqtt", "mqtt://"+broker)
	restart := func() {
		server.stop(syscall.SIGKILL)
		server.start()
	}

	var warm [cameras]atomic.Bool
	finish := startLoad(t, server.grpc, load.Config{Cameras: cameras, Prefix: "camera-", Rate: 20 * fps, OnReply: func(camera int, reply *skelwatchv1.StreamResponse) {
		announced.add(reply.Events...)
		warm[camera].Store(!reply.WarmingUp && reply.Refusal == nil)
	}}, eventful(2, 40*time.Second))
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
	eventually(t, "the store to fail", func() error { return expect(server.metric("skelwatch_store_up") == 0, "it is up") })
	restart()
	frames := server.metric("skelwatch_frames_total")
	eventually(t, "scores on a full disk", func() error { return expect(server.metric("skelwatch_frames_total") > frames+1000, "too few") })
	must(t, os.Remove(ballast))
	announced.awaitMore(t, 4)
	finish()

	server.stop(syscall.SIGKILL)
	backup := t.TempDir()
	must(t, os.CopyFS(backup, os.DirFS(state)))
	launch(t, nil, "mosquitto", "-c", write(t, "mosquitto.conf", fmt.Sprintf("listener %s 127.0.0.1\nallow_anonymous true\n", port(broker))))
	subscribe(t, broker, published)
	server.start()
	posted.awaitAll(t, "the webhook", announced)
	published.awaitAll(t, "the broker", announced)

	// A copy of the folder, which is all that a backup is, has the events and the warm calibrations.
	restored := dial(t, startDaemon(t, "--state-dir", backup).grpc)
	if len(stored(t, restored).messages()) == 0 {
		t.Error("the copy has no events")
	}
	for i := range cameras {
		stream, err := restored.OpenStream(t.Context(), &skelwatchv1.StreamRequest{Camera: wire.Camera(fmt.Sprint("camera-", i), pose.Resolution{Width: 856, Height: 480}, fps)})
		must(t, err)
		// Frames without people warm nothing up.
		eventually(t, "the stored calibration", func() error {
			reply, err := stream.Score(&skelwatchv1.Frame{})
			return expect(err == nil && !reply.WarmingUp, "camera %d: %v, %v", i, reply, err)
		})
		stream.Close()
	}
	t.Logf("%d event messages announced, %d posted, %d published", len(announced.messages()), len(posted.messages()), len(published.messages()))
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

func subscribe(t *testing.T, broker string, published *ledger) {
	subscriber := mqtt.NewClient(mqtt.NewClientOptions().AddBroker("tcp://" + broker))
	wait := func(token mqtt.Token) error {
		token.Wait()
		return token.Error()
	}
	eventually(t, "the broker", func() error { return wait(subscriber.Connect()) })
	t.Cleanup(func() { subscriber.Disconnect(0) })
	must(t, wait(subscriber.Subscribe("skelwatch/events/#", 1, func(_ mqtt.Client, message mqtt.Message) { published.addJSON(message.Payload()) })))
}
