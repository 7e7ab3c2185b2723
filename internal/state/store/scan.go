package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// scan visits every record under key, in batches. A key that is rewritten meanwhile may come twice.
func (t *table) scan(ctx context.Context, key string, visit func(record) error) error {
	var consumer jetstream.Consumer
	err := t.with(ctx, func(ctx context.Context, stream jetstream.Stream) (err error) {
		consumer, err = stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
			FilterSubject: t.prefix + key, AckPolicy: jetstream.AckNonePolicy,
			MemoryStorage: true, Replicas: 1, InactiveThreshold: 10 * time.Second,
		})
		return err
	})
	if err != nil {
		return err
	}
	// One that cannot be deleted expires.
	defer func() { _ = t.store.js.DeleteConsumer(ctx, t.config.Name, consumer.CachedInfo().Name) }()
	for pending := consumer.CachedInfo().NumPending; pending > 0 && ctx.Err() == nil; {
		batch, err := consumer.FetchNoWait(1000)
		if err != nil {
			return err
		}
		pending = 0
		for message := range batch.Messages() {
			r, left, err := t.delivered(message)
			if err == nil {
				err = visit(r)
			}
			if err != nil {
				return err
			}
			pending = left
		}
		if err := batch.Error(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// delivered turns a consumer's message into a record, and says how many more are waiting.
func (t *table) delivered(m jetstream.Msg) (r record, pending uint64, err error) {
	meta, err := m.Metadata()
	if err != nil {
		return r, 0, err
	}
	return record{strings.TrimPrefix(m.Subject(), t.prefix), meta.Sequence.Stream, meta.Timestamp, m.Headers().Get(formatHeader), m.Data(), false}, meta.NumPending, nil
}

// follow visits the records under key that come after a sequence number, as they are written, until
// ctx ends or visit fails. Its place is that number alone, so it rides out any outage of the store.
func (t *table) follow(ctx context.Context, key string, after uint64, visit func(record) error) error {
	changed := make(chan struct{}, 1)
	subscription, err := t.store.conn.Subscribe(t.changes(), func(*nats.Msg) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return err
	}
	defer func() { _ = subscription.Unsubscribe() }()
	for {
		if r, err := t.next(ctx, key, after); err == nil {
			if err := visit(r); err != nil {
				return err
			}
			after = r.sequence
			continue
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changed:
		case <-time.After(checkInterval):
		}
	}
}

// notify wakes the table's followers on every replica. If that fails, they look by themselves within a second.
func (t *table) notify() { _ = t.store.conn.Publish(t.changes(), nil) }

func (t *table) changes() string { return "skelwatch.changed." + t.config.Name }

// optional drops the error for a missing record.
func optional(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}
