package monitor

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/pose"
)

// download reads an export back as the training commands do.
func download[Piece interface{ GetData() []byte }](
	t *testing.T, next func() (Piece, error),
) (videos []*dataset.Video, folders []string) {
	var data []byte
	for piece, err := next(); !errors.Is(err, io.EOF); piece, err = next() {
		data = append(data, must(piece, err).GetData()...)
	}
	path := filepath.Join(t.TempDir(), "export.zip")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	set := must(dataset.Open(path, posefile.Options{}))
	t.Cleanup(func() { _ = set.Close() })
	for _, video := range set.Training {
		folders = append(folders, video.Camera)
	}
	slices.Sort(folders)
	return set.Training, folders
}

func TestARecordingExportsTheSkeletonsThatWereSent(t *testing.T) {
	t.Parallel()
	const camera = "../site/100% door"
	ctx, r := t.Context(), start(t, Options{})
	must(r.UpdateCamera(ctx, &pb.UpdateCameraRequest{Camera: camera, Settings: &pb.CameraSettings{Record: true}}))
	p, unrecorded := r.attach(camera).loaded(t), r.attach("other")
	for _, each := range []*player{p, unrecorded} {
		each.play(400, 0.1)
		each.leave(t)
	}

	videos, folders := download(t, must(r.ExportRecordings(ctx, &pb.ExportRecordingsRequest{})).Recv)
	if !slices.Equal(folders, []string{camera}) {
		t.Fatalf("exported the cameras %q", folders)
	}
	rows := 0
	for trajectory, err := range videos[0].Trajectories() {
		for i, number := range must(trajectory, err).Frames {
			rows++
			got := trajectory.Skeletons[i][pose.LeftHip]
			sent := func(d pose.Detection) bool { return math.Abs(float64(d.Skeleton[pose.LeftHip].X-got.X)) < 0.01 }
			if got.Present() && !slices.ContainsFunc(p.scene.Frame(number).Detections, sent) {
				t.Fatalf("frame %d has a hip at %v, which nobody had", number, got)
			}
		}
	}
	if rows < 3*400*9/10 {
		t.Errorf("exported %d skeletons of %d", rows, 3*400)
	}
}

func TestMarkedEventsAreCountedAndExported(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{})
	p := r.attach("door").loaded(t)
	for range 4 {
		p.incident()
	}
	p.leave(t)
	events := must(r.ListEvents(ctx, &pb.ListEventsRequest{})).GetEvents()
	for i, mark := range []*pb.Mark{{FalseAlarm: true}, {Label: " Fight/push "}, {Label: "normal"}, {Label: "Fall"}} {
		must(r.MarkEvent(ctx, &pb.MarkEventRequest{Id: events[i].GetId(), Mark: mark}))
	}
	must(r.MarkEvent(ctx, &pb.MarkEventRequest{Id: events[3].GetId()}))

	c := r.camera("door")
	if c.GetEvents() != 4 || c.GetMarkedEvents() != 3 || c.GetFalseAlarms() != 2 ||
		len(c.GetSettings().GetIncidentTimes()) != 1 {
		t.Errorf("camera is %v", c)
	}
	_, got := download(t, must(r.ExportEvents(ctx, &pb.ExportEventsRequest{})).Recv)
	if !slices.Equal(got, []string{"door", "door"}) {
		t.Errorf("for fit: folders %q", got)
	}
	_, got = download(t, must(r.ExportEvents(ctx, &pb.ExportEventsRequest{ByClass: true})).Recv)
	if !slices.Equal(got, []string{"Fight/push", "Normal", "Normal"}) {
		t.Errorf("for classify fit: folders %q", got)
	}
}
