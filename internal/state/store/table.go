package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
)

// table is one JetStream stream. A key is a subject without the table's prefix, and may have wildcards when reading.
type table struct {
	store  *Store
	name   string
	prefix string
	config jetstream.StreamConfig
	// room is the bytes that the table may take. It is the stream's MaxBytes where eviction or the account needs one.
	room int64

	handle atomic.Pointer[jetstream.Stream]
	// latest is what the stream said of itself when it was last asked.
	latest atomic.Pointer[jetstream.StreamInfo]
	// wanted is the size of the largest record that waits for eviction to make room.
	wanted atomic.Int64
}

// with makes one bounded request of the table's stream.
func (t *table) with(ctx context.Context, do func(context.Context, jetstream.Stream) error) error {
	ctx, cancel := t.store.request(ctx)
	defer cancel()
	err := ctx.Err()
	if err != nil && !t.store.isReady() {
		return fmt.Errorf("it is not set up: %w", cmp.Or(t.store.checkError(), err))
	}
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
	return t.putWithHeader(ctx, key, nats.Header{}, message, options...)
}

func (t *table) putBytes(ctx context.Context, key string, data []byte, options ...jetstream.PublishOpt) error {
	return t.write(ctx, key, nats.Header{}, data, options...)
}

func (t *table) putWithHeader(
	ctx context.Context, key string, header nats.Header, message proto.Message, options ...jetstream.PublishOpt,
) error {
	buffer := marshalBuffers.Get().(*[]byte)
	defer marshalBuffers.Put(buffer)
	data, err := proto.MarshalOptions{}.MarshalAppend((*buffer)[:0], message)
	if err != nil {
		return err
	}
	*buffer = data
	return t.write(ctx, key, header, data, options...)
}

// marshalBuffers spare the collector a copy of each clip. The NATS client copies a message before it returns.
var marshalBuffers = sync.Pool{New: func() any { return new([]byte) }}

// write returns once the record is stored. It adds to header.
func (t *table) write(
	ctx context.Context, key string, header nats.Header, data []byte, options ...jetstream.PublishOpt,
) error {
	if header.Get(formatHeader) == "" {
		header.Set(formatHeader, format)
	}
	if t.config.AllowRollup {
		header.Set(jetstream.MsgRollup, jetstream.MsgRollupSubject)
	}
	err := t.with(ctx, func(ctx context.Context, _ jetstream.Stream) error {
		for {
			_, err := t.store.js.PublishMsg(ctx, &nats.Msg{Subject: t.prefix + key, Header: header, Data: data}, options...)
			if !isFull(err) || !t.evicts() {
				return err
			}
			if waitErr := t.awaitRoom(ctx, int64(len(data))); waitErr != nil {
				return errors.Join(err, waitErr)
			}
		}
	})
	if err != nil && !isConflict(err) && ctx.Err() == nil {
		t.store.writeFailed(err)
	}
	return err
}

// unchangedSince makes a write a compare-and-set. The zero record stands for a key that has none.
func unchangedSince(r record) jetstream.PublishOpt {
	return jetstream.WithExpectLastSequencePerSubject(r.sequence)
}

