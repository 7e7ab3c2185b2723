// Package monitor is all that the server does with a camera besides scoring it. It raises and delivers
// events, records, and keeps calibrations in the store. None of it makes a frame wait for the store.
package monitor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/state/deliver"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// Options are the monitor's flags. A zero field means its default.
type Options struct {
	FalseAlarmsPerHour float64         `group:"Alarms" placeholder:"0.1" help:"False alarms per camera-hour to aim for, on cameras that have no rate of their own."`
	Deliver            deliver.Options `group:"Alarms" embed:""`
	Record             bool            `group:"State" help:"Record every camera, not only those set to."`
	Store              store.Options   `group:"State" embed:""`
}

// Monitor is safe for concurrent use.
type Monitor struct {
	options Options
	log     *slog.Logger
	metrics *metrics
	store   *store.Store
	replica string
	classes classes

	events     *outbox[queuedEvent]
	recordings *outbox[queuedRecording]

	// running ends at Close, and with it the workers.
	running             context.Context
	stop                context.CancelFunc
	workers, caretakers sync.WaitGroup

	// saving admits a few saves at a time. More would time out in the store's queue, and be sent again on top of it.
	saving chan struct{}
	// readsStall is set while the latest wait for a camera's stored state was in vain.
	readsStall atomic.Bool

	mu       sync.Mutex
	attached map[string]*Camera // by store.Key
}

// Open starts a monitor. It does not wait for the store or for any destination.
func Open(options Options, log *slog.Logger, registerer prometheus.Registerer) (*Monitor, error) {
	options.FalseAlarmsPerHour = cmp.Or(options.FalseAlarmsPerHour, alarm.DefaultPerHour)
	if err := alarm.ValidateRate(options.FalseAlarmsPerHour); err != nil {
		return nil, fmt.Errorf("--false-alarms-per-hour: %w", err)
	}
	destinations, err := deliver.Destinations(options.Deliver)
	if err != nil {
		return nil, err
	}
	m := &Monitor{options: options, log: log, attached: map[string]*Camera{}, saving: make(chan struct{}, 4)}
	if m.store, err = store.Open(options.Store, log, slices.Collect(maps.Keys(destinations))...); err != nil {
		return nil, err
	}
	// A status reads well enough without it.
	m.replica, _ = os.Hostname()
	m.running, m.stop = context.WithCancel(context.Background())
	m.events, m.recordings = newOutbox[queuedEvent](queuedEvents), newOutbox[queuedRecording](queuedRecordings)
	m.metrics = newMetrics(registerer, m)

	m.workers.Go(func() { m.events.run(m.running, m.storeEvent) })
	m.workers.Go(func() { m.recordings.run(m.running, m.storeRecording) })
	m.workers.Go(m.followSettings)
	for name, destination := range destinations {
		m.workers.Go(func() { m.deliver(name, destination) })
		m.workers.Go(func() { m.countUndelivered(name) })
	}
	return m, nil
}

// Store is where the monitor keeps what must last. It is open until Close.
func (m *Monitor) Store() *store.Store { return m.store }

// Health says why the store is stalled, full or out of reach, or returns nil. It does not block.
func (m *Monitor) Health() error { return m.store.Health() }

// Close stores what is still waiting, for as long as ctx lets it, and shuts down. Detach every camera first.
func (m *Monitor) Close(ctx context.Context) error {
	defer context.AfterFunc(ctx, m.stop)()
	m.caretakers.Wait()
	if lost := m.events.flush(m.running); lost > 0 {
		m.log.Error("stopping with events that the store never took", "revisions", lost)
	}
	m.recordings.flush(m.running)
	m.stop()
	m.workers.Wait()
	return m.store.Close()
}

// followSettings brings each change of settings, made on any replica, to the camera if it streams here.
func (m *Monitor) followSettings() {
	err := m.store.FollowSettings(m.running, func(settings store.Settings) {
		m.mu.Lock()
		camera := m.attached[settings.Key]
		m.mu.Unlock()
		if camera != nil {
			camera.changeSettings(settings)
		}
	})
	if m.running.Err() == nil {
		m.log.Error("no longer following camera settings", "error", err)
	}
}
