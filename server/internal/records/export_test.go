package records_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server"
)

const fps = 10

// walk is a clip of one walker, from the first frame number up to the last.
func walk(camera string, first, last int64) *pb.Clip {
	walker := scene.New(scene.Config{Walkers: 1, FPS: fps})
	size := walker.Resolution()
	clip := &pb.Clip{Camera: camera, Width: int32(size.Width), Height: int32(size.Height), Fps: fps}
	for number := first; number < last; number++ {
		person := &pb.ClipPerson{Track: 1, Joints: wire.Joints(walker.Frame(number % 40).Detections[0].Skeleton)}
		frame := &pb.ClipFrame{Number: number, Seconds: float64(number) / fps, People: []*pb.ClipPerson{person}}
		clip.Frames = append(clip.Frames, frame)
	}
	return clip
}

func TestARecordingIsExportedWithoutItsIncidents(t *testing.T) {
	t.Parallel()
	s, began := start(t, server.Settings{}), time.Now().Add(-time.Hour)
	at := func(frame int64) time.Time { return began.Add(time.Duration(frame) * time.Second / fps) }
	video := store.NewID(began)
	var records []*pb.BackupRecord
	for first := int64(0); first < 1200; first += 50 {
		recording := &pb.BackupRecording{Video: video, Clip: walk("a", first, first+50)}
		records = append(records, &pb.BackupRecord{
			Time: timestamppb.New(at(first + 50)), Content: &pb.BackupRecord_Recording{Recording: recording},
		})
	}
	addEvent := func(camera string, when time.Time, first int64, mark *pb.Mark) {
		record := eventRecord(camera, when)
		event := record.GetEvent()
		event.StartFrame, event.EndFrame, event.Mark = first, first+20, mark
		records = append(records, record)
	}
	addEvent("a", at(200), 200, &pb.Mark{Label: "Fall"})
	addEvent("a", at(400), 400, nil)
	addEvent("a", at(600), 600, &pb.Mark{FalseAlarm: true})
	addEvent("b", at(800), 800, nil)
	// An earlier stream of the camera had the same frame numbers.
	addEvent("a", began.Add(-time.Hour), 1000, nil)
	must(s.seed(records...))

	videos, notes := download(t, must(s.ExportRecordings(t.Context(), &pb.ExportRecordingsRequest{})).Recv)
	var exported []int64
	for trajectory, err := range videos[0].Trajectories() {
		exported = append(exported, must(trajectory, err).Frames...)
	}
	for frame, want := range map[int64]bool{
		100: true, 180: false, 210: false, 240: false, 300: true, 410: false, 610: true, 810: true, 1010: true,
	} {
		if slices.Contains(exported, frame) != want {
			t.Errorf("frame %d is exported: %v", frame, !want)
		}
	}
	if text := strings.Join(notes, " "); !strings.Contains(text, "real: 1.") || !strings.Contains(text, "them: 1.") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestAnExportSaysWhichMarkedEventsItLeavesOut(t *testing.T) {
	t.Parallel()
	s := start(t, server.Settings{})
	for _, c := range []struct {
		label string
		clip  *pb.Clip
	}{{"Fall", walk("a", 0, 40)}, {"Fall", nil}, {"Fall", nil}, {"Test", walk("a", 0, 40)}} {
		record := eventRecord("a", time.Now())
		event := record.GetEvent()
		event.Track, event.EndFrame, event.Clip, event.Mark = 1, 40, c.clip, &pb.Mark{Label: c.label}
		must(s.seed(record))
	}
	videos, notes := download(t, must(s.ExportEvents(t.Context(), &pb.ExportEventsRequest{ByClass: true})).Recv)
	text := strings.Join(notes, " ")
	if len(videos) != 1 || !strings.Contains(text, "no clip of them: 2.") || !strings.Contains(text, "a class: 1.") {
		t.Errorf("%d videos, and the notes %q", len(videos), notes)
	}
}
