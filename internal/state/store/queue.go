package store

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// A destination's queue has two parts. A durable consumer of the events is its place among the revisions. Each
// revision that passes the consumer becomes a Delivery, which is retried by itself and so holds up no other.

const (
	// ackWait is how long a revision stays with a replica that has gone silent before it is handed out again.
	ackWait = 3 * time.Second
	// newStreamAge is how long after its creation an outside cluster's stream counts as new.
	newStreamAge = time.Minute
)

// createQueue makes a destination's durable consumer, which all replicas share.
// A new one starts with the next event, and an old one where it left off.
func (s *Store) createQueue(ctx context.Context, destination string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := s.js.Stream(ctx, s.events.config.Name)
	if err != nil {
		return err
	}
	if _, err = stream.Consumer(ctx, destination); !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	info := stream.CachedInfo()
	start := info.State.LastSeq + 1
	// When a cluster comes back empty, another replica may store an event before this one has made its queues.
	if s.embedded == nil && info.TimeStamp.Sub(info.Created) < newStreamAge {
		start = 1
	}
	_, err = stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: destination, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: start, AckWait: ackWait,
	})
	return err
}

func (s *Store) consumer(ctx context.Context, destination string) (consumer jetstream.Consumer, err error) {
	err = s.events.with(ctx, func(ctx context.Context, stream jetstream.Stream) error {
		consumer, err = stream.Consumer(ctx, destination)
		return err
	})
	return consumer, err
}

// Dispatch passes on each revision that one of Open's destinations has not seen, until ctx ends or something fails.
// The Delivery that comes with it is not stored: visit calls PutDelivery if the destination takes the revision.
// A revision comes again unless visit returns nil.
func (s *Store) Dispatch(ctx context.Context, destination string, visit func(*pb.Event, Delivery) error) error {
	for ctx.Err() == nil {
		// It is looked up anew after each quiet spell, in case the cluster has lost it and made it again.
		consumer, err := s.consumer(ctx, destination)
		for err == nil {
			err = s.dispatchNext(ctx, consumer, visit)
		}
		if !errors.Is(err, nats.ErrTimeout) && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return ctx.Err()
}

func (s *Store) dispatchNext(
	ctx context.Context, consumer jetstream.Consumer, visit func(*pb.Event, Delivery) error,
) error {
	waiting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	message, err := consumer.Next(jetstream.FetchContext(waiting))
	if err != nil {
		return err
	}
	r, _, err := s.events.delivered(message)
	if err != nil {
		return err
	}
	if r.restored {
		// The alarms in a backup were raised long ago.
		return message.Ack()
	}
	delivery := Delivery{Destination: consumer.CachedInfo().Name, Sequence: r.sequence, key: parseEventKey(r.key)}
	if event, unreadable := r.event(); unreadable != nil {
		delivery.Failure = unreadable.Error()
		delivery.SetAside = true
		err = s.PutDelivery(ctx, delivery)
	} else {
		err = visit(event, delivery)
	}
	if err != nil {
		return err
	}
	return message.Ack()
}

// Backlog counts the revisions that a destination has not accepted.
type Backlog struct{ Waiting, SetAside int }

// Backlogs returns the backlog of each of Open's destinations.
func (s *Store) Backlogs(ctx context.Context) (map[string]Backlog, error) {
	backlogs := map[string]Backlog{}
	// The consumers come first, so that a revision that moves on meanwhile is counted twice rather than not at all.
	for _, destination := range s.destinations {
		consumer, err := s.consumer(ctx, destination)
		if err != nil {
			return nil, err
		}
		info := consumer.CachedInfo()
		backlogs[destination] = Backlog{Waiting: int(info.NumPending) + info.NumAckPending}
	}
	deliveries, err := s.Deliveries(ctx, "")
	for _, delivery := range deliveries {
		backlog := backlogs[delivery.Destination]
		if delivery.SetAside {
			backlog.SetAside++
		} else {
			backlog.Waiting++
		}
		backlogs[delivery.Destination] = backlog
	}
	return backlogs, err
}

// undelivered returns the events with a revision that waits or was set aside.
// So may any revision whose sequence number is above after, because some destination has not seen it yet.
func (s *Store) undelivered(ctx context.Context) (keys map[eventKey]bool, after uint64, err error) {
	after = math.MaxUint64
	for _, destination := range s.destinations {
		consumer, err := s.consumer(ctx, destination)
		if err != nil {
			return nil, 0, err
		}
		info := consumer.CachedInfo()
		// A consumer that has acknowledged nothing may report no floor, wherever it started.
		after = min(after, max(info.AckFloor.Stream+1, info.Config.OptStartSeq)-1)
	}
	deliveries, err := s.Deliveries(ctx, "")
	keys = map[eventKey]bool{}
	for _, delivery := range deliveries {
		keys[delivery.key] = true
	}
	return keys, after, err
}
