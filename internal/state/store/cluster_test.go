package store

import (
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

func startCluster(t *testing.T) (servers []*server.Server, url string) {
	var routes, urls []string
	var ports []int
	var reserved []net.Listener
	for range 3 {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		reserved, ports = append(reserved, listener), append(ports, listener.Addr().(*net.TCPAddr).Port)
		routes = append(routes, "nats://"+listener.Addr().String())
	}
	for i, port := range ports {
		s := must(server.NewServer(&server.Options{
			ServerName: fmt.Sprint("n", i), Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true,
			JetStream: true, StoreDir: t.TempDir(),
			Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port},
			Routes:  server.RoutesFromStr(strings.Join(routes, ",")),
		}))
		check(reserved[i].Close())
		s.Start()
		t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
		if !s.ReadyForConnections(time.Minute) {
			t.Fatal("a NATS server did not start")
		}
		servers, urls = append(servers, s), append(urls, s.ClientURL())
	}
	return servers, strings.Join(urls, ",")
}

func TestReplicasShareStateAndOutliveTheLeader(t *testing.T) {
	servers, url := startCluster(t)
	options := Options{URL: url, Replicas: 3, EventMiB: 8, RecordingMiB: 8}
	writer, reader := open(t, options, "test"), open(t, options, "test")
	eventually(t, "every stream has a leader", func() bool { return writer.Health() == nil && reader.Health() == nil })
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	watched := make(chan string, 10)
	start := must(reader.Cursor(ctx))
	go func() {
		_ = reader.WatchEvents(ctx, "", start, func(event *pb.Event, _ Cursor) error {
			watched <- event.GetCamera()
			return nil
		})
		close(watched)
	}()
	before := newEvent("before", noon)
	eventually(t, "the first records are stored", func() bool {
		return writer.PutLearned(ctx, "a", "m", &Learned{Calibration: []byte("kept")}) == nil &&
			writer.PutStatus(ctx, "a", &pb.CameraStatus{}) == nil && writer.PutEvent(ctx, before, nil) == nil
	})

	for _, s := range servers {
		if s.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, writer.events.config.Name) {
			s.Shutdown()
			break
		}
	}
	after := newEvent("after", noon)
	eventually(t, "the event is stored", func() bool { return writer.PutEvent(ctx, after, nil) == nil })
	if first, second := <-watched, <-watched; first != "before" || second != "after" {
		t.Errorf("watched %q and %q", first, second)
	}
	eventually(t, "the other replica has the camera and its calibration", func() bool {
		learned, _ := reader.Learned(ctx, "a", "m")
		cameras, _ := reader.Cameras(ctx)
		return learned != nil && string(learned.Calibration) == "kept" && len(cameras) == 1
	})
}

func TestReplicasEvictTogetherAndCountEachLossOnce(t *testing.T) {
	_, url := startCluster(t)
	options := Options{URL: url, Replicas: 3, EventMiB: 1, RecordingMiB: 1}
	writer, other := open(t, options), open(t, options)
	put := func(camera, video string, number int64) {
		eventually(t, "the clip is stored", func() bool {
			return writer.PutRecording(t.Context(), video, clipOfSize(camera, number, 200_000)) == nil
		})
	}
	put("quiet", NewID(noon), 0)
	video := NewID(noon)
	for number := range int64(12) {
		put("busy", video, number)
	}
	eventually(t, "every loss is counted once", func() bool {
		busy := recordedNumbers(t, other, "busy")
		counted := evictions(writer, "recording", "false") + evictions(other, "recording", "false")
		return counted == 12-len(busy) && busy[len(busy)-1] == 11
	})
	if len(recordedNumbers(t, other, "quiet")) != 1 {
		t.Error("the quiet camera has lost its recording")
	}
}
