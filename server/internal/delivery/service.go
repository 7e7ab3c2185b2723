package delivery

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

const (
	defaultListLimit = 50
	maxListLimit     = 1000
)

// service is the gRPC DeliveryService.
type service struct {
	pb.UnimplementedDeliveryServiceServer
	deliverer *Deliverer
}

func (s *service) ListDeliveries(
	ctx context.Context, request *pb.ListDeliveriesRequest,
) (*pb.ListDeliveriesResponse, error) {
	if request.GetLimit() < 0 {
		return nil, status.Error(codes.InvalidArgument, "limit: must not be negative")
	}
	limit := min(cmp.Or(int(request.GetLimit()), defaultListLimit), maxListLimit)
	deliveries, err := s.find(ctx, request.GetFilter())
	if err != nil {
		return nil, err
	}
	response := &pb.ListDeliveriesResponse{Total: int32(len(deliveries))}
	for _, delivery := range slices.Backward(deliveries) {
		if len(response.Deliveries) == limit {
			break
		}
		revision, storeTime, err := s.deliverer.store.Revision(ctx, delivery)
		if errors.Is(err, store.ErrNotFound) {
			response.Total--
			continue
		}
		// A revision that cannot be read is listed without its details.
		if err != nil && !store.IsPermanent(err) {
			return nil, storeStatus(ctx, err)
		}
		response.Deliveries = append(response.Deliveries, &pb.Delivery{
			Destination: delivery.Destination, Event: delivery.Event(), Revision: revision.GetRevision(),
			Camera: revision.GetCamera(), Kind: revision.GetKind(), StoreTime: timestamppb.New(storeTime),
			SetAside: delivery.SetAside, Failure: delivery.Failure,
		})
	}
	return response, nil
}

func (s *service) ResendDeliveries(
	ctx context.Context, request *pb.ResendDeliveriesRequest,
) (*pb.ResendDeliveriesResponse, error) {
	deliveries, err := s.find(ctx, request.GetFilter())
	if err != nil {
		return nil, err
	}
	destinations := map[string]bool{}
	for _, delivery := range deliveries {
		destinations[delivery.Destination] = true
		if !delivery.SetAside {
			continue
		}
		// Its failure stays, so it goes as a retry and cannot hold up a new alarm.
		delivery.SetAside = false
		if err := s.deliverer.store.PutDelivery(ctx, delivery); err != nil {
			return nil, storeStatus(ctx, err)
		}
	}
	for destination := range destinations {
		if err := s.deliverer.store.RequestResend(ctx, destination); err != nil {
			return nil, storeStatus(ctx, err)
		}
	}
	return &pb.ResendDeliveriesResponse{Count: int32(len(deliveries))}, nil
}

func (s *service) DiscardDeliveries(
	ctx context.Context, request *pb.DiscardDeliveriesRequest,
) (*pb.DiscardDeliveriesResponse, error) {
	deliveries, err := s.find(ctx, request.GetFilter())
	if err != nil {
		return nil, err
	}
	for _, delivery := range deliveries {
		if err := s.deliverer.store.RemoveDelivery(ctx, delivery); err != nil {
			return nil, storeStatus(ctx, err)
		}
	}
	return &pb.DiscardDeliveriesResponse{Count: int32(len(deliveries))}, nil
}

func (s *service) TestDestinations(
	ctx context.Context, request *pb.TestDestinationsRequest,
) (*pb.TestDestinationsResponse, error) {
	if len(s.deliverer.routes) == 0 {
		return nil, status.Error(codes.FailedPrecondition,
			"the server has no destination: start it with --webhook, --mqtt, --alertmanager or webhooks in --config")
	}
	if len(request.GetCamera()) > wire.MaxIDBytes {
		return nil, status.Errorf(codes.InvalidArgument, "camera: longer than %d bytes", wire.MaxIDBytes)
	}
	kind, err := event.ParseKind(cmp.Or(request.GetKind(), string(event.Fall)))
	if err != nil {
		return nil, status.Errorf(codes.InvalidArgument, "kind: %v", err)
	}
	answers := s.deliverer.sendTrial(ctx, cmp.Or(request.GetCamera(), "test"), string(kind))
	return &pb.TestDestinationsResponse{Answers: answers}, nil
}

// find returns the deliveries that a filter chooses, the oldest first. Its error is a gRPC status.
func (s *service) find(ctx context.Context, filter *pb.DeliveryFilter) ([]store.Delivery, error) {
	names := s.deliverer.Names()
	if name := filter.GetDestination(); name != "" && !slices.Contains(names, name) {
		return nil, status.Errorf(codes.InvalidArgument, "filter.destination: there is no %.64q; the server has: %s",
			name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	deliveries, err := s.deliverer.store.Deliveries(ctx, filter.GetDestination())
	if err != nil {
		return nil, storeStatus(ctx, err)
	}
	return slices.DeleteFunc(deliveries, func(delivery store.Delivery) bool {
		otherEvent := filter.GetEvent() != "" && delivery.Event() != filter.GetEvent()
		return otherEvent || filter.GetSetAside() && !delivery.SetAside
	}), nil
}

func storeStatus(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return status.FromContextError(ctx.Err()).Err()
	}
	return status.Errorf(codes.Unavailable, "the store: %v", err)
}
