// Package monitor joins a live camera to the store. Scored frames go through the camera's detector to the outbox.
// Settings and what the camera has learned come from the store, and its status goes there.
// None of it makes a frame wait for the store.
package monitor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/links"
	"github.com/skelwatch/skelwatch/server/internal/outbox"
)

const (
	// tickInterval is how often time passes for a camera that sends no frames.
	tickInterval = time.Second
	// concurrentSaves is small, because more would time out in the store's queue and be sent again on top of it.
	concurrentSaves = 4
	maxKnown        = 100_000
)

// Options are the flags for alarms and state. A zero field means its default.
type Options struct {
	FalseAlarmsPerHour float64       `group:"Alarms" placeholder:"0.1" help:"False 'unusual' events per camera-hour to aim for, on cameras that have no rate of their own."`
	PublicURL          string        `group:"Alarms" name:"public-url" placeholder:"URL" help:"Where people reach the web page, for the links in events. The default is made from --http."`
	Record             bool          `group:"State" help:"Record every camera, not only those set to."`
	Store              store.Options `group:"State" embed:""`
}

// Check reports the first option that cannot be meant.
func (o *Options) Check() error {
	if err := event.ValidateRate(cmp.Or(o.FalseAlarmsPerHour, event.DefaultPerHour)); err != nil {
		return fmt.Errorf("--false-alarms-per-hour: %w", err)
	}
	if err := links.CheckBase(o.PublicURL); err != nil {
		return fmt.Errorf("--public-url: %w", err)
	}
	return nil
}

// Monitor holds what all live cameras share. It is safe for concurrent use.
type Monitor struct {
	options Options
	log     *slog.Logger
	store   *store.Store
	outbox  *outbox.Outbox
	replica string
	deleted func(camera string)

	// running ends at Close, and with it the workers.
	running        context.Context
	stop           context.CancelFunc
	workers, syncs sync.WaitGroup

	saveSlots chan struct{}
	// readsStall is set while the latest wait for a camera's stored state was in vain.
	readsStall atomic.Bool

	// mu guards the maps, whose keys are store.Key. It is taken before any camera's lock.
	mu       sync.Mutex
	attached map[string]*Camera
	// lastSync has each camera id's latest sync that has not finished.
	lastSync map[string]*attachment
	// known has the cameras that have streamed here, since settings carry only the key.
	known map[string]knownCamera
}

type knownCamera struct {
	id string
	// since is when it last began to stream here, or was last deleted.
	since time.Time
}

// Start starts a monitor on a store, without waiting for it. Close must follow.
// deleted is told when a camera that has streamed here is deleted, on whichever replica.
func Start(
	options Options, s *store.Store, deleted func(camera string), log *slog.Logger, registerer prometheus.Registerer,
) *Monitor {
	m := &Monitor{
		options:   options,
		log:       log,
		store:     s,
		deleted:   deleted,
		outbox:    outbox.Start(s, log, registerer),
		saveSlots: make(chan struct{}, concurrentSaves),
		attached:  map[string]*Camera{},
		lastSync:  map[string]*attachment{},
		known:     map[string]knownCamera{},
	}
	m.replica, _ = os.Hostname() // A status reads well enough without it.
	m.running, m.stop = context.WithCancel(context.Background())
	m.workers.Go(m.followSettings)
	m.workers.Go(m.tickCameras)
	return m
}

// Close stores what is still waiting, for as long as ctx lets it, and stops. Detach every camera first.
func (m *Monitor) Close(ctx context.Context) {
	defer context.AfterFunc(ctx, m.stop)()
	m.syncs.Wait()
	m.outbox.Close(ctx)
	m.stop()
	m.workers.Wait()
}

// followSettings brings each change of settings, made on any replica, to the camera if it streams here.
func (m *Monitor) followSettings() {
	err := m.store.FollowSettings(m.running, func(settings store.Settings) {
		if id, deleted := m.changeSettings(settings); deleted {
			m.deleted(id)
		}
	})
	if m.running.Err() == nil {
		m.log.Error("no longer following camera settings", "error", err)
	}
}

// changeSettings returns the camera's id if the change is the deletion of a camera that has streamed here.
func (m *Monitor) changeSettings(settings store.Settings) (id string, deleted bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if camera := m.attached[settings.Key]; camera != nil {
		camera.changeSettings(settings)
	}
	known, ok := m.known[settings.Key]
	if !ok || !settings.Deleted.After(known.since) {
		return "", false
	}
	m.known[settings.Key] = knownCamera{known.id, settings.Deleted}
	return known.id, true
}

// remember is called with m.mu held. When there are too many cameras, an arbitrary one makes way.
func (m *Monitor) remember(key, id string) {
	for other := range m.known {
		if len(m.known) < maxKnown {
			break
		}
		delete(m.known, other)
	}
	m.known[key] = knownCamera{id, time.Now()}
}

func (m *Monitor) tickCameras() {
	for ticks := time.Tick(tickInterval); ; {
		select {
		case <-m.running.Done():
			return
		case <-ticks:
		}
		m.mu.Lock()
		for _, camera := range m.attached {
			camera.tick()
		}
		m.mu.Unlock()
	}
}

// withStoreTimeout bounds a wait for the store. There is no wait for one that is failing and has let the last camera
// wait in vain. Failing alone is not enough: a full disk, or a cluster without a leader, still answers reads.
func (m *Monitor) withStoreTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if m.readsStall.Load() && m.store.Health() != nil {
		limit = 0
	}
	return context.WithTimeout(ctx, limit)
}
