package monitor

import (
	"context"
	"errors"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// persistence is how a camera's calibration and alarm history stand to the store's. Each model has its own record.
type persistence struct {
	// settingsLoaded is set once the store has told the camera's settings.
	settingsLoaded bool
	// loadedModel is the model whose record has been read. Saving under any other could overwrite what it learned.
	loadedModel string
	// unreadableModel is one whose record can never be read.
	unreadableModel string
	// changedModel is set once the stream has changed over to a reloaded model, which it has calibrated itself.
	changedModel bool
	// restored says that the store's record replaces the camera's own, whatever their ages.
	restored bool
	// otherHistory is the stored history of the kind of score, plain or calibrated, that this stream does not use.
	otherHistory event.History
	savedAt      time.Time
	// savedWarm is whether the stored calibration has finished its warm-up.
	savedWarm bool
	// retired holds the last state under earlier models, until it is saved.
	retired []snapshot
}

// snapshot is what a camera has learned under one model. Its calibration is encoded as it is saved.
type snapshot struct {
	model       string
	calibration *calibration.Camera
	learned     store.Learned
}

// Calibration returns a copy of a camera's stored calibration under a model, for a
// batch call. It returns nil if there is none, or if the store does not answer soon.
func (m *Monitor) Calibration(ctx context.Context, camera string, scorer *pipeline.Scorer) *calibration.Camera {
	if camera == "" {
		return nil
	}
	ctx, cancel := m.withStoreTimeout(ctx, loadTimeout)
	defer cancel()
	settings, learned, err := m.stored(ctx, camera, scorer.ID())
	if err != nil || learned == nil || learned.IsVoid(settings) {
		return nil
	}
	saved, _ := calibration.Unmarshal(learned.Calibration) // A damaged one is nil too.
	return saved
}

// stored returns a camera's settings, and what it has learned under a model, if anything.
func (m *Monitor) stored(ctx context.Context, camera, model string) (store.Settings, *store.Learned, error) {
	settings, err := m.store.Settings(ctx, camera)
	m.readsStall.Store(err != nil)
	if err != nil {
		return settings, nil, err
	}
	learned, err := m.store.Learned(ctx, camera, model)
	if errors.Is(err, store.ErrDamaged) {
		m.log.Warn("the camera's stored calibration is damaged, so it warms up anew", "camera", camera, "error", err)
		return settings, nil, nil
	}
	return settings, learned, err
}

// changeModel follows the stream to a reloaded model. The old model's peaks say little about the new one's scores.
func (c *Camera) changeModel() {
	if p := &c.persistence; c.stream.Scorer().ID() != c.scorer.ID() {
		if last, ok := c.snapshot(); ok {
			p.retired = append(p.retired, last)
		}
		c.forgetHistory()
		p.loadedModel = ""
		p.changedModel = true
		p.savedAt = time.Time{}
		p.savedWarm = false
	}
	c.scorer = c.stream.Scorer()
	c.calibration = c.stream.Calibration()
	c.calibration.Freeze(c.settings.GetFrozen())
	c.reportSoon()
}

func (c *Camera) forgetHistory() {
	c.detector.SetHistory(event.History{})
	c.persistence.otherHistory = event.History{}
}

// needsLoad takes the lock.
func (c *Camera) needsLoad() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	model := c.scorer.ID()
	return model != c.persistence.loadedModel && model != c.persistence.unreadableModel
}

