package monitor

import (
	"cmp"

	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

func (c *Camera) changeSettings(settings store.Settings) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.applySettings(settings)
}

// applySettings is called with c.mu held.
func (c *Camera) applySettings(settings store.Settings) {
	if settings.Version <= c.settings.Version {
		return
	}
	wasReset := c.loaded && settings.GetResetTime().AsTime().After(c.settings.GetResetTime().AsTime())
	c.settings = settings
	if wasReset {
		c.calibration.Reset()
		c.detector.SetHistory(alarm.History{})
		c.recent, c.highest = nil, 0
		// If the camera was deleted, these frames must not follow into the store.
		c.recorder.Take()
	}
	c.calibration.Freeze(settings.GetFrozen())
	c.detector.SetRules(c.rules())
	signal(c.wake)
}

func (c *Camera) rules() alarm.Rules {
	rules, err := store.Rules(c.settings.CameraSettings)
	if err != nil {
		c.monitor.log.Error("the camera's stored alarm settings are not valid, so it has the defaults", "camera", c.config.Camera, "error", err)
	}
	rules.PerHour, rules.Plain = cmp.Or(rules.PerHour, c.monitor.options.FalseAlarmsPerHour), c.config.Plain
	return rules
}
