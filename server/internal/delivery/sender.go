package delivery

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

const (
	// pollInterval is how often a sender looks for a request to resend, or tries a store that has failed.
	pollInterval = time.Second
	// reloadInterval is how often it reads its whole queue, to find what a former sender stored at the last moment.
	reloadInterval = time.Minute
	// refreshInterval is how often a mirror is brought up to date.
	refreshInterval = 5 * time.Second
	// unusualHold is how long an "unusual" alarm for a chat waits, because a fall looks unusual before it is a fall.
	unusualHold = 2 * time.Second
	// A sender that cannot reach its destination for handOverAfter stands back for handOverTime,
	// in case another replica can.
	handOverAfter = time.Minute
	handOverTime  = 2 * time.Second
)

var errUnreachable = errors.New("the destination cannot be reached from this replica")

// sender delivers one destination's queue.
type sender struct {
	name string
	route
	store   *store.Store
	log     *slog.Logger
	metrics counters
	// Failures come by the thousand, so each sort is logged once a minute.
	logFailure, logSetAside rate.Sometimes

	// wake tells sendDue that the schedule has changed.
	wake chan struct{}

	mu       sync.Mutex
	schedule *schedule
	// failing is set from a logged failure until the next success.
	failing bool
	// unreachableSince is when the destination stopped answering at all. It is zero while it answers.
	unreachableSince time.Time
}

func newSender(name string, route route, events *store.Store, metrics *metrics, log *slog.Logger) *sender {
	return &sender{
		name: name, route: route, store: events, log: log.With("destination", name), metrics: metrics.of(name),
		logFailure: rate.Sometimes{Interval: time.Minute}, logSetAside: rate.Sometimes{Interval: time.Minute},
		wake: make(chan struct{}, 1), schedule: newSchedule(),
	}
}

// run sends whenever this replica is the destination's sender, until ctx ends.
func (s *sender) run(ctx context.Context) {
	for {
		// It ends with ctx, with the lease, or to hand over. Each of those only means to try for the lease again.
		_ = s.store.Lead(ctx, s.name, s.lead)
		if !sleep(ctx, handOverTime) {
			return
		}
	}
}

// lead is one term as the destination's sender.
func (s *sender) lead(ctx context.Context) error {
	s.schedule = newSchedule()
	s.unreachableSince = time.Time{}
	ctx, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer s.destination.Close()
	defer workers.Wait()
	defer stop()

	workers.Go(func() { s.sendDue(ctx) })
	if mirror, ok := s.destination.(mirror); ok {
		workers.Go(func() { s.refresh(ctx, mirror) })
	}
	// If this cannot be read, an old request is taken for a new one, which does no harm.
	handledResend, _ := s.store.LatestResend(ctx, s.name)
	// The stored queue comes first, so that an event's start is not overtaken by its end.
	for s.load(ctx) != nil {
		if !sleep(ctx, pollInterval) {
			return ctx.Err()
		}
	}
	workers.Go(func() { s.dispatch(ctx) })
	return s.supervise(ctx, handledResend)
}

// change edits the schedule, and has sendDue look at it.
func (s *sender) change(edit func(*schedule)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(s.schedule)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// load schedules the stored deliveries that are not scheduled yet.
func (s *sender) load(ctx context.Context) error {
	deliveries, err := s.store.Deliveries(ctx, s.name)
	s.change(func(schedule *schedule) {
		for _, delivery := range deliveries {
			m := &message{Delivery: delivery}
			if delivery.Failure != "" {
				m.failures = 1
			}
			if !delivery.SetAside {
				schedule.add(m)
			}
		}
	})
	return err
}

// dispatch stores and schedules a delivery for each new revision that the destination takes.
func (s *sender) dispatch(ctx context.Context) {
	for {
		// The store's health says why it does not answer.
		_ = s.store.Dispatch(ctx, s.name, func(revision *pb.Event, delivery store.Delivery) error {
			return s.enqueue(ctx, revision, delivery)
		})
		if !sleep(ctx, pollInterval) {
			return
		}
	}
}

func (s *sender) enqueue(ctx context.Context, revision *pb.Event, delivery store.Delivery) error {
	if !s.filter.takes(revision) {
		return nil
	}
	// A site's cameras can all fail at once, which must not hold up a fall.
	delivery.Alarm = isStart(revision) && !delivery.IsOutage()
	if err := s.store.PutDelivery(ctx, delivery); err != nil {
		return err
	}
	m := &message{Delivery: delivery}
	isUnusual := revision.GetKind() == string(event.Unusual)
	if s.filter.holdUnusual && isUnusual {
		m.due = time.Now().Add(unusualHold)
		m.incident = revision.GetIncident()
	}
	s.change(func(schedule *schedule) {
		if !isUnusual {
			schedule.supersede(revision.GetIncident())
		}
		schedule.add(m)
	})
	return nil
}

// supervise reads the queue again when that is asked for or due. It returns when the term is to end.
func (s *sender) supervise(ctx context.Context, handledResend uint64) error {
	loadedAt := time.Now()
	for sleep(ctx, pollInterval) {
		resend, err := s.store.LatestResend(ctx, s.name)
		isRequested := err == nil && resend != handledResend
		if (isRequested || time.Since(loadedAt) > reloadInterval) && s.load(ctx) == nil {
			loadedAt = time.Now()
			if isRequested {
				handledResend = resend
				s.change((*schedule).retryNow)
			}
		}
		if s.store.IsShared() && s.unreachableFor() > handOverAfter {
			return errUnreachable
		}
	}
	return ctx.Err()
}

func (s *sender) unreachableFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unreachableSince.IsZero() {
		return 0
	}
	return time.Since(s.unreachableSince)
}

// sendDue starts an attempt for each message as the schedule gives it out.
func (s *sender) sendDue(ctx context.Context) {
	var attempts sync.WaitGroup
	defer attempts.Wait()
	for ctx.Err() == nil {
		s.mu.Lock()
		now := time.Now()
		m := s.schedule.next(now)
		idle := s.schedule.idleTime(now)
		s.mu.Unlock()
		if m != nil {
			attempts.Go(func() { s.attempt(ctx, m) })
			continue
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-time.After(idle):
		}
	}
}

func (s *sender) refresh(ctx context.Context, mirror mirror) {
	for {
		if err := mirror.Refresh(ctx, s.store); err != nil && ctx.Err() == nil {
			s.metrics.failures.Inc()
			s.logFailure.Do(func() { s.log.Warn("the destination cannot be kept up to date", "error", err) })
		}
		if !sleep(ctx, refreshInterval) {
			return
		}
	}
}
