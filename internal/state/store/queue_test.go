package store

import (
	"context"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Format 1 kept no deliveries: a failed revision stayed unacknowledged in the destination's consumer.
func TestWhatFormat1LeftUndeliveredIsDispatched(t *testing.T) {
	t.Parallel()
	options := Options{Dir: t.TempDir()}
	s := open(t, options)
	consumer := must(s.js.CreateConsumer(t.Context(), s.events.config.Name, jetstream.ConsumerConfig{
		Durable: "webhook", DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: 1,
		AckWait: 3 * time.Second, MaxAckPending: 64,
	}))
	for _, camera := range []string{"delivered", "failed", "untried"} {
		check(s.PutEvent(t.Context(), newEvent(camera, time.Now()), nil))
	}
	check(must(consumer.Next()).DoubleAck(t.Context()))
	check(must(consumer.Next()).NakWithDelay(time.Second))
	check(s.Close())

	s = open(t, options, "webhook")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	dispatched := map[string]bool{}
	// The delivered one may come too, because a consumer saves its acknowledgements lazily.
	_ = s.Dispatch(ctx, "webhook", func(event *pb.Event, delivery Delivery) error {
		check(s.PutDelivery(ctx, delivery))
		dispatched[event.GetCamera()] = true
		if dispatched["failed"] && dispatched["untried"] {
			cancel()
		}
		return nil
	})
	if !dispatched["failed"] || !dispatched["untried"] {
		t.Errorf("dispatched %v", dispatched)
	}
	keys, _, err := s.undelivered(t.Context())
	if err != nil || len(keys) != len(dispatched) {
		t.Errorf("%d events are protected from eviction: %v", len(keys), err)
	}
}
