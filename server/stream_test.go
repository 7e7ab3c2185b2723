package server_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/internal/scoring"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func TestCamerasBatchedTogetherScoreAsEachDoesAlone(t *testing.T) {
	const cameras, frames = 12, 40
	s, scorer := servertest.Start(t, server.Settings{}), defaultScorer(t)
	var streams [cameras]*stream
	var scenes [cameras]*scene.Scene
	for i := range streams {
		scenes[i] = scene.New(scene.Config{Seed: uint64(i), Walkers: 1 + i})
		kind := pb.ScoreKind(1 + i%2)
		streams[i] = open(t, s.Conn, &pb.StreamRequest{Camera: camera(fmt.Sprint(i)), ScoreKind: kind, Replay: i%3 == 0})
	}
	for n := range int64(frames) {
		for i, stream := range streams {
			frame := scenes[i].Frame(n)
			must(t, stream.Send(&pb.StreamRequest{Frame: wire.Frame(&frame)}))
		}
	}
	for i, stream := range streams {
		must(t, stream.CloseSend())
		alone, err := scorer.NewStream(pipeline.Config{Resolution: street.Resolution(), FPS: street.FPS(), Plain: i%2 == 1})
		must(t, err)
		for frame := range scenes[i].Frames(frames) {
			want, err := alone.Score(&frame)
			must(t, err)
			got, err := stream.Recv()
			must(t, err)
			if got.Frame != frame.Number || got.Model != want.Model || got.WarmingUp != want.WarmingUp ||
				(got.Score != nil) != want.Scored || got.GetScore() != want.Score {
				t.Fatalf("camera %d: got %v, want %+v", i, got, want)
			}
			first, last := frame.Number == 0, frame.Number == frames-1
			if first && got.Score != nil || last && got.Score == nil {
				t.Errorf("camera %d, frame %d: score is %v", i, frame.Number, got.Score)
			}
			wantPeople(t, frame.Number, got.Detections, want.People)
		}
	}
	wantMetric(t, s, "frames_total", cameras*frames)
	wantMetric(t, s, "detections_total", frames*cameras*(cameras+1)/2)
	wantMetric(t, s, `camera_detections_total{camera="1"}`, 2*frames)
	eventually(t, "no stream or track is left", func() bool { return metric(t, s, "streams")+metric(t, s, "tracks") == 0 })
}

func TestBadFrameIsRefusedAndChangesNothing(t *testing.T) {
	s := servertest.Start(t, server.Settings{
		Scoring: scoring.Settings{CameraSettings: scoring.CameraSettings{MaxPeople: 4}},
	})
	troubled := open(t, s.Conn, &pb.StreamRequest{Camera: camera("a")})
	calm := open(t, s.Conn, &pb.StreamRequest{Camera: camera("b")})
	troubled.play(0, 20)
	for _, c := range []struct {
		reason pb.RefusalReason
		field  string
		spoil  func(*pb.Frame)
	}{
		{pb.RefusalReason_REFUSAL_REASON_JOINT_COUNT, "detections[1].joints", func(f *pb.Frame) {
			f.Detections[1].Joints = make([]float32, 34)
		}},
		{pb.RefusalReason_REFUSAL_REASON_JOINT_COUNT, "detections[0].flow", func(f *pb.Frame) {
			f.Detections[0].Flow = make([]float32, 3)
		}},
		{pb.RefusalReason_REFUSAL_REASON_BAD_VALUE, "detections[2].joints[nose].y", func(f *pb.Frame) {
			copy(f.Detections[2].Joints, []float32{1, float32(math.Inf(1)), 1})
		}},
		{pb.RefusalReason_REFUSAL_REASON_BAD_VALUE, "time", func(f *pb.Frame) {
			f.Time = &timestamppb.Timestamp{Seconds: math.MaxInt64}
		}},
		{pb.RefusalReason_REFUSAL_REASON_OUT_OF_ORDER, "number", func(f *pb.Frame) { *f.Number = 19 }},
		{pb.RefusalReason_REFUSAL_REASON_DUPLICATE_TRACK, "detections[1].track", func(f *pb.Frame) {
			f.Detections[0].Track, f.Detections[1].Track = f.Number, f.Number
		}},
		{pb.RefusalReason_REFUSAL_REASON_TOO_MANY_PEOPLE, "detections", func(f *pb.Frame) {
			f.Detections = append(f.Detections, f.Detections[0])
		}},
	} {
		bad := frame(20)
		c.spoil(bad)
		got := troubled.ask(&pb.StreamRequest{Frame: bad})
		r := got.Refusal
		if r.GetReason() != c.reason || r.Field != "frame."+c.field || r.Message == "" || got.Frame != *bad.Number ||
			got.Score != nil || got.Model == "" {
			t.Errorf("got %v, want %v in %s", got, c.reason, c.field)
		}
	}
	if got, want := troubled.play(20, 21), calm.play(0, 21); got.Score == nil || got.GetScore() != want.GetScore() {
		t.Errorf("after the refusals: got %v, want %v", got, want)
	}
	wantMetric(t, s, `rejections_total{reason="joint_count"}`, 2)
}