// isConflict reports whether a conditional write lost to another.
func isConflict(err error) bool {
	return hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence) ||
		hasCode(err, jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// isFull reports whether a write was refused for the stream's MaxBytes, which has no error code of its own.
func isFull(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && refusal.Description == server.ErrMaxBytes.Error()
}

func hasCode(err error, code jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && refusal.ErrorCode == code
}

// last returns the latest record under key. If the table allows direct reads, any copy may answer, a little late.
func (t *table) last(ctx context.Context, key string) (r record, err error) {
	if !t.config.AllowDirect {
		return t.lastFromLeader(ctx, key)
	}
	// A new folder has no records, and the first camera need not wait for its streams to be made to learn that.
	if e := t.store.embedded; e != nil && e.isNew && !t.store.isReady() {
		return record{}, ErrNotFound
	}
	err = t.with(ctx, func(ctx context.Context, stream jetstream.Stream) error {
		m, err := stream.GetLastMsgForSubject(ctx, t.prefix+key)
		if err == nil {
			r = newRecord(t.keyOf(m.Subject), m.Sequence, m.Time, m.Header, m.Data)
		}
		return err
	})
	return r, err
}

// lastFromLeader returns the latest record under key, and knows of every write that has been confirmed.
func (t *table) lastFromLeader(ctx context.Context, key string) (record, error) {
	return t.get(ctx, server.JSApiMsgGetRequest{LastFor: t.prefix + key})
}

// next returns the first record under key that comes after a sequence number.
func (t *table) next(ctx context.Context, key string, after uint64) (record, error) {
	return t.get(ctx, server.JSApiMsgGetRequest{Seq: after + 1, NextFor: t.prefix + key})
}

// read decodes the latest record under key into message.
func (t *table) read(ctx context.Context, key string, message proto.Message) (record, error) {
	r, err := t.last(ctx, key)
	if err != nil {
		return r, err
	}
	return r, r.decode(message)
}

func (t *table) get(ctx context.Context, request server.JSApiMsgGetRequest) (record, error) {
	var response server.JSApiMsgGetResponse
	err := t.with(ctx, func(ctx context.Context, _ jetstream.Stream) error {
		return t.call(ctx, server.JSApiMsgGetT, request, &response, &response.ApiResponse)
	})
	if err != nil {
		return record{}, err
	}
	m := response.Message
	header, _ := nats.DecodeHeadersMsg(m.Header) // A record without headers fails later, for its format.
	return newRecord(t.keyOf(m.Subject), m.Sequence, m.Time, header, m.Data), nil
}

// call makes a request of JetStream's API, whose outcome is a part of the response. The client library cannot
// ask the leader of a stream that allows direct reads, and does not say how many records a purge has removed.
func (t *table) call(ctx context.Context, subject string, request, response any, outcome *server.ApiResponse) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	reply, err := t.store.conn.RequestWithContext(ctx, fmt.Sprintf(subject, t.config.Name), body)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(reply.Data, response); err != nil {
		return err
	}
	switch {
	case outcome.Error == nil:
		return nil
	case outcome.Error.ErrCode == uint16(server.JSNoMessageFoundErr):
		return jetstream.ErrMsgNotFound
	}
	return outcome.Error
}

func (t *table) keyOf(subject string) string { return strings.TrimPrefix(subject, t.prefix) }

// info describes the table, and counts the records of each subject under key if one is given.
func (t *table) info(ctx context.Context, key string) (info *jetstream.StreamInfo, err error) {
	err = t.with(ctx, func(ctx context.Context, _ jetstream.Stream) error {
		// A handle of its own, because Info writes to the one that it is called on.
		stream, err := t.lookUp(ctx)
		if err != nil {
			return err
		}
		info = stream.CachedInfo()
		if key != "" {
			info, err = stream.Info(ctx, jetstream.WithSubjectFilter(t.prefix+key))
		}
		return err
	})
	return info, err
}

// state is the part of info that tells of the records.
func (t *table) state(ctx context.Context, key string) (jetstream.StreamState, error) {
	info, err := t.info(ctx, key)
	if err != nil {
		return jetstream.StreamState{}, err
	}
	return info.State, nil
}

// keys lists the keys that match key, sorted.
func (t *table) keys(ctx context.Context, key string) ([]string, error) {
	state, err := t.state(ctx, key)
	keys := slices.Sorted(maps.Keys(state.Subjects))
	for i := range keys {
		keys[i] = t.keyOf(keys[i])
	}
	return keys, err
}

// purge removes all records under key. They can come back after a crash; see deletion.go.
func (t *table) purge(ctx context.Context, key string) error {
	_, err := t.sendPurge(ctx, server.JSApiStreamPurgeRequest{Subject: t.prefix + key})
	return err
}

// purgeThrough removes the records under key up to and including a sequence number, and counts them.
func (t *table) purgeThrough(ctx context.Context, key string, sequence uint64) (purged uint64, err error) {
	return t.sendPurge(ctx, server.JSApiStreamPurgeRequest{Subject: t.prefix + key, Sequence: sequence + 1})
}

func (t *table) sendPurge(ctx context.Context, request server.JSApiStreamPurgeRequest) (purged uint64, err error) {
	var response server.JSApiStreamPurgeResponse
	err = t.with(ctx, func(context.Context, jetstream.Stream) error {
		// Gigabytes of recordings take longer than any other request may.
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		return t.call(ctx, server.JSApiStreamPurgeT, request, &response, &response.ApiResponse)
	})
	return response.Purged, err
}
