package event

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The false alarms per camera-hour that can be asked for. The default is two or three a day.
const (
	DefaultPerHour = 0.1
	MinPerHour     = 0.001
	MaxPerHour     = 120
)

// Sensitivity is how readily a kind of event is raised.
type Sensitivity int

// The sensitivities. Each step asks for less evidence than the one before.
const (
	Low    Sensitivity = -1
	Normal Sensitivity = 0
	High   Sensitivity = 1
)

// scale returns how long to wait at this sensitivity: twice as long at Low, half at High.
func (s Sensitivity) scale(wait time.Duration) time.Duration { return choose(s, 2*wait, wait, wait/2) }

func choose[T any](s Sensitivity, low, normal, high T) T {
	switch s {
	case Low:
		return low
	case High:
		return high
	default:
		return normal
	}
}

const (
	maxZones      = 32
	maxKinds      = 64
	maxNameLength = 100
	maxLoitering  = 24 * time.Hour
)

// Rules say when a camera raises an event. The zero value is the defaults.
type Rules struct {
	// PerHour is the false `unusual` alarms an hour to aim for. 0 means DefaultPerHour.
	PerHour float64
	// FixedLevel, unless 0, replaces the learned level.
	FixedLevel float32
	// Plain says that the scores are raw errors, for which no starting level and no bounds are known.
	Plain bool
	// Kinds holds the kinds that do not have their defaults.
	Kinds map[Kind]KindRule
	// Ignore holds the areas in which people do not count.
	Ignore []Polygon
	Zones  []Zone
	Lines  []Line
	// Schedule is when alarms are on.
	Schedule Schedule
	// MuteUntil turns alarms off before that time.
	MuteUntil time.Time
	// Incidents are the peak times of events that were real, and so say nothing of false alarms.
	Incidents []time.Time
}

// KindRule is one kind's settings. The zero value is on, always, at Normal sensitivity.
type KindRule struct {
	Off         bool
	Sensitivity Sensitivity
	Schedule    Schedule
}

// Zone is a named area with rules of its own.
// A person is in it when their feet are. For Ignore and AllowLying it is the middle of their box that counts.
type Zone struct {
	Name string
	Area Polygon
	// Ignore says that people in it do not count.
	Ignore bool
	// AllowLying is for a bed or a lawn: nobody in it is down.
	AllowLying bool
	// Intrusion raises an event for anybody in it.
	Intrusion bool
	// LoiterAfter, unless 0, raises an event for somebody who stays so long.
	LoiterAfter time.Duration
	// CrowdAbove, unless 0, raises an event when it holds more people than that.
	CrowdAbove int
	// Schedule is when the intrusion, loitering and crowd rules hold.
	Schedule Schedule
}

// Line raises an event when somebody's feet cross it.
type Line struct {
	Name      string
	From, To  Point
	Direction Direction
	Schedule  Schedule
}

// Direction is a way to cross a line. Left and right are those of somebody who looks along it, from From to To.
type Direction int

// The directions.
const (
	Either Direction = iota
	LeftToRight
	RightToLeft
)

var directionNames = []string{"either", "left-to-right", "right-to-left"}

func (d Direction) String() string { return directionNames[d] }

// UnmarshalText reads a direction's name.
func (d *Direction) UnmarshalText(text []byte) error {
	index := slices.Index(directionNames, strings.ToLower(string(text)))
	if index < 0 {
		return fmt.Errorf("direction %q: want one of %s", text, strings.Join(directionNames, ", "))
	}
	*d = Direction(index)
	return nil
}

// Armed reports whether alarms are on at the given time.
func (r *Rules) Armed(now time.Time) bool {
	muted := !r.MuteUntil.IsZero() && now.Before(r.MuteUntil)
	return !muted && r.Schedule.Contains(now)
}

// ignores reports whether people do not count at a place.
func (r *Rules) ignores(place Point) bool {
	return slices.ContainsFunc(r.Ignore, func(area Polygon) bool { return area.Contains(place) }) ||
		slices.ContainsFunc(r.Zones, func(z Zone) bool { return z.Ignore && z.Area.Contains(place) })
}

