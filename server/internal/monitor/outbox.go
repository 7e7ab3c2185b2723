package monitor

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/skelwatch/skelwatch/internal/state/store"
)

// retryPause is the wait before a failed request to the store is repeated.
const retryPause = 250 * time.Millisecond

// outbox holds writes for the store, up to a limit, and makes them in order.
type outbox[T any] struct {
	queue   chan T
	waiting atomic.Int64 // queued or being written
	emptied chan struct{}
}

func newOutbox[T any](limit int) *outbox[T] {
	return &outbox[T]{queue: make(chan T, limit), emptied: make(chan struct{}, 1)}
}

// offer queues item unless the outbox is full. It never blocks.
func (o *outbox[T]) offer(item T) bool {
	o.waiting.Add(1)
	select {
	case o.queue <- item:
		return true
	default:
		o.waiting.Add(-1)
		return false
	}
}

func (o *outbox[T]) run(ctx context.Context, write func(T)) {
	for {
		select {
		case <-ctx.Done():
			return
		case item := <-o.queue:
			write(item)
			if ctx.Err() == nil && o.waiting.Add(-1) == 0 {
				signal(o.emptied)
			}
		}
	}
}

// flush waits until everything is written or ctx ends, and returns how much is left.
func (o *outbox[T]) flush(ctx context.Context) int64 {
	for o.waiting.Load() > 0 && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-o.emptied:
		}
	}
	return o.waiting.Load()
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// persist repeats a request until it succeeds, ctx ends, or it is one that can never succeed.
// The store's health reports the failures meanwhile.
func persist(ctx context.Context, request func(context.Context) error) error {
	for {
		err := request(ctx)
		if err == nil || store.IsPermanent(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(retryPause):
		}
	}
}
