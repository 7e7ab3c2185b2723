package monitor

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/outbox"
)

const (
	// How long a stream's start and end wait for a slow store. Frames never wait.
	loadTimeout = 500 * time.Millisecond
	saveTimeout = time.Second
	// saveInterval bounds the learning that a crash loses.
	saveInterval = time.Minute
	// reportSpacing keeps a camera that changes with every frame from flooding the store with reports.
	reportSpacing = 200 * time.Millisecond
)

// attachment is one stretch from Attach or Resume to Detach, during which a goroutine syncs the camera with the store.
type attachment struct {
	end context.CancelFunc
	// loaded is closed once the stored state has been read, and saved once the goroutine has finished.
	loaded, saved chan struct{}
}

func (c *Camera) attach(series *metrics.Camera) {
	m, key := c.monitor, store.Key(c.config.Camera)
	attached, end := context.WithCancel(m.running)
	current := &attachment{end: end, loaded: make(chan struct{}), saved: make(chan struct{})}
	c.attachment = current
	c.mu.Lock()
	c.series = series
	c.mu.Unlock()

	m.mu.Lock()
	defer m.mu.Unlock()
	previous := m.lastSync[key]
	m.attached[key] = c
	m.lastSync[key] = current
	m.remember(key, c.config.Camera)
	m.syncs.Go(func() {
		// What the id's last stream learned must be saved before this one loads.
		if previous != nil {
			<-previous.saved
		}
		c.syncWithStore(attached, current.loaded)
		close(current.saved)

		m.mu.Lock()
		defer m.mu.Unlock()
		if m.lastSync[key] == current {
			delete(m.lastSync, key)
		}
	})
}

// AwaitLoaded waits a moment for the camera's stored state. If the store is slow or down,
// the camera starts without it and takes it when it comes.
func (c *Camera) AwaitLoaded(ctx context.Context) {
	ctx, cancel := c.monitor.withStoreTimeout(ctx, loadTimeout)
	defer cancel()
	select {
	case <-c.attachment.loaded:
	case <-ctx.Done():
		c.monitor.readsStall.Store(true)
	}
}

// Saving returns a function that waits a moment for the save that Detach began.
// It may be called from any goroutine, even once the camera has been resumed.
func (c *Camera) Saving() (await func()) {
	saved := c.attachment.saved
	return func() {
		ctx, cancel := c.monitor.withStoreTimeout(context.Background(), saveTimeout)
		defer cancel()
		select {
		case <-saved:
		case <-ctx.Done():
		}
	}
}

// syncWithStore loads the camera, and then reports and saves it for as long as it is attached. It writes only while
// frames arrive or events are open, so
// a stream that hangs on here does not overwrite its successor on another replica.
func (c *Camera) syncWithStore(attached context.Context, loaded chan<- struct{}) {
	c.loadOrGiveUp(attached)
	c.loadFallen(attached)
	close(loaded)

	// Cameras that connect together should not report or save together.
	reports := time.NewTimer(rand.N(store.ReportInterval))
	defer reports.Stop()
	nextSave := time.Now().Add(saveInterval/2 + rand.N(saveInterval/2))
	for attached.Err() == nil {
		periodic := false
		select {
		case <-attached.Done():
			continue
		case <-c.changed:
		case <-reports.C:
			reports.Reset(store.ReportInterval)
			periodic = true
		}
		c.report(periodic)
		c.saveRetired()
		if c.needsLoad() {
			c.loadOrGiveUp(attached)
		}
		saveDue := time.Now().After(nextSave)
		c.saveFallen(saveDue)
		if c.needsSave() || saveDue {
			c.save()
			nextSave = time.Now().Add(saveInterval)
		}
		select {
		case <-attached.Done():
		case <-time.After(reportSpacing):
		}
	}
	c.saveFallen(true)
	c.reportStopped()
	c.saveRetired()
	c.save()
}

func (c *Camera) loadOrGiveUp(ctx context.Context) {
	if err := outbox.Retry(ctx, func() error { return c.load(ctx) }); store.IsPermanent(err) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.persistence.unreadableModel = c.scorer.ID()
		c.monitor.log.Error("the camera's stored state cannot be read, so it is neither used nor replaced",
			"camera", c.config.Camera, "error", err)
	}
}
