// Package backup saves a running server's backup to a file, and sends such a file back.
package backup

import (
	"context"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Save writes a server's backup to path, whole or not at all.
func Save(ctx context.Context, server pb.BackupServiceClient, path string) (Contents, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := server.Backup(ctx, &pb.BackupRequest{})
	if err != nil {
		return Contents{}, err
	}
	return write(path, func() (*pb.BackupRecord, error) {
		response, err := stream.Recv()
		return response.GetRecord(), err
	})
}

// Restore sends the backup in path to a server. Nothing of a damaged file is sent.
func Restore(ctx context.Context, server pb.BackupServiceClient, path string) (Contents, *pb.RestoreResponse, error) {
	var contents Contents
	// Damage may show only in the checksum at the end.
	err := read(path, func(record *pb.BackupRecord) bool {
		contents.add(record)
		return true
	})
	if err != nil {
		return contents, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := server.Restore(ctx)
	if err != nil {
		return contents, nil, err
	}
	// When a send fails, CloseAndRecv gives the reason.
	err = read(path, func(record *pb.BackupRecord) bool { return stream.Send(&pb.RestoreRequest{Record: record}) == nil })
	if err != nil {
		return contents, nil, err
	}
	outcome, err := stream.CloseAndRecv()
	return contents, outcome, err
}
