//go:build integration

package systemtest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

// A site moves from the embedded store to a cluster and back, with every server running.
func TestBackupAndRestoreBetweenBothStores(t *testing.T) {
	cluster := startDaemon(t, "--nats-url", startNATS(t).url, "--nats-replicas=3", "--event-mib=64", "--recording-mib=64")
	first, last := startDaemon(t), startDaemon(t)
	camera := scene.New(scene.Config{Walkers: 4, FPS: 15})
	connect := func(server *daemon) (score func(frame int64) *skelwatchv1.StreamResponse, stop func()) {
		request := &skelwatchv1.StreamRequest{Camera: wire.Camera("gate", camera.Resolution(), camera.FPS())}
		stream, err := dial(t, server.grpc).OpenStream(t.Context(), request)
		must(t, err)
		return func(number int64) *skelwatchv1.StreamResponse {
			frame := camera.Frame(number)
			if number >= 15*300 {
				frame.Detections = nil // Frames without people warm nothing up.
			}
			reply, err := stream.Score(wire.Frame(&frame))
			must(t, err)
			return reply
		}, stream.Close
	}
	skelwatch := func(server *daemon, args ...string) string {
		return run(t, append(append([]string{"skelwatch"}, args...), "--server", server.grpc)...)
	}

	skelwatch(first, "cameras", "zone", "gate", "yard", "--corners", "0,0 1,1", "--intrusion")
	score, stop := connect(first)
	number := int64(0)
	for ; number < 15*300; number++ {
		score(number)
	}
	stop()
	file := filepath.Join(t.TempDir(), "site.backup")
	eventually(t, "the stream's end to be stored", func() error {
		streaming := strings.Contains(skelwatch(first, "cameras", "show", "gate", "--json"), `"streaming":true`)
		open := skelwatch(first, "events", "list", "--open", "--json")
		wrote := skelwatch(first, "backup", "--out", file)
		return expect(!streaming && open == "" && strings.Contains(wrote, "calibrations: 1"), "%s%s", open, wrote)
	})
	want := stored(t, dial(t, first.grpc))
	if len(want.messages()) == 0 {
		t.Fatal("there is no event to back up")
	}

	for _, server := range []*daemon{cluster, last} {
		eventually(t, "the store", func() error { return expect(server.metric("skelwatch_store_up") == 1, "it is down") })
		// The camera is back before the backup is, and has begun to warm up anew.
		score, stop := connect(server)
		if !score(number).GetWarmingUp() {
			t.Fatal("a camera that the server has never seen is not warming up")
		}
		t.Log(skelwatch(server, "restore", file))
		eventually(t, "the restored calibration", func() error {
			number++
			return expect(!score(number).GetWarmingUp(), "the camera is warming up")
		})
		must(t, stored(t, dial(t, server.grpc)).hasAll(want))
		if shown := skelwatch(server, "cameras", "show", "gate"); !strings.Contains(shown, "yard") {
			t.Errorf("the zone is lost:\n%s", shown)
		}
		skelwatch(server, "backup", "--out", file)
		stop()
	}
}
