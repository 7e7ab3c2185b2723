package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// index keeps a summary of each of a table's keys in memory. It catches up with the table whenever it is read,
// so it knows every write that any replica has had confirmed, and costs nothing until it is first needed.
type index[V any] struct {
	table *table
	// summarise brings a key's summary up to date with its next record. Without it, only headers are read.
	summarise func(summary *V, r record)

	mu      sync.Mutex
	cursor  Cursor
	records uint64
	entries map[string]*entry[V]
}

// entry is what an index knows of one key.
type entry[V any] struct {
	summary V
	// records has the oldest first, and is never empty.
	records []extent
}

// extent is where one record is in its stream, and how much room it takes.
type extent struct {
	sequence uint64
	bytes    int64
	stored   int64 // in Unix nanoseconds
}

// recordOverhead is about what JetStream stores with a record's data: its subject, headers and checksum.
const recordOverhead = 200

func (e *entry[V]) last() extent { return e.records[len(e.records)-1] }

func (e extent) time() time.Time { return time.Unix(0, e.stored) }

// read calls use with the entries by key. It must not change them, nor keep them.
func (x *index[V]) read(ctx context.Context, use func(entries map[string]*entry[V]) error) error {
	// Asking before taking the lock lets readers fail side by side while the store is down.
	info, err := x.table.info(ctx, "")
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.entries == nil || x.cursor != (Cursor{epochOf(info), info.State.LastSeq}) || x.records != info.State.Msgs {
		if err := x.catchUp(ctx); err != nil {
			return err
		}
	}
	return use(x.entries)
}

func (x *index[V]) catchUp(ctx context.Context) error {
	info, err := x.table.info(ctx, "")
	if err != nil {
		return err
	}
	state := info.State
	replaced := x.cursor.epoch != epochOf(info) || state.LastSeq < x.cursor.sequence
	// A NATS server that has crashed can bring removed records back.
	incomplete := state.LastSeq == x.cursor.sequence && x.records < state.Msgs
	if x.entries == nil || replaced || incomplete {
		x.entries = map[string]*entry[V]{}
		x.cursor = Cursor{epoch: epochOf(info)}
		x.records = 0
	}
	if unread := state.LastSeq - x.cursor.sequence; unread > 0 {
		span := scanRange{key: ">", after: x.cursor.sequence, expected: min(unread, state.Msgs)}
		span.headersOnly = x.summarise == nil
		if err := x.table.scanAfter(ctx, span, x.add); err != nil {
			return err
		}
		x.cursor.sequence = max(x.cursor.sequence, state.LastSeq)
	}
	return x.dropRemoved(ctx, state)
}

func (x *index[V]) add(r record) error {
	e := x.entries[r.key]
	if e == nil {
		e = new(entry[V])
		x.entries[r.key] = e
	}
	if x.summarise != nil {
		x.summarise(&e.summary, r)
	}
	// A consumer of headers gives the data's size in one of them.
	size := max(int64(len(r.data)), r.numberIn("Nats-Msg-Size"))
	e.records = append(e.records, extent{r.sequence, size + recordOverhead, r.time.UnixNano()})
	x.records++
	x.cursor.sequence = r.sequence
	return nil
}

// dropRemoved forgets the records that the table no longer has. A key always loses its oldest records first,
// so it is enough to know how many it has left.
func (x *index[V]) dropRemoved(ctx context.Context, state jetstream.StreamState) error {
	if x.records > state.Msgs {
		x.keepLatest(func(_ string, records []extent) int {
			first := slices.IndexFunc(records, func(e extent) bool { return e.sequence >= state.FirstSeq })
			if first < 0 {
				return 0
			}
			return len(records) - first
		})
	}
	// Records that were read after state was taken are not in its count.
	if x.records <= state.Msgs+(x.cursor.sequence-state.LastSeq) {
		return nil
	}
	state, err := x.table.state(ctx, ">")
	if err != nil {
		return err
	}
	x.keepLatest(func(key string, _ []extent) int { return int(state.Subjects[x.table.prefix+key]) })
	return nil
}

func (x *index[V]) keepLatest(count func(key string, records []extent) int) {
	for key, e := range x.entries {
		removed := max(0, len(e.records)-count(key, e.records))
		e.records = slices.Delete(e.records, 0, removed)
		x.records -= uint64(removed)
		if len(e.records) == 0 {
			delete(x.entries, key)
		}
	}
}
