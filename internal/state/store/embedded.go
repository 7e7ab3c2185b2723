package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"golang.org/x/time/rate"
)

// embedded is a NATS server in this process, with no port, that alone holds its folder.
type embedded struct {
	dir    string
	isNew  bool
	lock   *flock.Flock
	log    *slog.Logger
	server atomic.Pointer[server.Server]
}

func defaultFolder() (string, error) {
	// The XDG specification has a relative path ignored.
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "skelwatch"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no folder for state, name one with --state-dir: %w", err)
	}
	return filepath.Join(home, ".local", "state", "skelwatch"), nil
}

var errInUse = errors.New(
	"another skelwatchd is using it; give each its own --state-dir, or share state through --nats-url")

// lockWait is how long a process that is being replaced may take to let go of its folder.
const lockWait = time.Second

// lockFolder takes dir, or the default folder if dir is empty, for this process alone.
func lockFolder(dir string, log *slog.Logger) (_ *embedded, err error) {
	if dir == "" {
		if dir, err = defaultFolder(); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("state folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	held, err := lock.TryLock()
	if !held && err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), lockWait)
		defer cancel()
		if _, err = lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
			err = errInUse
		}
	}
	if err != nil {
		return nil, fmt.Errorf("state folder %s: %w", dir, err)
	}
	_, err = os.Stat(filepath.Join(dir, server.JetStreamStoreDir))
	return &embedded{dir: dir, isNew: errors.Is(err, os.ErrNotExist), lock: lock, log: log}, nil
}

// InProcessConn connects to whichever server is running now, so that a client outlives a restart.
func (e *embedded) InProcessConn() (net.Conn, error) {
	if s := e.server.Load(); s != nil {
		return s.InProcessConn()
	}
	return nil, errors.New("the embedded store is not running")
}

// ensureRunning starts the server, or restarts it if it has failed: after a
// write error, such as a full disk, JetStream takes no more writes until then.
func (e *embedded) ensureRunning() error {
	running := e.server.Load()
	if running != nil && running.JetStreamEnabled() && running.Healthz(nil).Error == "" {
		return nil
	}
	// Recovery writes too, so it must not begin on a disk that is still full.
	if err := e.checkRoom(); err != nil {
		return err
	}
	e.stop()
	if err := repairFolder(e.dir); err != nil {
		return fmt.Errorf("embedded store: %w", err)
	}
	s, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: e.dir, SyncAlways: true,
		// The streams have their own limits. Left unset, this one would refuse them on a disk smaller than their sum.
		JetStreamMaxStore: math.MaxInt64 / 2, JetStreamMaxMemory: 256 * mib,
	})
	if err != nil {
		return fmt.Errorf("embedded store: %w", err)
	}
	s.SetLogger(serverLog{e.log, &rate.Sometimes{First: 10, Interval: time.Minute}}, false, false)
	s.Start()
	e.server.Store(s)
	if !s.JetStreamEnabled() {
		return fmt.Errorf("the embedded store in %s did not start", e.dir)
	}
	return nil
}

func (e *embedded) checkRoom() error {
	probe := filepath.Join(e.dir, "room")
	return errors.Join(os.WriteFile(probe, make([]byte, mib), 0o600), os.RemoveAll(probe))
}

func (e *embedded) stop() {
	if s := e.server.Swap(nil); s != nil {
		s.Shutdown()
		s.WaitForShutdown()
	}
}

func (e *embedded) close() error {
	e.stop()
	return e.lock.Unlock()
}

// serverLog passes on the NATS server's warnings and errors, but not one for every write to a full disk.
type serverLog struct {
	log       *slog.Logger
	sometimes *rate.Sometimes
}

func (serverLog) Tracef(string, ...any)  {}
func (serverLog) Debugf(string, ...any)  {}
func (serverLog) Noticef(string, ...any) {}
func (l serverLog) Warnf(format string, v ...any) {
	l.sometimes.Do(func() { l.log.Warn("embedded store", "message", fmt.Sprintf(format, v...)) })
}

func (l serverLog) Errorf(format string, v ...any) {
	l.sometimes.Do(func() { l.log.Error("embedded store", "message", fmt.Sprintf(format, v...)) })
}
func (l serverLog) Fatalf(format string, v ...any) { l.Errorf(format, v...) }
