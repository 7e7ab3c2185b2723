package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// faulty is a server whose calls end as a test says.
type faulty struct {
	skelwatchv1.UnimplementedScoringServiceServer
	skelwatchv1.UnimplementedEventServiceServer
	// script gives, for each call counted from 0, the number of messages that it sends and how it ends.
	// Below 0, it sends not even headers.
	script  func(call int) (messages int, end error)
	calls   atomic.Int64
	senders sync.Map
}

// errFreeze in a script makes the call go silent, while its connection stays alive.
var errFreeze = errors.New("freeze")

func finish(ctx context.Context, end error) error {
	if errors.Is(end, errFreeze) {
		<-ctx.Done()
	}
	return end
}

// answer has a problem in every reply, and refuses the frames that have people.
func answer(frame *skelwatchv1.Frame) *skelwatchv1.StreamResponse {
	reply := &skelwatchv1.StreamResponse{
		Frame:    frame.GetNumber(),
		Problems: []*skelwatchv1.InputProblem{{Code: "sideways", Cause: "people walk sideways", Remedy: "turn the image"}},
	}
	if len(frame.Detections) > 0 {
		reply.Refusal = &skelwatchv1.Refusal{Message: "too few joints"}
	}
	return reply
}

// StreamCameras refuses the camera "taken", and any channel that has not been opened in this call.
func (f *faulty) StreamCameras(stream skelwatchv1.ScoringService_StreamCamerasServer) error {
	replies, end := f.script(int(f.calls.Add(1) - 1))
	open := map[uint32]bool{}
	for range replies {
		request, err := stream.Recv()
		if err != nil {
			return nil
		}
		var response skelwatchv1.StreamCamerasResponse
		for _, channel := range request.Channels {
			reply := &skelwatchv1.ChannelResponse{Channel: channel.Channel}
			camera := channel.Request.Camera
			switch {
			case camera.GetId() == "taken":
				reply.Error = &skelwatchv1.ChannelError{Code: int32(codes.AlreadyExists), Message: "in use"}
			case camera == nil && !open[channel.Channel]:
				reply.Error = &skelwatchv1.ChannelError{Code: int32(codes.InvalidArgument), Message: "no camera"}
			default:
				open[channel.Channel] = true
				reply.Response = answer(channel.Request.Frame)
			}
			response.Channels = append(response.Channels, reply)
		}
		if err := stream.Send(&response); err != nil {
			return err
		}
	}
	return finish(stream.Context(), end)
}

func (f *faulty) Stream(stream skelwatchv1.ScoringService_StreamServer) error {
	replies, end := f.script(int(f.calls.Add(1) - 1))
	first, err := stream.Recv()
	if err != nil || replies < 0 {
		return finish(stream.Context(), end)
	}
	f.senders.Store(first.Sender, metadata.ValueFromIncomingContext(stream.Context(), "authorization"))
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	for range replies {
		request, err := stream.Recv()
		if err != nil {
			return nil
		}
		if err := stream.Send(answer(request.Frame)); err != nil {
			return err
		}
	}
	return finish(stream.Context(), end)
}

// WatchEvents has an event for every cursor, which is its id.
func (f *faulty) WatchEvents(
	request *skelwatchv1.WatchEventsRequest, stream skelwatchv1.EventService_WatchEventsServer,
) error {
	events, end := f.script(int(f.calls.Add(1) - 1))
	at, _ := strconv.Atoi(request.Cursor)
	for i := 0; i <= events; i++ {
		message := &skelwatchv1.WatchEventsResponse{Cursor: strconv.Itoa(at + i)}
		if i > 0 {
			message.Event = &skelwatchv1.Event{Id: message.Cursor}
		}
		if err := stream.Send(message); err != nil {
			return err
		}
	}
	return end
}

func connect(t *testing.T, options Options, script func(int) (int, error)) (*Client, *faulty) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f, server := &faulty{script: script}, grpc.NewServer()
	skelwatchv1.RegisterScoringServiceServer(server, f)
	skelwatchv1.RegisterEventServiceServer(server, f)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	options.Server = listener.Addr().String()
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	c, err := Dial(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c, f
}

// breaking lets the first call begin, and then ends calls early in every way that is worth another try.
func breaking(call int) (int, error) {
	random := rand.New(rand.NewPCG(1, uint64(call)))
	if call%4 == 2 {
		return -1, status.Error(codes.Unavailable, "stopping")
	}
	ends := []codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.Internal, codes.Canceled}
	return 1 + random.IntN(60), status.Error(ends[random.IntN(len(ends))], "broken")
}

