package listing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// settingsRows has a row for the schedule, and one for each thing that an operator has set.
func settingsRows(settings *pb.CameraSettings) [][]string {
	rows := [][]string{{"Schedule", schedule(settings.GetSchedule())}}
	for _, kind := range slices.Sorted(maps.Keys(settings.GetKinds())) {
		rows = append(rows, []string{"Kind", text(kind) + ": " + kindRules(settings.GetKinds()[kind])})
	}
	for _, zone := range settings.GetIgnoreZones() {
		rows = append(rows, []string{"Ignores", points(zone.GetCorners()...)})
	}
	for _, zone := range settings.GetZones() {
		rows = append(rows, []string{
			"Zone", fmt.Sprintf("%s (%s): %s", text(zone.GetName()), points(zone.GetCorners()...), zoneRules(zone)),
		})
	}
	for _, line := range settings.GetLines() {
		rows = append(rows, []string{"Line", fmt.Sprintf("%s (%s): crossing %s%s", text(line.GetName()),
			points(line.GetStart(), line.GetEnd()), directions[line.GetDirection()], during(line.GetSchedule()))})
	}
	if url := settings.GetFootageUrl(); url != "" {
		rows = append(rows, []string{"Footage", text(url)})
	}
	return append(rows, []string{"Set to record", fmt.Sprint(settings.GetRecord())})
}

var directions = map[pb.Direction]string{
	pb.Direction_DIRECTION_UNSPECIFIED:   "either way",
	pb.Direction_DIRECTION_LEFT_TO_RIGHT: "left to right",
	pb.Direction_DIRECTION_RIGHT_TO_LEFT: "right to left",
}

var sensitivities = map[pb.Sensitivity]string{
	pb.Sensitivity_SENSITIVITY_LOW:         "low",
	pb.Sensitivity_SENSITIVITY_UNSPECIFIED: "normal",
	pb.Sensitivity_SENSITIVITY_HIGH:        "high",
}

func kindRules(kind *pb.KindSettings) string {
	if kind.GetOff() {
		return "off"
	}
	return "on, " + sensitivities[kind.GetSensitivity()] + " sensitivity" + during(kind.GetSchedule())
}

func zoneRules(zone *pb.Zone) string {
	var rules []string
	if zone.GetIgnore() {
		rules = append(rules, "ignored")
	}
	if zone.GetAllowLying() {
		rules = append(rules, "lying allowed")
	}
	if zone.GetIntrusion() {
		rules = append(rules, "intrusion")
	}
	if seconds := zone.GetLoiteringSeconds(); seconds > 0 {
		rules = append(rules, fmt.Sprint("loitering after ", time.Duration(seconds*float64(time.Second))))
	}
	if limit := zone.GetCrowdLimit(); limit > 0 {
		rules = append(rules, fmt.Sprint("crowd above ", limit))
	}
	return cmp.Or(strings.Join(rules, ", "), "no rules") + during(zone.GetSchedule())
}

func schedule(s *pb.Schedule) string {
	if len(s.GetPeriods()) == 0 {
		return "always"
	}
	return text(strings.Join(s.GetPeriods(), "; ") + " (" + cmp.Or(s.GetTimeZone(), "UTC") + ")")
}

// during is a schedule as the end of a list of rules. It is empty for rules that always hold.
func during(s *pb.Schedule) string {
	if len(s.GetPeriods()) == 0 {
		return ""
	}
	return ", " + schedule(s)
}

func points(list ...*pb.Point) string {
	var pairs []string
	for _, point := range list {
		pairs = append(pairs, fmt.Sprintf("%.3g,%.3g", point.GetX(), point.GetY()))
	}
	return strings.Join(pairs, " ")
}
