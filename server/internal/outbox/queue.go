package outbox

import (
	"context"
	"sync"
)

// queue is a first-in, first-out list of writes, for one worker. Adding to it never blocks.
type queue[T any] struct {
	added, emptied chan struct{}

	mu sync.Mutex
	// items still holds the first one while it is being written.
	items []T
}

func newQueue[T any]() *queue[T] {
	return &queue[T]{added: make(chan struct{}, 1), emptied: make(chan struct{}, 1)}
}

func (q *queue[T]) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items)
}

func (q *queue[T]) add(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = append(q.items, item)
	notify(q.added)
}

func (q *queue[T]) first() (item T, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.items) == 0 {
		return item, false
	}
	return q.items[0], true
}

func (q *queue[T]) removeFirst() {
	q.mu.Lock()
	defer q.mu.Unlock()
	clear(q.items[:1])
	q.items = q.items[1:]
	if len(q.items) == 0 {
		notify(q.emptied)
	}
}

// run writes the items in order until ctx ends.
func (q *queue[T]) run(ctx context.Context, write func(context.Context, T)) {
	for ctx.Err() == nil {
		item, ok := q.first()
		if !ok {
			select {
			case <-ctx.Done():
			case <-q.added:
			}
			continue
		}
		write(ctx, item)
		if ctx.Err() == nil {
			q.removeFirst()
		}
	}
}

// flush waits until everything is written or ctx ends, and returns how much is left.
func (q *queue[T]) flush(ctx context.Context) int {
	for q.len() > 0 && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-q.emptied:
		}
	}
	return q.len()
}

func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