func openStream(t *testing.T, c *Client) *Stream {
	t.Helper()
	stream, err := c.OpenStream(t.Context(), &skelwatchv1.StreamRequest{Camera: &skelwatchv1.Camera{Id: "door"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stream.Close)
	return stream
}

// sendAll sends empty frames and then ends the stream.
func sendAll(stream *Stream, frames int) {
	for range frames {
		_ = stream.Send(&skelwatchv1.Frame{}) // Recv reports the same error
	}
	stream.CloseSend()
}

func expectReplies(t *testing.T, frames int, next func() (*skelwatchv1.StreamResponse, error)) {
	t.Helper()
	for n := range int64(frames) {
		if reply, err := next(); err != nil || reply.Frame != n {
			t.Fatalf("reply %d is %v, %v", n, reply, err)
		}
	}
}

func TestEveryFrameIsAnsweredOnceAndInOrder(t *testing.T) {
	const frames = 400
	for _, pipelined := range []bool{false, true} {
		c, server := connect(t, Options{Token: "secret"}, breaking)
		stream := openStream(t, c)
		if pipelined {
			go sendAll(stream, frames)
			expectReplies(t, frames, stream.Recv)
		} else {
			expectReplies(t, frames, func() (*skelwatchv1.StreamResponse, error) { return stream.Score(&skelwatchv1.Frame{}) })
			stream.CloseSend()
		}
		if reply, err := stream.Recv(); !errors.Is(err, io.EOF) {
			t.Errorf("after the last reply: %v, %v; want io.EOF", reply, err)
		}
		if stream.Reconnects() < frames/60 {
			t.Errorf("%d reconnections, but no call lasts over 60 frames", stream.Reconnects())
		}
		senders := 0
		for sender, authorization := range server.senders.Range {
			senders++
			if senders > 1 || sender == "" || authorization.([]string)[0] != "Bearer secret" {
				t.Errorf("sender %d is %q with %q; want one sender, with the token", senders, sender, authorization)
			}
		}
	}
}

// freezing answers three frames and freezes, then freezes before its headers, and then works.
func freezing(call int) (int, error) {
	return []int{3, -1, 1000}[min(call, 2)], errFreeze
}

const shortTimeout = 500 * time.Millisecond

func TestStreamLeavesAFrozenServer(t *testing.T) {
	c, _ := connect(t, Options{ReplyTimeout: shortTimeout}, freezing)
	stream := openStream(t, c)
	expectReplies(t, 10, func() (*skelwatchv1.StreamResponse, error) { return stream.Score(&skelwatchv1.Frame{}) })
	if stream.Reconnects() == 0 {
		t.Error("no reconnection was counted")
	}
}

func TestFrozenServerIsNamed(t *testing.T) {
	c, _ := connect(t, Options{ReplyTimeout: time.Millisecond}, func(int) (int, error) { return -1, errFreeze })
	if _, err := c.OpenStream(t.Context(), &skelwatchv1.StreamRequest{}); !errors.Is(err, errNoReply) {
		t.Errorf("got %v, want %v", err, errNoReply)
	}
}

func TestSlowCallerIsNoFrozenServer(t *testing.T) {
	c, _ := connect(t, Options{ReplyTimeout: shortTimeout}, func(int) (int, error) { return 1000, nil })
	silent, unread := openStream(t, c), openStream(t, c)
	go sendAll(unread, 4*queueLength)
	time.Sleep(2 * shortTimeout)
	expectReplies(t, 4*queueLength, unread.Recv)
	expectReplies(t, 1, func() (*skelwatchv1.StreamResponse, error) { return silent.Score(&skelwatchv1.Frame{}) })
	if silent.Reconnects() > 0 || unread.Reconnects() > 0 {
		t.Errorf("reconnections: %d with no frames, %d with unread replies", silent.Reconnects(), unread.Reconnects())
	}
}

func expectOnce(t *testing.T, log string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Count(log, text) != 1 {
			t.Errorf("want %s once in:\n%s", text, log)
		}
	}
}

func TestProblemsAreLoggedOnce(t *testing.T) {
	var log strings.Builder
	c, _ := connect(t, Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}, breaking)
	stream := openStream(t, c)
	for n := range 100 {
		if _, err := stream.Score(&skelwatchv1.Frame{Detections: make([]*skelwatchv1.Detection, n%2)}); err != nil {
			t.Fatal(err)
		}
	}
	expectOnce(t, log.String(), "people walk sideways", "turn the image", "too few joints", "camera=door frame=1")
}

