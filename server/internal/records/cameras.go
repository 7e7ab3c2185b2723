package records

import (
	"context"
	"encoding/base64"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/access"
)

type cameraService struct {
	pb.UnimplementedCameraServiceServer
	store   *store.Store
	deleted func(camera string)
}

func (s *cameraService) ListCameras(
	ctx context.Context, request *pb.ListCamerasRequest,
) (*pb.ListCamerasResponse, error) {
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
		return nil, storeStatus(ctx, err)
	}
	cameras = slices.DeleteFunc(cameras, func(camera *pb.CameraInfo) bool {
		return camera.GetId() <= string(after) || !access.Allows(ctx, camera.GetId())
	})
	response := &pb.ListCamerasResponse{Cameras: cameras}
	if len(cameras) > limit {
		response.Cameras = cameras[:limit]
		response.NextPageToken = base64.RawURLEncoding.EncodeToString([]byte(cameras[limit-1].GetId()))
	}
	for _, camera := range response.Cameras {
		BringUpToDate(camera)
	}
	return response, nil
}

func (s *cameraService) GetCamera(ctx context.Context, request *pb.GetCameraRequest) (*pb.GetCameraResponse, error) {
	camera, err := s.store.Camera(ctx, request.GetCamera())
	if err != nil {
		return nil, recordStatus(ctx, err, "camera", request.GetCamera())
	}
	BringUpToDate(camera)
	return &pb.GetCameraResponse{Camera: camera}, nil
}

func (s *cameraService) ResetCamera(
	ctx context.Context, request *pb.ResetCameraRequest,
) (*pb.ResetCameraResponse, error) {
	err := s.store.ResetCamera(ctx, request.GetCamera())
	return &pb.ResetCameraResponse{}, recordStatus(ctx, err, "camera", request.GetCamera())
}

func (s *cameraService) DeleteCamera(
	ctx context.Context, request *pb.DeleteCameraRequest,
) (*pb.DeleteCameraResponse, error) {
	if err := checkCamera(request.GetCamera()); err != nil {
		return nil, err
	}
	if err := s.store.DeleteCamera(ctx, request.GetCamera()); err != nil {
		return nil, recordStatus(ctx, err, "camera", request.GetCamera())
	}
	s.deleted(request.GetCamera())
	return &pb.DeleteCameraResponse{}, nil
}
