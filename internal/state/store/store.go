// Package store keeps all that must outlast a process in NATS JetStream: each camera's
// settings, status and calibration, its events with their clips and marks, and its recordings.
//
// The server is embedded or an outside cluster, and the code is the same. Calls block until the
// store answers or their context ends, so none of them belongs on the path of a frame.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// ErrNotFound is the error for a record that does not exist, or no longer does.
var ErrNotFound = errors.New("not found")

const (
	// requestTimeout bounds one request to JetStream.
	requestTimeout = 3 * time.Second
	checkInterval  = time.Second
	// failureMemory is how long a failed write counts against health. Writers retry more often than this.
	failureMemory = 5 * time.Second
)

// Store is safe for concurrent use.
type Store struct {
	log      *slog.Logger
	embedded *embedded // nil with an outside cluster
	conn     *nats.Conn
	js       jetstream.JetStream

	settings, status, learned, events, clips, marks, recordings, deliveries *table

	destinations []string
	index        eventIndex

	// ready is closed once the streams exist.
	ready   chan struct{}
	stop    context.CancelFunc
	stopped chan struct{}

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
	s := &Store{log: log, destinations: destinations, ready: make(chan struct{}), stopped: make(chan struct{})}
	s.defineTables(options)
	if err := s.connect(options); err != nil {
		return nil, errors.Join(err, s.disconnect())
	}
	if s.embedded == nil {
		s.checkErr = errors.New("connecting to NATS")
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	go s.supervise(ctx)
	return s, nil
}

func (s *Store) connect(options Options) (err error) {
	settings := []nats.Option{
		nats.Name("skelwatchd"), nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(100 * time.Millisecond), nats.PingInterval(2 * time.Second),
		// Writers retry by themselves, and should learn at once that the connection is down.
		nats.ReconnectBufSize(-1),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { s.log.Warn("store connection", "error", err) }),
	}
	if options.URL == "" {
		if s.embedded, err = claim(options.Dir, s.log); err != nil {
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
	s.js, err = jetstream.New(s.conn)
	return err
}

// Close disconnects, and stops the embedded server.
func (s *Store) Close() error {
	s.stop()
	<-s.stopped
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

// Health says why the store cannot be reached or written to, or returns nil. It does not block.
func (s *Store) Health() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checkErr == nil && time.Since(s.writeErrAt) < failureMemory {
		return s.writeErr
	}
	return s.checkErr
}

func (s *Store) writeFailed(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writeErr, s.writeErrAt = err, time.Now()
}

// supervise sets the store up, and from then on checks and mends it.
func (s *Store) supervise(ctx context.Context) {
	defer close(s.stopped)
	markReady := sync.OnceFunc(func() { close(s.ready) })
	var reported error
	for setUp := false; ; {
		err := s.check(ctx, &setUp)
		if ctx.Err() != nil {
			return
		}
		s.mu.Lock()
		s.checkErr = err
		s.mu.Unlock()
		if setUp {
			markReady()
		}
		switch health := s.Health(); {
		case health != nil && reported == nil:
			s.log.Error("the store is failing: scoring goes on, and events wait for it", "error", health)
			reported = health
		case health == nil && reported != nil:
			s.log.Info("the store works again")
			reported = nil
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(checkInterval):
		}
	}
}

func (s *Store) check(ctx context.Context, setUp *bool) error {
	if s.embedded != nil {
		if err := s.embedded.ensureRunning(); err != nil {
			return err
		}
	}
	if !s.conn.IsConnected() {
		return errors.Join(errors.New("not connected to NATS"), s.conn.LastError())
	}
	if !*setUp {
		err := s.setUp(ctx)
		*setUp = err == nil
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := s.js.Stream(ctx, s.events.config.Name)
	// A cluster that has lost its data gets the streams again.
	*setUp = !errors.Is(err, jetstream.ErrStreamNotFound)
	return err
}

func (s *Store) setUp(ctx context.Context) error {
	for _, t := range s.tables() {
		if err := t.create(ctx); err != nil {
			return fmt.Errorf("stream %s: %w", t.config.Name, err)
		}
	}
	// Queues come before the first event is taken, or they would miss it.
	for _, destination := range s.destinations {
		if err := s.createQueue(ctx, destination); err != nil {
			return fmt.Errorf("queue %s: %w", destination, err)
		}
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
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	select {
	case <-s.ready:
	case <-ctx.Done():
	}
	return ctx, cancel
}
