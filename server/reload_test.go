package server_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func servedModel(t *testing.T, s *servertest.Server) string {
	t.Helper()
	info, err := pb.NewScoringServiceClient(s.Conn).GetModel(t.Context(), &pb.GetModelRequest{})
	must(t, err)
	return info.Id
}

func TestHundredReloadsUnderLoadLoseNoFrame(t *testing.T) {
	var files [3][]byte
	var ids [3]string
	for i := range files {
		var path string
		path, ids[i] = saveUntrained(t, uint64(i))
		files[i], _ = os.ReadFile(path)
	}
	path := filepath.Join(t.TempDir(), "served.safetensors")
	must(t, model.Default().Save(path))
	s := servertest.Start(t, server.Settings{Model: path})
	known := strings.Join(append(ids[:], servedModel(t, s)), " ")

	var (
		clients  sync.WaitGroup
		stop     atomic.Bool
		answered atomic.Int64
	)
	for i := range 3 {
		stream := open(t, s.Conn, &pb.StreamRequest{Camera: camera(fmt.Sprint(i)), ScoreKind: pb.ScoreKind(i)})
		clients.Go(func() {
			for n := int64(0); !stop.Load(); n++ {
				_ = stream.Send(&pb.StreamRequest{Frame: frame(n)})
				reply, err := stream.Recv()
				if err != nil || reply.Frame != n || n > 20 && reply.Score == nil || reply.Model == "" ||
					!strings.Contains(known, reply.Model) {
					t.Errorf("camera %d, frame %d: got %v, %v", i, n, reply, err)
					return
				}
				answered.Add(1)
			}
		})
	}
	for n := range 100 {
		file, want := files[n%3], ids[n%3]
		switch n % 5 {
		case 1:
			file, want = file[:len(file)/2], servedModel(t, s)
		case 3:
			file, want = append(file[:len(file)-1:len(file)-1], ^file[len(file)-1]), servedModel(t, s)
		}
		must(t, os.WriteFile(path+".new", file, 0o600))
		must(t, os.Rename(path+".new", path))
		s.Reload()
		if got := servedModel(t, s); got != want {
			t.Errorf("reload %d: serving %s, want %s", n, got, want)
		}
		before := answered.Load()
		eventually(t, "frames pass", func() bool { return answered.Load() > before+3 || t.Failed() })
	}
	stop.Store(true)
	clients.Wait()
	if failures := metric(t, s, `reloads_total{outcome="failure",what="model"}`); !(failures >= 40) {
		t.Errorf("%v reloads failed, want the 40 damaged ones", failures)
	}
}

func TestChangedFileIsNoticedAndCameraChangesOver(t *testing.T) {
	path := filepath.Join(t.TempDir(), "served.safetensors")
	must(t, model.Default().Save(path))
	s := servertest.Start(t, server.Settings{Model: path})
	stream := open(t, s.Conn, &pb.StreamRequest{Camera: camera("a")})
	old := stream.play(0, 20)

	next, id := saveUntrained(t, 1)
	must(t, os.Rename(next, path))
	eventually(t, "the new model is loaded", func() bool { return servedModel(t, s) == id })
	if got := stream.play(20, 21); got.Model != old.Model || got.Detections[0].GetTrack() != old.Detections[0].GetTrack() {
		t.Errorf("before the new model is calibrated: got %v after %v", got, old)
	}
	for n, reply := int64(21), old; reply.Model != id; n++ {
		if reply = stream.play(n, n+1); reply.Score == nil || n > 20_000 {
			t.Fatalf("while changing over: %v", reply)
		}
	}
}

func TestDamagedModelStopsTheStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bad.safetensors")
	must(t, os.WriteFile(path, []byte("not a model"), 0o600))
	settings := server.Settings{Model: path, Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0"}
	settings.Monitor.Store.Dir = t.TempDir()
	_, err := server.Start(settings, slog.New(slog.DiscardHandler))
	if err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error that names the file", err)
	}
}
