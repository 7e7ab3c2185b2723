package store

import (
	"cmp"
	"fmt"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event/alarm"
)

const maxZones = 32

// Rules checks a camera's settings and returns those for its alarms. Its errors begin with the field.
func Rules(settings *pb.CameraSettings) (alarm.Rules, error) {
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
