// Package store keeps all that must outlast a process in NATS JetStream: each camera's
// settings, status and calibration, its events with their clips and marks, and its recordings.
//
// The server is embedded or an outside cluster, and the code is the same. Calls block until the
// store answers or their context ends, so none of them belongs on the path of a frame.
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"
)

const (
	// requestTimeout bounds one request to JetStream.
	requestTimeout = 3 * time.Second
	checkInterval  = time.Second
)

// Store is safe for concurrent use.
type Store struct {
	log      *slog.Logger
	embedded *embedded // nil with an outside cluster
	conn     *nats.Conn
	js       jetstream.JetStream
	timeout  time.Duration

	settings, status, learned, events, clips, marks, recordings, deliveries *table

	destinations []string
	// writer is this process's name in the events that it writes.
	writer string

	// Whoever reads several indexes at once takes them in this order.
	settingsIndex  index[Settings]
	reviewIndex    index[reviewSummary]
	eventIndex     index[eventSummary]
	clipIndex      index[struct{}]
	recordingIndex index[struct{}]

	evicted *prometheus.CounterVec
	// roomWanted wakes the eviction for a write that a full table has refused.
	roomWanted chan struct{}
	// sweepWanted wakes the sweep after a deletion.
	sweepWanted chan struct{}

	// ready is closed once the streams exist.
	ready   chan struct{}
	stop    context.CancelFunc
	workers sync.WaitGroup

	mu         sync.Mutex
	checkErr   error
	writeErr   error
	writeErrAt time.Time
}

// Open returns without waiting for the server, which it starts or keeps trying to reach.
// Each destination names a queue of events to deliver; see Deliver.
func Open(options Options, log *slog.Logger, destinations ...string) (*Store, error) {
	if err := options.complete(); err != nil {
		return nil, err
	}
	s := &Store{
		log: log, destinations: destinations, writer: rand.Text(), timeout: options.timeout, ready: make(chan struct{}),
		evicted: newEvictedCounter(), roomWanted: make(chan struct{}, 1), sweepWanted: make(chan struct{}, 1),
	}
	s.defineTables(options)
	s.defineIndexes()
	if err := s.connect(options); err != nil {
		return nil, errors.Join(err, s.disconnect())
	}
	if s.embedded == nil {
		s.checkErr = errors.New("connecting to NATS")
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.workers.Go(func() { s.supervise(ctx) })
	s.workers.Go(func() { s.repeat(ctx, "ending abandoned events", checkInterval, nil, s.newAbandonedEvents().end) })
	s.workers.Go(func() { s.repeat(ctx, "making room", checkInterval, s.roomWanted, s.makeRoom) })
	s.workers.Go(func() { s.repeat(ctx, "removing deleted records", sweepInterval, s.sweepWanted, s.sweep) })
	return s, nil
}

func (s *Store) defineIndexes() {
	s.settingsIndex = index[Settings]{table: s.settings, summarise: s.summariseSettings}
	s.reviewIndex = index[reviewSummary]{table: s.marks, summarise: s.summariseReview}
	s.eventIndex = index[eventSummary]{table: s.events, summarise: s.summariseEvent}
	s.clipIndex = index[struct{}]{table: s.clips}
	s.recordingIndex = index[struct{}]{table: s.recordings}
}

// repeat runs a background task as soon as the store is set up, and then at an interval or when woken,
// until ctx ends. A task that fails is soon run again.
func (s *Store) repeat(
	ctx context.Context, name string, interval time.Duration, woken <-chan struct{}, task func(context.Context) error,
) {
	select {
	case <-s.ready:
	case <-ctx.Done():
	}
	sometimes := rate.Sometimes{Interval: time.Minute}
	for ctx.Err() == nil {
		wait := interval
		if err := task(ctx); err != nil && ctx.Err() == nil {
			wait = checkInterval
			// Health already says why a store does not answer.
			if s.Health() == nil {
				sometimes.Do(func() { s.log.Warn(name+" failed, and will be tried again", "error", err) })
			}
		}
		select {
		case <-ctx.Done():
		case <-woken:
		case <-time.After(wait):
		}
	}
}

// wake leaves a value in a channel that has room for one, and never blocks.
func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *Store) connect(options Options) (err error) {
	settings := []nats.Option{
		nats.Name("skelwatchd"), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(100 * time.Millisecond), nats.PingInterval(2 * time.Second),
		// Writers retry by themselves, and should learn at once that the connection is down.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			s.log.Warn("store connection", "error", err)
		}),
	}
	if options.URL == "" {
		if s.embedded, err = lockFolder(options.Dir, s.log); err != nil {
			return err
		}
		// The supervisor reports a failure, and tries again.
		_ = s.embedded.ensureRunning()
		settings = append(settings, nats.InProcessServer(s.embedded))
	}
	if options.Credentials != "" {
		settings = append(settings, nats.UserCredentials(options.Credentials))
	}
	if options.RootCA != "" {
		settings = append(settings, nats.RootCAs(options.RootCA))
	}
	if s.conn, err = nats.Connect(options.URL, settings...); err != nil {
		return fmt.Errorf("--nats-url: %w", err)
	}
	if s.js, err = jetstream.New(s.conn); err != nil {
		return err
	}
	return s.answerPings()
}

// Close disconnects, and stops the embedded server.
func (s *Store) Close() error {
	s.stop()
	s.workers.Wait()
	return s.disconnect()
}

func (s *Store) disconnect() error {
	if s.conn != nil {
		s.conn.Close()
	}
	if s.embedded != nil {
		return s.embedded.close()
	}
	return nil
}

func (s *Store) isReady() bool {
	select {
	case <-s.ready:
		return true
	default:
		return false
	}
}

// request waits until the store is set up, and bounds one request to it.
func (s *Store) request(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	select {
	case <-s.ready:
	case <-ctx.Done():
	}
	return ctx, cancel
}
