package scoring

import (
	"slices"

	"google.golang.org/grpc"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// ExportModel sends the checkpoint in use.
func (s *Service) ExportModel(_ *pb.ExportModelRequest, out grpc.ServerStreamingServer[pb.ExportModelResponse]) error {
	const pieceBytes = 256 << 10
	data, err := s.scorer().Model().Marshal()
	if err != nil {
		return err
	}
	for piece := range slices.Chunk(data, pieceBytes) {
		if err := out.Send(&pb.ExportModelResponse{Data: piece}); err != nil {
			return err
		}
	}
	return nil
}
