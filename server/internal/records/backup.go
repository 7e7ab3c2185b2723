package records

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

type backupService struct {
	pb.UnimplementedBackupServiceServer
	store *store.Store
}

func (s *backupService) Backup(_ *pb.BackupRequest, stream grpc.ServerStreamingServer[pb.BackupResponse]) error {
	ctx := stream.Context()
	err := s.store.Backup(ctx, func(record *pb.BackupRecord) error {
		return stream.Send(&pb.BackupResponse{Record: record})
	})
	return storeStatus(ctx, err)
}

func (s *backupService) Restore(stream grpc.ClientStreamingServer[pb.RestoreRequest, pb.RestoreResponse]) error {
	ctx := stream.Context()
	outcome := new(pb.RestoreResponse)
	for n := 1; ; n++ {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return stream.SendAndClose(outcome)
		}
		if err != nil {
			return err
		}
		switch err := s.restore(ctx, request.GetRecord()); {
		case err == nil:
			outcome.Restored++
		case errors.Is(err, store.ErrPresent):
			outcome.Present++
		case errors.Is(err, store.ErrExpired):
			outcome.Expired++
		case errors.Is(err, store.ErrDeleted):
			outcome.Deleted++
		case errors.Is(err, store.ErrBadRecord):
			return status.Errorf(codes.InvalidArgument, "record %d: %.400v", n, err)
		default:
			return storeStatus(ctx, fmt.Errorf("record %d: %w", n, err))
		}
	}
}

func (s *backupService) restore(ctx context.Context, record *pb.BackupRecord) error {
	if settings := record.GetCamera().GetSettings(); settings != nil {
		if err := checkSettings(settings, settings.GetIgnoreZones()); err != nil {
			return fmt.Errorf("%w: camera %q: settings.%w", store.ErrBadRecord, record.GetCamera().GetId(), err)
		}
	}
	return s.store.Restore(ctx, record)
}
