package client

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	firstPause   = 50 * time.Millisecond
	longestPause = time.Second
)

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

// outage paces the attempts to reconnect. Its zero value is a working connection.
type outage struct {
	since time.Time
	pause time.Duration
}

// wait pauses before the next attempt, or says why there is to be none.
func (o *outage) wait(ctx context.Context, limit time.Duration, cause error) error {
	if o.since.IsZero() {
		*o = outage{time.Now(), firstPause}
	} else if time.Since(o.since) > limit {
		return fmt.Errorf("no server for %v: %w", limit, cause)
	}
	// Random, so that the cameras of a lost replica do not all return at once.
	pause := o.pause/2 + rand.N(o.pause/2)
	o.pause = min(2*o.pause, longestPause)
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
