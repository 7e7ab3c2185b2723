package server_test

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/internal/scoring"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func wantExhausted(t *testing.T, err error, setting string) {
	t.Helper()
	wantCode(t, err, codes.ResourceExhausted, setting)
	details := status.Convert(err).Details()
	if len(details) != 1 || details[0].(*errdetails.QuotaFailure).Violations[0].Subject != setting {
		t.Errorf("details are %v, want %s", details, setting)
	}
}

func TestStreamAndLabelLimits(t *testing.T) {
	s := servertest.Start(t, server.Settings{MaxCameraLabels: 1, Scoring: scoring.Settings{MaxStreams: 2}})
	a := open(t, s.Conn, &pb.StreamRequest{Camera: camera("a")})
	b := open(t, s.Conn, &pb.StreamRequest{Camera: camera("b")})
	_, err := tryOpen(t, s.Conn, &pb.StreamRequest{Camera: camera("c")})
	wantExhausted(t, err, "max-streams")
	wantMetric(t, s, `rejections_total{reason="too_many_streams"}`, 1)
	b.play(0, 1)
	wantMetric(t, s, "unlabeled_cameras", 1)

	a.finish()
	wantMetric(t, s, `camera_connected{camera="a"}`, 0)
	open(t, s.Conn, &pb.StreamRequest{Camera: camera("\"c\"\n")})
	wantMetric(t, s, `camera_connected{camera="\"c\"\n"}`, 1)
	if !math.IsNaN(metric(t, s, `camera_connected{camera="a"}`)) ||
		!math.IsNaN(metric(t, s, `camera_connected{camera="b"}`)) {
		t.Error("more cameras have labels than the cap")
	}
}

func TestMessageAndBatchLimits(t *testing.T) {
	s := servertest.Start(t, server.Settings{MaxMessageMB: 1, MaxBatches: 1})
	client := pb.NewScoringServiceClient(s.Conn)
	// A call that never sends its request holds the only place.
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	_, err := s.Conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true}, pb.ScoringService_ScoreClip_FullMethodName)
	must(t, err)
	_, err = client.ScoreClip(t.Context(), clip(1))
	wantExhausted(t, err, "max-batches")
	if code, text := fetch(t, "http://"+s.HTTPAddr()+scoringPath+"ScoreClip", "{}"); code != http.StatusTooManyRequests {
		t.Errorf("HTTP gave %d %s", code, text)
	}
	wantMetric(t, s, `rejections_total{reason="too_many_batches"}`, 2)
	open(t, s.Conn, &pb.StreamRequest{Camera: camera("a")}).play(0, 1)
	leave()

	eventually(t, "the place is free", func() bool {
		_, err = client.ScoreTrajectories(t.Context(), &pb.ScoreTrajectoriesRequest{
			Trajectories: []*pb.Trajectory{{Joints: make([]float32, 300_000)}},
		})
		return !strings.Contains(err.Error(), "max-batches")
	})
	wantExhausted(t, err, "max-message-mb")
	eventually(t, "it is counted", func() bool {
		return metric(t, s, `rejections_total{reason="message_too_large"}`) == 1
	})
}

func TestStalledBatchCallRunsOutOfTime(t *testing.T) {
	s := servertest.Start(t, server.Settings{BatchTime: 50 * time.Millisecond})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	stalled, err := s.Conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true},
		pb.ScoringService_ScoreClip_FullMethodName)
	must(t, err)
	wantCode(t, stalled.RecvMsg(new(pb.ScoreClipResponse)), codes.DeadlineExceeded, "")
	must(t, ctx.Err())
}

func TestSmallRequestOfVeryManyPartsIsRefused(t *testing.T) {
	s := servertest.Start(t, server.Settings{MaxMessageMB: 1})
	crowded := &pb.Frame{Detections: slices.Repeat([]*pb.Detection{{}}, 20_000)}
	request := &pb.ScoreClipRequest{Camera: camera(""), Frames: []*pb.Frame{crowded}}
	_, err := pb.NewScoringServiceClient(s.Conn).ScoreClip(t.Context(), request)
	wantExhausted(t, err, "max-message-mb")
	_, err = tryOpen(t, s.Conn, &pb.StreamRequest{Camera: camera("a"), Frame: crowded})
	wantExhausted(t, err, "max-message-mb")
	url := "http://" + s.HTTPAddr() + scoringPath + "ScoreClip"
	if code, text := fetch(t, url, protojson.Format(request)); code != http.StatusTooManyRequests {
		t.Errorf("HTTP gave %d %s", code, text)
	}
	if code, text := fetch(t, url, "{}", "Content-Encoding", "gzip"); code != http.StatusUnsupportedMediaType {
		t.Errorf("a compressed request, whose size is unknown, got %d %s", code, text)
	}
	_, err = pb.NewScoringServiceClient(s.Conn).ScoreClip(t.Context(), clip(100))
	must(t, err)
}

func TestBatchWorkIsCountedAfterResampling(t *testing.T) {
	s := servertest.Start(t, server.Settings{Scoring: scoring.Settings{MaxBatchRows: 500}})
	client := pb.NewScoringServiceClient(s.Conn)
	_, request := trajectories(street, 20)
	_, err := client.ScoreTrajectories(t.Context(), request)
	must(t, err)
	request.Camera.Fps = 1
	_, err = client.ScoreTrajectories(t.Context(), request)
	wantExhausted(t, err, "max-batch-rows")
}

