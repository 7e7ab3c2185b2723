package monitor

import (
	"cmp"
	"fmt"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/alarm"
	"github.com/skelwatch/skelwatch/internal/store"
)

const maxZones = 32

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
	rules, err := parseRules(c.settings.CameraSettings)
	if err != nil {
		c.monitor.log.Error("the camera's stored alarm settings are not valid, so it has the defaults", "camera", c.config.Camera, "error", err)
	}
	rules.PerHour, rules.Plain = cmp.Or(rules.PerHour, c.monitor.options.FalseAlarmsPerHour), c.config.Plain
	return rules
}

// parseRules checks settings and converts them. Its errors begin with the field.
func parseRules(settings *pb.CameraSettings) (alarm.Rules, error) {
	rules := alarm.Rules{PerHour: settings.GetFalseAlarmsPerHour()}
	err := alarm.ValidateRate(cmp.Or(rules.PerHour, alarm.DefaultPerHour))
	if err != nil {
		return alarm.Rules{}, fmt.Errorf("false_alarms_per_hour: %w", err)
	}
	if rules.Schedule, err = alarm.ParseSchedule(settings.GetSchedule().GetPeriods(), settings.GetSchedule().GetTimeZone()); err != nil {
		return alarm.Rules{}, fmt.Errorf("schedule: %w", err)
	}
	if until := settings.GetMuteUntil(); until != nil {
		if err := until.CheckValid(); err != nil {
			return alarm.Rules{}, fmt.Errorf("mute_until: %w", err)
		}
		rules.MuteUntil = until.AsTime()
	}
	if zones := len(settings.GetIgnoreZones()); zones > maxZones {
		return alarm.Rules{}, fmt.Errorf("ignore_zones: %d zones, the limit is %d", zones, maxZones)
	}
	for i, message := range settings.GetIgnoreZones() {
		var zone alarm.Zone
		for _, corner := range message.GetCorners() {
			zone = append(zone, alarm.Point{X: corner.GetX(), Y: corner.GetY()})
		}
		if err := zone.Validate(); err != nil {
			return alarm.Rules{}, fmt.Errorf("ignore_zones[%d]: %w", i, err)
		}
		rules.Ignore = append(rules.Ignore, zone)
	}
	for _, incident := range settings.GetIncidentTimes() {
		rules.Incidents = append(rules.Incidents, incident.AsTime())
	}
	return rules, nil
}
