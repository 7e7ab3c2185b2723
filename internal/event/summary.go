package event

import (
	"fmt"
	"time"
)

// who is the subject of a summary.
func (e *openEvent) who() string {
	if len(e.members) < 2 {
		return "Somebody"
	}
	return fmt.Sprintf("%d people", len(e.members))
}

// where names the zone that an event began in, if any, with a space before it.
func (e *openEvent) where() string {
	if e.Zone == "" {
		return ""
	}
	return " in " + e.Zone
}

// inWords gives a duration in the largest unit of which it has two.
func inWords(d time.Duration) string {
	d = d.Round(time.Second)
	switch {
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d hours", d/time.Hour)
	case d >= 2*time.Minute:
		return fmt.Sprintf("%d minutes", d/time.Minute)
	case d == time.Second:
		return "1 second"
	default:
		return fmt.Sprintf("%d seconds", d/time.Second)
	}
}
