package store

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

const (
	sendTimeout  = 10 * time.Second
	longestRetry = 30 * time.Second
)

// Deliver calls send with each event revision that one of Open's destinations has not had, until ctx ends.
// A revision comes again, ever more slowly and perhaps on another replica, until send returns nil for it.
func (s *Store) Deliver(ctx context.Context, destination string, send func(context.Context, *pb.Event) error) {
	for ctx.Err() == nil {
		queue, err := s.consumer(ctx, destination)
		for err == nil {
			err = s.deliverNext(ctx, queue, send)
		}
		// Health already says why the store does not answer.
		select {
		case <-ctx.Done():
		case <-time.After(checkInterval):
		}
	}
}

func (s *Store) deliverNext(ctx context.Context, queue jetstream.Consumer, send func(context.Context, *pb.Event) error) error {
	waiting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	message, err := queue.Next(jetstream.FetchContext(waiting))
	if ctx.Err() == nil && (errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded)) {
		return nil
	}
	if err != nil {
		return err
	}
	r, _, err := s.events.delivered(message)
	if err != nil {
		return err
	}
	var event pb.Event
	if err = r.decode(&event); err == nil {
		err = whileClaimed(ctx, message, func(ctx context.Context) error { return send(ctx, &event) })
	}
	if err != nil {
		// The wait grows with the event's age, so it doubles from one attempt to the next.
		return message.NakWithDelay(min(max(time.Since(r.time), time.Second), longestRetry))
	}
	return message.Ack()
}

// whileClaimed runs attempt, and meanwhile keeps the message from going to another replica.
func whileClaimed(ctx context.Context, message jetstream.Msg, attempt func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	done := make(chan error)
	go func() { done <- attempt(ctx) }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(ackWait / 3):
			// If this is lost, the event is sent twice, which receivers must expect anyway.
			_ = message.InProgress()
		}
	}
}
