package server_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding/gzip"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

// requestOf is a batch request of about so many MiB.
func requestOf(mebibytes int) *pb.ScoreTrajectoriesRequest {
	joints := make([]float32, mebibytes<<20/4/51*51)
	return &pb.ScoreTrajectoriesRequest{Camera: camera(""), Trajectories: []*pb.Trajectory{{Joints: joints}}}
}

func TestAStreamsMessageIsLimitedByMaxPeople(t *testing.T) {
	s := servertest.Start(t, server.Settings{})
	huge := &pb.Frame{Detections: []*pb.Detection{{Joints: make([]float32, 1<<20)}}}
	_, err := tryOpen(t, s.Conn, &pb.StreamRequest{Camera: camera("a"), Frame: huge})
	wantExhausted(t, err, "max-people")

	// The largest frame that the default allows: 300 whole-body skeletons of 133 joints, with flow.
	wholeBody := camera("b")
	wholeBody.JointNames = []string{"nose", "left_shoulder", "right_shoulder", "left_hip", "right_hip", "left_knee"}
	for len(wholeBody.JointNames) < 133 {
		wholeBody.JointNames = append(wholeBody.JointNames, fmt.Sprint("face_", len(wholeBody.JointNames)))
	}
	full := &pb.Frame{}
	for range 300 {
		full.Detections = append(full.Detections, &pb.Detection{Joints: make([]float32, 3*133), Flow: make([]float32, 2*133)})
	}
	got := open(t, s.Conn, &pb.StreamRequest{Camera: wholeBody}).ask(&pb.StreamRequest{Frame: full})
	if len(got.Detections) != 300 {
		t.Errorf("a full frame got %v", got.Refusal)
	}
}

func TestCallsAreRefusedForWantOfMemory(t *testing.T) {
	s := servertest.Start(t, server.Settings{MemoryMB: 64})
	client := pb.NewScoringServiceClient(s.Conn)
	_, err := client.ScoreTrajectories(t.Context(), requestOf(8))
	wantExhausted(t, err, "memory-mb")
	_, err = client.ScoreTrajectories(t.Context(), requestOf(8), grpc.UseCompressor(gzip.Name))
	wantExhausted(t, err, "memory-mb")

	// The reader hides the length, so that the request is chunked.
	url, padded := "http://"+s.HTTPAddr()+scoringPath+"GetModel", strings.Repeat(" ", 5<<20)+"{}"
	for _, body := range []io.Reader{strings.NewReader(padded), io.MultiReader(strings.NewReader(padded))} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
		must(t, err)
		request.Header.Set("Expect", "100-continue")
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		text, err := io.ReadAll(response.Body)
		must(t, errors.Join(err, response.Body.Close()))
		if response.StatusCode == http.StatusOK || !strings.Contains(string(text), "--memory-mb") {
			t.Errorf("HTTP with length %d gave %s %s", request.ContentLength, response.Status, text)
		}
	}
	http.DefaultClient.CloseIdleConnections()
	wantMetric(t, s, `rejections_total{reason="out_of_memory"}`, 4)

	_, err = client.ScoreClip(t.Context(), clip(200), grpc.UseCompressor(gzip.Name))
	must(t, err)
	eventually(t, "all is given back", func() bool { return metric(t, s, "memory_reserved_bytes") == 0 })
}

func TestJSONReservesMoreThanProtobufOfItsSize(t *testing.T) {
	s := servertest.Start(t, server.Settings{MemoryMB: 64})
	padded := &pb.GetModelRequest{}
	padded.ProtoReflect().SetUnknown(slices.Repeat([]byte{0x7a, 2, 0, 0}, 3<<20/4))
	_, err := pb.NewScoringServiceClient(s.Conn).GetModel(t.Context(), padded)
	must(t, err)
	code, text := fetch(t, "http://"+s.HTTPAddr()+scoringPath+"GetModel", strings.Repeat(" ", 3<<20)+"{}")
	if code != http.StatusTooManyRequests || !strings.Contains(text, "--memory-mb") {
		t.Errorf("3 MiB of JSON gave %d %.200s", code, text)
	}
}

func TestARefusalReachesAClientThatSendsAllBeforeItReads(t *testing.T) {
	s := servertest.Start(t, server.Settings{MemoryMB: 64})
	url, spaces := "http://"+s.HTTPAddr()+scoringPath+"ScoreClip", strings.Repeat(" ", 30<<20)
	for _, body := range []io.Reader{strings.NewReader(spaces), io.MultiReader(strings.NewReader(spaces))} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", s.HTTPAddr())
		must(t, err)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
		must(t, err)
		must(t, request.Write(conn))
		response, err := http.ReadResponse(bufio.NewReader(conn), request)
		must(t, err)
		text, err := io.ReadAll(response.Body)
		must(t, errors.Join(err, response.Body.Close(), conn.Close()))
		if !strings.Contains(string(text), "--memory-mb") {
			t.Errorf("HTTP with length %d gave %s %s", request.ContentLength, response.Status, text)
		}
	}
}

func TestNewCamerasAreRefusedBeforeThoseThatStream(t *testing.T) {
	s := servertest.Start(t, server.Settings{MemoryMB: 64})
	first := open(t, s.Conn, &pb.StreamRequest{Camera: camera("first")})
	var replays []*stream
	for {
		replay, err := tryOpen(t, s.Conn, &pb.StreamRequest{Camera: camera(""), Replay: true})
		if err != nil {
			wantExhausted(t, err, "memory-mb")
			break
		}
		if replays = append(replays, replay); len(replays) > 1000 {
			t.Fatal("64 MiB have room for any number of cameras")
		}
	}
	first.play(0, 20)
	crowd := &pb.Frame{Detections: slices.Repeat(frame(20).Detections[:1], 300)}
	if got := first.ask(&pb.StreamRequest{Frame: crowd}); !strings.Contains(got.Refusal.GetMessage(), "--memory-mb") {
		t.Errorf("a crowd that does not fit got %v", got.Refusal)
	}

	for _, replay := range replays {
		replay.finish()
	}
	first.finish()
	_, err := pb.NewCameraServiceClient(s.Conn).DeleteCamera(t.Context(), &pb.DeleteCameraRequest{Camera: "first"})
	must(t, err)
	eventually(t, "all is given back", func() bool { return metric(t, s, "memory_reserved_bytes") == 0 })
}
