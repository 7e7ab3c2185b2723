package records_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/state/backup"
	"github.com/skelwatch/skelwatch/server"
)

func (s *site) backUp() string {
	path := filepath.Join(s.t.TempDir(), "site.backup")
	must(backup.Save(s.t.Context(), s.backups, path))
	return path
}

func (s *site) restore(path string) *pb.RestoreResponse {
	_, outcome, err := backup.Restore(s.t.Context(), s.backups, path)
	return must(outcome, err)
}

func TestABackupRestoresWholeOnceAndQuietly(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), start(t, keepingAll(unpackState(t, fixture))).backUp()
	s := start(t, keepingAll(t.TempDir()))
	watch := must(s.WatchEvents(ctx, &pb.WatchEventsRequest{}))
	must(watch.Recv())
	first, second := s.restore(path), s.restore(path)
	s.checkHolds(fixture)
	// Two cameras and their calibrations are replaced each time.
	if first.GetPresent() != 0 || second.GetRestored() != 4 || second.GetPresent() != first.GetRestored()-4 {
		t.Errorf("the first restore gives %v, and the second %v", first, second)
	}

	// An event that was open in the backup has no writer now, and its end is the only news.
	open := eventRecord("open", time.Now())
	open.GetEvent().Phase = pb.EventPhase_EVENT_PHASE_UPDATE
	must(s.seed(open))
	if got := must(watch.Recv()).GetEvent(); got.GetCamera() != "open" || !got.GetInterrupted() {
		t.Errorf("the watcher's first event is %v", got)
	}
}

func TestARestoreUndoesSettingsButNotDeletionsOrLaterMarks(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), start(t, keepingAll(unpackState(t, fixture)))
	path := s.backUp()
	id := must(s.ListEvents(ctx, &pb.ListEventsRequest{Camera: "yard"})).GetEvents()[0].GetId()
	must(s.MarkEvent(ctx, &pb.MarkEventRequest{Id: id, Mark: &pb.Mark{Label: "Later"}}))
	must(s.UpdateCamera(ctx, &pb.UpdateCameraRequest{Camera: "yard", Settings: &pb.CameraSettings{FalseAlarmsPerHour: 3}}))
	must(s.DeleteCamera(ctx, &pb.DeleteCameraRequest{Camera: "side door"}))

	// The deleted camera had three events and a calibration.
	if outcome := s.restore(path); outcome.GetDeleted() != 5 {
		t.Errorf("the outcome is %v", outcome)
	}
	cameras := must(s.ListCameras(ctx, &pb.ListCamerasRequest{})).GetCameras()
	if len(cameras) != 1 || cameras[0].GetSettings().GetFalseAlarmsPerHour() != 0 || cameras[0].GetEvents() != 2 {
		t.Errorf("the cameras are %v", cameras)
	}
	if mark := s.event(id).GetMark(); mark.GetLabel() != "Later" {
		t.Errorf("the mark is %v", mark)
	}
}

func TestARestoreRefusesWhatIsDamagedAndLeavesOutWhatIsTooOld(t *testing.T) {
	t.Parallel()
	whole := must(os.ReadFile(start(t, keepingAll(unpackState(t, fixture))).backUp()))
	flipped := []byte(string(whole))
	flipped[len(flipped)-1] ^= 1
	s := start(t, server.Settings{})
	for name, data := range map[string][]byte{
		"empty": {}, "text": []byte("hello\n"), "half": whole[:len(whole)/2], "no end": whole[:len(whole)-2], "bit": flipped,
	} {
		path := filepath.Join(t.TempDir(), name)
		check(os.WriteFile(path, data, 0o600))
		_, _, err := backup.Restore(t.Context(), s.backups, path)
		if err == nil || !strings.Contains(err.Error(), path+" is damaged") {
			t.Errorf("%s: %v", name, err)
		}
	}
	now, badID := timestamppb.Now(), eventRecord("a", time.Now())
	badID.GetEvent().Id = "*"
	for name, record := range map[string]*pb.BackupRecord{
		"empty": {Time: now}, "id": badID,
		"key": {Time: now, Content: &pb.BackupRecord_Calibration{Calibration: &pb.BackupCalibration{Key: "a b"}}},
		"settings": {Time: now, Content: &pb.BackupRecord_Camera{
			Camera: &pb.CameraInfo{Id: "a", Settings: &pb.CameraSettings{FalseAlarmsPerHour: -1}},
		}},
	} {
		_, err := s.seed(record)
		wantCode(t, name, err, codes.InvalidArgument)
	}
	if outcome := must(s.seed(eventRecord("a", time.Now().AddDate(0, 0, -31)))); outcome.GetExpired() != 1 {
		t.Errorf("an event of 31 days ago: %v", outcome)
	}
	events := must(s.ListEvents(t.Context(), &pb.ListEventsRequest{})).GetTotal()
	if cameras := must(s.ListCameras(t.Context(), &pb.ListCamerasRequest{})).GetCameras(); len(cameras) > 0 || events > 0 {
		t.Errorf("the server has %d events and the cameras %v", events, cameras)
	}
}
