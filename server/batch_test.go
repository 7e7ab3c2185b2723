package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

const scoringPath = "/skelwatch.v1.ScoringService/"

func clip(frames int64) *pb.ScoreClipRequest {
	request := &pb.ScoreClipRequest{Camera: camera("")}
	for n := range frames {
		request.Frames = append(request.Frames, frame(n))
	}
	return request
}

func trajectories(s *scene.Scene, frames int) (people []pose.Trajectory, request *pb.ScoreTrajectoriesRequest) {
	places := map[int64]int{}
	for frame := range s.Frames(frames) {
		for _, detection := range frame.Detections {
			if _, ok := places[detection.Track]; !ok {
				places[detection.Track] = len(people)
				people = append(people, pose.Trajectory{Track: detection.Track})
			}
			person := &people[places[detection.Track]]
			person.Frames, person.Skeletons = append(person.Frames, frame.Number), append(person.Skeletons, detection.Skeleton)
		}
	}
	request = &pb.ScoreTrajectoriesRequest{Camera: camera("")}
	for _, person := range people {
		request.Trajectories = append(request.Trajectories, wire.Trajectory(person))
	}
	return people, request
}

func TestScoreClipOverGRPCAndJSON(t *testing.T) {
	s, request := servertest.Start(t, server.Settings{}), clip(50)
	request.Stride = 2
	got, err := pb.NewScoringServiceClient(s.Conn).ScoreClip(t.Context(), request)
	must(t, err)
	batch := pipeline.Batch{Config: pipeline.Config{Resolution: street.Resolution(), FPS: street.FPS()}, Stride: 2}
	want, err := defaultScorer(t).ScoreClip(t.Context(), batch, func(yield func(pose.Frame, error) bool) {
		for n := int64(0); n < 50 && yield(street.Frame(n), nil); n++ {
		}
	})
	must(t, err)
	if len(got.Frames) != 50 || got.Frames[20].Score == nil {
		t.Fatalf("got %v", got)
	}
	for i, frame := range got.Frames {
		if frame.Frame != want[i].Frame || frame.GetScore() != want[i].Score {
			t.Fatalf("got %v, want %+v", frame, want[i])
		}
		wantPeople(t, frame.Frame, frame.Detections, want[i].People)
	}

	code, text := fetch(t, "http://"+s.HTTPAddr()+scoringPath+"ScoreClip", protojson.Format(request))
	var overHTTP pb.ScoreClipResponse
	err = protojson.Unmarshal([]byte(text), &overHTTP)
	if err != nil || code != http.StatusOK || !proto.Equal(&overHTTP, got) {
		t.Errorf("HTTP gave %d, %v: %.200s", code, err, text)
	}
}

func TestScoreTrajectories(t *testing.T) {
	people, request := trajectories(street, 50)
	client := pb.NewScoringServiceClient(servertest.Start(t, server.Settings{}).Conn)
	got, err := client.ScoreTrajectories(t.Context(), request)
	must(t, err)
	batch := pipeline.Batch{Config: pipeline.Config{Resolution: street.Resolution(), FPS: street.FPS()}}
	want, err := defaultScorer(t).ScoreTrajectories(t.Context(), batch, people)
	must(t, err)
	var highest float32
	for i, scores := range got.Trajectories {
		if row := slices.Index(people[i].Frames, 25); row >= 0 && want[i][row].Scored {
			at := slices.Index(scores.Frames, 25)
			if at < 0 || scores.Scores[at] != want[i][row].Score || scores.Track != people[i].Track {
				t.Errorf("got %v, want %+v at frame 25", scores, want[i][row])
			}
			highest = max(highest, want[i][row].Score)
		}
	}
	if at := slices.Index(got.Frames, 25); at < 0 || got.Scores[at] != highest || !slices.IsSorted(got.Frames) {
		t.Errorf("got %v at frames %v, want %v at 25", got.Scores, got.Frames, highest)
	}
}

func TestBadBatchNamesThePlace(t *testing.T) {
	s := servertest.Start(t, server.Settings{})
	client, request := pb.NewScoringServiceClient(s.Conn), clip(5)
	request.Frames[3].Detections[1].Joints = nil
	_, err := client.ScoreClip(t.Context(), request)
	wantCode(t, err, codes.InvalidArgument, "frames[3].detections[1].joints")
	request.Frames[2] = request.Frames[0]
	_, err = client.ScoreClip(t.Context(), request)
	wantCode(t, err, codes.InvalidArgument, "frames[2].number")
	_, err = client.ScoreTrajectories(t.Context(), &pb.ScoreTrajectoriesRequest{
		Camera: camera(""), Trajectories: []*pb.Trajectory{{}, {Joints: []float32{1}}},
	})
	wantCode(t, err, codes.InvalidArgument, "trajectories[1].joints")

	for body, mention := range map[string]string{
		`{"camera": {"width": 640}}`:                   "camera.height",
		`{"camera": {"width": 640, "fraction": true}}`: "fraction",
		`{"camera": `: "EOF",
	} {
		code, text := fetch(t, "http://"+s.HTTPAddr()+scoringPath+"ScoreClip", body, "Content-Type", "application/json")
		var refusal struct{ Code, Message string }
		err := json.Unmarshal([]byte(text), &refusal)
		if err != nil || code != http.StatusBadRequest || !strings.Contains(refusal.Message, mention) {
			t.Errorf("%s got %d %s, want 400 about %s", body, code, text, mention)
		}
	}
}

func TestServerDescribesItself(t *testing.T) {
	s, m := servertest.Start(t, server.Settings{}), model.Default()
	info, err := pb.NewScoringServiceClient(s.Conn).GetModel(t.Context(), &pb.GetModelRequest{})
	must(t, err)
	if info.Id != m.ID() || int(info.Window) != m.Window || info.Fps != m.FPS || !slices.Contains(info.Layouts, "body25") {
		t.Errorf("got %v", info)
	}
	wantMetric(t, s, `model_info{kernel="`+info.Kernel+`",model="`+info.Id+`",version="`+info.ServerVersion+`"}`, 1)

	response, err := http.Post("http://"+s.HTTPAddr()+scoringPath+"GetModel", "", nil)
	must(t, err)
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); !strings.Contains(string(text), info.Id) {
		t.Errorf("a POST without a body got %s", text)
	}

	reflection, err := grpc_reflection_v1.NewServerReflectionClient(s.Conn).ServerReflectionInfo(t.Context())
	must(t, err)
	must(t, reflection.Send(&grpc_reflection_v1.ServerReflectionRequest{
		MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{},
	}))
	services, err := reflection.Recv()
	if err != nil || !strings.Contains(services.String(), "skelwatch.v1.ScoringService") {
		t.Errorf("reflection gave %v, %v", services, err)
	}
}
