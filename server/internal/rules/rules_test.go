package rules

import (
	"math"
	"strings"
	"testing"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
)

var (
	triangle = []*pb.Point{{X: 0, Y: 0}, {X: 1, Y: 0}, {X: 0, Y: 1}}
	nights   = &pb.Schedule{Periods: []string{"22:00-06:00"}}
	never    = &pb.Schedule{Periods: []string{"never"}}
)

func TestEverySettingBecomesItsRule(t *testing.T) {
	settings := &pb.CameraSettings{
		Kinds: map[string]*pb.KindSettings{"fight": {Sensitivity: pb.Sensitivity_SENSITIVITY_HIGH, Schedule: nights}},
		Zones: []*pb.Zone{{
			Name: "till", Corners: triangle, AllowLying: true, Intrusion: true, LoiteringSeconds: 1.5, CrowdLimit: 4,
			Schedule: nights,
		}},
		Lines: []*pb.Line{{
			Name: "gate", Start: triangle[0], End: triangle[1], Direction: pb.Direction_DIRECTION_RIGHT_TO_LEFT,
			Schedule: nights,
		}},
	}
	if err := Check(settings); err != nil {
		t.Fatal(err)
	}
	rules, _ := From(settings)
	fight, zone, line := rules.Kinds[event.Fight], rules.Zones[0], rules.Lines[0]
	if fight.Sensitivity != event.High || line.Direction != event.RightToLeft || line.To != (event.Point{X: 1}) {
		t.Errorf("got %+v and %+v", fight, line)
	}
	if !zone.AllowLying || !zone.Intrusion || zone.LoiterAfter != 1500*time.Millisecond || zone.CrowdAbove != 4 {
		t.Errorf("got %+v", zone)
	}
	midnight := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for i, schedule := range []event.Schedule{fight.Schedule, zone.Schedule, line.Schedule} {
		if !schedule.Contains(midnight) || schedule.Contains(midnight.Add(12*time.Hour)) {
			t.Errorf("schedule %d does not hold at night alone", i)
		}
	}
}

func TestBadSettingsNameTheirField(t *testing.T) {
	zones := func(second *pb.Zone) *pb.CameraSettings {
		return &pb.CameraSettings{Zones: []*pb.Zone{{Name: "first", Corners: triangle}, second}}
	}
	for want, settings := range map[string]*pb.CameraSettings{
		"display_name":                 {DisplayName: "two\nlines"},
		"footage_url":                  {FootageUrl: "javascript:alert(1)"},
		"fixed_level":                  {FixedLevel: float32(math.NaN())},
		"kinds: ":                      {Kinds: map[string]*pb.KindSettings{"falls": nil}},
		"kinds[fall]: sensitivity":     {Kinds: map[string]*pb.KindSettings{"fall": {Sensitivity: 9}}},
		"kinds[fall]: schedule":        {Kinds: map[string]*pb.KindSettings{"fall": {Schedule: never}}},
		"zones[1]: its name":           zones(&pb.Zone{Name: "first", Corners: triangle}),
		"zones[1]: has no area":        zones(&pb.Zone{Name: "flat", Corners: []*pb.Point{{}, {X: 0.5}, {X: 1}}}),
		"zones[1]: loitering_seconds":  zones(&pb.Zone{Name: "long", Corners: triangle, LoiteringSeconds: math.Inf(1)}),
		"lines[0]: needs a start":      {Lines: []*pb.Line{{Name: "gate", End: triangle[1]}}},
		"lines[0]: direction 7 is not": {Lines: []*pb.Line{{Name: "a", Start: triangle[0], End: triangle[1], Direction: 7}}},
	} {
		if err := Check(settings); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
