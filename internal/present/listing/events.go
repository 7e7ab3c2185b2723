package listing

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Events writes a table of events. Times are the server's, with the camera's beside them where the two differ.
func Events(w io.Writer, events []*pb.Event) error {
	if len(events) == 0 {
		_, err := fmt.Fprintln(w, "No events.")
		return err
	}
	rows := [][]string{{"ID", "START", "CAMERA", "KIND", "LASTED", "FRAMES", "PERSON", "REVIEW", "SUMMARY"}}
	for _, e := range events {
		rows = append(rows, []string{
			e.GetId(), started(e), text(e.GetCamera()), text(e.GetKind()), lasted(e),
			fmt.Sprintf("%d-%d", e.GetStartFrame(), e.GetEndFrame()), person(e), review(e), summary(e),
		})
	}
	return table(w, rows)
}

// Change writes one line for an event's start, update or end.
func Change(w io.Writer, e *pb.Event) error {
	phase := strings.ToLower(strings.TrimPrefix(e.GetPhase().String(), "EVENT_PHASE_"))
	_, err := fmt.Fprintf(w, "%s  %s  %-6s  %s: %s, person %s: %s\n", e.GetId(),
		localTime(cmp.Or(e.GetServerEndTime(), e.GetEndTime())), phase, text(e.GetCamera()),
		text(e.GetKind()), person(e), summary(e))
	return err
}

// person is the main track. A "down" that is raised again on a new stream may have none.
func person(e *pb.Event) string {
	if len(e.GetTracks()) == 0 {
		return "unseen"
	}
	return fmt.Sprint(e.GetTrack())
}

func started(e *pb.Event) string {
	byServer := cmp.Or(e.GetServerStartTime(), e.GetStartTime())
	// An event is raised some time after its start: a slow slide after a minute, and loitering after much longer.
	skew := e.GetEndTime().AsTime().Sub(cmp.Or(e.GetServerEndTime(), e.GetEndTime()).AsTime())
	if skew.Abs() < notableSkew {
		return localTime(byServer)
	}
	return fmt.Sprintf("%s (camera: %s)", localTime(byServer), localTime(e.GetStartTime()))
}

func lasted(e *pb.Event) string {
	if e.GetPhase() != pb.EventPhase_EVENT_PHASE_END {
		return "ongoing"
	}
	return e.GetEndTime().AsTime().Sub(e.GetStartTime().AsTime()).Round(100 * time.Millisecond).String()
}

// summary adds to an event's own what a reviewer wants beside it: the score, the class and the incident.
func summary(e *pb.Event) string {
	var details []string
	if e.GetKind() == "unusual" {
		details = append(details, fmt.Sprintf("peak %.3g, level %.3g", e.GetPeakScore(), e.GetLevel()))
		if factor := mainFactor(e.GetExplanation()); factor != nil {
			details = append(details, fmt.Sprintf("%s %.0f%%", factor.GetName(), 100*factor.GetShare()))
		}
	}
	if class := e.GetClassification(); class != nil {
		details = append(details, "class "+class.GetLabel())
	}
	if incident := e.GetIncident(); incident != "" && incident != e.GetId() {
		details = append(details, "follows "+incident)
	}
	if len(details) == 0 {
		return text(e.GetSummary())
	}
	return text(strings.TrimSpace(e.GetSummary() + " (" + strings.Join(details, ", ") + ")"))
}

// mainFactor returns the factor with the largest share of the score, or nil.
func mainFactor(explanation *pb.Explanation) (largest *pb.Factor) {
	factors := explanation.GetScoreFactors()
	if len(factors) == 0 {
		factors = explanation.GetFactors()
	}
	for _, factor := range factors {
		if factor.GetShare() > largest.GetShare() {
			largest = factor
		}
	}
	return largest
}

func review(e *pb.Event) string {
	switch {
	case e.GetMark().GetFalseAlarm():
		return "false alarm"
	case e.GetMark() != nil:
		return text(e.GetMark().GetLabel())
	case e.GetAcknowledgement() != nil:
		return "acknowledged"
	}
	return "new"
}
