package server_test

import (
	"context"
	"io"
	"math"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/server/servertest"
)

// A stopped server leaves nothing running, but for what NATS does when it is stopped while creating a stream.
func TestMain(m *testing.M) {
	const nats = "github.com/nats-io/nats-server/v2/server"
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction(nats+".(*fileStore).flushStreamStateLoop"),
		goleak.IgnoreAnyFunction(nats+"/ats.Register.func1"))
}

// patience is how long a test waits for something that must happen.
const patience = time.Minute

var street = scene.New(scene.Config{Seed: 1, Walkers: 4})

func camera(id string) *pb.Camera { return wire.Camera(id, street.Resolution(), street.FPS()) }

func frame(n int64) *pb.Frame {
	f := street.Frame(n)
	return wire.Frame(&f)
}

// stream is a bare gRPC stream, which hides nothing by reconnecting.
type stream struct {
	pb.ScoringService_StreamClient
	t      testing.TB
	cancel context.CancelFunc
}

// tryOpen returns the error with which the server turned the first message down, if it did.
func tryOpen(t testing.TB, conn *grpc.ClientConn, first *pb.StreamRequest) (*stream, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*patience)
	t.Cleanup(cancel)
	call, err := pb.NewScoringServiceClient(conn).Stream(ctx)
	if err != nil {
		return nil, err
	}
	_ = call.Send(first)
	if header, _ := call.Header(); header == nil {
		_, err = call.Recv()
	}
	return &stream{call, t, cancel}, err
}

func open(t testing.TB, conn *grpc.ClientConn, first *pb.StreamRequest) *stream {
	t.Helper()
	s, err := tryOpen(t, conn, first)
	must(t, err)
	return s
}

func (s *stream) ask(request *pb.StreamRequest) *pb.StreamResponse {
	s.t.Helper()
	_ = s.Send(request)
	response, err := s.Recv()
	must(s.t, err)
	return response
}

// play sends the street's frames from one number up to another, and returns the last reply.
func (s *stream) play(from, to int64) (last *pb.StreamResponse) {
	s.t.Helper()
	for n := from; n < to; n++ {
		if last = s.ask(&pb.StreamRequest{Frame: frame(n)}); last.Frame != n || last.Refusal != nil {
			s.t.Fatalf("frame %d got %v", n, last)
		}
	}
	return last
}

// finish half-closes the stream, and returns when the server has let the camera go.
func (s *stream) finish() {
	s.t.Helper()
	must(s.t, s.CloseSend())
	if _, err := s.Recv(); err != io.EOF { //nolint:errorlint // gRPC returns io.EOF bare
		s.t.Fatalf("the stream ended with %v", err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err error, code codes.Code, mention string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(status.Convert(err).Message(), mention) {
		t.Errorf("got %v, want %v about %q", err, code, mention)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// fetch makes an HTTP request: a POST if it has a body. Headers come as name and value in turn.
func fetch(t testing.TB, url, body string, headers ...string) (int, string) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(text)
}

// metric reads one series, named without the skelwatch_ prefix. It is NaN when there is none.
func metric(t testing.TB, s *servertest.Server, series string) float64 {
	t.Helper()
	_, text := fetch(t, "http://"+s.HTTPAddr()+"/metrics", "")
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, "skelwatch_"+series+" "); ok {
			number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
			must(t, err)
			return number
		}
	}
	return math.NaN()
}

func wantMetric(t testing.TB, s *servertest.Server, series string, want float64) {
	t.Helper()
	if got := metric(t, s, series); got != want {
		t.Errorf("%s is %v, want %v", series, got, want)
	}
}

func defaultScorer(t testing.TB) *pipeline.Scorer {
	t.Helper()
	scorer, err := pipeline.New(model.Default())
	must(t, err)
	return scorer
}

// wantPeople compares a reply with what the pipeline gives in process.
func wantPeople(t testing.TB, n int64, got []*pb.DetectionScore, want []pipeline.Person) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("frame %d has %d detections, want %d", n, len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		if (g.Track != nil) != w.Tracked || g.GetTrack() != w.Track || (g.Score != nil) != w.Scored ||
			g.GetScore() != w.Score {
			t.Fatalf("frame %d, detection %d: got %v, want %+v", n, i, g, w)
		}
		a := g.GetActs()
		for act, got := range map[acts.Act]float32{
			acts.Fall: a.GetFall(), acts.Lying: a.GetLying(), acts.Fight: a.GetFight(), acts.Run: a.GetRun(),
			acts.Ride: a.GetRide(),
		} {
			if got != w.Acts[act] {
				t.Fatalf("frame %d, detection %d: %v is %v, want %v", n, i, act, got, w.Acts[act])
			}
		}
	}
}

// saveUntrained writes a checkpoint of a random network, and returns its path and id.
func saveUntrained(t testing.TB, seed uint64) (path, id string) {
	t.Helper()
	shipped := model.Default()
	m, err := model.New(shipped.Shape, shipped.Resolution, shipped.FPS, seed)
	must(t, err)
	path = filepath.Join(t.TempDir(), "model.safetensors")
	must(t, m.Save(path))
	return path, m.ID()
}
