// Package rules gives a camera's settings their meaning: it checks them, and turns them into the detector's rules.
package rules

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/server/internal/links"
)

const maxDisplayName = 100

var sensitivities = map[pb.Sensitivity]event.Sensitivity{
	pb.Sensitivity_SENSITIVITY_LOW:         event.Low,
	pb.Sensitivity_SENSITIVITY_UNSPECIFIED: event.Normal,
	pb.Sensitivity_SENSITIVITY_HIGH:        event.High,
}

var directions = map[pb.Direction]event.Direction{
	pb.Direction_DIRECTION_UNSPECIFIED:   event.Either,
	pb.Direction_DIRECTION_LEFT_TO_RIGHT: event.LeftToRight,
	pb.Direction_DIRECTION_RIGHT_TO_LEFT: event.RightToLeft,
}

// Check says why an operator cannot give a camera these settings. Its errors begin with the field.
func Check(settings *pb.CameraSettings) error {
	name := settings.GetDisplayName()
	if len(name) > maxDisplayName || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("display_name: want one line of up to %d bytes", maxDisplayName)
	}
	if err := links.CheckFootage(settings.GetFootageUrl()); err != nil {
		return fmt.Errorf("footage_url: %w", err)
	}
	rules, err := From(settings)
	if err != nil {
		return err
	}
	return rules.Validate()
}

// From returns the rules of settings that have been stored. It does not judge them again, so a zone that an earlier
// version accepted does not cost the camera its other rules. Its errors begin with the field.
func From(settings *pb.CameraSettings) (rules event.Rules, err error) {
	rules.PerHour = settings.GetFalseAlarmsPerHour()
	rules.FixedLevel = settings.GetFixedLevel()
	if rules.Schedule, err = schedule(settings.GetSchedule()); err != nil {
		return rules, err
	}
	if until := settings.GetMuteUntil(); until != nil {
		if err := until.CheckValid(); err != nil {
			return rules, fmt.Errorf("mute_until: %w", err)
		}
		rules.MuteUntil = until.AsTime()
	}
	for _, incident := range settings.GetIncidentTimes() {
		rules.Incidents = append(rules.Incidents, incident.AsTime())
	}
	for _, zone := range settings.GetIgnoreZones() {
		rules.Ignore = append(rules.Ignore, polygon(zone))
	}
	if rules.Kinds, err = kinds(settings.GetKinds()); err != nil {
		return rules, err
	}
	if rules.Zones, err = convertEach("zones", settings.GetZones(), zone); err != nil {
		return rules, err
	}
	rules.Lines, err = convertEach("lines", settings.GetLines(), line)
	return rules, err
}

func convertEach[Message, Rule any](field string, list []Message, one func(Message) (Rule, error)) ([]Rule, error) {
	var rules []Rule
	for i, message := range list {
		rule, err := one(message)
		if err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", field, i, err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func kinds(settings map[string]*pb.KindSettings) (map[event.Kind]event.KindRule, error) {
	rules := make(map[event.Kind]event.KindRule, len(settings))
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		kind := settings[name]
		sensitivity, known := sensitivities[kind.GetSensitivity()]
		if !known {
			return nil, fmt.Errorf("kinds[%s]: sensitivity %d is not known to this server", name, kind.GetSensitivity())
		}
		hours, err := schedule(kind.GetSchedule())
		if err != nil {
			return nil, fmt.Errorf("kinds[%s]: %w", name, err)
		}
		rules[event.Kind(name)] = event.KindRule{Off: kind.GetOff(), Sensitivity: sensitivity, Schedule: hours}
	}
	return rules, nil
}

func zone(message *pb.Zone) (event.Zone, error) {
	seconds := message.GetLoiteringSeconds()
	if math.IsNaN(seconds) || math.Abs(seconds) > math.MaxInt32 {
		return event.Zone{}, fmt.Errorf("loitering_seconds: %v is no time to stay", seconds)
	}
	hours, err := schedule(message.GetSchedule())
	return event.Zone{
		Name:        message.GetName(),
		Area:        polygon(message),
		Ignore:      message.GetIgnore(),
		AllowLying:  message.GetAllowLying(),
		Intrusion:   message.GetIntrusion(),
		LoiterAfter: time.Duration(seconds * float64(time.Second)),
		CrowdAbove:  int(message.GetCrowdLimit()),
		Schedule:    hours,
	}, err
}

func line(message *pb.Line) (event.Line, error) {
	if message.GetStart() == nil || message.GetEnd() == nil {
		return event.Line{}, errors.New("needs a start and an end")
	}
	direction, known := directions[message.GetDirection()]
	if !known {
		return event.Line{}, fmt.Errorf("direction %d is not known to this server", message.GetDirection())
	}
	hours, err := schedule(message.GetSchedule())
	return event.Line{
		Name:      message.GetName(),
		From:      point(message.GetStart()),
		To:        point(message.GetEnd()),
		Direction: direction,
		Schedule:  hours,
	}, err
}

func schedule(message *pb.Schedule) (event.Schedule, error) {
	parsed, err := event.ParseSchedule(message.GetPeriods(), message.GetTimeZone())
	if err != nil {
		return parsed, fmt.Errorf("schedule: %w", err)
	}
	return parsed, nil
}

func polygon(zone *pb.Zone) (area event.Polygon) {
	for _, corner := range zone.GetCorners() {
		area = append(area, point(corner))
	}
	return area
}

func point(message *pb.Point) event.Point { return event.Point{X: message.GetX(), Y: message.GetY()} }
