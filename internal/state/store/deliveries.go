package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Delivery is one revision of an event that a destination has not accepted yet. It points at the revision and holds
// nothing of it, so deleting a camera leaves no copy behind. Its key is CAMERA.EVENT.DESTINATION.SEQUENCE.
type Delivery struct {
	Destination string `json:"-"`
	// Sequence is the revision's position among all events' revisions.
	Sequence uint64 `json:"-"`
	// Alarm is set for the start of an event, which goes before updates and ends.
	Alarm bool `json:"alarm,omitempty"`
	// Failure is why the latest attempt failed.
	Failure string `json:"failure,omitempty"`
	// SetAside keeps it from being tried again.
	SetAside bool `json:"set_aside,omitempty"`

	key eventKey
	// version is the sequence number of the record that it was read from, or 0.
	version uint64
}

// Event is the id of the delivery's event, or OutageKind.
func (d Delivery) Event() string { return d.key.id }

func (d Delivery) recordKey() string {
	return fmt.Sprintf("%s.%s.%d", d.key, d.Destination, d.Sequence)
}

// decodeDelivery reads a record whose key has four tokens.
func decodeDelivery(r record) (Delivery, error) {
	tokens := strings.Split(r.key, ".")
	sequence, err := strconv.ParseUint(tokens[3], 10, 64)
	if err != nil {
		return Delivery{}, err
	}
	data, err := r.bytes()
	if err != nil {
		return Delivery{}, err
	}
	d := Delivery{Destination: tokens[2], Sequence: sequence, key: eventKey{tokens[0], tokens[1]}, version: r.sequence}
	err = json.Unmarshal(data, &d)
	return d, err
}

// PutDelivery stores a new delivery, or changes one that was read.
// It does nothing if the new one is there already, or if somebody else has changed or removed the one that was read.
func (s *Store) PutDelivery(ctx context.Context, d Delivery) error {
	data, err := json.Marshal(d)
	if err != nil {
		return err
	}
	err = s.deliveries.putBytes(ctx, d.recordKey(), data, jetstream.WithExpectLastSequencePerSubject(d.version))
	if isConflict(err) {
		return nil
	}
	return err
}

// ReloadDelivery returns a delivery as it is stored now, or ErrNotFound.
func (s *Store) ReloadDelivery(ctx context.Context, d Delivery) (Delivery, error) {
	r, err := s.deliveries.last(ctx, d.recordKey())
	if err != nil {
		return d, err
	}
	return decodeDelivery(r)
}

// RemoveDelivery removes a delivery that was read from the store.
func (s *Store) RemoveDelivery(ctx context.Context, d Delivery) error {
	// Removing one message by its number takes the same time however long the backlog is, unlike a purge.
	err := s.deliveries.with(ctx, func(ctx context.Context, stream jetstream.Stream) error {
		return stream.DeleteMsg(ctx, d.version)
	})
	if errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) {
		// It was rewritten meanwhile.
		return s.deliveries.purge(ctx, d.recordKey())
	}
	return optional(err)
}

// Deliveries lists a destination's deliveries, the oldest revision first. The empty name stands for all of Open's.
func (s *Store) Deliveries(ctx context.Context, destination string) ([]Delivery, error) {
	pattern := "*.*.*.*"
	if destination != "" {
		pattern = "*.*." + destination + ".*"
	}
	// Nearly always there are none, and this is much cheaper than a scan.
	if _, err := s.deliveries.next(ctx, pattern, 0); err != nil {
		return nil, optional(err)
	}
	byKey := map[string]Delivery{}
	err := s.deliveries.scan(ctx, pattern, func(r record) error {
		d, err := decodeDelivery(r)
		if err == nil && slices.Contains(s.destinations, d.Destination) {
			byKey[r.key] = d
		}
		return err
	})
	return slices.SortedFunc(maps.Values(byKey), func(a, b Delivery) int {
		return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), strings.Compare(a.Destination, b.Destination))
	}), err
}

// Revision returns the revision that a delivery points at, and when it was stored.
// The error is ErrNotFound once the event has expired, made way for others, or been deleted with its camera.
func (s *Store) Revision(ctx context.Context, d Delivery) (*pb.Event, time.Time, error) {
	r, err := s.events.next(ctx, d.key.String(), d.Sequence-1)
	if err != nil {
		return nil, time.Time{}, err
	}
	if r.sequence != d.Sequence {
		return nil, time.Time{}, ErrNotFound
	}
	event, err := r.event()
	if err != nil {
		return nil, r.time, err
	}
	// A deleted camera's records are there until the purge has reached them.
	err = s.checkNotDeleted(ctx, d.key.camera, event.GetServerStartTime().AsTime())
	if errors.Is(err, ErrDeleted) {
		err = ErrNotFound
	}
	return event, r.time, err
}

// RequestResend tells the replica that sends to a destination to read its deliveries again, and try them at once.
func (s *Store) RequestResend(ctx context.Context, destination string) error {
	return s.deliveries.putBytes(ctx, "resend."+destination, nil)
}

// LatestResend returns a number that changes with each RequestResend.
func (s *Store) LatestResend(ctx context.Context, destination string) (uint64, error) {
	r, err := s.deliveries.last(ctx, "resend."+destination)
	return r.sequence, optional(err)
}
