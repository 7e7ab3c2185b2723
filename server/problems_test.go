package server_test

import (
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/health/grpc_health_v1"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func hasProblem(problems []*pb.InputProblem, code string) bool {
	return slices.ContainsFunc(problems, func(p *pb.InputProblem) bool {
		return p.Code == code && p.Cause != "" && p.Remedy != ""
	})
}

func statusOf(t *testing.T, s *servertest.Server, id string) *pb.CameraStatus {
	response, _ := pb.NewCameraServiceClient(s.Conn).GetCamera(t.Context(), &pb.GetCameraRequest{Camera: id})
	return response.GetCamera().GetStatus()
}

func TestACameraWhoseFramesAreRefusedSaysSo(t *testing.T) {
	const series = `camera_input_problem{camera="a",code="frames_refused",severity="degraded"}`
	s := servertest.Start(t, server.Settings{})
	stream := open(t, s.Conn, &pb.StreamRequest{Camera: camera("a")})
	var last *pb.StreamResponse
	for n := range int64(20) {
		withoutConfidences := frame(n)
		withoutConfidences.Detections[0].Joints = make([]float32, 34)
		last = stream.ask(&pb.StreamRequest{Frame: withoutConfidences})
		if n == 0 && len(last.Problems) > 0 {
			t.Errorf("one bad frame is a problem: %v", last)
		}
	}
	if !hasProblem(last.Problems, "frames_refused") {
		t.Errorf("the reply is %v", last)
	}
	wantMetric(t, s, series, 1)
	eventually(t, "the status has it", func() bool {
		return hasProblem(statusOf(t, s, "a").GetProblems(), "frames_refused")
	})

	if last = stream.play(20, 80); len(last.Problems) > 0 || !math.IsNaN(metric(t, s, series)) {
		t.Errorf("the problem outlasts its cause: %v", last.Problems)
	}
	eventually(t, "the status is clear", func() bool { return len(statusOf(t, s, "a").GetProblems()) == 0 })
}

func TestAnInputProblemReachesTheReplyTheStatusAndTheMetrics(t *testing.T) {
	s := servertest.Start(t, server.Settings{})
	sideways := func(n int64) *pb.Frame {
		f := frame(n)
		for _, detection := range f.Detections {
			for i := 0; i < len(detection.Joints); i += 3 {
				detection.Joints[i], detection.Joints[i+1] = detection.Joints[i+1], detection.Joints[i]
			}
		}
		return f
	}
	declared := camera("declared")
	declared.Axes = "yx"
	undeclared := camera("undeclared")
	undeclared.Height = undeclared.Width
	streams := []*stream{
		open(t, s.Conn, &pb.StreamRequest{Camera: declared}), open(t, s.Conn, &pb.StreamRequest{Camera: undeclared}),
	}
	request := &pb.ScoreClipRequest{Camera: undeclared}
	var last [2]*pb.StreamResponse
	for n := range int64(500) {
		request.Frames = append(request.Frames, sideways(n))
		for i, stream := range streams {
			last[i] = stream.ask(&pb.StreamRequest{Frame: sideways(n)})
		}
	}
	if len(last[0].Problems) > 0 || !hasProblem(last[1].Problems, "sideways") {
		t.Fatalf("with its axes declared: %v; without: %v", last[0].Problems, last[1].Problems)
	}
	wantMetric(t, s, `camera_input_problem{camera="undeclared",code="sideways",severity="unusable"}`, 1)
	eventually(t, "the status has it", func() bool {
		return hasProblem(statusOf(t, s, "undeclared").GetProblems(), "sideways")
	})
	batch, err := pb.NewScoringServiceClient(s.Conn).ScoreClip(t.Context(), request)
	if !hasProblem(batch.GetProblems(), "sideways") {
		t.Errorf("the same frames as a clip: %v, %v", batch.GetProblems(), err)
	}
}

func TestAFailingStoreShowsInHealth(t *testing.T) {
	// A store that takes connections and never answers.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer silent.Close()
	var settings server.Settings
	settings.Monitor.Store.URL = fmt.Sprint("nats://", silent.Addr())
	s := servertest.Start(t, settings)
	health := grpc_health_v1.NewHealthClient(s.Conn)
	serves := func(service string) bool {
		got, err := health.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "skelwatch.v1." + service})
		must(t, err)
		return got.Status == grpc_health_v1.HealthCheckResponse_SERVING
	}
	eventually(t, "the events' service is not serving", func() bool { return !serves("EventService") })
	code, text := fetch(t, "http://"+s.HTTPAddr()+"/readyz", "")
	if !serves("ScoringService") || code != http.StatusOK || !strings.Contains(text, "store is failing") {
		t.Errorf("scoring must go on, and /readyz must say what is wrong: %d %s", code, text)
	}
	wantMetric(t, s, "store_up", 0)
}

func TestTrajectoriesWithSwappedAxesAreNamed(t *testing.T) {
	s := servertest.Start(t, server.Settings{})
	for _, swapped := range []bool{false, true} {
		var walk pose.Trajectory
		for frame := range street.Frames(100) {
			skeleton := frame.Detections[0].Skeleton
			for j, joint := range skeleton {
				if swapped {
					skeleton[j].X, skeleton[j].Y = joint.Y, joint.X
				}
			}
			walk.Frames = append(walk.Frames, frame.Number)
			walk.Skeletons = append(walk.Skeletons, skeleton)
		}
		request := &pb.ScoreTrajectoriesRequest{Camera: camera(""), Trajectories: []*pb.Trajectory{wire.Trajectory(walk)}}
		response, err := pb.NewScoringServiceClient(s.Conn).ScoreTrajectories(t.Context(), request)
		must(t, err)
		if hasProblem(response.Problems, "sideways") != swapped || !swapped && len(response.Problems) > 0 {
			t.Errorf("swapped %v: the problems are %v", swapped, response.Problems)
		}
	}
}