func TestSparseFramesAreOrdinary(t *testing.T) {
	stream := open(t, servertest.Start(t, server.Settings{}).Conn, &pb.StreamRequest{Camera: camera("a")})
	oneJoint, outside := make([]float32, 51), frame(0).Detections[0].Joints
	oneJoint[2] = 1
	for i := 0; i < len(outside); i += 3 {
		outside[i] -= 5000
	}
	for n := range int64(40) {
		f := &pb.Frame{}
		if n > 2 {
			f.Detections = []*pb.Detection{
				{Joints: oneJoint, Track: new(int64(0))}, {Joints: outside}, {Joints: make([]float32, 51)},
			}
		}
		got := stream.ask(&pb.StreamRequest{Frame: f})
		score := float64(got.GetScore())
		if got.Refusal != nil || got.Frame != n || len(got.Detections) != len(f.Detections) || math.IsNaN(score) ||
			math.IsInf(score, 0) {
			t.Fatalf("frame %d got %v", n, got)
		}
	}
}

func TestExplanationsComeOnRequest(t *testing.T) {
	stream := open(t, servertest.Start(t, server.Settings{}).Conn, &pb.StreamRequest{Camera: camera("a")})
	stream.play(0, 25)
	explanation := stream.ask(&pb.StreamRequest{Frame: frame(25), Explain: true}).Detections[0].Explanation
	var shares float64
	for _, factor := range explanation.GetFactors() {
		shares += float64(factor.Share)
	}
	if math.Abs(shares-1) > 1e-4 || len(explanation.JointErrors) != 17 || len(explanation.PredictedJoints) != 51 {
		t.Errorf("got %v", explanation)
	}
	if unasked := stream.play(26, 27).Detections[0].Explanation; unasked != nil {
		t.Errorf("the next frame has %v", unasked)
	}
}

func TestBadCameraEndsTheStream(t *testing.T) {
	s := servertest.Start(t, server.Settings{})
	for field, first := range map[string]*pb.StreamRequest{
		"camera":       {Frame: frame(0)},
		"camera.id":    {Camera: camera("")},
		"camera.width": {Camera: &pb.Camera{Id: "a"}},
		"score_kind":   {Camera: camera("a"), ScoreKind: 9},
	} {
		_, err := tryOpen(t, s.Conn, first)
		wantCode(t, err, codes.InvalidArgument, field)
		details := status.Convert(err).Details()
		if len(details) != 1 || details[0].(*errdetails.BadRequest).FieldViolations[0].Field != field {
			t.Errorf("details are %v, want field %s", details, field)
		}
	}
	stream := open(t, s.Conn, &pb.StreamRequest{Camera: camera("a")})
	stream.ask(&pb.StreamRequest{Camera: camera("a"), Frame: frame(0)})
	must(t, stream.Send(&pb.StreamRequest{Camera: camera("b")}))
	_, err := stream.Recv()
	wantCode(t, err, codes.InvalidArgument, "differs")
}

func TestReconnecting(t *testing.T) {
	s := servertest.Start(t, server.Settings{Scoring: scoring.Settings{TakeoverTime: time.Hour}})
	want := open(t, s.Conn, &pb.StreamRequest{Camera: camera("unbroken")}).play(0, 21)
	mine := &pb.StreamRequest{Camera: camera("door"), Sender: "me"}
	broken := open(t, s.Conn, mine)
	broken.play(0, 20)

	_, err := tryOpen(t, s.Conn, &pb.StreamRequest{Camera: camera("door")})
	wantCode(t, err, codes.AlreadyExists, "door")

	again := open(t, s.Conn, mine)
	_, err = broken.Recv()
	wantCode(t, err, codes.Aborted, "door")
	resent := again.ask(&pb.StreamRequest{Frame: frame(19)})
	if resent.Refusal.GetReason() != pb.RefusalReason_REFUSAL_REASON_OUT_OF_ORDER {
		t.Errorf("a frame sent twice got %v", resent)
	}
	if got := again.play(20, 21); got.Score == nil || got.GetScore() != want.GetScore() {
		t.Errorf("after reconnecting: got %v, want %v", got, want)
	}
	again.finish()

	unnamed := open(t, s.Conn, &pb.StreamRequest{Camera: camera("door")})
	if got := unnamed.play(21, 22); got.Score == nil {
		t.Errorf("a sender without a name lost the tracks: %v", got)
	}
	unnamed.finish()

	if got := open(t, s.Conn, &pb.StreamRequest{Camera: camera("door")}).play(0, 1); got.Score != nil {
		t.Errorf("a restarted sender got the old tracks: %v", got)
	}
}

