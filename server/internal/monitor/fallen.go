package monitor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/outbox"
)

// fallenState is how those whom the detector knows to be on the ground stand to the store's record of them.
// Through that record, a "down" is raised again after a restart, on another replica or for another sender.
type fallenState struct {
	// loaded is set once the record has been read.
	loaded bool
	saved  []event.Fallen
}

// loadFallen takes up the watch where the camera's last stream left it. It takes the lock.
func (c *Camera) loadFallen(ctx context.Context) {
	c.mu.Lock()
	settings := c.settings
	c.mu.Unlock()
	var fallen []event.Fallen
	err := outbox.Retry(ctx, func() (err error) {
		fallen, err = c.monitor.store.Fallen(ctx, c.config.Camera, settings)
		if errors.Is(err, store.ErrDamaged) {
			return nil
		}
		return err
	})
	if err != nil {
		return
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.settings.Deleted.After(settings.Deleted) {
		fallen = nil
	}
	c.fallen = fallenState{loaded: true, saved: fallen}
	now := time.Now()
	c.detector.WatchFallen(fallen, now)
	c.closeEvents()
	if len(fallen) > 0 && c.activity.lastFrame.IsZero() {
		c.activity.lastFrame = now // The status of a camera with an open event needs one.
	}
}

// saveFallen stores who is on the ground if that has changed. With renew it also does so while anybody is,
// as the record expires. It takes the lock.
func (c *Camera) saveFallen(renew bool) {
	c.mu.Lock()
	fallen, state, settings := c.detector.Fallen(), c.fallen, c.settings
	c.mu.Unlock()
	unchanged := slices.EqualFunc(fallen, state.saved, func(a, b event.Fallen) bool { return a.Event == b.Event })
	if !state.loaded || unchanged && (!renew || len(fallen) == 0) {
		return
	}
	// The store's health reports a failure, and the next report makes up for it.
	if c.monitor.store.PutFallen(c.monitor.running, c.config.Camera, settings, fallen) == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fallen.saved = fallen
	}
}
