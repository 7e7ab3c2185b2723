// Package records is the gRPC EventService, CameraService and BackupService.
// They read and change only the store, so any replica answers alike.
package records

import (
	"context"

	"google.golang.org/grpc"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/store"
)

// Register adds the services to a server. Their watches end with serving, and deleted is told of each deleted camera.
func Register(serving context.Context, server grpc.ServiceRegistrar, store *store.Store, deleted func(camera string)) {
	pb.RegisterEventServiceServer(server, &eventService{store: store, serving: serving})
	pb.RegisterCameraServiceServer(server, &cameraService{store: store, deleted: deleted})
	pb.RegisterBackupServiceServer(server, &backupService{store: store})
}
