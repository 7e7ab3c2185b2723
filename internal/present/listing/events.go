package listing

import (
	"fmt"
	"io"
	"strings"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Events writes a table of events.
func Events(w io.Writer, events []*pb.Event) error {
	if len(events) == 0 {
		_, err := fmt.Fprintln(w, "No events.")
		return err
	}
	rows := [][]string{{"ID", "START", "CAMERA", "LASTED", "PEAK", "LEVEL", "FRAMES", "PERSON", "WHY", "CLASS", "MARK"}}
	for _, e := range events {
		rows = append(rows, []string{
			e.GetId(), localTime(e.GetStartTime()), text(e.GetCamera()), lasted(e),
			fmt.Sprintf("%.3g", e.GetPeakScore()), fmt.Sprintf("%.3g", e.GetLevel()), fmt.Sprintf("%d-%d", e.GetStartFrame(), e.GetEndFrame()),
			fmt.Sprint(e.GetTrack()), mainFactor(e), class(e), mark(e),
		})
	}
	return table(w, rows)
}

// Change writes one line for an event's start, update or end.
func Change(w io.Writer, e *pb.Event) error {
	phase := strings.ToLower(strings.TrimPrefix(e.GetPhase().String(), "EVENT_PHASE_"))
	line := fmt.Sprintf("%s  %s  %-6s  %s: person %d, peak %.3g, %s",
		e.GetId(), localTime(e.GetEndTime()), phase, text(e.GetCamera()), e.GetTrack(), e.GetPeakScore(), mainFactor(e))
	if e.GetClassification() != nil {
		line += ", " + class(e)
	}
	_, err := fmt.Fprintln(w, line)
	return err
}

func lasted(e *pb.Event) string {
	if e.GetPhase() != pb.EventPhase_EVENT_PHASE_END {
		return "ongoing"
	}
	return e.GetEndTime().AsTime().Sub(e.GetStartTime().AsTime()).Round(100 * time.Millisecond).String()
}

func mainFactor(e *pb.Event) string {
	var main *pb.Factor
	for _, factor := range e.GetExplanation().GetFactors() {
		if factor.GetShare() > main.GetShare() {
			main = factor
		}
	}
	if main == nil {
		return "-"
	}
	return fmt.Sprintf("%s %.0f%%", text(main.GetName()), 100*main.GetShare())
}

func class(e *pb.Event) string {
	if e.GetClassification() == nil {
		return "-"
	}
	return text(e.GetClassification().GetLabel())
}

func mark(e *pb.Event) string {
	switch {
	case e.GetMark() == nil:
		return "-"
	case e.GetMark().GetFalseAlarm():
		return "false alarm"
	}
	return text(e.GetMark().GetLabel())
}
