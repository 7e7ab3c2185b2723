package records_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server"
	"github.com/skelwatch/skelwatch/server/servertest"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantCode(t *testing.T, what string, err error, want codes.Code) {
	t.Helper()
	if status.Code(err) != want {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

// site is a real server with clients of its services.
type site struct {
	*servertest.Server
	pb.EventServiceClient
	pb.CameraServiceClient
	backups pb.BackupServiceClient
	t       *testing.T
}

func start(t *testing.T, settings server.Settings) *site {
	s := servertest.Start(t, settings)
	return &site{
		s, pb.NewEventServiceClient(s.Conn), pb.NewCameraServiceClient(s.Conn), pb.NewBackupServiceClient(s.Conn), t,
	}
}

// seed stores records as a restore does, so that a test chooses exactly what the server holds.
func (s *site) seed(records ...*pb.BackupRecord) (*pb.RestoreResponse, error) {
	stream := must(s.backups.Restore(s.t.Context()))
	for _, record := range records {
		_ = stream.Send(&pb.RestoreRequest{Record: record}) // CloseAndRecv gives the reason.
	}
	return stream.CloseAndRecv()
}

// eventRecord is a finished event that began at a time.
func eventRecord(camera string, began time.Time) *pb.BackupRecord {
	at := timestamppb.New(began)
	return &pb.BackupRecord{Time: at, Content: &pb.BackupRecord_Event{Event: &pb.Event{
		Id: store.NewID(began), Camera: camera, Kind: "unusual", Revision: 2, Phase: pb.EventPhase_EVENT_PHASE_END,
		ServerStartTime: at, ServerEndTime: at, PeakTime: at,
	}}}
}

func (s *site) seedEvent(camera string) (id string) {
	record := eventRecord(camera, time.Now())
	must(s.seed(record))
	return record.GetEvent().GetId()
}

func (s *site) event(id string) *pb.Event {
	return must(s.GetEvent(s.t.Context(), &pb.GetEventRequest{Id: id})).GetEvent()
}

func (s *site) camera(id string) *pb.CameraInfo {
	return must(s.GetCamera(s.t.Context(), &pb.GetCameraRequest{Camera: id})).GetCamera()
}

type exportPiece interface {
	GetData() []byte
	GetNotes() []string
}

// download reads an export back as the training commands do.
func download[Piece exportPiece](t *testing.T, next func() (Piece, error)) (videos []*dataset.Video, notes []string) {
	var data []byte
	for piece, err := next(); !errors.Is(err, io.EOF); piece, err = next() {
		data = append(data, must(piece, err).GetData()...)
		notes = append(notes, piece.GetNotes()...)
	}
	path := filepath.Join(t.TempDir(), "export.zip")
	check(os.WriteFile(path, data, 0o600))
	set := must(dataset.Open(path, posefile.Options{}))
	t.Cleanup(func() { _ = set.Close() })
	return set.Training, notes
}
