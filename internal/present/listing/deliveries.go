package listing

import (
	"cmp"
	"fmt"
	"io"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Deliveries writes a table of undelivered messages.
func Deliveries(w io.Writer, list *pb.ListDeliveriesResponse) error {
	if list.GetTotal() == 0 {
		_, err := fmt.Fprintln(w, "No undelivered messages.")
		return err
	}
	rows := [][]string{{"STORED", "DESTINATION", "EVENT", "REVISION", "CAMERA", "KIND", "STATE", "LAST FAILURE"}}
	for _, d := range list.GetDeliveries() {
		state := "waiting"
		if d.GetSetAside() {
			state = "set aside"
		}
		rows = append(rows, []string{
			localTime(d.GetStoreTime()), d.GetDestination(), d.GetEvent(), fmt.Sprint(d.GetRevision()),
			text(d.GetCamera()), text(d.GetKind()), state, text(cmp.Or(d.GetFailure(), "-")),
		})
	}
	err := table(w, rows)
	if more := int(list.GetTotal()) - len(list.GetDeliveries()); err == nil && more > 0 {
		_, err = fmt.Fprintf(w, "and %d older\n", more)
	}
	return err
}

// Answers writes a table of what the destinations said to a trial alarm.
func Answers(w io.Writer, answers []*pb.DestinationAnswer) error {
	rows := [][]string{{"DESTINATION", "RESULT", "ANSWER"}}
	for _, answer := range answers {
		result := "FAILED"
		if answer.GetAccepted() {
			result = "accepted"
		}
		rows = append(rows, []string{answer.GetDestination(), result, text(answer.GetAnswer())})
	}
	return table(w, rows)
}
