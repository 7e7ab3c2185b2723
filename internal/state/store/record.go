package store

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"
)

// The headers that any record may have. Their names must stay as they are in every release.
const (
	// formatHeader is the version of the record's content. Every record has it.
	formatHeader = "Skelwatch-Format"
	// timeHeader is when the record was first stored, if it has been copied since.
	timeHeader = "Skelwatch-Time"
	// restoredHeader is set on a record that came from a backup.
	restoredHeader = "Skelwatch-Restored"
)

// format is the version of every table's records but the marks' and the packed clips'.
const format = "1"

var (
	// ErrNotFound is the error for a record that does not exist, or no longer does.
	ErrNotFound = errors.New("not found")
	// ErrFormat is the error for a record that a later release wrote.
	ErrFormat = errors.New("written by a newer skelwatch")
	// ErrDeleted refuses an event or a recorded video that began before its camera was deleted.
	ErrDeleted = errors.New("the camera has been deleted")
	// ErrConflict refuses a change that was made on a version which is no longer the latest.
	ErrConflict = errors.New("changed by somebody else")
)

// IsPermanent reports whether a request failed for its content, so that repeating it is of no use.
func IsPermanent(err error) bool {
	return errors.Is(err, nats.ErrMaxPayload) || errors.Is(err, ErrFormat) || errors.Is(err, proto.Error) ||
		errors.Is(err, ErrDeleted) || errors.Is(err, errTooLarge)
}

// optional drops the error for a missing record.
func optional(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// record is one message of a table.
type record struct {
	key      string
	sequence uint64
	// time is when it was first stored, in this store or in the one that a backup was taken from.
	time   time.Time
	header nats.Header
	data   []byte
	// restored says that it came from a backup, so it is no news to watchers or destinations.
	restored bool
}

func newRecord(key string, sequence uint64, stored time.Time, header nats.Header, data []byte) record {
	r := record{key: key, sequence: sequence, time: stored, header: header, data: data}
	r.restored = header.Get(restoredHeader) != ""
	if first := r.timeIn(timeHeader); !first.IsZero() {
		r.time = first
	}
	return r
}

func (r *record) bytes() ([]byte, error) {
	if got := r.header.Get(formatHeader); got != format {
		return nil, fmt.Errorf("record %d has format %q: %w", r.sequence, got, ErrFormat)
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

// timeIn returns the time in a header, or the zero time.
func (r *record) timeIn(header string) time.Time {
	t, _ := time.Parse(time.RFC3339Nano, r.header.Get(header))
	return t
}

// numberIn returns the number in a header, or 0.
func (r *record) numberIn(header string) int64 {
	n, _ := strconv.ParseInt(r.header.Get(header), 10, 64)
	return n
}

// setTime leaves the header out for the zero time.
func setTime(header nats.Header, name string, t time.Time) {
	if !t.IsZero() {
		header.Set(name, t.UTC().Format(time.RFC3339Nano))
	}
}
