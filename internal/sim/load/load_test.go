package load

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

// scripted is a server that sends, for each frame, a reply to each of the numbers that a test gives it.
type scripted struct {
	skelwatchv1.UnimplementedScoringServiceServer
	answer func(frame int64) []int64
}

func (s scripted) Stream(stream skelwatchv1.ScoringService_StreamServer) error {
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	for {
		request, err := stream.Recv()
		if err != nil {
			return nil
		}
		if request.Frame == nil {
			continue
		}
		for _, number := range s.answer(request.Frame.GetNumber()) {
			people := []*skelwatchv1.DetectionScore{{Score: new(float32(0))}, {}, {Score: new(float32(1))}}
			reply := &skelwatchv1.StreamResponse{Frame: number, Score: new(float32(1)), Detections: people}
			if err := stream.Send(reply); err != nil {
				return err
			}
		}
	}
}

func playAgainst(t *testing.T, config Config, answer func(int64) []int64) (Report, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	skelwatchv1.RegisterScoringServiceServer(server, scripted{answer: answer})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	footage := Generate(scene.Config{Walkers: 3, FPS: 5})
	return Run(t.Context(), client.Options{Server: listener.Addr().String()}, config, footage)
}

func TestReportAgreesWithTheServer(t *testing.T) {
	const cameras, rate, delay = 4, 20, 10 * time.Millisecond
	var received, seen atomic.Int64
	config := Config{
		Cameras: cameras, Rate: rate, Duration: 2 * time.Second, OnReply: func(int, *skelwatchv1.StreamResponse) {
			seen.Add(1)
		},
	}
	report, err := playAgainst(t, config, func(frame int64) []int64 {
		received.Add(1)
		time.Sleep(delay)
		return []int64{frame}
	})
	if err != nil {
		t.Fatal(err)
	}
	// A slow machine may send less and answer later, but never more or sooner.
	if n := received.Load(); seen.Load() != n || report.Frames > n || float64(n) > cameras*(rate*report.Seconds+1) {
		t.Errorf("the server got %d frames, and %d replies were seen: %+v", n, seen.Load(), report)
	}
	if report.Latency.P50 < 10 || report.ScoredPeoplePerSecond != 2*report.FramesPerSecond || report.People != 3 {
		t.Errorf("want at least %v, and 2 of 3 people scored: %+v", delay, report)
	}
}

func TestBatchedCamerasAreAllAnswered(t *testing.T) {
	const cameras = 5
	var replies [cameras]atomic.Int64
	ctx, enough := context.WithCancel(t.Context())
	defer enough()
	config := Config{Cameras: cameras, Batch: 2, Prefix: "batched-", Duration: time.Minute}
	config.OnReply = func(camera int, _ *skelwatchv1.StreamResponse) {
		replies[camera].Add(1)
		for i := range replies {
			if replies[i].Load() < 30 {
				return
			}
		}
		enough()
	}
	address := client.Options{Server: servertest.Start(t, server.Settings{}).GRPCAddr()}
	report, err := Run(ctx, address, config, Generate(scene.Config{Walkers: 3, FPS: 5}))
	if err != nil || ctx.Err() == nil || report.Connections != 3 || report.ScoredPeoplePerSecond == 0 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestRepliesOutOfPlaceFailTheRun(t *testing.T) {
	for name, replies := range map[string][]int64{"missing": nil, "twice": {1, 1}} {
		_, err := playAgainst(t, Config{Cameras: 2, InFlight: 8, Duration: time.Minute}, func(frame int64) []int64 {
			if frame == 1 {
				return replies
			}
			return []int64{frame}
		})
		if err == nil || !strings.Contains(err.Error(), "in the place of") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestComposeFillsEveryFrameAndSendsNoIDs(t *testing.T) {
	// Two people stay for 200 frames, and one for too few.
	walkers, dir := scene.New(scene.Config{Walkers: 3}), t.TempDir()
	trajectories := []pose.Trajectory{{Track: 1}, {Track: 2}, {Track: 3}}
	for i, length := range []int64{200, 200, 20} {
		for n := range length {
			trajectories[i].Frames = append(trajectories[i].Frames, n)
			trajectories[i].Skeletons = append(trajectories[i].Skeletons, walkers.Frame(n % 2).Detections[i].Skeleton)
		}
	}
	if err := posefile.WriteTrajectories(dir, trajectories); err != nil {
		t.Fatal(err)
	}
	input, err := posefile.Open(dir, posefile.Options{Resolution: walkers.Resolution()})
	if err != nil {
		t.Fatal(err)
	}
	defer input.Close()
	footage, err := Compose(input.Videos, 4)
	if err != nil || len(footage.frames) != 100 {
		t.Fatalf("want 100 frames: %v, %v", footage, err)
	}
	for n, frame := range footage.frames {
		if len(frame) != 4 || frame[0].Track != nil {
			t.Fatalf("frame %d is %v", n, frame)
		}
	}
	if _, err := Compose(input.Videos, 9); err == nil || !strings.Contains(err.Error(), "--people 9") {
		t.Errorf("too many people: got %v", err)
	}
}
