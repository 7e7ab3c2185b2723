package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
)

// queueLength is how many frames, and how many replies, wait between the caller and the connection.
const queueLength = 32

// Stream is one camera. Each frame sent gets exactly one reply, in order, or else Recv returns an error.
// After a lost connection it reconnects and sends the unanswered frames again. One that the server had
// scored, but whose reply was lost, may then be answered with REFUSAL_REASON_OUT_OF_ORDER.
//
// One goroutine may send while another receives.
type Stream struct {
	client     *Client
	first      *skelwatchv1.StreamRequest
	nextNumber int64
	frames     chan *skelwatchv1.Frame
	replies    chan *skelwatchv1.StreamResponse
	reconnects atomic.Int64
	cancel     context.CancelFunc
	done       chan struct{}
	err        error // why the stream ended; set before done and replies close

	mu         sync.Mutex
	unanswered []*skelwatchv1.Frame
}

// call is one gRPC stream, of which a Stream uses one after another.
type call struct {
	skelwatchv1.ScoringService_StreamClient
	cancel context.CancelFunc
}

// OpenStream returns once the server has accepted the camera in first, whose Frame is ignored and
// whose Explain holds for every frame. It tries only once, so that a wrong address shows at once.
// A Replay does not reconnect, because its scores would start afresh.
func (c *Client) OpenStream(ctx context.Context, first *skelwatchv1.StreamRequest) (*Stream, error) {
	first = proto.CloneOf(first)
	first.Frame = nil
	first.Sender = cmp.Or(first.Sender, rand.Text())
	ctx, cancel := context.WithCancel(ctx)
	s := &Stream{
		client:  c,
		first:   first,
		frames:  make(chan *skelwatchv1.Frame, queueLength),
		replies: make(chan *skelwatchv1.StreamResponse, queueLength),
		cancel:  cancel,
		done:    make(chan struct{}),
	}
	opened, err := s.open(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	go func() {
		s.err = s.run(ctx, opened)
		cancel()
		close(s.replies)
		close(s.done)
	}()
	return s, nil
}

// Score sends one frame and waits for its reply.
func (s *Stream) Score(frame *skelwatchv1.Frame) (*skelwatchv1.StreamResponse, error) {
	if err := s.Send(frame); err != nil {
		return nil, err
	}
	return s.Recv()
}

// Send queues a frame, and waits while the server or the receiver is behind.
// The frame's detections must stay unchanged until it is answered.
func (s *Stream) Send(frame *skelwatchv1.Frame) error {
	select {
	case <-s.done:
		return s.err
	default:
	}
	// The numbers are ours, since another replica would count from 0 again.
	if frame.Number == nil {
		frame = &skelwatchv1.Frame{Number: new(s.nextNumber), Time: frame.Time, Detections: frame.Detections}
	}
	s.nextNumber = *frame.Number + 1
	select {
	case s.frames <- frame:
		return nil
	case <-s.done:
		return s.err
	}
}

// Recv returns the next reply. After CloseSend and the last reply, it returns io.EOF.
func (s *Stream) Recv() (*skelwatchv1.StreamResponse, error) {
	if reply, ok := <-s.replies; ok {
		return reply, nil
	}
	return nil, s.err
}

// CloseSend says, once, that no more frames follow.
func (s *Stream) CloseSend() { close(s.frames) }

// Close ends the stream without waiting for replies.
func (s *Stream) Close() {
	s.cancel()
	<-s.done
}

// Reconnects is how often the stream has been opened again.
func (s *Stream) Reconnects() int { return int(s.reconnects.Load()) }

func (s *Stream) open(ctx context.Context) (call, error) {
	ctx, cancel := context.WithCancel(ctx)
	stream, err := s.client.Stream(ctx, grpc.ForceCodecV2(wire.Codec{}))
	if err == nil {
		// Recv tells why a Send failed, and why there are no headers.
		_ = stream.Send(s.first)
		if header, _ := stream.Header(); header != nil {
			return call{stream, cancel}, nil
		}
		_, err = stream.Recv()
	}
	cancel()
	return call{}, err
}

func (s *Stream) run(ctx context.Context, current call) error {
	var down outage
	for {
		answered, err := s.exchange(ctx, current)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if errors.Is(err, io.EOF) && len(s.unanswered) > 0 {
			err = status.Error(codes.Unavailable, "the server ended the stream with frames unanswered")
		}
		if !interrupted(err) || s.first.Replay {
			return err
		}
		if answered {
			down = outage{}
		}
		// A camera with nothing to send needs no server.
		if len(s.unanswered) == 0 {
			if _, err := s.take(ctx); err != nil {
				return err
			}
			down = outage{}
		}
		if current, err = s.reopen(ctx, &down, err); err != nil {
			return err
		}
	}
}

func (s *Stream) reopen(ctx context.Context, down *outage, cause error) (call, error) {
	// The next attempt may reach a replica that has room.
	for interrupted(cause) || status.Code(cause) == codes.ResourceExhausted {
		if err := down.wait(ctx, s.client.reconnectFor, cause); err != nil {
			return call{}, err
		}
		var opened call
		if opened, cause = s.open(ctx); cause == nil {
			s.reconnects.Add(1)
			return opened, nil
		}
	}
	return call{}, cause
}

// exchange passes frames and replies until the call ends.
func (s *Stream) exchange(ctx context.Context, c call) (answered bool, err error) {
	var sender sync.WaitGroup
	defer sender.Wait()
	defer c.cancel()
	again := slices.Clone(s.unanswered)
	sender.Go(func() { s.send(c, again) })
	for {
		reply, err := c.Recv()
		if err != nil {
			return answered, err
		}
		answered = true
		s.mu.Lock()
		s.unanswered = s.unanswered[min(1, len(s.unanswered)):]
		s.mu.Unlock()
		select {
		case s.replies <- reply:
		case <-ctx.Done():
			return answered, ctx.Err()
		}
	}
}

// send leaves the reporting of errors to exchange, whose Recv learns their cause.
func (s *Stream) send(c call, again []*skelwatchv1.Frame) {
	for _, frame := range again {
		if c.Send(&skelwatchv1.StreamRequest{Frame: frame, Explain: s.first.Explain}) != nil {
			return
		}
	}
	ctx := c.Context()
	for {
		frame, err := s.take(ctx)
		if errors.Is(err, io.EOF) {
			_ = c.CloseSend()
		}
		if err != nil || c.Send(&skelwatchv1.StreamRequest{Frame: frame, Explain: s.first.Explain}) != nil {
			return
		}
	}
}

// take waits for the caller's next frame and lists it as unanswered.
func (s *Stream) take(ctx context.Context) (*skelwatchv1.Frame, error) {
	select {
	case frame, ok := <-s.frames:
		if !ok {
			return nil, io.EOF
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unanswered = append(s.unanswered, frame)
		return frame, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
