package event

import (
	"strings"
	"testing"
	"time"
)

func TestSchedule(t *testing.T) {
	for _, c := range []struct {
		period, zone, at string
		want             bool
	}{
		{"Mon-Fri 18:00-07:00", "", "2026-03-07 06:59", true}, // Friday's night
		{"Mon-Fri 18:00-07:00", "", "2026-03-07 07:00", false},
		{"Mon-Fri 18:00-07:00", "", "2026-03-02 03:00", false},
		{"SAT, sunday", "", "2026-03-08 23:59", true},
		{"fri – mon", "", "2026-03-03 00:00", false},
		{"sat 22-6", "", "2026-03-08 05:00", true}, // over the week's end
		{"9:30 - 24:00", "", "2026-03-04 09:29", false},
		{"09:00-10:00", "America/New_York", "2026-01-15 14:30", true},
		{"09:00-10:00", "America/New_York", "2026-07-15 14:30", false}, // summer time
	} {
		schedule, err := ParseSchedule([]string{c.period}, c.zone)
		if err != nil {
			t.Fatal(err)
		}
		at, err := time.Parse("2006-01-02 15:04", c.at)
		if err != nil {
			t.Fatal(err)
		}
		if got := schedule.Contains(at); got != c.want {
			t.Errorf("%q in %q contains %s UTC: %v, want %v", c.period, c.zone, c.at, got, c.want)
		}
	}
	for period, want := range map[string]string{
		"": "want days", "Mox": `"mox" is no day`, "25:00-3:00": "no time of day", "Mon 18:00": "want days", "T": "no day",
	} {
		if _, err := ParseSchedule([]string{period}, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", period, err, want)
		}
	}
	for _, zone := range []string{"Local", "Mars/Olympus", "../x"} {
		if _, err := ParseSchedule(nil, zone); err == nil {
			t.Errorf("time zone %q is accepted", zone)
		}
	}
}

func TestZoneText(t *testing.T) {
	var zone Polygon
	if err := zone.UnmarshalText([]byte("(0.5, 0) (1, 1)")); err != nil {
		t.Fatal(err)
	}
	for point, want := range map[Point]bool{{0.6, 0.9}: true, {0.4, 0.5}: false, {1.2, 1.1}: true} {
		if got := zone.Contains(point); got != want {
			t.Errorf("the right half contains %v: %v, want %v", point, got, want)
		}
	}
	for _, text := range []string{"", "0,0", "0,0 1", "0,0 640,480", "0,0 NaN,1", "a,b c,d"} {
		if err := zone.UnmarshalText([]byte(text)); err == nil {
			t.Errorf("zone %q is accepted", text)
		}
	}
}
