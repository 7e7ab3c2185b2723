package scoring

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

const (
	// lastReplyTime is how long a call that is ending waits for a client that does not read.
	lastReplyTime = 5 * time.Second
	// callBytes is what a call is reckoned to hold: its goroutines, its connection and its flow-control window.
	callBytes = 96 << 10
)

var (
	errDraining = status.Error(codes.Unavailable, "the server is stopping: reconnect")
	errInternal = status.Error(codes.Internal, "scoring failed: the server's log has the cause")
)

// call is the life of one Stream or StreamCameras call. Only the handler's return can interrupt a receive,
// so a second goroutine serves the messages, while the handler waits for a reason to end.
type call struct {
	*Service
	stream grpc.ServerStream

	lifetime    context.Context
	end         context.CancelCauseFunc
	lastMessage moment
	idleTime    atomic.Int64 // a time.Duration
	idleTimer   *time.Timer
	// replying is full from accepting a message until its reply is on its way.
	replying chan struct{}
}

// handler is what differs between the two kinds of call.
type handler interface {
	// request returns the empty message to receive into.
	request() any
	// answer takes that message, and sends the reply to it.
	answer() error
	// hasOpenEvents reports whether any of its cameras has. It may be called while answer runs.
	hasOpenEvents() bool
	// closeChannels gives up the cameras. It may be called while answer runs.
	closeChannels(cause error)
}

func (s *Service) newCall(stream grpc.ServerStream) *call {
	c := &call{Service: s, stream: stream, idleTimer: time.NewTimer(0), replying: make(chan struct{}, 1)}
	c.lifetime, c.end = context.WithCancelCause(context.Background())
	c.lastMessage.set(time.Now())
	c.setIdleTime(s.settings.IdleTime)
	return c
}

// run serves the call until the client or the server ends it, and returns its status.
func (c *call) run(h handler) error {
	defer c.idleTimer.Stop()
	if err := c.addStream(); err != nil {
		return err
	}
	defer c.removeStream()
	buffers := c.budget.NewReservation()
	defer buffers.Release()
	if !buffers.Resize(callBytes, memory.NewCamera) {
		return c.outOfMemory()
	}

	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				c.log.Error("stream failed", "panic", cause, "stack", string(debug.Stack()))
				c.end(errInternal)
			}
		}()
		c.end(c.serve(h))
	}()
	cause := c.awaitEnd(h)
	h.closeChannels(cause)
	c.awaitLastReply()
	if errors.Is(cause, io.EOF) {
		return nil
	}
	return cause
}

// serve answers messages until the call ends, and returns why it did.
func (c *call) serve(h handler) error {
	for {
		if err := c.stream.RecvMsg(h.request()); err != nil {
			return err
		}
		select {
		case c.replying <- struct{}{}:
		default:
			return context.Cause(c.lifetime)
		}
		if err := c.answer(h); err != nil {
			return err
		}
	}
}

func (c *call) answer(h handler) error {
	defer func() { <-c.replying }()
	return h.answer()
}

func (c *call) awaitEnd(h handler) error {
	for !c.ending() {
		select {
		case <-c.lifetime.Done():
		case <-c.stream.Context().Done():
			c.end(status.FromContextError(c.stream.Context().Err()).Err())
		case <-c.draining:
			c.end(errDraining)
		case <-c.idleTimer.C:
			limit := time.Duration(c.idleTime.Load())
			switch left := limit - c.lastMessage.since(); {
			case left > 0:
				c.idleTimer.Reset(left)
			case h.hasOpenEvents():
				c.idleTimer.Reset(time.Second)
			default:
				c.end(c.idle(limit))
			}
		}
	}
	return context.Cause(c.lifetime)
}

func (c *call) awaitLastReply() {
	select {
	case c.replying <- struct{}{}:
	case <-c.stream.Context().Done():
	case <-time.After(lastReplyTime):
	}
}

func (c *call) ending() bool { return c.lifetime.Err() != nil }

func (c *call) setIdleTime(limit time.Duration) {
	c.idleTime.Store(int64(limit))
	c.idleTimer.Reset(limit)
}

// addStream counts a call or a channel, unless the server takes no more. removeStream must follow a success.
func (s *Service) addStream() error {
	select {
	case <-s.draining:
		return errDraining
	default:
	}
	if s.streams.Add(1) > int64(s.settings.MaxStreams) {
		s.streams.Add(-1)
		s.metrics.Reject(metrics.TooManyStreams)
		return reply.Exhausted("max-streams", s.settings.MaxStreams)
	}
	s.metrics.Streams.Inc()
	return nil
}

func (s *Service) removeStream() {
	s.streams.Add(-1)
	s.metrics.Streams.Dec()
}

func (s *Service) idle(limit time.Duration) error {
	s.metrics.Reject(metrics.Idle)
	return status.Errorf(codes.DeadlineExceeded, "nothing was sent, or no reply was read, for %v (--idle-time)", limit)
}

// origin gives moments the monotonic clock.
var origin = time.Now()

// moment is a time that goroutines share without a lock.
type moment struct{ sinceOrigin atomic.Int64 }

func (m *moment) set(t time.Time) { m.sinceOrigin.Store(int64(t.Sub(origin))) }

func (m *moment) since() time.Duration {
	return time.Since(origin) - time.Duration(m.sinceOrigin.Load())
}
