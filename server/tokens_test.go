package server_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/servertest"
)

// guarded is a server with a token file. Its tests call each token by its first word, such as "owner".
type guarded struct {
	*servertest.Server
	t    *testing.T
	path string
}

const tokenSuffix = "-and-a-long-secret"

func startGuarded(t *testing.T, grants ...string) *guarded {
	g := &guarded{t: t, path: filepath.Join(t.TempDir(), "tokens")}
	g.writeTokens(grants...)
	settings := server.Settings{Access: access.Options{Tokens: g.path}}
	settings.Monitor.Record = true
	g.Server = servertest.Start(t, settings)
	return g
}

func (g *guarded) writeTokens(grants ...string) {
	var text strings.Builder
	for _, grant := range grants {
		fmt.Fprintln(&text, strings.Replace(grant, " ", tokenSuffix+" ", 1))
	}
	must(g.t, os.WriteFile(g.path, []byte(text.String()), 0o600))
}

type bearer string

func (b bearer) header() string               { return "Bearer " + string(b) + tokenSuffix }
func (bearer) RequireTransportSecurity() bool { return false }
func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": b.header()}, nil
}

func (g *guarded) as(token bearer) *grpc.ClientConn {
	conn, err := grpc.NewClient(g.GRPCAddr(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithPerRPCCredentials(token))
	must(g.t, err)
	g.t.Cleanup(func() { conn.Close() })
	return conn
}

func (g *guarded) fetchAs(token bearer, path, body string) (int, string) {
	return fetch(g.t, "http://"+g.HTTPAddr()+path, body, "Authorization", token.header())
}

// raiseIntrusion has a camera's walkers enter a forbidden zone, and returns its stream and the event, as the owner.
func (g *guarded) raiseIntrusion(id string) (*stream, *pb.Event) {
	conn := g.as("owner")
	frames := open(g.t, conn, &pb.StreamRequest{Camera: camera(id), Sender: "pipeline"})
	// An export of recordings leaves events out, so it needs a calm stretch first.
	sent := int64(500)
	frames.play(0, sent)
	everywhere := []*pb.Point{{X: 0, Y: 0}, {X: 1, Y: 0}, {X: 1, Y: 1}, {X: 0, Y: 1}}
	settings := &pb.CameraSettings{Zones: []*pb.Zone{{Name: "all", Corners: everywhere, Intrusion: true}}}
	_, err := pb.NewCameraServiceClient(conn).UpdateCamera(g.t.Context(),
		&pb.UpdateCameraRequest{Camera: id, Settings: settings})
	must(g.t, err)
	var events []*pb.Event
	eventually(g.t, id+" has an event", func() bool {
		frames.play(sent, sent+25)
		sent += 25
		list, err := pb.NewEventServiceClient(conn).ListEvents(g.t.Context(), &pb.ListEventsRequest{Camera: id})
		events = list.GetEvents()
		return err == nil && len(events) > 0
	})
	return frames, events[0]
}

// lastError reads a stream to its end.
func lastError(call grpc.ClientStream) error {
	for {
		if err := call.RecvMsg(&emptypb.Empty{}); err != nil {
			return err
		}
	}
}

func TestARemovedTokensCallsEnd(t *testing.T) {
	g := startGuarded(t, "leaver stream,watch", "mover watch", "stayer stream")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	watch := func(token bearer) grpc.ClientStream {
		call, err := pb.NewEventServiceClient(g.as(token)).WatchEvents(ctx, &pb.WatchEventsRequest{})
		must(t, err)
		_, err = call.Recv()
		must(t, err)
		return call
	}
	hold := func(path, contentType, body string) io.Reader {
		method := http.MethodGet
		if body != "" {
			method = http.MethodPost
		}
		request, err := http.NewRequestWithContext(ctx, method, "http://"+g.HTTPAddr()+path, strings.NewReader(body))
		must(t, err)
		request.Header = http.Header{"Authorization": {bearer("leaver").header()}, "Content-Type": {contentType}}
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		t.Cleanup(func() { response.Body.Close() })
		if response.StatusCode != http.StatusOK {
			t.Fatalf("%s answered %s", path, response.Status)
		}
		return response.Body
	}
	leaver := open(t, g.as("leaver"), &pb.StreamRequest{Camera: camera("a")})
	stayer := open(t, g.as("stayer"), &pb.StreamRequest{Camera: camera("b")})
	many, err := pb.NewScoringServiceClient(g.as("leaver")).StreamCameras(ctx)
	must(t, err)
	must(t, many.Send(&pb.StreamCamerasRequest{Channels: []*pb.ChannelRequest{describing(1, "c")}}))
	_, err = many.Recv()
	must(t, err)
	leaversWatch, moversWatch := watch("leaver"), watch("mover")
	overHTTP := map[string]io.Reader{
		"the page's notices": hold("/live/changes", "", ""),
		// A Connect stream's message follows a flag byte and its length.
		"a watch": hold(pb.EventService_WatchEvents_FullMethodName, "application/connect+json", "\x00\x00\x00\x00\x02{}"),
	}

	g.writeTokens("mover watch camera=b", "stayer stream")
	for _, call := range []grpc.ClientStream{leaver, many, leaversWatch} {
		wantCode(t, lastError(call), codes.Unauthenticated, "removed")
	}
	wantCode(t, lastError(moversWatch), codes.Unavailable, "rights have changed")
	for what, body := range overHTTP {
		if _, _ = io.Copy(io.Discard, body); ctx.Err() != nil {
			t.Fatalf("%s goes on over HTTP", what)
		}
	}
	stayer.play(0, 3)
	eventually(t, "the leaver's camera is free", func() bool {
		_, err := tryOpen(t, g.as("stayer"), &pb.StreamRequest{Camera: camera("a")})
		return err == nil
	})

	g.writeTokens()
	wantCode(t, lastError(stayer), codes.Unauthenticated, "removed")
}

func TestAnotherTokenGetsNothingOfACamerasEarlierStream(t *testing.T) {
	g := startGuarded(t, "owner stream,watch,admin", "stranger stream")
	frames, event := g.raiseIntrusion("a")
	frames.cancel()
	var next *stream
	eventually(t, "the camera is free", func() bool {
		var err error
		next, err = tryOpen(t, g.as("stranger"), &pb.StreamRequest{Camera: camera("a"), Sender: "pipeline"})
		return err == nil
	})
	// The stranger sends no people, so any event in a reply is the owner's. Its end is stored during these frames.
	events := pb.NewEventServiceClient(g.as("owner"))
	repliesAfterEnd := 0
	eventually(t, "the event has ended", func() bool {
		if reply := next.ask(&pb.StreamRequest{Frame: &pb.Frame{}}); len(reply.Events) > 0 {
			t.Fatalf("the stranger was sent %.200v", reply.Events[0].String())
		}
		stored, _ := events.GetEvent(t.Context(), &pb.GetEventRequest{Id: event.Id})
		if stored.GetEvent().GetPhase() == pb.EventPhase_EVENT_PHASE_END {
			repliesAfterEnd++
		}
		return repliesAfterEnd > 10
	})
}

// exported returns the names of the files in an export.
func exported[Piece interface{ GetData() []byte }](t *testing.T, receive func() (Piece, error)) (names string) {
	var data []byte
	for {
		piece, err := receive()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err.Error()
		}
		data = append(data, piece.GetData()...)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	for _, file := range archive.File {
		names += file.Name + "\n"
	}
	return names
}

func TestATokenIsHeldToItsCameras(t *testing.T) {
	g := startGuarded(t, "owner stream,watch,admin", "tenant stream,watch,admin camera=shop-*")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	tenant := g.as("tenant")
	events := pb.NewEventServiceClient(tenant)
	watch, err := events.WatchEvents(ctx, &pb.WatchEventsRequest{})
	must(t, err)
	_, err = watch.Recv()
	must(t, err)
	raised := map[string]*pb.Event{}
	for _, id := range []string{"vault", "shop-1"} {
		var frames *stream
		frames, raised[id] = g.raiseIntrusion(id)
		must(t, frames.CloseSend())
		_ = lastError(frames)
	}
	mine, foreign := raised["shop-1"].Id, raised["vault"].Id
	mark := func(id string, mark *pb.Mark) {
		_, err := pb.NewEventServiceClient(g.as("owner")).MarkEvent(ctx, &pb.MarkEventRequest{Id: id, Mark: mark})
		must(t, err)
	}
	// onlyMine fails unless an answer tells of the shop and not of the vault.
	onlyMine := func(what string, answer any) {
		t.Helper()
		if text := fmt.Sprint(answer); !strings.Contains(text, "shop-1") || strings.Contains(text, "vault") {
			t.Errorf("%s: got %.2000s", what, text)
		}
	}

	t.Run("calls that name another camera or its event", func(t *testing.T) {
		for method, request := range map[string]proto.Message{
			"ScoringService/Stream":            &pb.StreamRequest{Camera: camera("vault")},
			"ScoringService/ScoreClip":         &pb.ScoreClipRequest{Camera: camera("vault")},
			"ScoringService/ScoreTrajectories": &pb.ScoreTrajectoriesRequest{Camera: camera("vault")},
			"ClassifyService/Classify":         &pb.ClassifyRequest{Camera: camera("vault")},
			"EventService/WatchEvents":         &pb.WatchEventsRequest{Camera: "vault"},
			"EventService/ListEvents":          &pb.ListEventsRequest{Camera: "vault"},
			"EventService/ExportEvents":        &pb.ExportEventsRequest{Camera: "vault"},
			"CameraService/GetCamera":          &pb.GetCameraRequest{Camera: "vault"},
			"CameraService/UpdateCamera":       &pb.UpdateCameraRequest{Camera: "vault"},
			"CameraService/EditCamera":         &pb.EditCameraRequest{Camera: "vault"},
			"CameraService/ResetCamera":        &pb.ResetCameraRequest{Camera: "vault"},
			"CameraService/DeleteCamera":       &pb.DeleteCameraRequest{Camera: "vault"},
			"CameraService/ExportRecordings":   &pb.ExportRecordingsRequest{Camera: "vault"},
			"BackupService/Backup":             &emptypb.Empty{},
			"BackupService/Restore":            &emptypb.Empty{},
			"DeliveryService/ListDeliveries":   &emptypb.Empty{},
			"DeliveryService/TestDestinations": &emptypb.Empty{},
		} {
			wantCode(t, tenant.Invoke(ctx, "/skelwatch.v1."+method, request, &emptypb.Empty{}), codes.PermissionDenied, "camera")
		}
		for method, request := range map[string]proto.Message{
			"GetEvent":          &pb.GetEventRequest{Id: foreign},
			"MarkEvent":         &pb.MarkEventRequest{Id: foreign, Mark: &pb.Mark{FalseAlarm: true}},
			"AcknowledgeEvents": &pb.AcknowledgeEventsRequest{Ids: []string{foreign}},
			"CloseEvent":        &pb.CloseEventRequest{Id: foreign},
		} {
			wantCode(t, tenant.Invoke(ctx, "/skelwatch.v1.EventService/"+method, request, &emptypb.Empty{}), codes.NotFound, "")
		}
		many, err := pb.NewScoringServiceClient(tenant).StreamCameras(ctx)
		must(t, err)
		channels := []*pb.ChannelRequest{describing(1, "vault")}
		must(t, many.Send(&pb.StreamCamerasRequest{Channels: channels}))
		response, err := many.Recv()
		must(t, err)
		wantChannelError(t, response.Channels[0], codes.PermissionDenied)
		open(t, tenant, &pb.StreamRequest{Camera: camera("shop-2")}).play(0, 2)
	})

	t.Run("lists, watches and exports", func(t *testing.T) {
		change, err := watch.Recv()
		must(t, err)
		onlyMine("a watch", change)
		mark(mine, &pb.Mark{Label: "shop-1"})
		mark(foreign, &pb.Mark{Label: "vault"})
		for _, method := range []string{"EventService/ListEvents", "EventService/ListLabels", "CameraService/ListCameras"} {
			_, text := g.fetchAs("tenant", "/skelwatch.v1."+method, "{}")
			onlyMine(method, text)
		}
		marked, err := events.ExportEvents(ctx, &pb.ExportEventsRequest{ByClass: true})
		must(t, err)
		onlyMine("an export of events", exported(t, marked.Recv))
		recordings := func(token bearer) string {
			pieces, err := pb.NewCameraServiceClient(g.as(token)).ExportRecordings(ctx, &pb.ExportRecordingsRequest{})
			must(t, err)
			return exported(t, pieces.Recv)
		}
		eventually(t, "both cameras are recorded", func() bool {
			time.Sleep(50 * time.Millisecond)
			all := recordings("owner")
			return strings.Contains(all, "vault") && strings.Contains(all, "shop-1")
		})
		onlyMine("an export of recordings", recordings("tenant"))
	})

	t.Run("the page and metrics", func(t *testing.T) {
		for path, want := range map[string]int{
			"/": 200, "/live/frame?camera=shop-1": 200, "/events/" + mine + "/picture.png": 200,
			"/live/frame?camera=vault": 404, "/live/history?camera=vault": 404, "/events/" + foreign + "/picture.png": 404,
		} {
			if code, _ := g.fetchAs("tenant", path, ""); code != want {
				t.Errorf("%s answered %d, want %d", path, code, want)
			}
		}
		if code, text := g.fetchAs("tenant", pb.CameraService_GetCamera_FullMethodName, `{"camera": "vault"}`); code != 403 {
			t.Errorf("the JSON API answered %d: %s", code, text)
		}
		_, text := g.fetchAs("tenant", "/metrics", "")
		onlyMine("metrics", text)
		if strings.Contains(text, "skelwatch_frames_total") {
			t.Error("the metrics have a total of all cameras")
		}
	})
}
