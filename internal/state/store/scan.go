package store

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// fewRecords is how many records are cheaper to ask for one by one than to make a consumer for.
const fewRecords = 32

// scan visits every record under key, in order. A key that is rewritten meanwhile may come twice.
func (t *table) scan(ctx context.Context, key string, visit func(record) error) error {
	state, err := t.state(ctx, "")
	if err != nil {
		return err
	}
	return t.scanAfter(ctx, scanRange{key: key, expected: state.Msgs}, visit)
}

// scanRange is the records under key that come after a sequence number.
type scanRange struct {
	key   string
	after uint64
	// expected is about how many there are.
	expected uint64
	// headersOnly lets the scan leave out the records' data.
	headersOnly bool
}

// scanAfter visits at least the records that were confirmed before it was called.
func (t *table) scanAfter(ctx context.Context, span scanRange, visit func(record) error) error {
	if span.expected > fewRecords {
		if err := t.consume(ctx, &span, visit); err != nil {
			return err
		}
	}
	// The consumer may have read a copy that is behind, or have lost its server, so the leader gives the rest.
	state, err := t.state(ctx, "")
	for err == nil && span.after < state.LastSeq {
		var r record
		if r, err = t.next(ctx, span.key, span.after); err != nil {
			return optional(err)
		}
		span.after = r.sequence
		err = visit(r)
	}
	return err
}

// consume reads as much of span as an ordered consumer gives, and moves span past it. It fails only if visit does.
func (t *table) consume(ctx context.Context, span *scanRange, visit func(record) error) error {
	var consumer jetstream.Consumer
	err := t.with(ctx, func(ctx context.Context, stream jetstream.Stream) (err error) {
		consumer, err = stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
			FilterSubjects: []string{t.prefix + span.key}, HeadersOnly: span.headersOnly,
			DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: span.after + 1,
			InactiveThreshold: 10 * time.Second, MaxResetAttempts: 1,
		})
		return err
	})
	if err != nil {
		return nil
	}
	created := consumer.CachedInfo()
	defer func() {
		// One that cannot be deleted expires.
		_ = t.with(ctx, func(ctx context.Context, stream jetstream.Stream) error {
			return stream.DeleteConsumer(ctx, created.Name)
		})
	}()
	messages, err := consumer.Messages()
	if err != nil {
		return nil
	}
	defer messages.Stop()
	for pending := created.NumPending; pending > 0 && ctx.Err() == nil; {
		// Nothing comes if the records that were pending have been removed since.
		message, err := messages.Next(jetstream.NextMaxWait(checkInterval))
		if err != nil {
			return nil
		}
		var r record
		if r, pending, err = t.delivered(message); err != nil {
			return nil
		}
		span.after = r.sequence
		if err := visit(r); err != nil {
			return err
		}
	}
	return nil
}

// delivered turns a consumer's message into a record, and says how many more are waiting.
func (t *table) delivered(m jetstream.Msg) (r record, pending uint64, err error) {
	meta, err := m.Metadata()
	if err != nil {
		return r, 0, err
	}
	r = newRecord(t.keyOf(m.Subject()), meta.Sequence.Stream, meta.Timestamp, m.Headers(), m.Data())
	return r, meta.NumPending, nil
}

// follow visits the records under key that come after a sequence number, as they are written,
// until ctx ends or visit fails.
func (t *table) follow(ctx context.Context, key string, after uint64, visit func(record) error) error {
	return t.followFrom(ctx, key, Cursor{t.epoch(), after}, func(r record, _ Cursor) error { return visit(r) })
}

// followFrom is follow from a cursor, and starts again with the first record if the stream is replaced.
//
// An ordered consumer would go on from its old sequence number in a replaced stream, and so skip records, and it
// takes missed heartbeats to notice that its server has died. A cursor alone rides out any outage.
func (t *table) followFrom(ctx context.Context, key string, cursor Cursor, visit func(record, Cursor) error) error {
	changed, stop, err := t.store.subscribe(t)
	if err != nil {
		return err
	}
	defer stop()
	for {
		r, err := t.next(ctx, key, cursor.sequence)
		if valid := t.validate(ctx, cursor); valid != cursor {
			cursor = valid
			continue
		}
		if err == nil {
			cursor.sequence = r.sequence
			if err := visit(r, cursor); err != nil {
				return err
			}
			continue
		}
		wait := checkInterval
		if !errors.Is(err, ErrNotFound) {
			wait /= 4
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changed:
		case <-time.After(wait):
		}
	}
}

// notify wakes the table's followers on every replica. If that fails, they look by themselves within a second.
func (t *table) notify() { _ = t.store.conn.Publish(t.changes(), nil) }

func (t *table) changes() string { return "skelwatch.changed." + t.config.Name }
