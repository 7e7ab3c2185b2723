package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
)

// Every record carries its format version in a header.
const (
	formatHeader = "Skelwatch-Format"
	format       = "1"
)

// ErrFormat is the error for a record that a later release wrote.
var ErrFormat = errors.New("written by a newer skelwatch")

// table is one JetStream stream. A key is a subject without the table's prefix, and may have wildcards when reading.
type table struct {
	store  *Store
	prefix string
	config jetstream.StreamConfig
	handle atomic.Pointer[jetstream.Stream]
}

// record is one message of a table.
type record struct {
	key      string
	sequence uint64
	time     time.Time
	format   string
	data     []byte
	// restored says that it came from a backup, so it is no news to watchers or destinations.
	restored bool
}

func (r *record) bytes() ([]byte, error) {
	if r.format != format {
		return nil, fmt.Errorf("record %d has format %q: %w", r.sequence, r.format, ErrFormat)
	}
	return r.data, nil
}

func (r *record) decode(message proto.Message) error {
	data, err := r.bytes()
	if err != nil {
		return err
	}
	return proto.Unmarshal(data, message)
}

func (t *table) create(ctx context.Context) error {
	if t.store.embedded != nil && ctx.Err() == nil {
		// Close must wait for this request: a stream that is made while its server stops is never closed.
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := t.store.js.Stream(ctx, t.config.Name)
	// An update syncs to disk, which the first camera would wait for at every start.
	if errors.Is(err, jetstream.ErrStreamNotFound) || err == nil && !sameLimits(stream.CachedInfo().Config, t.config) {
		stream, err = t.store.js.CreateOrUpdateStream(ctx, t.config)
	}
	if err == nil {
		t.handle.Store(&stream)
	}
	return err
}

func sameLimits(a, b jetstream.StreamConfig) bool {
	return a.MaxAge == b.MaxAge && a.MaxBytes == b.MaxBytes && a.Replicas == b.Replicas
}

// with makes one bounded request of the table's stream.
func (t *table) with(ctx context.Context, do func(context.Context, jetstream.Stream) error) error {
	ctx, cancel := t.store.request(ctx)
	defer cancel()
	err := ctx.Err()
	if err == nil {
		err = do(ctx, *t.handle.Load())
	}
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return ErrNotFound
	}
	if err != nil {
		return fmt.Errorf("stream %s: %w", t.config.Name, err)
	}
	return nil
}

func (t *table) put(ctx context.Context, key string, message proto.Message, options ...jetstream.PublishOpt) error {
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	return t.putBytes(ctx, key, data, options...)
}

// putBytes returns once the record is stored.
func (t *table) putBytes(ctx context.Context, key string, data []byte, options ...jetstream.PublishOpt) error {
	err := t.with(ctx, func(ctx context.Context, _ jetstream.Stream) error {
		_, err := t.store.js.PublishMsg(ctx, &nats.Msg{Subject: t.prefix + key, Data: data, Header: nats.Header{formatHeader: {format}}}, options...)
		return err
	})
	if err != nil && !isConflict(err) && ctx.Err() == nil {
		t.store.writeFailed(err)
	}
	return err
}

// isConflict reports whether a conditional write lost to another.
func isConflict(err error) bool {
	apiErr, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (apiErr.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || apiErr.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// last returns the latest record under key.
func (t *table) last(ctx context.Context, key string) (record, error) {
	// A new folder has no records, and the first camera need not wait for its streams to be made to learn that.
	if e := t.store.embedded; e != nil && e.isNew && !t.store.isReady() {
		return record{}, ErrNotFound
	}
	return t.get(ctx, func(ctx context.Context, stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return stream.GetLastMsgForSubject(ctx, t.prefix+key)
	})
}

// read decodes the latest record under key into message.
func (t *table) read(ctx context.Context, key string, message proto.Message) (record, error) {
	r, err := t.last(ctx, key)
	if err != nil {
		return r, err
	}
	return r, r.decode(message)
}

// next returns the first record under key that comes after a sequence number.
func (t *table) next(ctx context.Context, key string, after uint64) (record, error) {
	return t.get(ctx, func(ctx context.Context, stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(t.prefix+key))
	})
}

func (t *table) get(ctx context.Context, fetch func(context.Context, jetstream.Stream) (*jetstream.RawStreamMsg, error)) (r record, err error) {
	err = t.with(ctx, func(ctx context.Context, stream jetstream.Stream) error {
		m, err := fetch(ctx, stream)
		if err == nil {
			r = record{strings.TrimPrefix(m.Subject, t.prefix), m.Sequence, m.Time, m.Header.Get(formatHeader), m.Data, false}
		}
		return err
	})
	return r, err
}

// state describes the table, with the subjects under key if one is given.
func (t *table) state(ctx context.Context, key string) (state jetstream.StreamState, err error) {
	err = t.with(ctx, func(ctx context.Context, _ jetstream.Stream) error {
		// A handle of its own, because Info writes to the one that it is called on.
		stream, err := t.store.js.Stream(ctx, t.config.Name)
		if err != nil {
			return err
		}
		info := stream.CachedInfo()
		if key != "" {
			if info, err = stream.Info(ctx, jetstream.WithSubjectFilter(t.prefix+key)); err != nil {
				return err
			}
		}
		state = info.State
		return nil
	})
	return state, err
}

// keys lists the keys that match key, sorted.
func (t *table) keys(ctx context.Context, key string) ([]string, error) {
	state, err := t.state(ctx, key)
	keys := slices.Sorted(maps.Keys(state.Subjects))
	for i := range keys {
		keys[i] = strings.TrimPrefix(keys[i], t.prefix)
	}
	return keys, err
}

func (t *table) purge(ctx context.Context, key string) error {
	return t.with(ctx, func(_ context.Context, stream jetstream.Stream) error {
		// Gigabytes of recordings take longer than any other request may.
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		return stream.Purge(ctx, jetstream.WithPurgeSubject(t.prefix+key))
	})
}

// IsPermanent reports whether a request failed for its content, so that repeating it is of no use.
func IsPermanent(err error) bool {
	return errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, ErrFormat) || errors.Is(err, proto.Error)
}
