package records

import (
	"context"
	"strconv"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/classify"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

const maxLabel = 100

type eventService struct {
	pb.UnimplementedEventServiceServer
	store   *store.Store
	serving context.Context
}

func (s *eventService) WatchEvents(request *pb.WatchEventsRequest, stream grpc.ServerStreamingServer[pb.WatchEventsResponse]) error {
	ctx, cancel := context.WithCancelCause(stream.Context())
	defer cancel(nil)
	defer context.AfterFunc(s.serving, func() {
		cancel(status.Error(codes.Unavailable, "the server is stopping: watch again from the last cursor"))
	})()

	cursor, err := s.store.Cursor(ctx)
	if err != nil {
		return storeStatus(stream.Context(), err, "", "")
	}
	if request.GetCursor() != "" {
		asked, err := strconv.ParseUint(request.GetCursor(), 10, 63)
		if err != nil {
			return status.Error(codes.InvalidArgument, "cursor: not one that WatchEvents gave")
		}
		// A cursor past the end is from a store that has been replaced, so all of this one is new to the watcher.
		if asked > cursor {
			asked = 0
		}
		cursor = asked
	}
	send := func(event *pb.Event, cursor uint64) error {
		return stream.Send(&pb.WatchEventsResponse{Event: event, Cursor: strconv.FormatUint(cursor, 10)})
	}
	if err := send(nil, cursor); err != nil {
		return err
	}
	return storeStatus(stream.Context(), s.store.WatchEvents(ctx, request.GetCamera(), cursor, send), "", "")
}

func (s *eventService) ListEvents(ctx context.Context, request *pb.ListEventsRequest) (*pb.ListEventsResponse, error) {
	limit, err := pageSize(request.GetPageSize(), 50, 500)
	if err != nil {
		return nil, err
	}
	if token := request.GetPageToken(); token != "" && !store.IsID(token) {
		return nil, status.Error(codes.InvalidArgument, "page_token: not one that ListEvents gave")
	}
	events, more, err := s.store.Events(ctx, query(request.GetCamera(), request.GetSince(), request.GetUntil()), request.GetPageToken(), limit)
	if err != nil {
		return nil, storeStatus(ctx, err, "", "")
	}
	response := &pb.ListEventsResponse{Events: events}
	if more {
		response.NextPageToken = events[len(events)-1].GetId()
	}
	return response, nil
}

func (s *eventService) GetEvent(ctx context.Context, request *pb.GetEventRequest) (*pb.GetEventResponse, error) {
	event, err := s.store.Event(ctx, request.GetId())
	if err == nil {
		event.Clip, err = s.store.Clip(ctx, event)
	}
	return &pb.GetEventResponse{Event: event}, storeStatus(ctx, err, "event", request.GetId())
}

func (s *eventService) MarkEvent(ctx context.Context, request *pb.MarkEventRequest) (*pb.MarkEventResponse, error) {
	mark := &pb.Mark{FalseAlarm: request.GetMark().GetFalseAlarm(), Label: strings.TrimSpace(request.GetMark().GetLabel())}
	if err := checkText("mark.label", mark.GetLabel(), maxLabel); err != nil {
		return nil, err
	}
	if strings.EqualFold(mark.GetLabel(), classify.Normal) {
		mark = &pb.Mark{FalseAlarm: true}
	}
	if mark.GetFalseAlarm() && mark.GetLabel() != "" {
		return nil, status.Error(codes.InvalidArgument, "mark: a false alarm has no label")
	}
	return &pb.MarkEventResponse{}, storeStatus(ctx, s.store.MarkEvent(ctx, request.GetId(), mark), "event", request.GetId())
}
