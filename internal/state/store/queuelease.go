package store

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// leaseRenewal is how often a lease is renewed by its holder, and looked at by the others.
	leaseRenewal = time.Second
	// leaseTime is how long a lease lasts without being renewed.
	leaseTime = 3 * time.Second
)

// lease elects one replica. Its record names the holder. The others time how long the
// record stays unchanged, each by its own clock, so the replicas' clocks need not agree.
type lease struct {
	table  *table
	key    string
	holder string

	seenVersion uint64
	seenAt      time.Time
}

// IsShared reports whether other replicas can use the store too.
func (s *Store) IsShared() bool { return s.embedded == nil }

// Lead waits until this replica is the one that sends to a destination, and then returns what send does.
// Another task that one replica should do can go by a name that no destination has.
// send's context ends if another replica takes over. For a moment two may both send, which only repeats messages.
func (s *Store) Lead(ctx context.Context, destination string, send func(context.Context) error) error {
	if !s.IsShared() {
		return send(ctx)
	}
	l := &lease{table: s.deliveries, key: "sender." + destination, holder: rand.Text()}
	renewals := time.NewTicker(leaseRenewal)
	defer renewals.Stop()
	for {
		if held, _ := l.claim(ctx); held {
			break
		}
		select {
		case <-renewals.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	leading, stop := context.WithCancel(ctx)
	defer stop()
	sent := make(chan error)
	go func() { sent <- send(leading) }()
	for {
		select {
		case <-renewals.C:
			// While the store does not answer, nobody else can claim the lease either.
			if held, err := l.claim(leading); !held && err == nil {
				stop()
			}
		case err := <-sent:
			l.release(context.WithoutCancel(ctx))
			return err
		}
	}
}

// claim takes or renews the lease, unless another replica holds it.
func (l *lease) claim(ctx context.Context) (held bool, err error) {
	r, err := l.table.last(ctx, l.key)
	if optional(err) != nil {
		return false, err
	}
	if r.sequence != l.seenVersion {
		l.seenVersion = r.sequence
		l.seenAt = time.Now()
	}
	if holder := string(r.data); holder != "" && holder != l.holder && time.Since(l.seenAt) < leaseTime {
		return false, nil
	}
	err = l.table.putBytes(ctx, l.key, []byte(l.holder), jetstream.WithExpectLastSequencePerSubject(r.sequence))
	return err == nil, err
}

// release spares the next holder its wait. If it fails, the lease runs out by itself.
func (l *lease) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, leaseRenewal)
	defer cancel()
	if r, err := l.table.last(ctx, l.key); err == nil && string(r.data) == l.holder {
		_ = l.table.putBytes(ctx, l.key, nil, jetstream.WithExpectLastSequencePerSubject(r.sequence))
	}
}
