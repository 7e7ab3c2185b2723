package server_test

import (
	"fmt"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/internal/scoring"
	"github.com/skelwatch/skelwatch/server/servertest"
)

// openMany returns a function that sends one message on a StreamCameras call, and returns the reply's entries.
func openMany(t *testing.T, s *servertest.Server) func(...*pb.ChannelRequest) []*pb.ChannelResponse {
	call, err := pb.NewScoringServiceClient(s.Conn).StreamCameras(t.Context())
	must(t, err)
	return func(requests ...*pb.ChannelRequest) []*pb.ChannelResponse {
		t.Helper()
		_ = call.Send(&pb.StreamCamerasRequest{Channels: requests})
		response, err := call.Recv()
		must(t, err)
		if len(response.Channels) != len(requests) {
			t.Fatalf("%d requests got %v", len(requests), response)
		}
		return response.Channels
	}
}

func describing(channel uint32, id string) *pb.ChannelRequest {
	return &pb.ChannelRequest{Channel: channel, Request: &pb.StreamRequest{Camera: camera(id), Sender: "me"}}
}

func carrying(channel uint32, frame *pb.Frame) *pb.ChannelRequest {
	return &pb.ChannelRequest{Channel: channel, Request: &pb.StreamRequest{Frame: frame}}
}

func wantChannelError(t *testing.T, got *pb.ChannelResponse, code codes.Code) {
	t.Helper()
	if codes.Code(got.GetError().GetCode()) != code {
		t.Errorf("got %v, want %v", got, code)
	}
}

func TestCamerasInOneMessageScoreAsEachDoesAlone(t *testing.T) {
	const cameras, messages = 16, 20
	s, scorer := servertest.Start(t, server.Settings{}), defaultScorer(t)
	ask := openMany(t, s)
	var scenes [cameras]*scene.Scene
	var alone [cameras]*pipeline.Stream
	for i := range scenes {
		var err error
		scenes[i] = scene.New(scene.Config{Seed: uint64(i), Walkers: 1 + i})
		alone[i], err = scorer.NewStream(pipeline.Config{Resolution: street.Resolution(), FPS: street.FPS()})
		must(t, err)
		wantChannelError(t, ask(describing(uint32(i), fmt.Sprint(i)))[0], codes.OK)
	}
	var next [cameras]int64
	for range messages {
		// A camera has no frame, one or two in each message.
		var requests []*pb.ChannelRequest
		for i := range scenes {
			for range i % 3 {
				frame := scenes[i].Frame(next[i])
				requests = append(requests, carrying(uint32(i), wire.Frame(&frame)))
				next[i]++
			}
		}
		for i, got := range ask(requests...) {
			frame := scenes[requests[i].Channel].Frame(requests[i].Request.Frame.GetNumber())
			want, err := alone[requests[i].Channel].Score(&frame)
			must(t, err)
			if got.Channel != requests[i].Channel || got.Response.GetFrame() != frame.Number ||
				got.Response.GetScore() != want.Score {
				t.Fatalf("got %v, want %+v", got, want)
			}
			wantPeople(t, frame.Number, got.Response.Detections, want.People)
		}
	}
	wantMetric(t, s, `camera_detections_total{camera="2"}`, 3*2*messages)
}

func TestAChannelsTroubleIsItsOwn(t *testing.T) {
	s := servertest.Start(t, server.Settings{Scoring: scoring.Settings{
		TakeoverTime: time.Hour, Cameras: map[string]scoring.CameraSettings{"brief": {IdleTime: time.Millisecond}},
	}})
	open(t, s.Conn, &pb.StreamRequest{Camera: camera("taken")})
	ask := openMany(t, s)
	bad := &pb.Frame{Detections: []*pb.Detection{{Joints: []float32{1}}}}
	got := ask(describing(0, "calm"), describing(1, "taken"), describing(2, "moves"), describing(3, "brief"),
		carrying(2, bad), carrying(9, frame(0)), &pb.ChannelRequest{Channel: 8}, carrying(0, frame(0)))
	for i, want := range map[int]codes.Code{1: codes.AlreadyExists, 5: codes.InvalidArgument, 6: codes.InvalidArgument} {
		wantChannelError(t, got[i], want)
	}
	if got[4].Response.GetRefusal() == nil || len(got[7].Response.GetDetections()) == 0 {
		t.Errorf("want a refusal, and a reply for the calm camera: %v", got)
	}

	// Its own sender takes a camera over to a call of its own, and then back, on the same channel.
	moved := open(t, s.Conn, &pb.StreamRequest{Camera: camera("moves"), Sender: "me"})
	wantChannelError(t, ask(carrying(2, frame(1)))[0], codes.Aborted)
	wantChannelError(t, ask(describing(2, "moves"))[0], codes.OK)
	_, err := moved.Recv()
	wantCode(t, err, codes.Aborted, "moves")

	n := int64(1)
	eventually(t, "the idle camera is closed", func() bool {
		wantChannelError(t, ask(carrying(0, frame(n)))[0], codes.OK)
		n++
		return metric(t, s, `camera_connected{camera="brief"}`) == 0
	})
	wantChannelError(t, ask(carrying(3, frame(0)))[0], codes.DeadlineExceeded)

	last := carrying(0, frame(n))
	last.Close = true
	if got := ask(last)[0]; got.Response.GetFrame() != n {
		t.Errorf("the frame that closes its channel got %v", got)
	}
	open(t, s.Conn, &pb.StreamRequest{Camera: camera("calm")}).play(n+1, n+2)
}