// flood sends frames as fast as they are taken, and counts them, until the stream ends or stop is set.
func flood(s *stream, explain bool, sent *atomic.Int64, stop *atomic.Bool) {
	for !stop.Load() && s.Send(&pb.StreamRequest{Frame: frame(sent.Load()), Explain: explain}) == nil {
		sent.Add(1)
	}
	_ = s.CloseSend()
}

// replies reads a stream to its end, checks that its frames come once and in order, and returns their number.
func replies(s *stream, each func(*pb.StreamResponse)) (int64, error) {
	for n := int64(0); ; n++ {
		reply, err := s.Recv()
		if err != nil {
			return n, err
		}
		if reply.Frame != n || reply.Refusal != nil {
			s.t.Errorf("reply %d is %v", n, reply)
		}
		if each != nil {
			each(reply)
		}
	}
}

// Clients that send without end and read nothing are the worst overload: only flow control holds them back.
func TestOverloadIsBoundedStallsNobodyAndPasses(t *testing.T) {
	const cameras = 4
	s := servertest.Start(t, server.Settings{})
	conn, err := grpc.NewClient(s.GRPCAddr(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithStaticStreamWindowSize(64<<10), grpc.WithDefaultCallOptions(grpc.ForceCodecV2(wire.Codec{})))
	must(t, err)
	defer conn.Close()
	var (
		sent    [cameras]atomic.Int64
		streams [cameras]*stream
		stop    atomic.Bool
		senders sync.WaitGroup
	)
	for i := range streams {
		streams[i] = open(t, conn, &pb.StreamRequest{Camera: camera(fmt.Sprint(i))})
		senders.Go(func() { flood(streams[i], true, &sent[i], &stop) })
	}
	total, before := func() (n int64) {
		for i := range sent {
			n += sent[i].Load()
		}
		return n
	}, int64(0)
	eventually(t, "the senders are held back", func() bool {
		time.Sleep(100 * time.Millisecond)
		now := total()
		defer func() { before = now }()
		return now == before && now > cameras*100
	})
	open(t, conn, &pb.StreamRequest{Camera: camera("bystander")}).play(0, 20)
	// Two windows and two write buffers of 64 KB, at about 850 bytes a frame and more a reply.
	if held := total(); held > cameras*400 {
		t.Errorf("%d frames were taken from %d cameras that read no reply", held, cameras)
	}

	stop.Store(true)
	var answered [cameras]int64
	for i, stream := range streams {
		answered[i], _ = replies(stream, nil)
	}
	senders.Wait()
	for i := range answered {
		if answered[i] != sent[i].Load() {
			t.Errorf("camera %d sent %d frames and got %d replies", i, sent[i].Load(), answered[i])
		}
	}
}

func TestDrainTurnsHealthAndAnswersEveryAcceptedFrame(t *testing.T) {
	s := servertest.Start(t, server.Settings{DrainDelay: 100 * time.Millisecond})
	health, err := grpc_health_v1.NewHealthClient(s.Conn).Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	must(t, err)
	wantHealth := func(want grpc_health_v1.HealthCheckResponse_ServingStatus) {
		if got, err := health.Recv(); got.GetStatus() != want {
			t.Errorf("health is %v, %v; want %v", got, err, want)
		}
	}
	wantHealth(grpc_health_v1.HealthCheckResponse_SERVING)
	if code, text := fetch(t, "http://"+s.HTTPAddr()+"/readyz", ""); code != http.StatusOK {
		t.Errorf("/readyz gave %d %s", code, text)
	}
	var (
		clients  sync.WaitGroup
		answered atomic.Int64
	)
	for i := range 8 {
		stream := open(t, s.Conn, &pb.StreamRequest{Camera: camera(fmt.Sprint(i))})
		clients.Go(func() { flood(stream, false, new(atomic.Int64), new(atomic.Bool)) })
		clients.Go(func() {
			_, err := replies(stream, func(*pb.StreamResponse) { answered.Add(1) })
			wantCode(t, err, codes.Unavailable, "stopping")
		})
	}
	eventually(t, "frames flow", func() bool { return answered.Load() > 100 })
	must(t, s.Stop())
	clients.Wait()
	wantHealth(grpc_health_v1.HealthCheckResponse_NOT_SERVING)

	families, err := s.Metrics().Gather()
	must(t, err)
	accepted := -1.0
	for _, family := range families {
		if family.GetName() == "skelwatch_frames_total" {
			accepted = family.Metric[0].Counter.GetValue()
		}
	}
	if accepted != float64(answered.Load()) {
		t.Errorf("%v frames were accepted and %d answered", accepted, answered.Load())
	}
}

func TestHealthKnowsEveryService(t *testing.T) {
	health := grpc_health_v1.NewHealthClient(servertest.Start(t, server.Settings{}).Conn)
	for _, name := range []string{"ScoringService", "ClassifyService", "EventService", "CameraService"} {
		eventually(t, name+" is serving", func() bool {
			got, err := health.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "skelwatch.v1." + name})
			must(t, err)
			return got.Status == grpc_health_v1.HealthCheckResponse_SERVING
		})
	}
}
