package records

import (
	"context"
	"strings"
	"unicode"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

const (
	// maxNameBytes bounds a label, and the name of whoever acknowledges.
	maxNameBytes    = 100
	maxAcknowledged = 500
)

func (s *eventService) MarkEvent(ctx context.Context, request *pb.MarkEventRequest) (*pb.MarkEventResponse, error) {
	mark, err := cleanMark(request.GetMark())
	if err != nil {
		return nil, err
	}
	event, err := s.event(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	version, err := s.store.MarkEvent(ctx, event, mark, request.MarkVersion)
	return &pb.MarkEventResponse{MarkVersion: version}, recordStatus(ctx, err, "event", request.GetId())
}

// cleanMark returns the mark to store. A label becomes a folder of an export and then a class of a classifier,
// so one that means something else there is refused.
func cleanMark(given *pb.Mark) (*pb.Mark, error) {
	if given.GetLabel() == "" {
		return &pb.Mark{FalseAlarm: given.GetFalseAlarm()}, nil
	}
	label := strings.Join(strings.Fields(given.GetLabel()), " ")
	if err := checkText("mark.label", label, maxNameBytes); err != nil {
		return nil, err
	}
	if strings.EqualFold(label, classify.Normal) {
		return &pb.Mark{FalseAlarm: true}, nil
	}
	if given.GetFalseAlarm() {
		return nil, status.Error(codes.InvalidArgument, "mark: a false alarm has no label")
	}
	if !strings.ContainsFunc(label, isVisible) {
		return nil, status.Error(codes.InvalidArgument, "mark.label: a class needs a name, not only spaces")
	}
	if reason := reservedLabels[lettersOf(label)]; reason != "" {
		return nil, status.Errorf(codes.InvalidArgument, "mark.label: %q cannot be a class: %s", label, reason)
	}
	return &pb.Mark{Label: label}, nil
}

func isVisible(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Number, unicode.Punct, unicode.Symbol)
}

// lettersOf lets "False alarm", "false_alarm" and "FALSE-ALARM!" compare equal.
func lettersOf(label string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number) {
			return unicode.ToLower(r)
		}
		return -1
	}, label)
}

const (
	markAsFalse  = "mark the event as a false alarm instead"
	namesDataSet = "training would take it for a part of the data set, so say what happened"
)

// reservedLabels says why each of these cannot be a label.
var reservedLabels = map[string]string{
	classify.Unknown: "it is what the classifier says when it cannot tell, so leave the event unmarked",
	"normal":         markAsFalse,
	"false":          markAsFalse,
	"falsealarm":     markAsFalse,
	"falsealarms":    markAsFalse,
	"falsepositive":  markAsFalse,
	"test":           namesDataSet,
	"testing":        namesDataSet,
	"train":          namesDataSet,
	"training":       namesDataSet,
	"trajectories":   namesDataSet,
}

func (s *eventService) AcknowledgeEvents(
	ctx context.Context, request *pb.AcknowledgeEventsRequest,
) (*pb.AcknowledgeEventsResponse, error) {
	if n := len(request.GetIds()); n < 1 || n > maxAcknowledged {
		return nil, status.Errorf(codes.InvalidArgument, "ids: got %d, want 1 to %d", n, maxAcknowledged)
	}
	if err := checkText("by", request.GetBy(), maxNameBytes); err != nil {
		return nil, err
	}
	// An event that has gone meanwhile must not leave the others ringing.
	var missing error
	for _, id := range request.GetIds() {
		event, err := s.event(ctx, id)
		if err == nil {
			err = storeStatus(ctx, s.store.Acknowledge(ctx, event, request.GetBy()))
		}
		if status.Code(err) == codes.NotFound {
			missing = err
		} else if err != nil {
			return nil, err
		}
	}
	return &pb.AcknowledgeEventsResponse{}, missing
}

func (s *eventService) CloseEvent(ctx context.Context, request *pb.CloseEventRequest) (*pb.CloseEventResponse, error) {
	if err := checkText("by", request.GetBy(), maxNameBytes); err != nil {
		return nil, err
	}
	event, err := s.event(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	err = s.store.CloseEvent(ctx, event, request.GetBy())
	return &pb.CloseEventResponse{}, recordStatus(ctx, err, "event", request.GetId())
}

func (s *eventService) ListLabels(ctx context.Context, _ *pb.ListLabelsRequest) (*pb.ListLabelsResponse, error) {
	labels, err := s.store.Labels(ctx, query(ctx, "", nil, nil))
	if err != nil {
		return nil, storeStatus(ctx, err)
	}
	response := new(pb.ListLabelsResponse)
	for _, label := range labels {
		// The first release took labels that are now refused, which must not be offered.
		if _, err := cleanMark(&pb.Mark{Label: label}); err == nil {
			response.Labels = append(response.Labels, label)
		}
	}
	return response, nil
}
