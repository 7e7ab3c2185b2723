package records

import (
	"context"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server/internal/rules"
)

// settable names the fields of CameraSettings that UpdateCamera changes.
var settable = []string{
	"false_alarms_per_hour", "ignore_zones", "schedule", "mute_until", "record", "frozen",
	"display_name", "footage_url", "fixed_level", "kinds", "zones", "lines",
}

// checkSettings says why a camera cannot have these settings. Its errors begin with the field.
// It passes the ignored zones that are already stored, as the first release took some without area.
func checkSettings(settings *pb.CameraSettings, stored []*pb.Zone) error {
	judged := proto.CloneOf(settings)
	for _, zone := range judged.GetIgnoreZones() {
		if slices.ContainsFunc(stored, func(other *pb.Zone) bool { return proto.Equal(zone, other) }) {
			// A stand-in keeps the count of zones, and the positions that errors name.
			zone.Corners = []*pb.Point{{}, {X: 1}, {Y: 1}}
		}
	}
	return rules.Check(judged)
}

// changeSettings makes one change to a camera's settings, if the result is valid
// and the version, if any, is the latest.
func (s *cameraService) changeSettings(
	ctx context.Context, camera string, version *int64, change func(*pb.CameraSettings) error,
) (*pb.CameraSettings, error) {
	if err := checkCamera(camera); err != nil {
		return nil, err
	}
	settings, err := s.store.UpdateSettings(ctx, camera, version, func(settings *pb.CameraSettings) error {
		stored := slices.Clone(settings.GetIgnoreZones())
		if err := change(settings); err != nil {
			return err
		}
		if err := checkSettings(settings, stored); err != nil {
			return status.Errorf(codes.InvalidArgument, "settings.%.400v", err)
		}
		return nil
	})
	return settings, recordStatus(ctx, err, "camera", camera)
}

func (s *cameraService) UpdateCamera(
	ctx context.Context, request *pb.UpdateCameraRequest,
) (*pb.UpdateCameraResponse, error) {
	from := request.GetSettings().ProtoReflect()
	fieldNamed := func(name string) protoreflect.FieldDescriptor {
		return from.Descriptor().Fields().ByName(protoreflect.Name(name))
	}
	names := request.GetUpdateMask().GetPaths()
	if len(names) == 0 {
		names = slices.DeleteFunc(slices.Clone(settable), func(name string) bool { return !from.Has(fieldNamed(name)) })
	}
	for _, name := range names {
		if !slices.Contains(settable, name) {
			return nil, status.Errorf(codes.InvalidArgument, "update_mask: %.100q is not one of %q", name, settable)
		}
	}
	settings, err := s.changeSettings(ctx, request.GetCamera(), request.Version, func(to *pb.CameraSettings) error {
		for _, name := range names {
			if field := fieldNamed(name); from.Has(field) {
				to.ProtoReflect().Set(field, from.Get(field))
			} else {
				to.ProtoReflect().Clear(field)
			}
		}
		return nil
	})
	return &pb.UpdateCameraResponse{Settings: settings}, err
}

func (s *cameraService) EditCamera(ctx context.Context, request *pb.EditCameraRequest) (*pb.EditCameraResponse, error) {
	settings, err := s.changeSettings(ctx, request.GetCamera(), request.Version, func(settings *pb.CameraSettings) error {
		return applyEdit(settings, request)
	})
	return &pb.EditCameraResponse{Settings: settings}, err
}

func applyEdit(settings *pb.CameraSettings, request *pb.EditCameraRequest) (err error) {
	switch edit := request.GetEdit().(type) {
	case *pb.EditCameraRequest_PutZone:
		settings.Zones = putNamed(settings.GetZones(), edit.PutZone)
	case *pb.EditCameraRequest_RemoveZone:
		settings.Zones, err = removeNamed(settings.GetZones(), "zone", edit.RemoveZone)
	case *pb.EditCameraRequest_PutLine:
		settings.Lines = putNamed(settings.GetLines(), edit.PutLine)
	case *pb.EditCameraRequest_RemoveLine:
		settings.Lines, err = removeNamed(settings.GetLines(), "line", edit.RemoveLine)
	case *pb.EditCameraRequest_PutKind:
		return putKind(settings, edit.PutKind)
	default:
		return status.Error(codes.InvalidArgument, "edit: required")
	}
	return err
}

func putKind(settings *pb.CameraSettings, edit *pb.KindEdit) error {
	if settings.Kinds == nil {
		settings.Kinds = map[string]*pb.KindSettings{}
	}
	settings.Kinds[edit.GetKind()] = edit.GetSettings()
	if proto.Size(edit.GetSettings()) > 0 {
		return nil
	}
	// A mistyped kind must not pass for one that is back at its defaults.
	if err := checkSettings(settings, settings.GetIgnoreZones()); err != nil {
		return status.Errorf(codes.InvalidArgument, "settings.%.400v", err)
	}
	delete(settings.Kinds, edit.GetKind())
	return nil
}

// named is a zone or a line.
type named interface{ GetName() string }

func indexNamed[T named](items []T, name string) int {
	return slices.IndexFunc(items, func(item T) bool { return item.GetName() == name })
}

func putNamed[T named](items []T, item T) []T {
	i := indexNamed(items, item.GetName())
	if i < 0 {
		return append(items, item)
	}
	items[i] = item
	return items
}

func removeNamed[T named](items []T, kind, name string) ([]T, error) {
	i := indexNamed(items, name)
	if i < 0 {
		return items, status.Errorf(codes.NotFound, "the camera has no %s %.100q", kind, name)
	}
	return slices.Delete(items, i, i+1), nil
}
