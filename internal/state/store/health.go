package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// failureMemory is how long a failed write counts against health. Writers retry more often than this.
const failureMemory = 5 * time.Second

// Health says why the store cannot be reached or written to, or returns nil. It does not block.
func (s *Store) Health() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checkErr == nil && time.Since(s.writeErrAt) < failureMemory {
		return s.writeErr
	}
	return s.checkErr
}

// checkError is the outcome of the latest check or set-up.
func (s *Store) checkError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkErr
}

func (s *Store) writeFailed(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writeErr = err
	s.writeErrAt = time.Now()
}

// supervise sets the store up, and from then on checks and mends it.
func (s *Store) supervise(ctx context.Context) {
	markReady := sync.OnceFunc(func() { close(s.ready) })
	var isSetUp, wasFailing bool
	for {
		err := s.checkConnection()
		if err == nil && isSetUp {
			isSetUp, err = s.checkStreams(ctx)
		}
		if err == nil && !isSetUp {
			err = s.setUp(ctx)
			isSetUp = err == nil
		}
		if ctx.Err() != nil {
			return
		}
		s.mu.Lock()
		s.checkErr = err
		s.mu.Unlock()
		if isSetUp {
			markReady()
		}
		wasFailing = s.logHealth(wasFailing)
		select {
		case <-ctx.Done():
			return
		case <-time.After(checkInterval):
		}
	}
}

// logHealth logs when failures begin and end, and returns whether the store is failing.
func (s *Store) logHealth(wasFailing bool) bool {
	err := s.Health()
	switch {
	case err != nil && !wasFailing:
		s.log.Error("the store is failing: scoring goes on, and events wait for it", "error", err)
	case err == nil && wasFailing:
		s.log.Info("the store works again")
	}
	return err != nil
}

func (s *Store) checkConnection() error {
	if s.embedded != nil {
		if err := s.embedded.ensureRunning(); err != nil {
			return err
		}
	}
	if !s.conn.IsConnected() {
		return errors.Join(errors.New("not connected to NATS"), s.conn.LastError())
	}
	return nil
}

// checkStreams asks after every stream. The store must be set up again if one is gone, or if another replica has
// made it anew, since that replica may not have this one's destinations.
func (s *Store) checkStreams(ctx context.Context) (isSetUp bool, err error) {
	for _, t := range s.tables() {
		_, err := t.info(ctx, "")
		lost := errors.Is(err, jetstream.ErrStreamNotFound)
		if lost || err == nil && t.epoch() != epochOf((*t.handle.Load()).CachedInfo()) {
			s.log.Error("NATS has lost a stream, which starts again empty; restore a backup to get its records back",
				"stream", t.config.Name)
			return false, nil
		}
		if err != nil {
			return true, err
		}
	}
	return true, nil
}

func (s *Store) setUp(ctx context.Context) error {
	if err := s.upgradeMarks(ctx); err != nil {
		return fmt.Errorf("upgrading stream %s: %w", s.marks.config.Name, err)
	}
	for _, t := range s.tables() {
		if err := t.setUp(ctx); err != nil {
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
