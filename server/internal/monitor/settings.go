package monitor

import (
	"cmp"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/rules"
)

// changeSettings takes the lock.
func (c *Camera) changeSettings(settings store.Settings) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applySettings(settings)
}

// applySettings follows what an operator has done: new rules, closed events, a reset, a deletion or a restore.
func (c *Camera) applySettings(settings store.Settings) {
	before := c.settings
	if settings.Version <= before.Version {
		return
	}
	c.settings = settings
	c.now = time.Now()
	if c.persistence.settingsLoaded {
		if settings.Deleted.After(before.Deleted) {
			c.discardFootage()
			// Without a later frame it reports no status, and so is not listed again.
			c.activity = activity{problems: c.activity.problems}
		}
		if settings.GetResetTime().AsTime().After(before.GetResetTime().AsTime()) {
			c.reset()
		}
		if settings.Restored.After(before.Restored) {
			c.persistence.loadedModel = ""
			c.persistence.restored = true
		}
	}
	c.calibration.Freeze(settings.GetFrozen())
	c.detector.SetRules(c.rules())
	c.closeEvents()
	c.publish(c.detector.Changes())
	c.reportSoon()
}

func (c *Camera) closeEvents() {
	for _, id := range c.settings.GetClosedEvents() {
		c.detector.Close(id)
	}
}

// discardFootage drops every skeleton from before a deletion. The open events still get their ends, without clips:
// the store refuses those that it has deleted, and one that began just after the deletion must not stay open.
func (c *Camera) discardFootage() {
	c.detector.End()
	ends := c.detector.Changes()
	for i := range ends {
		ends[i].Footage = nil
		ends[i].Explanation = nil
	}
	c.publish(ends)
	c.announcements = new(announcements)
	c.detector.Discard()
	c.fallen.saved = nil
	c.recorder.Take()
	c.videoID = ""
}

func (c *Camera) reset() {
	c.calibration.Reset()
	c.forgetHistory()
	c.persistence.retired = nil
	// Nothing is saved until a later frame, or a deleted camera would have a record again.
	c.persistence.savedAt = c.now
	c.activity.recent = nil
	c.activity.highest = 0
}

func (c *Camera) rules() event.Rules {
	r, err := rules.From(c.settings.CameraSettings)
	if err != nil {
		c.monitor.log.Error("the camera's stored alarm settings are not valid, so it has the defaults",
			"camera", c.config.Camera, "error", err)
	}
	r.PerHour = cmp.Or(r.PerHour, c.monitor.options.FalseAlarmsPerHour)
	r.Plain = c.config.Plain
	return r
}
