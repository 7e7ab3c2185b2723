package store

import (
	"errors"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// fill gives a camera one of everything, each written twice, and returns its open event and its video.
func fill(t *testing.T, s *Store, camera string) (*pb.Event, string) {
	ctx, event, video := t.Context(), newEvent(camera, time.Now()), NewID(time.Now())
	for i := range int32(2) {
		event.Revision = i + 1
		check(s.PutEvent(ctx, event, newClip(camera, 1)))
		must(s.MarkEvent(ctx, event, &pb.Mark{Label: "Fall"}, nil))
		check(s.PutStatus(ctx, camera, &pb.CameraStatus{Width: 640, LastFrameTime: timestamppb.Now()}))
		check(s.PutLearned(ctx, camera, "model", &Learned{Calibration: []byte(camera)}))
		check(s.PutRecording(ctx, video, newClip(camera, int64(i))))
	}
	return event, video
}

// heldTables names the tables that have a record of a camera, besides the settings, which keep the deletion's time.
func heldTables(t *testing.T, s *Store, camera string) (names []string) {
	for _, table := range s.tables() {
		keys := append(must(table.keys(t.Context(), token(camera))), must(table.keys(t.Context(), token(camera)+".>"))...)
		if len(keys) > 0 && table != s.settings {
			names = append(names, table.name)
		}
	}
	return names
}

func checkHidden(t *testing.T, s *Store, event *pb.Event) {
	t.Helper()
	ctx, camera := t.Context(), event.GetCamera()
	if got, err := s.Camera(ctx, camera); !errors.Is(err, ErrNotFound) {
		t.Errorf("the deleted camera is %v, %v", got, err)
	}
	if got, err := s.Event(ctx, event.GetId()); !errors.Is(err, ErrNotFound) {
		t.Errorf("its event is %v, %v", got, err)
	}
	if events, clips := listIDs(t, s, Query{Camera: camera}), recordedNumbers(t, s, camera); len(events)+len(clips) > 0 {
		t.Errorf("it has the events %v and the recorded clips %v", events, clips)
	}
}

func TestDeleteRemovesAllAboutOneCameraAndNothingElseForGood(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{})
	events := map[string]*pb.Event{}
	for _, camera := range awkward {
		events[camera], _ = fill(t, s, camera)
	}
	// The status and the recordings are written lazily. A clean stop has them on disk before the crash.
	check(s.Close())
	s = open(t, Options{Dir: s.embedded.dir})
	check(s.DeleteCamera(ctx, "*"))
	if err := s.DeleteCamera(ctx, "dor"); !errors.Is(err, ErrNotFound) {
		t.Errorf("deleting a mistyped camera: %v", err)
	}
	eventually(t, "its records are purged", func() bool { return heldTables(t, s, "*") == nil })

	s = crash(t, s, Options{})
	checkHidden(t, s, events["*"])
	var ids []string
	for _, c := range must(s.Cameras(ctx)) {
		ids = append(ids, c.GetId())
		if c.GetEvents() != 1 || c.GetMarkedEvents() != 1 || c.GetStatus().GetWidth() != 640 ||
			len(c.GetSettings().GetIncidentTimes()) != 1 || len(recordedNumbers(t, s, c.GetId())) != 2 {
			t.Errorf("camera is %v", c)
		}
		if got := string(must(s.Learned(ctx, c.GetId(), "model")).Calibration); got != c.GetId() {
			t.Errorf("camera %q has the calibration of %q", c.GetId(), got)
		}
	}
	if want := slices.Sorted(slices.Values(awkward))[1:]; !slices.Equal(ids, want) {
		t.Errorf("cameras are %q, want %q", ids, want)
	}
	eventually(t, "what the crash revived is purged again", func() bool { return heldTables(t, s, "*") == nil })
}

func TestADeletionThatACrashCutShortIsFinished(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{})
	event, _ := fill(t, s, "a")
	must(s.modifySettings(ctx, token("a"), func(settings *Settings) error {
		*settings = Settings{CameraSettings: &pb.CameraSettings{ResetTime: timestamppb.Now()}, Deleted: time.Now()}
		return nil
	}))
	checkHidden(t, s, event)
	// The camera goes on as a new one.
	later := putEnded(t, s, "a", 0)

	s = crash(t, s, Options{})
	eventually(t, "only the later event is held", func() bool {
		return slices.Equal(heldTables(t, s, "a"), []string{"clips", "events"}) &&
			len(must(s.events.keys(ctx, ">"))) == 1 && len(must(s.clips.keys(ctx, ">"))) == 1
	})
	if must(s.Clip(ctx, must(s.Event(ctx, later.GetId())))) == nil {
		t.Error("the later event has lost its clip")
	}
}

func TestNothingFromBeforeADeletionIsWrittenBack(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{})
	event, video := fill(t, s, "a")
	status := must(s.Camera(ctx, "a")).GetStatus()
	inUse := must(s.Settings(ctx, "a"))
	check(s.DeleteCamera(ctx, "a"))

	event.Revision++
	if err := s.PutEvent(ctx, event, newClip("a", 1)); !errors.Is(err, ErrDeleted) || !IsPermanent(err) {
		t.Errorf("the open event's next revision: %v", err)
	}
	if err := s.PutRecording(ctx, video, newClip("a", 9)); !errors.Is(err, ErrDeleted) {
		t.Errorf("the video's next clip: %v", err)
	}
	if _, err := s.UpdateSettings(ctx, "a", &inUse.CameraSettings.Version, setRate(1)); !errors.Is(err, ErrNotFound) {
		t.Errorf("a change from a stale page: %v", err)
	}
	if err := s.CloseEvent(ctx, event, ""); !errors.Is(err, ErrNotFound) {
		t.Errorf("closing the event, in a race with the deletion: %v", err)
	}
	if err := s.ResetCamera(ctx, "a"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a reset: %v", err)
	}
	check(s.KeepSettings(ctx, "a", inUse))
	check(s.PutStatus(ctx, "a", status))
	checkHidden(t, s, event)

	// A replica that has not heard of the deletion raises an event a second after it.
	later := newEvent("a", must(s.Settings(ctx, "a")).Deleted.Add(time.Second))
	later.StartFrame = 3
	clip := &pb.Clip{Frames: []*pb.ClipFrame{{Number: 1, Seconds: 7}, {Number: 2, Seconds: 9.5}, {Number: 3, Seconds: 10}}}
	check(s.PutEvent(ctx, later, clip))
	if frames := must(s.Clip(ctx, later)).GetFrames(); len(frames) != 2 || frames[0].GetNumber() != 2 {
		t.Errorf("its clip has the frames %v, want those of the last second", frames)
	}

	// Once it streams again, the stale page is told that it is out of date.
	check(s.PutStatus(ctx, "a", &pb.CameraStatus{LastFrameTime: timestamppb.Now()}))
	if _, err := s.UpdateSettings(ctx, "a", &inUse.CameraSettings.Version, setRate(1)); !errors.Is(err, ErrConflict) {
		t.Errorf("a change from a stale page, to the new camera: %v", err)
	}
}
