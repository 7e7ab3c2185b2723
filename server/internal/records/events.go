package records

import (
	"cmp"
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/internal/links"
)

// maxKinds is far more than there are, and bounds the work of a filter.
const maxKinds = 100

type eventService struct {
	pb.UnimplementedEventServiceServer
	store   *store.Store
	serving context.Context
}

func (s *eventService) WatchEvents(
	request *pb.WatchEventsRequest, stream grpc.ServerStreamingServer[pb.WatchEventsResponse],
) error {
	ctx, cancel := context.WithCancelCause(stream.Context())
	defer cancel(nil)
	defer context.AfterFunc(s.serving, func() {
		cancel(status.Error(codes.Unavailable, "the server is stopping: watch again from the last cursor"))
	})()

	cursor, err := s.store.Cursor(ctx)
	if err != nil {
		return storeStatus(stream.Context(), err)
	}
	if request.GetCursor() != "" {
		if cursor, err = store.ParseCursor(request.GetCursor()); err != nil {
			return status.Error(codes.InvalidArgument, "cursor: not one that WatchEvents gave")
		}
	}
	if err := stream.Send(&pb.WatchEventsResponse{Cursor: cursor.String()}); err != nil {
		return err
	}
	err = s.store.WatchEvents(ctx, request.GetCamera(), cursor, func(event *pb.Event, cursor store.Cursor) error {
		if !access.Allows(ctx, event.GetCamera()) {
			return nil
		}
		return stream.Send(&pb.WatchEventsResponse{Event: event, Cursor: cursor.String()})
	})
	return storeStatus(stream.Context(), err)
}

func (s *eventService) ListEvents(ctx context.Context, request *pb.ListEventsRequest) (*pb.ListEventsResponse, error) {
	limit, err := pageSize(request.GetPageSize(), 50, 500)
	if err != nil {
		return nil, err
	}
	if token := request.GetPageToken(); token != "" && !store.IsPageToken(token) {
		return nil, status.Error(codes.InvalidArgument, "page_token: not one that ListEvents gave")
	}
	if len(request.GetKinds()) > maxKinds {
		return nil, status.Errorf(codes.InvalidArgument, "kinds: the limit is %d", maxKinds)
	}
	filter := query(ctx, request.GetCamera(), request.GetSince(), request.GetUntil())
	filter.Kinds = request.GetKinds()
	filter.Incident = request.GetIncident()
	filter.Marked = request.GetMarked()
	filter.Unmarked = request.GetUnmarked()
	filter.Unacknowledged = request.GetUnacknowledged()
	filter.Alarms = request.GetAlarms()
	filter.Open = request.GetOpen()
	page, err := s.store.Events(ctx, filter, request.GetPageToken(), limit)
	if err != nil {
		return nil, storeStatus(ctx, err)
	}
	if err := s.linkFootage(ctx, page.Events...); err != nil {
		return nil, storeStatus(ctx, err)
	}
	return &pb.ListEventsResponse{Events: page.Events, NextPageToken: page.Next, Total: int32(page.Total)}, nil
}

func (s *eventService) GetEvent(ctx context.Context, request *pb.GetEventRequest) (*pb.GetEventResponse, error) {
	event, err := s.event(ctx, request.GetId())
	if err != nil {
		return nil, err
	}
	if event.Clip, err = s.store.Clip(ctx, event); err == nil {
		err = s.linkFootage(ctx, event)
	}
	return &pb.GetEventResponse{Event: event}, storeStatus(ctx, err)
}

// linkFootage makes events' footage links by their cameras' templates as they are now,
// so that a template which is set or corrected today serves yesterday's events.
func (s *eventService) linkFootage(ctx context.Context, events ...*pb.Event) error {
	templates := map[string]string{}
	for _, event := range events {
		template, known := templates[event.GetCamera()]
		if !known {
			settings, err := s.store.Settings(ctx, event.GetCamera())
			if err != nil {
				return err
			}
			template = settings.GetFootageUrl()
			templates[event.GetCamera()] = template
		}
		if template != "" {
			event.Links = cmp.Or(event.GetLinks(), new(pb.EventLinks))
			event.Links.Footage = links.For("", template, event).GetFootage()
		}
	}
	return nil
}

// event returns an event or a gRPC status. One that the caller may not see does not exist.
func (s *eventService) event(ctx context.Context, id string) (*pb.Event, error) {
	event, err := s.store.Event(ctx, id)
	if err == nil && !access.Allows(ctx, event.GetCamera()) {
		err = store.ErrNotFound
	}
	return event, recordStatus(ctx, err, "event", id)
}
