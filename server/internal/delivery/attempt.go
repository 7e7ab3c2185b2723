package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/skelwatch/skelwatch/internal/state/store"
)

// retryPace is how long a failed retry keeps its place among the attempts in progress.
// It bounds the rate of requests to a receiver that is down, however long the queue is.
const retryPace = time.Second

// attempt tries one message, and returns it to the schedule.
func (s *sender) attempt(ctx context.Context, m *message) {
	err := s.deliver(ctx, m)
	retry := err != nil && !errors.Is(err, store.ErrNotFound)
	if retry && m.class() == retries {
		sleep(ctx, retryPace)
	}
	s.change(func(schedule *schedule) { schedule.finish(m, retry, time.Now()) })
}

// deliver returns nil once a message needs no further attempt.
func (s *sender) deliver(ctx context.Context, m *message) error {
	// An operator may have discarded it, or a former sender have dealt with it.
	delivery, err := s.store.ReloadDelivery(ctx, m.Delivery)
	if err != nil || delivery.SetAside {
		return err
	}
	revision, _, err := s.store.Revision(ctx, delivery)
	switch {
	case m.superseded, errors.Is(err, store.ErrNotFound):
		return s.store.RemoveDelivery(ctx, delivery)
	case store.IsPermanent(err):
		return s.setAside(ctx, delivery, err)
	case err != nil:
		return err
	}

	bounded, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	_, err = s.destination.Send(bounded, revision, s.store)
	if err == nil {
		s.recordSuccess()
		// The receiver has it, so stopping must not leave it in the queue to be sent again.
		return s.store.RemoveDelivery(context.WithoutCancel(ctx), delivery)
	}
	if ctx.Err() != nil {
		return err
	}
	if rejected, ok := errors.AsType[*rejection](err); ok && rejected.permanent {
		return s.setAside(ctx, delivery, err)
	}
	s.recordFailure(err)
	if delivery.Failure != err.Error() {
		delivery.Failure = err.Error()
		// It is only for the operator's list, so the retry does not depend on it.
		_ = s.store.PutDelivery(ctx, delivery)
	}
	return err
}

func (s *sender) setAside(ctx context.Context, delivery store.Delivery, cause error) error {
	delivery.SetAside = true
	delivery.Failure = cause.Error()
	s.metrics.failures.Inc()
	if err := s.store.PutDelivery(ctx, delivery); err != nil {
		return err
	}
	s.metrics.refused.Inc()
	s.logSetAside.Do(func() {
		s.log.Error("a message was refused and is set aside: see `skelwatch deliveries`",
			"event", delivery.Event(), "error", cause)
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unreachableSince = time.Time{}
	return nil
}

func (s *sender) recordSuccess() {
	s.metrics.delivered.Inc()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failing {
		s.log.Info("events are being delivered again")
	}
	s.failing = false
	s.unreachableSince = time.Time{}
}

func (s *sender) recordFailure(err error) {
	s.metrics.failures.Inc()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.logFailure.Do(func() {
		s.log.Warn("events cannot be delivered, and will be retried", "error", err)
		s.failing = true
	})
	if rejected, answered := errors.AsType[*rejection](err); answered {
		s.unreachableSince = time.Time{}
		s.schedule.pause(time.Now().Add(rejected.retryAfter))
	} else if s.unreachableSince.IsZero() {
		s.unreachableSince = time.Now()
	}
}
