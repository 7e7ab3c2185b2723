package records_test

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server"
)

const fixture = "testdata/b462b63"

func TestTheSharedStateOfTheFirstReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	folder := shareddata.Path(t, "released")
	settings := keepingAll(unpackState(t, folder))
	settings.Model = filepath.Join(folder, "site.safetensors")
	start(t, settings).checkHolds(folder)
}

func TestTheFirstReleasesStateOpensWholeAlsoAfterACrash(t *testing.T) {
	t.Parallel()
	state := unpackState(t, fixture)
	s := start(t, keepingAll(state))
	s.checkHolds(fixture)
	check(s.Stop())

	// Without its indexes JetStream rebuilds the streams, as after a crash, and revives what that release purged.
	for _, index := range must(filepath.Glob(filepath.Join(state, "jetstream/*/streams/*/msgs/index.db"))) {
		check(os.Remove(index))
	}
	s = start(t, keepingAll(state))
	s.checkHolds(fixture)
	_, err := s.GetCamera(t.Context(), &pb.GetCameraRequest{Camera: "gone"})
	wantCode(t, "the deleted camera", err, codes.NotFound)
}

func keepingAll(state string) (settings server.Settings) {
	const century = 876000 * time.Hour
	settings.Monitor.Store = store.Options{
		Dir: state, CameraRetention: century, EventRetention: century, RecordingRetention: century,
	}
	return settings
}

func openGzip(t *testing.T, path string) io.Reader {
	file := must(os.Open(path))
	t.Cleanup(func() { file.Close() })
	return must(gzip.NewReader(file))
}

func unpackState(t *testing.T, folder string) string {
	root, files := t.TempDir(), tar.NewReader(openGzip(t, filepath.Join(folder, "state.tar.gz")))
	for header, err := files.Next(); !errors.Is(err, io.EOF); header, err = files.Next() {
		if path := filepath.Join(root, must(header, err).Name); header.FileInfo().IsDir() {
			check(os.MkdirAll(path, 0o700))
		} else {
			check(os.WriteFile(path, must(io.ReadAll(files)), 0o600))
		}
	}
	return filepath.Join(root, "state")
}

// checkHolds compares the server's answers with those that the first release gave.
func (s *site) checkHolds(folder string) {
	t, ctx := s.t, s.t.Context()
	var expected struct{ Events, Cameras []json.RawMessage }
	check(json.NewDecoder(openGzip(t, filepath.Join(folder, "expected.json.gz"))).Decode(&expected))
	for _, text := range expected.Events {
		want := new(pb.Event)
		check(protojson.Unmarshal(text, want))
		got := s.event(want.GetId())
		checkFields(t, got, want)
		if got.GetKind() != "unusual" || got.GetIncident() != got.GetId() || !proto.Equal(got.GetMark(), want.GetMark()) {
			t.Errorf("event %s has the kind %q and the mark %v", got.GetId(), got.GetKind(), got.GetMark())
		}
	}
	for _, text := range expected.Cameras {
		want := new(pb.CameraInfo)
		check(protojson.Unmarshal(text, want))
		got := s.camera(want.GetId())
		checkFields(t, got.GetSettings(), want.GetSettings())
		if got.GetEvents() != want.GetEvents() || got.GetMarkedEvents() != want.GetMarkedEvents() ||
			got.GetFalseAlarms() != want.GetFalseAlarms() || got.GetStatus().GetWidth() != want.GetStatus().GetWidth() {
			t.Errorf("got the camera %v, want %v", got, want)
		}
	}
	events := must(s.ListEvents(ctx, &pb.ListEventsRequest{Kinds: []string{"unusual"}})).GetEvents()
	cameras := must(s.ListCameras(ctx, &pb.ListCamerasRequest{})).GetCameras()
	newAlarms := must(s.ListEvents(ctx, &pb.ListEventsRequest{Unacknowledged: true})).GetTotal()
	if len(events) != len(expected.Events) || len(cameras) != len(expected.Cameras) || newAlarms != 0 {
		t.Errorf("listed %d events, %d cameras and %d new alarms", len(events), len(cameras), newAlarms)
	}
	s.checkCalibrationsAndRecordings(len(expected.Cameras))
}

// checkCalibrationsAndRecordings reads through a backup what no other call gives as it is stored.
func (s *site) checkCalibrationsAndRecordings(cameras int) {
	var calibrations, recordedFrames int
	backup := must(s.backups.Backup(s.t.Context(), &pb.BackupRequest{}))
	for response, err := backup.Recv(); !errors.Is(err, io.EOF); response, err = backup.Recv() {
		record := must(response, err).GetRecord()
		recordedFrames += len(record.GetRecording().GetClip().GetFrames())
		if record.GetCalibration() == nil {
			continue
		}
		var learned store.Learned
		check(json.Unmarshal(record.GetCalibration().GetData(), &learned))
		if must(calibration.Unmarshal(learned.Calibration)).Status().Observed > 0 {
			calibrations++
		}
	}
	if calibrations != cameras || recordedFrames == 0 {
		s.t.Errorf("%d calibrations for %d cameras, and %d recorded frames", calibrations, cameras, recordedFrames)
	}
}

// checkFields lets got have more fields than want.
func checkFields(t *testing.T, got, want proto.Message) {
	t.Helper()
	want.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if !got.ProtoReflect().Get(field).Equal(value) {
			t.Errorf("%s is %.200v, want %.200v", field.FullName(), got.ProtoReflect().Get(field), value)
		}
		return true
	})
}
