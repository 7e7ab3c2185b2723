package monitor

import (
	"context"
	"errors"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// Calibration returns a copy of a camera's stored calibration under a model, for a
// batch call. It returns nil if there is none, or if the store does not answer soon.
func (m *Monitor) Calibration(ctx context.Context, camera string, scorer *pipeline.Scorer) *calibration.Camera {
	if camera == "" {
		return nil
	}
	ctx, cancel := m.patience(ctx, loadPatience)
	defer cancel()
	settings, learned, err := m.stored(ctx, camera, scorer)
	if err != nil || learned == nil || learned.IsVoid(settings) {
		return nil
	}
	// A damaged one is nil too.
	saved, _ := calibration.Unmarshal(learned.Calibration)
	return saved
}

// stored returns a camera's settings, and what it has learned under a model, if anything.
func (m *Monitor) stored(ctx context.Context, camera string, scorer *pipeline.Scorer) (store.Settings, *store.Learned, error) {
	settings, err := m.store.Settings(ctx, camera)
	if m.readsStall.Store(err != nil); err != nil {
		return settings, nil, err
	}
	learned, err := m.store.Learned(ctx, camera, scorer.ID())
	if errors.Is(err, store.ErrDamaged) {
		m.log.Warn("the camera's stored calibration is damaged, so it warms up anew", "camera", camera, "error", err)
		return settings, nil, nil
	}
	return settings, learned, err
}

// load takes what the store holds, unless this camera's own state is as new.
func (c *Camera) load(ctx context.Context) error {
	c.mu.Lock()
	scorer := c.scorer
	c.mu.Unlock()
	settings, learned, err := c.monitor.stored(ctx, c.config.Camera, scorer)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applySettings(settings)
	switch {
	case learned == nil || scorer != c.scorer || !learned.Saved.After(c.savedAt):
	case learned.IsVoid(c.settings):
		// It was reset while it was away, so the checkpoint's calibration of it is out of date too.
		c.calibration.Reset()
		c.calibration.Freeze(c.settings.GetFrozen())
	default:
		if err := c.restore(learned); err != nil {
			c.monitor.log.Warn("the camera's stored calibration cannot be used, so it warms up anew", "camera", c.config.Camera, "error", err)
		}
	}
	c.loaded = true
	return nil
}

// restore is called with c.mu held.
func (c *Camera) restore(learned *store.Learned) error {
	saved, err := calibration.Unmarshal(learned.Calibration)
	if err != nil {
		return err
	}
	// A checkpoint that was calibrated on this camera is better than a warm-up left half done, unless an operator asked for that.
	if saved.Status().WarmingUp && !c.calibration.Status().WarmingUp && c.settings.GetResetTime() == nil {
		return nil
	}
	if err := c.calibration.Restore(saved); err != nil {
		return err
	}
	c.calibration.Freeze(c.settings.GetFrozen())
	if learned.Plain == c.config.Plain {
		c.detector.SetHistory(learned.History)
	}
	return nil
}

// save stores what the camera has learned, if it has had frames since the last time.
func (c *Camera) save() {
	m := c.monitor
	m.saving <- struct{}{}
	defer func() { <-m.saving }()
	now := time.Now()
	c.mu.Lock()
	if !c.loaded || !c.lastFrame.After(c.savedAt) {
		c.mu.Unlock()
		return
	}
	model := c.scorer.ID()
	learned := &store.Learned{History: c.detector.History().Clone(), Plain: c.config.Plain, Reset: c.settings.GetResetTime().AsTime(), Saved: now}
	var err error
	learned.Calibration, err = c.calibration.MarshalBinary()
	c.mu.Unlock()
	if err != nil {
		m.log.Error("the camera's calibration cannot be saved", "camera", c.config.Camera, "error", err)
		return
	}
	if m.store.PutLearned(m.running, c.config.Camera, model, learned) != nil {
		return
	}
	c.mu.Lock()
	c.savedAt = now
	c.mu.Unlock()
	_ = m.store.RenewSettings(m.running, c.config.Camera)
}
