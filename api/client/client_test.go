package client

import (
	"context"
	"errors"
	"io"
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
	// script gives, for each call counted from 0, the messages that it sends (below 0: not even headers) and how it ends.
	script  func(call int) (messages int, end error)
	calls   atomic.Int64
	senders sync.Map
}

func (f *faulty) Stream(stream skelwatchv1.ScoringService_StreamServer) error {
	replies, end := f.script(int(f.calls.Add(1) - 1))
	first, err := stream.Recv()
	if err != nil || replies < 0 {
		return end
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
		if err := stream.Send(&skelwatchv1.StreamResponse{Frame: request.Frame.GetNumber()}); err != nil {
			return err
		}
	}
	return end
}

// WatchEvents has an event for every cursor, which is its id.
func (f *faulty) WatchEvents(request *skelwatchv1.WatchEventsRequest, stream skelwatchv1.EventService_WatchEventsServer) error {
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

func TestEveryFrameIsAnsweredOnceAndInOrder(t *testing.T) {
	const frames = 400
	for _, pipelined := range []bool{false, true} {
		c, server := connect(t, Options{Token: "secret"}, breaking)
		stream, err := c.OpenStream(t.Context(), &skelwatchv1.StreamRequest{})
		if err != nil {
			t.Fatal(err)
		}
		next := func() (*skelwatchv1.StreamResponse, error) { return stream.Score(&skelwatchv1.Frame{}) }
		if pipelined {
			next = stream.Recv
			go func() {
				for range frames {
					_ = stream.Send(&skelwatchv1.Frame{})
				}
				stream.CloseSend()
			}()
		}
		for n := range int64(frames) {
			if reply, err := next(); err != nil || reply.Frame != n {
				t.Fatalf("pipelined %v: reply %d is %v, %v", pipelined, n, reply, err)
			}
		}
		if !pipelined {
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
			if senders++; senders > 1 || sender == "" || authorization.([]string)[0] != "Bearer secret" {
				t.Errorf("sender %d is %q with %q; want one sender, with the token", senders, sender, authorization)
			}
		}
	}
}

func TestStreamEnds(t *testing.T) {
	for _, test := range []struct {
		name         string
		replay       bool
		first, later codes.Code
		want         codes.Code
		retried      bool
	}{
		{name: "taken over", first: codes.Aborted, want: codes.Aborted},
		{name: "message too large", first: codes.ResourceExhausted, want: codes.ResourceExhausted},
		{name: "replay", replay: true, first: codes.Unavailable, want: codes.Unavailable},
		{name: "token revoked", first: codes.Unavailable, later: codes.Unauthenticated, want: codes.Unauthenticated, retried: true},
		{name: "server stays away", first: codes.Unavailable, later: codes.Unavailable, want: codes.Unavailable, retried: true},
		{name: "replicas stay full", first: codes.Unavailable, later: codes.ResourceExhausted, want: codes.ResourceExhausted, retried: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			c, server := connect(t, Options{ReconnectFor: 200 * time.Millisecond}, func(call int) (int, error) {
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
			if calls := server.calls.Load(); status.Code(err) != test.want || (calls > 1) != test.retried {
				t.Errorf("got %v after %d calls; want %v, retried %v", err, calls, test.want, test.retried)
			}
		})
	}
}

func TestOpenTriesOnce(t *testing.T) {
	c, server := connect(t, Options{}, func(int) (int, error) { return -1, status.Error(codes.Unavailable, "no") })
	if _, err := c.OpenStream(t.Context(), &skelwatchv1.StreamRequest{}); status.Code(err) != codes.Unavailable || server.calls.Load() != 1 {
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
		if n++; n == 300 {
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
