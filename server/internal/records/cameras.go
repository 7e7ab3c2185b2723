package records

import (
	"context"
	"encoding/base64"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// settable names the fields of CameraSettings that UpdateCamera changes.
var settable = []string{"false_alarms_per_hour", "ignore_zones", "schedule", "mute_until", "record", "frozen"}

type cameraService struct {
	pb.UnimplementedCameraServiceServer
	store   *store.Store
	deleted func(camera string)
}

func (s *cameraService) ListCameras(ctx context.Context, request *pb.ListCamerasRequest) (*pb.ListCamerasResponse, error) {
	limit, err := pageSize(request.GetPageSize(), 2000, 2000)
	if err != nil {
		return nil, err
	}
	after, err := base64.RawURLEncoding.DecodeString(request.GetPageToken())
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, "page_token: not one that ListCameras gave")
	}
	cameras, err := s.store.Cameras(ctx)
	if err != nil {
		return nil, storeStatus(ctx, err, "", "")
	}
	response := &pb.ListCamerasResponse{Cameras: slices.DeleteFunc(cameras, func(c *pb.CameraInfo) bool { return c.GetId() <= string(after) })}
	if len(response.Cameras) > limit {
		response.Cameras = response.Cameras[:limit]
		response.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(response.Cameras[limit-1].GetId()))
	}
	for _, camera := range response.Cameras {
		bringUpToDate(camera)
	}
	return response, nil
}

func (s *cameraService) GetCamera(ctx context.Context, request *pb.GetCameraRequest) (*pb.GetCameraResponse, error) {
	camera, err := s.store.Camera(ctx, request.GetCamera())
	bringUpToDate(camera)
	return &pb.GetCameraResponse{Camera: camera}, storeStatus(ctx, err, "camera", request.GetCamera())
}

func (s *cameraService) UpdateCamera(ctx context.Context, request *pb.UpdateCameraRequest) (*pb.UpdateCameraResponse, error) {
	if err := checkCamera(request.GetCamera()); err != nil {
		return nil, err
	}
	from := request.GetSettings().ProtoReflect()
	field := func(name string) protoreflect.FieldDescriptor {
		return from.Descriptor().Fields().ByName(protoreflect.Name(name))
	}
	names := request.GetUpdateMask().GetPaths()
	if len(names) == 0 {
		names = slices.DeleteFunc(slices.Clone(settable), func(name string) bool { return !from.Has(field(name)) })
	}
	settings, err := s.store.UpdateSettings(ctx, request.GetCamera(), func(settings *pb.CameraSettings) error {
		for _, name := range names {
			switch {
			case !slices.Contains(settable, name):
				return status.Errorf(codes.InvalidArgument, "update_mask: %.100q is not one of %q", name, settable)
			case from.Has(field(name)):
				settings.ProtoReflect().Set(field(name), from.Get(field(name)))
			default:
				settings.ProtoReflect().Clear(field(name))
			}
		}
		if err := checkSettings(settings); err != nil {
			return status.Errorf(codes.InvalidArgument, "settings.%.400v", err)
		}
		return nil
	})
	return &pb.UpdateCameraResponse{Settings: settings}, storeStatus(ctx, err, "camera", request.GetCamera())
}

func (s *cameraService) ResetCamera(ctx context.Context, request *pb.ResetCameraRequest) (*pb.ResetCameraResponse, error) {
	return &pb.ResetCameraResponse{}, storeStatus(ctx, s.store.ResetCamera(ctx, request.GetCamera()), "camera", request.GetCamera())
}

func (s *cameraService) DeleteCamera(ctx context.Context, request *pb.DeleteCameraRequest) (*pb.DeleteCameraResponse, error) {
	err := s.store.DeleteCamera(ctx, request.GetCamera())
	if err == nil {
		s.deleted(request.GetCamera())
	}
	return &pb.DeleteCameraResponse{}, storeStatus(ctx, err, "camera", request.GetCamera())
}
