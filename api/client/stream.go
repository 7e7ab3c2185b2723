package client

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
)

// queueLength is how many frames, and how many replies, wait between the caller and the connection.
const queueLength = 32

var errUnanswered = status.Error(codes.Unavailable, "the server ended the stream with frames unanswered")

// Stream is one camera. Each frame sent gets exactly one reply, in order, or else Recv returns an error.
// After a lost connection it reconnects and sends the unanswered frames again. One that the server had
// scored, but whose reply was lost, may then be answered with REFUSAL_REASON_OUT_OF_ORDER.
// Refusals and input problems are in the replies, and each is also logged once.
//
// One goroutine may send while another receives.
type Stream struct {
	client     *Client
	sender     sender
	frames     chan *skelwatchv1.Frame
	replies    chan *skelwatchv1.StreamResponse
	reconnects atomic.Int64
	cancel     context.CancelFunc
	done       chan struct{}
	err        error // why the stream ended; set before done and replies close

	mu         sync.Mutex
	unanswered []*skelwatchv1.Frame
	// receiving is the call's deadline while we wait for the server, and nil while we wait for the caller.
	receiving *replyDeadline
}

// call is one gRPC stream, of which a Stream uses one after another.
type call struct {
	skelwatchv1.ScoringService_StreamClient
	deadline *replyDeadline
}

// callEnd is how a call ended.
type callEnd struct {
	answered bool // at least one reply came
	err      error
}

// OpenStream returns once the server has accepted the camera in first, whose Frame is ignored and
// whose Explain holds for every frame. It tries only once, so that a wrong address shows at once.
// A Replay does not reconnect, because its scores would start afresh.
func (c *Client) OpenStream(ctx context.Context, first *skelwatchv1.StreamRequest) (*Stream, error) {
	ctx, cancel := context.WithCancel(ctx)
	s := &Stream{
		client:  c,
		sender:  c.newSender(first),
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
	select {
	case s.frames <- s.sender.numbered(frame):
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
	deadline := newReplyDeadline(ctx, s.client.replyTimeout)
	stream, err := s.client.Stream(deadline.ctx, grpc.ForceCodecV2(wire.Codec{}))
	if err != nil {
		return call{}, deadline.endCall(err)
	}
	// Recv tells why a Send failed, and why there are no headers.
	_ = stream.Send(s.sender.first)
	if header, _ := stream.Header(); header == nil {
		_, err = stream.Recv()
		return call{}, deadline.endCall(err)
	}
	deadline.stop()
	return call{stream, deadline}, nil
}

// run goes from one call to the next, and returns why the stream has ended.
func (s *Stream) run(ctx context.Context, first call) error {
	end := s.exchange(ctx, first)
	for ctx.Err() == nil {
		if !interrupted(end.err) || s.sender.first.Replay {
			return end.err
		}
		// A camera with nothing to send needs no server.
		if len(s.unanswered) == 0 {
			if _, err := s.nextFrame(ctx); err != nil {
				return err
			}
		}
		var err error
		end, err = reconnect(ctx, s.client, end.err, func() (callEnd, error) { return s.resume(ctx) })
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return ctx.Err()
}

// resume runs a new call to its end. It fails if the outage is not over, which only a reply proves.
func (s *Stream) resume(ctx context.Context) (callEnd, error) {
	opened, err := s.open(ctx)
	if err != nil {
		return callEnd{}, err
	}
	s.reconnects.Add(1)
	end := s.exchange(ctx, opened)
	if !end.answered && interrupted(end.err) {
		return callEnd{}, end.err
	}
	return end, nil
}

// exchange passes frames and replies until the call ends.
func (s *Stream) exchange(ctx context.Context, c call) callEnd {
	resend := slices.Clone(s.unanswered)
	var sending sync.WaitGroup
	sending.Go(func() { s.sendFrames(c, resend) })
	end := s.receiveReplies(ctx, c)
	end.err = c.deadline.endCall(end.err)
	sending.Wait()
	if errors.Is(end.err, io.EOF) && len(s.unanswered) > 0 {
		end.err = errUnanswered
	}
	return end
}

func (s *Stream) receiveReplies(ctx context.Context, c call) callEnd {
	for answered := false; ; answered = true {
		reply, err := s.receive(c)
		if err != nil {
			return callEnd{answered, err}
		}
		s.sender.problems.observe(reply)
		select {
		case s.replies <- reply:
		case <-ctx.Done():
			return callEnd{answered, ctx.Err()}
		}
	}
}

// receive waits for one reply. The deadline runs only while a frame is unanswered.
func (s *Stream) receive(c call) (*skelwatchv1.StreamResponse, error) {
	s.mu.Lock()
	s.receiving = c.deadline
	if len(s.unanswered) > 0 {
		c.deadline.restart()
	}
	s.mu.Unlock()

	reply, err := c.Recv()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.receiving = nil
	c.deadline.stop()
	if err == nil && len(s.unanswered) > 0 {
		s.unanswered = s.unanswered[1:]
	}
	return reply, err
}

// sendFrames leaves the reporting of errors to receive, which learns their cause.
func (s *Stream) sendFrames(c call, resend []*skelwatchv1.Frame) {
	for _, frame := range resend {
		if c.Send(s.sender.request(frame)) != nil {
			return
		}
	}
	ctx := c.Context()
	for {
		frame, err := s.nextFrame(ctx)
		if errors.Is(err, io.EOF) {
			_ = c.CloseSend()
		}
		if err != nil || c.Send(s.sender.request(frame)) != nil {
			return
		}
	}
}

// nextFrame waits for the caller's next frame and lists it as unanswered.
func (s *Stream) nextFrame(ctx context.Context) (*skelwatchv1.Frame, error) {
	select {
	case frame, ok := <-s.frames:
		if !ok {
			return nil, io.EOF
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.unanswered) == 0 && s.receiving != nil {
			s.receiving.restart()
		}
		s.unanswered = append(s.unanswered, frame)
		return frame, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
