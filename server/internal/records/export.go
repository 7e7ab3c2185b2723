package records

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

// export is a zip of training data on its way to a client.
type export struct {
	*archive
	pieces *bufio.Writer
	send   func(data []byte, notes []string) error
	// notes tell a person what was left out.
	notes []string
}

func newExport(send func(data []byte, notes []string) error) *export {
	e := &export{send: send}
	e.pieces = bufio.NewWriterSize(pieceWriter(send), 256<<10)
	e.archive = newArchive(e.pieces)
	return e
}

type pieceWriter func(data []byte, notes []string) error

// Write sends a copy, because gRPC forbids changing a message after it is sent.
func (send pieceWriter) Write(data []byte) (int, error) {
	return len(data), send(bytes.Clone(data), nil)
}

// noteCount adds a note, with count in its one verb, unless count is 0.
func (e *export) noteCount(format string, count int) {
	if count > 0 {
		e.notes = append(e.notes, fmt.Sprintf(format, count))
	}
}

// finish sends the rest, and the notes. An empty export is NOT_FOUND, with the notes or else with whyEmpty.
func (e *export) finish(whyEmpty string) error {
	if e.trajectories == 0 {
		if len(e.notes) > 0 {
			whyEmpty = "nothing is left to export. " + strings.Join(e.notes, " ")
		}
		return status.Error(codes.NotFound, whyEmpty)
	}
	if err := e.close(); err != nil {
		return err
	}
	if err := e.pieces.Flush(); err != nil || len(e.notes) == 0 {
		return err
	}
	return e.send(nil, e.notes)
}

func (s *cameraService) ExportRecordings(
	request *pb.ExportRecordingsRequest, stream grpc.ServerStreamingServer[pb.ExportRecordingsResponse],
) error {
	ctx := stream.Context()
	out := newExport(func(data []byte, notes []string) error {
		return stream.Send(&pb.ExportRecordingsResponse{Data: data, Notes: notes})
	})
	recordings, err := s.store.Recordings(ctx, query(ctx, request.GetCamera(), request.GetSince(), request.GetUntil()))
	if err != nil {
		return storeStatus(ctx, err)
	}
	incidents := newIncidentFilter(s.store, request.GetWithoutFalseAlarms())
	for _, recording := range recordings {
		if err := out.addVideo((*pb.Clip).GetCamera, recording.ID, incidents.normalClips(ctx, recording)); err != nil {
			return storeStatus(ctx, err)
		}
	}
	marked, unreviewed := incidents.counts()
	if request.GetWithoutFalseAlarms() {
		out.noteCount("Events left out because they are marked: %d.", marked)
	} else {
		out.noteCount("Events left out because they are marked as real: %d.", marked)
	}
	out.noteCount("Events left out because nobody has marked them: %d. Mark the false alarms to keep them.", unreviewed)
	return out.finish("no recorded people match: is the camera set to record, and has it streamed since?")
}

func (s *eventService) ExportEvents(
	request *pb.ExportEventsRequest, stream grpc.ServerStreamingServer[pb.ExportEventsResponse],
) error {
	ctx := stream.Context()
	out := newExport(func(data []byte, notes []string) error {
		return stream.Send(&pb.ExportEventsResponse{Data: data, Notes: notes})
	})
	filter := query(ctx, request.GetCamera(), nil, nil)
	filter.Marked = true
	var withoutClip, withoutPeople, badLabel int
	err := s.store.VisitEvents(ctx, filter, func(event *pb.Event) error {
		if event.GetMark() == nil || !request.GetByClass() && !event.GetMark().GetFalseAlarm() {
			return nil
		}
		if _, err := cleanMark(event.GetMark()); err != nil {
			badLabel++
			return nil
		}
		before := out.trajectories
		hasClip, err := s.exportEvent(ctx, out, event, request.GetByClass())
		if !hasClip {
			withoutClip++
		} else if out.trajectories == before {
			withoutPeople++
		}
		return err
	})
	if err != nil {
		return storeStatus(ctx, err)
	}
	out.noteCount("Marked events left out because the store has no clip of them: %d.", withoutClip)
	out.noteCount("Marked events left out because nobody is seen in them for long enough: %d.", withoutPeople)
	out.noteCount("Events left out because their label cannot be a class: %d. Mark them again.", badLabel)
	if request.GetByClass() {
		return out.finish("no event is marked")
	}
	return out.finish("no event is marked as a false alarm")
}

// exportEvent adds the act itself under its class, or else the whole clip under its camera.
func (s *eventService) exportEvent(ctx context.Context, out *export, event *pb.Event, byClass bool) (bool, error) {
	clip, err := s.store.Clip(ctx, event)
	if clip == nil {
		return false, err
	}
	folder := event.GetCamera()
	if byClass {
		folder = cmp.Or(event.GetMark().GetLabel(), classify.Normal)
		clip = incidentClip(event, clip)
	}
	onlyClip := func(yield func(*pb.Clip, error) bool) { yield(clip, nil) }
	return true, out.addVideo(func(*pb.Clip) string { return folder }, event.GetId(), onlyClip)
}
