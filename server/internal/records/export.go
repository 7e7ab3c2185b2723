package records

import (
	"bufio"
	"bytes"
	"cmp"
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

func (s *cameraService) ExportRecordings(request *pb.ExportRecordingsRequest, stream grpc.ServerStreamingServer[pb.ExportRecordingsResponse]) error {
	ctx := stream.Context()
	send := func(data []byte) error { return stream.Send(&pb.ExportRecordingsResponse{Data: data}) }
	return export(ctx, send, "no recorded people match: is the camera set to record, and has it streamed since?", func(archive *archive) error {
		recordings, err := s.store.Recordings(ctx, query(request.GetCamera(), request.GetSince(), request.GetUntil()))
		for _, recording := range recordings {
			if err := archive.Add((*pb.Clip).GetCamera, recording.ID, recording.Clips); err != nil {
				return err
			}
		}
		return err
	})
}

func (s *eventService) ExportEvents(request *pb.ExportEventsRequest, stream grpc.ServerStreamingServer[pb.ExportEventsResponse]) error {
	ctx := stream.Context()
	send := func(data []byte) error { return stream.Send(&pb.ExportEventsResponse{Data: data}) }
	nothing := "no event is marked as a false alarm"
	if request.GetByClass() {
		nothing = "no event is marked"
	}
	return export(ctx, send, nothing, func(archive *archive) error {
		for event, err := range s.store.MarkedEvents(ctx, request.GetCamera()) {
			if err != nil {
				return err
			}
			folder, clip := event.GetCamera(), event.GetClip()
			if request.GetByClass() {
				folder, clip = cmp.Or(event.GetMark().GetLabel(), classify.Normal), incidentClip(event, clip)
			} else if !event.GetMark().GetFalseAlarm() {
				continue
			}
			only := func(yield func(*pb.Clip, error) bool) { yield(clip, nil) }
			if err := archive.Add(func(*pb.Clip) string { return folder }, event.GetId(), only); err != nil {
				return err
			}
		}
		return nil
	})
}

// export sends the archive that fill writes, in pieces. An empty one is NOT_FOUND, with the message nothing.
func export(ctx context.Context, send sender, nothing string, fill func(*archive) error) error {
	pieces := bufio.NewWriterSize(send, 256<<10)
	archive := newArchive(pieces)
	if err := fill(archive); err != nil {
		return storeStatus(ctx, err, "", "")
	}
	if archive.Trajectories == 0 {
		return status.Error(codes.NotFound, nothing)
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return pieces.Flush()
}

type sender func([]byte) error

// Write sends a copy, because gRPC forbids changing a message after it is sent.
func (send sender) Write(data []byte) (int, error) { return len(data), send(bytes.Clone(data)) }