func TestGroupGoesOnPastBreaksAndARefusedCamera(t *testing.T) {
	for name, script := range map[string]func(int) (int, error){"breaking": breaking, "freezing": freezing} {
		var log strings.Builder
		c, _ := connect(t, Options{ReplyTimeout: shortTimeout, Logger: slog.New(slog.NewTextHandler(&log, nil))}, script)
		group := c.NewGroup(t.Context())
		door := group.Add(&skelwatchv1.StreamRequest{Camera: &skelwatchv1.Camera{Id: "door"}})
		taken := group.Add(&skelwatchv1.StreamRequest{Camera: &skelwatchv1.Camera{Id: "taken"}})
		empty := &skelwatchv1.Frame{}
		for n := range int64(100) {
			replies, err := group.Score([]ChannelFrame{{door, empty}, {taken, empty}, {door, empty}})
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if replies[2].Response.GetFrame() != 2*n+1 || replies[1].Error.GetCode() != int32(codes.AlreadyExists) {
				t.Fatalf("%s: message %d has the replies %v", name, n, replies)
			}
		}
		if _, err := group.Score([]ChannelFrame{{2, empty}}); err == nil || group.Reconnects() == 0 {
			t.Errorf("%s: an unknown channel gives %v, after %d reconnections", name, err, group.Reconnects())
		}
		group.Close()
		expectOnce(t, log.String(), "people walk sideways", "in use")
	}
}

func TestStreamEnds(t *testing.T) {
	for _, test := range []struct {
		name         string
		replay       bool
		first, later codes.Code
		want         codes.Code
	}{
		{name: "taken over", first: codes.Aborted, want: codes.Aborted},
		{name: "message too large", first: codes.ResourceExhausted, want: codes.ResourceExhausted},
		{name: "replay", replay: true, first: codes.Unavailable, want: codes.Unavailable},
		{name: "token revoked", first: codes.Unavailable, later: codes.Unauthenticated, want: codes.Unauthenticated},
		{name: "server stays away", first: codes.Unavailable, later: codes.Unavailable, want: codes.Unavailable},
		{name: "replicas stay full", first: codes.Unavailable, later: codes.ResourceExhausted, want: codes.ResourceExhausted},
	} {
		t.Run(test.name, func(t *testing.T) {
			c, server := connect(t, Options{ReconnectFor: 500 * time.Millisecond}, func(call int) (int, error) {
				if call == 0 {
					return 0, status.Error(test.first, "first")
				}
				return -1, status.Error(test.later, "later")
			})
			stream, err := c.OpenStream(t.Context(), &skelwatchv1.StreamRequest{Replay: test.replay})
			if err != nil {
				t.Fatal(err)
			}
			defer stream.Close()
			_, err = stream.Score(&skelwatchv1.Frame{})
			retried := test.later != codes.OK
			if calls := server.calls.Load(); status.Code(err) != test.want || (calls > 1) != retried {
				t.Errorf("got %v after %d calls; want %v, retried %v", err, calls, test.want, retried)
			}
		})
	}
}

func TestOpenTriesOnce(t *testing.T) {
	c, server := connect(t, Options{}, func(int) (int, error) { return -1, status.Error(codes.Unavailable, "no") })
	_, err := c.OpenStream(t.Context(), &skelwatchv1.StreamRequest{})
	if status.Code(err) != codes.Unavailable || server.calls.Load() != 1 {
		t.Errorf("got %v after %d calls", err, server.calls.Load())
	}
}

func TestCloseLeavesRepliesUnread(t *testing.T) {
	c, _ := connect(t, Options{}, func(int) (int, error) { return 1000, nil })
	stream, err := c.OpenStream(t.Context(), &skelwatchv1.StreamRequest{})
	if err != nil {
		t.Fatal(err)
	}
	for range 3 * queueLength {
		if err := stream.Send(&skelwatchv1.Frame{}); err != nil {
			t.Fatal(err)
		}
	}
	stream.Close()
	if err := stream.Send(&skelwatchv1.Frame{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Send after Close: %v", err)
	}
}

func TestWatchResumes(t *testing.T) {
	c, _ := connect(t, Options{}, breaking)
	n := 0
	for message, err := range c.Watch(t.Context(), &skelwatchv1.WatchEventsRequest{}) {
		if err != nil || message.Cursor != strconv.Itoa(n) || (message.Event == nil) != (n == 0) {
			t.Fatalf("message %d is %v, %v", n, message, err)
		}
		n++
		if n == 300 {
			return
		}
	}
	t.Errorf("the watch ended after %d messages", n)
}

func TestBadTLSFilesAreNamed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "junk.pem")
	if err := os.WriteFile(file, []byte("junk"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, options := range []Options{{CA: file}, {CA: file + ".absent"}, {Cert: file, Key: file}, {Key: file}} {
		if _, err := Dial(options); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("%+v: got %v, want an error that names the file", options, err)
		}
	}
}
