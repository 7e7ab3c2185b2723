package table

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	dateLayouts = []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime}
	// clockTime matches minutes and seconds, perhaps after hours. A date before it, in any spelling, is passed over.
	clockTime = regexp.MustCompile(`(?i)(?:^|[ T_])(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)\s*([ap]m)?$`)
)

// ParseClock reads a date with a time as seconds since 1970, and a time such as 1:02:03.5 as seconds since 0:00.
func ParseClock(cell string) (float64, error) {
	for _, layout := range dateLayouts {
		if moment, err := time.Parse(layout, cell); err == nil {
			return float64(moment.UnixMicro()) / 1e6, nil
		}
	}
	parts := clockTime.FindStringSubmatch(cell)
	if parts == nil {
		return 0, fmt.Errorf("%.40q is not a time", cell)
	}
	hours, _ := strconv.ParseFloat("0"+parts[1], 64)
	minutes, _ := strconv.ParseFloat(parts[2], 64)
	seconds, _ := strconv.ParseFloat(strings.Replace(parts[3], ",", ".", 1), 64)
	if parts[4] != "" && hours == 12 {
		hours = 0
	}
	if strings.EqualFold(parts[4], "pm") {
		hours += 12
	}
	return (hours*60+minutes)*60 + seconds, nil
}