// load takes the store's settings, and its record for the present model unless the camera's own state is as new.
// It takes the lock.
func (c *Camera) load(ctx context.Context) error {
	c.saveRetired()
	c.mu.Lock()
	model := c.scorer.ID()
	c.mu.Unlock()
	settings, learned, err := c.monitor.stored(ctx, c.config.Camera, model)
	if err != nil {
		return err
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.persistence
	c.applySettings(settings)
	p.settingsLoaded = true
	if model != c.scorer.ID() {
		return nil // The stream has changed over meanwhile, so there will be another load.
	}
	if learned != nil && (p.restored || learned.Saved.After(p.savedAt)) {
		if err := c.adopt(learned); err != nil {
			c.monitor.log.Warn("the camera's stored calibration cannot be used, so it warms up anew",
				"camera", c.config.Camera, "error", err)
		}
		c.calibration.Freeze(c.settings.GetFrozen())
	}
	p.loadedModel = model
	p.restored = false
	return nil
}

// adopt takes over a stored record.
func (c *Camera) adopt(learned *store.Learned) error {
	p := &c.persistence
	if learned.IsVoid(c.settings) {
		// The camera was reset while it was away, so the checkpoint's calibration of it is out of date too.
		if !p.changedModel {
			c.calibration.Reset()
		}
		return nil
	}
	own, other := learned.History, learned.PlainHistory
	if c.config.Plain {
		own, other = other, own
	}
	c.detector.SetHistory(own)
	p.otherHistory = other

	saved, err := calibration.Unmarshal(learned.Calibration)
	if err != nil {
		return err
	}
	status := saved.Status()
	p.savedWarm = !status.WarmingUp
	// A finished calibration is better than a warm-up left half done, unless that warm-up was begun for a reason.
	begunAnew := !p.changedModel && (c.settings.GetResetTime() != nil || status.RestartCause != "")
	if status.WarmingUp && !c.calibration.Status().WarmingUp && !begunAnew {
		return nil
	}
	return c.calibration.Restore(saved)
}

// needsSave reports whether a warm-up has ended or begun since the last save, which a crash must not undo.
// It takes the lock.
func (c *Camera) needsSave() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.persistence.savedWarm == c.calibration.Status().WarmingUp
}

// snapshot reports false if there is nothing new to save, or if saving could overwrite what has not been read.
func (c *Camera) snapshot() (snapshot, bool) {
	p := &c.persistence
	if p.loadedModel != c.scorer.ID() || !c.activity.lastScored.After(p.savedAt) {
		return snapshot{}, false
	}
	calibrated, plain := c.detector.History().Clone(), p.otherHistory
	if c.config.Plain {
		calibrated, plain = plain, calibrated
	}
	return snapshot{p.loadedModel, c.calibration, store.Learned{
		History: calibrated, PlainHistory: plain, Reset: c.settings.GetResetTime().AsTime(), Saved: time.Now(),
	}}, true
}

// save stores what the camera has learned, if it has had frames since the last time. It takes the lock.
func (c *Camera) save() {
	m := c.monitor
	m.saveSlots <- struct{}{}
	defer func() { <-m.saveSlots }()
	c.mu.Lock()
	state, ok := c.snapshot()
	warm := !c.calibration.Status().WarmingUp
	settings := c.settings
	c.mu.Unlock()
	if !ok || !c.put(state) {
		return
	}
	c.mu.Lock()
	if c.persistence.loadedModel == state.model {
		c.persistence.savedAt = state.learned.Saved
		c.persistence.savedWarm = warm
	}
	c.mu.Unlock()
	_ = m.store.KeepSettings(m.running, c.config.Camera, settings) // The next save tries again.
}

// saveRetired stores the last state under earlier models. It takes the lock.
func (c *Camera) saveRetired() {
	c.mu.Lock()
	retired := c.persistence.retired
	c.persistence.retired = nil
	c.mu.Unlock()
	for _, state := range retired {
		c.put(state)
	}
}

// put reports whether a snapshot was stored. If not, the store's health or the log says why.
func (c *Camera) put(state snapshot) bool {
	m := c.monitor
	var err error
	if state.learned.Calibration, err = state.calibration.MarshalBinary(); err != nil {
		m.log.Error("the camera's calibration cannot be saved", "camera", c.config.Camera, "error", err)
		return false
	}
	return m.store.PutLearned(m.running, c.config.Camera, state.model, &state.learned) == nil
}