// forbidEntry has the camera "door" raise an event for anybody.
func forbidEntry(t *testing.T, s *servertest.Server) {
	wholeImage := []*pb.Point{{X: 0, Y: 0}, {X: 1, Y: 0}, {X: 1, Y: 1}, {X: 0, Y: 1}}
	_, err := pb.NewCameraServiceClient(s.Conn).UpdateCamera(t.Context(), &pb.UpdateCameraRequest{
		Camera: "door", Settings: &pb.CameraSettings{Zones: []*pb.Zone{{Name: "all", Corners: wholeImage, Intrusion: true}}},
	})
	must(t, err)
}

func TestASilentStreamStaysOpenWhileItsEventIs(t *testing.T) {
	s := servertest.Start(t, server.Settings{
		Scoring: scoring.Settings{Cameras: map[string]scoring.CameraSettings{"door": {IdleTime: 2 * time.Second}}},
	})
	forbidEntry(t, s)
	stream := open(t, s.Conn, &pb.StreamRequest{Camera: camera("door")})
	var next int64
	eventually(t, "an event is announced", func() bool {
		next++
		return len(stream.play(next, next+1).Events) > 0
	})
	_, err := stream.Recv()
	wantCode(t, err, codes.DeadlineExceeded, "idle-time")
	eventually(t, "the events have ended by themselves", func() bool {
		listed, err := pb.NewEventServiceClient(s.Conn).ListEvents(t.Context(), &pb.ListEventsRequest{})
		must(t, err)
		if slices.ContainsFunc(listed.Events, (*pb.Event).GetInterrupted) {
			t.Fatalf("the stream's end cut one short: %v", listed)
		}
		return !slices.ContainsFunc(listed.Events, func(e *pb.Event) bool { return e.Phase != pb.EventPhase_EVENT_PHASE_END })
	})
}

func TestANewSenderGetsNothingOfTheLast(t *testing.T) {
	s := servertest.Start(t, server.Settings{})
	forbidEntry(t, s)
	var next int64
	playUntilAnEvent := func(sender string) (events []*pb.Event) {
		stream := open(t, s.Conn, &pb.StreamRequest{Camera: camera("door"), Sender: sender})
		defer stream.finish()
		eventually(t, "an event is announced", func() bool {
			events = stream.play(next, next+1).Events
			next++
			return len(events) > 0
		})
		return events
	}
	playUntilAnEvent("the camera")
	first := next
	for _, event := range playUntilAnEvent("another") {
		if frames := event.GetClip().GetFrames(); event.StartFrame < first || len(frames) > 0 && frames[0].Number < first {
			t.Errorf("a sender that began at frame %d got an earlier event or clip, of frame %d", first, event.StartFrame)
		}
	}
}

func TestSilentHolderGivesWay(t *testing.T) {
	s := servertest.Start(t, server.Settings{Scoring: scoring.Settings{TakeoverTime: time.Nanosecond}})
	silent := open(t, s.Conn, &pb.StreamRequest{Camera: camera("door")})
	open(t, s.Conn, &pb.StreamRequest{Camera: camera("door")}).play(0, 1)
	_, err := silent.Recv()
	wantCode(t, err, codes.Aborted, "door")
}

func TestCameraOverrides(t *testing.T) {
	s := servertest.Start(t, server.Settings{Scoring: scoring.Settings{Cameras: map[string]scoring.CameraSettings{
		"plain": {Score: "plain"}, "narrow": {MaxPeople: 1}, "brief": {IdleTime: 50 * time.Millisecond},
	}}})
	asked := &pb.StreamRequest{Camera: camera("asked"), ScoreKind: pb.ScoreKind_SCORE_KIND_PLAIN}
	want := open(t, s.Conn, asked).play(0, 20)
	if got := open(t, s.Conn, &pb.StreamRequest{Camera: camera("plain")}).play(0, 20); got.GetScore() != want.GetScore() {
		t.Errorf("got %v, want the plain score %v", got.GetScore(), want.GetScore())
	}
	got := open(t, s.Conn, &pb.StreamRequest{Camera: camera("narrow")}).ask(&pb.StreamRequest{Frame: frame(0)})
	if !strings.Contains(got.Refusal.GetMessage(), "limit is 1") {
		t.Errorf("got %v", got)
	}
	brief, err := tryOpen(t, s.Conn, &pb.StreamRequest{Camera: camera("brief")})
	if err == nil {
		_, err = brief.Recv()
	}
	wantCode(t, err, codes.DeadlineExceeded, "idle-time")
	wantMetric(t, s, `rejections_total{reason="idle"}`, 1)
}
