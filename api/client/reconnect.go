package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	initialBackoff = 50 * time.Millisecond
	maxBackoff     = time.Second
)

// errNoReply ends a call whose server is frozen. A proxy in between keeps such a connection looking alive.
var errNoReply = status.Error(codes.DeadlineExceeded, "the server did not reply in time")

// interrupted reports whether a call ended through the network, a proxy, an idle
// limit or a stopping server, and not through anything that was sent.
func interrupted(err error) bool {
	switch status.Code(err) {
	// A proxy that loses its server resets the call, which reads as Canceled or Internal.
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.Internal:
		return true
	default:
		return false
	}
}

// reconnect repeats attempt, with exponential backoff and jitter, after a call was interrupted by cause.
// It stops when an attempt succeeds or fails for good, or when Options.ReconnectFor has passed.
func reconnect[T any](ctx context.Context, c *Client, cause error, attempt func() (T, error)) (T, error) {
	paused := false
	operation := func() (result T, err error) {
		// The interruption counts as the first failure, so that a lost replica's cameras do not all return at once.
		if !paused {
			paused = true
			return result, cause
		}
		result, err = attempt()
		// After ResourceExhausted, the next attempt may reach a replica that has room.
		if !interrupted(err) && status.Code(err) != codes.ResourceExhausted {
			return result, backoff.Permanent(err)
		}
		return result, err
	}
	policy := &backoff.ExponentialBackOff{
		InitialInterval:     initialBackoff,
		RandomizationFactor: backoff.DefaultRandomizationFactor,
		Multiplier:          2,
		MaxInterval:         maxBackoff,
	}
	result, err := backoff.Retry(ctx, operation, backoff.WithBackOff(policy), backoff.WithMaxElapsedTime(c.reconnectFor))
	if errors.Is(err, backoff.ErrMaxElapsedTime) {
		return result, fmt.Errorf("no server for %v: %w", c.reconnectFor, backoff.LastError(err))
	}
	return result, backoff.LastError(err)
}

// replyDeadline cancels one gRPC call when a reply is overdue.
type replyDeadline struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration
}

// newReplyDeadline returns a running deadline. The call is to be made with its ctx.
func newReplyDeadline(ctx context.Context, timeout time.Duration) *replyDeadline {
	ctx, cancel := context.WithCancelCause(ctx)
	return &replyDeadline{ctx, cancel, time.AfterFunc(timeout, func() { cancel(errNoReply) }), timeout}
}

func (d *replyDeadline) restart() { d.timer.Reset(d.timeout) }

func (d *replyDeadline) stop() { d.timer.Stop() }

// endCall cancels the call, which ended with err, and returns the true cause.
func (d *replyDeadline) endCall(err error) error {
	d.stop()
	d.cancel(nil)
	if errors.Is(context.Cause(d.ctx), errNoReply) {
		return errNoReply
	}
	return err
}
