package event

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A container image has no time zones of its own.
)

const (
	minutesPerDay  = 24 * 60
	minutesPerWeek = 7 * minutesPerDay
	maxPeriods     = 64
)

// Schedule is a set of hours of the week. The zero value is all of them.
type Schedule struct {
	location *time.Location
	periods  []period
}

// period is in minutes, from Sunday at midnight.
type period struct{ start, length int }

// ParseSchedule reads periods such as "Mon-Fri 18:00-07:00", "Sat,Sun" and "22:00-06:00" in an IANA time zone.
func ParseSchedule(periods []string, timeZone string) (Schedule, error) {
	if len(periods) > maxPeriods {
		return Schedule{}, fmt.Errorf("%d periods, the limit is %d", len(periods), maxPeriods)
	}
	location, err := time.LoadLocation(timeZone)
	// "Local" would mean another thing on each replica.
	if err != nil || location == time.Local {
		return Schedule{}, fmt.Errorf("time zone %q: want an IANA name such as Europe/Lisbon", timeZone)
	}
	schedule := Schedule{location: location}
	for _, text := range periods {
		parsed, err := parsePeriod(text)
		if err != nil {
			return Schedule{}, fmt.Errorf(`period %q: %w; write it like "Mon-Fri 18:00-07:00"`, text, err)
		}
		schedule.periods = append(schedule.periods, parsed...)
	}
	return schedule, nil
}

// Contains reports whether t is in the schedule.
func (s *Schedule) Contains(t time.Time) bool {
	if len(s.periods) == 0 {
		return true
	}
	t = t.In(s.location)
	hour, minute, _ := t.Clock()
	now := int(t.Weekday())*minutesPerDay + hour*60 + minute
	for _, p := range s.periods {
		if (now-p.start+minutesPerWeek)%minutesPerWeek < p.length {
			return true
		}
	}
	return false
}

var periodForm = regexp.MustCompile(`^([a-z,-]{0,100})(?:(\d\d?)(?::(\d\d))?-(\d\d?)(?::(\d\d))?)?$`)

func parsePeriod(text string) ([]period, error) {
	compact := strings.NewReplacer(" ", "", "\t", "", "–", "-").Replace(strings.ToLower(text))
	parts := periodForm.FindStringSubmatch(compact)
	if parts == nil || compact == "" {
		return nil, errors.New("want days, hours or both")
	}
	from, errFrom := parseClock(parts[2], parts[3])
	until, errUntil := parseClock(parts[4], parts[5])
	if err := cmp.Or(errFrom, errUntil); err != nil {
		return nil, err
	}
	if until <= from {
		until += minutesPerDay
	}
	var periods []period
	for days := range strings.SplitSeq(cmp.Or(parts[1], "sun-sat"), ",") {
		firstName, lastName, _ := strings.Cut(days, "-")
		first, errFirst := parseDay(firstName)
		last, errLast := parseDay(cmp.Or(lastName, firstName))
		if err := cmp.Or(errFirst, errLast); err != nil {
			return nil, err
		}
		for i := range (last-first+7)%7 + 1 {
			start := ((first+i)*minutesPerDay + from) % minutesPerWeek
			periods = append(periods, period{start: start, length: until - from})
		}
	}
	return periods, nil
}

// parseClock takes digits, or nothing for 0.
func parseClock(hourText, minuteText string) (int, error) {
	hour, _ := strconv.Atoi(hourText)
	minute, _ := strconv.Atoi(minuteText)
	if minute > 59 || hour*60+minute > minutesPerDay {
		return 0, fmt.Errorf("%d:%02d is no time of day", hour, minute)
	}
	return hour*60 + minute, nil
}

func parseDay(name string) (int, error) {
	for day := range 7 {
		if len(name) >= 2 && strings.HasPrefix(strings.ToLower(time.Weekday(day).String()), name) {
			return day, nil
		}
	}
	return 0, fmt.Errorf("%q is no day of the week", name)
}
