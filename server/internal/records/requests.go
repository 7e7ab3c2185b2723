package records

import (
	"context"
	"errors"
	"time"
	"unicode/utf8"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/access"
)

// storeStatus turns the store's error into a gRPC status.
func storeStatus(ctx context.Context, err error) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	switch {
	case ctx.Err() != nil:
		return status.FromContextError(ctx.Err()).Err()
	case store.IsPermanent(err):
		return status.Errorf(codes.FailedPrecondition, "the store: %v", err)
	}
	return status.Errorf(codes.Unavailable, "the store: %v", err)
}

// recordStatus is storeStatus for an error about one camera or event.
func recordStatus(ctx context.Context, err error, kind, name string) error {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return status.Errorf(codes.NotFound, "there is no %s %.256q", kind, name)
	case errors.Is(err, store.ErrConflict):
		return status.Errorf(codes.Aborted, "somebody else has changed this %s meanwhile: look at it again", kind)
	}
	return storeStatus(ctx, err)
}

func checkText(field, text string, limit int) error {
	if len(text) > limit || !utf8.ValidString(text) {
		return status.Errorf(codes.InvalidArgument, "%s: want UTF-8 text of up to %d bytes", field, limit)
	}
	return nil
}

func checkCamera(camera string) error {
	if camera == "" {
		return status.Error(codes.InvalidArgument, "camera: required")
	}
	return checkText("camera", camera, wire.MaxIDBytes)
}

// query selects what the caller asks for and may see.
func query(ctx context.Context, camera string, since, until *timestamppb.Timestamp) store.Query {
	orZero := func(t *timestamppb.Timestamp) time.Time {
		if t == nil {
			return time.Time{}
		}
		return t.AsTime()
	}
	allows := func(camera string) bool { return access.Allows(ctx, camera) }
	return store.Query{Camera: camera, Allows: allows, Since: orZero(since), Until: orZero(until)}
}

func pageSize(asked int32, usual, most int) (int, error) {
	if asked < 0 {
		return 0, status.Error(codes.InvalidArgument, "page_size: must not be negative")
	}
	if asked == 0 {
		return usual, nil
	}
	return min(int(asked), most), nil
}