func (r *Rules) allowsLying(place Point) bool {
	return slices.ContainsFunc(r.Zones, func(z Zone) bool { return z.AllowLying && z.Area.Contains(place) })
}

// zoneAt returns the name of the first zone that holds a place, if any.
func (r *Rules) zoneAt(place Point) string {
	for i := range r.Zones {
		if r.Zones[i].Area.Contains(place) {
			return r.Zones[i].Name
		}
	}
	return ""
}

// ValidateRate reports a rate that cannot be asked for.
func ValidateRate(perHour float64) error {
	if perHour >= MinPerHour && perHour <= MaxPerHour {
		return nil
	}
	return fmt.Errorf("%v false alarms an hour: must be from %v to %v", perHour, MinPerHour, MaxPerHour)
}

// Validate reports the first rule that cannot be followed. Its errors begin with the field's name in the API.
func (r *Rules) Validate() error {
	if err := ValidateRate(cmp.Or(r.PerHour, DefaultPerHour)); err != nil {
		return fmt.Errorf("false_alarms_per_hour: %w", err)
	}
	if valid := r.FixedLevel >= 0 && r.FixedLevel <= math.MaxFloat32; !valid {
		return fmt.Errorf("fixed_level: %v: want a score above 0, or 0 to learn the level", r.FixedLevel)
	}
	if len(r.Kinds) > maxKinds {
		return fmt.Errorf("kinds: there are %d, the limit is %d", len(r.Kinds), maxKinds)
	}
	for _, kind := range slices.Sorted(maps.Keys(r.Kinds)) {
		if err := kind.validate(); err != nil {
			return fmt.Errorf("kinds: %w", err)
		}
		if sensitivity := r.Kinds[kind].Sensitivity; sensitivity < Low || sensitivity > High {
			return fmt.Errorf("kinds[%s]: its sensitivity is none of low, normal and high", kind)
		}
	}
	names := nameSet{}
	return cmp.Or(
		validateEach("ignore_zones", r.Ignore, Polygon.Validate),
		validateEach("zones", r.Zones, func(z Zone) error { return cmp.Or(names.add(z.Name), z.validate()) }),
		validateEach("lines", r.Lines, func(l Line) error { return cmp.Or(names.add(l.Name), l.validate()) }),
	)
}

func validateEach[T any](field string, list []T, validate func(T) error) error {
	if len(list) > maxZones {
		return fmt.Errorf("%s: there are %d, the limit is %d", field, len(list), maxZones)
	}
	for i, item := range list {
		if err := validate(item); err != nil {
			return fmt.Errorf("%s[%d]: %w", field, i, err)
		}
	}
	return nil
}

func (z Zone) validate() error {
	if z.LoiterAfter < 0 || z.LoiterAfter > maxLoitering {
		return fmt.Errorf("loitering after %v: want at most %v, or 0 for no such rule", z.LoiterAfter, maxLoitering)
	}
	if z.CrowdAbove < 0 {
		return fmt.Errorf("a crowd of more than %d: want 1 or more, or 0 for no such rule", z.CrowdAbove)
	}
	if z.Ignore && (z.Intrusion || z.LoiterAfter > 0 || z.CrowdAbove > 0) {
		return errors.New("people in it are ignored, so it can have no other rule")
	}
	return z.Area.Validate()
}

func (l Line) validate() error {
	if err := cmp.Or(l.From.validate(), l.To.validate()); err != nil {
		return err
	}
	if math.Hypot(float64(l.To.X-l.From.X), float64(l.To.Y-l.From.Y)) < 1e-3 {
		return errors.New("has no length: both ends are in one place")
	}
	if l.Direction < Either || l.Direction > RightToLeft {
		return fmt.Errorf("direction %d is unknown", int(l.Direction))
	}
	return nil
}

type nameSet map[string]bool

// add reports a name that is taken, or that would not fit a one-line summary.
func (s nameSet) add(name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("has no name")
	case len(name) > maxNameLength:
		return fmt.Errorf("its name has %d bytes, the limit is %d", len(name), maxNameLength)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("its name %q is not one line of text", name)
	case s[name]:
		return fmt.Errorf("its name %q is taken", name)
	}
	s[name] = true
	return nil
}
