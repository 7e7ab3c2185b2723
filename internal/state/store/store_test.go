package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

var (
	quiet = slog.New(slog.DiscardHandler)
	noon  = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	// awkward names would collide or match each other as raw subjects.
	awkward = []string{"door", "Door", "door.1", "*", ">", "a b\r\nPUB x", "门/../<b>"}
)

func open(t *testing.T, options Options, destinations ...string) *Store {
	t.Helper()
	if options.URL == "" && options.Dir == "" {
		options.Dir = t.TempDir()
	}
	s := must(Open(options, quiet, destinations...))
	t.Cleanup(func() { _ = s.Close() })
	<-s.ready
	return s
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func newEvent(camera string, start time.Time) *pb.Event {
	return &pb.Event{Id: NewID(start), Revision: 1, Phase: pb.EventPhase_EVENT_PHASE_START, Camera: camera, StartTime: timestamppb.New(start), PeakTime: timestamppb.New(start)}
}

func newClip(camera string, number int64) *pb.Clip {
	return &pb.Clip{Camera: camera, Frames: []*pb.ClipFrame{{Number: number}}}
}

func TestDeleteRemovesAllAboutOneCameraAndNothingElse(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	s := open(t, Options{Dir: dir})
	for _, camera := range awkward {
		event := newEvent(camera, noon)
		check(s.PutEvent(ctx, event, newClip(camera, 1)))
		check(s.MarkEvent(ctx, event.GetId(), &pb.Mark{Label: "Fall"}))
		check(s.PutStatus(ctx, camera, &pb.CameraStatus{Width: 640}))
		check(s.PutLearned(ctx, camera, "model", &Learned{Calibration: []byte(camera)}))
		check(s.PutRecording(ctx, NewID(noon), newClip(camera, 1)))
	}
	check(s.DeleteCamera(ctx, "*"))
	if err := s.DeleteCamera(ctx, "dor"); !errors.Is(err, ErrNotFound) {
		t.Errorf("deleting a mistyped camera: %v", err)
	}
	check(s.Close())

	s = open(t, Options{Dir: dir})
	var ids []string
	for _, c := range must(s.Cameras(ctx)) {
		ids = append(ids, c.GetId())
		if c.GetEvents() != 1 || c.GetMarkedEvents() != 1 || c.GetStatus().GetWidth() != 640 || len(c.GetSettings().GetIncidentTimes()) != 1 {
			t.Errorf("camera is %v", c)
		}
		if got := string(must(s.Learned(ctx, c.GetId(), "model")).Calibration); got != c.GetId() {
			t.Errorf("camera %q has the calibration of %q", c.GetId(), got)
		}
	}
	if want := slices.Sorted(slices.Values(awkward))[1:]; !slices.Equal(ids, want) {
		t.Errorf("cameras are %q, want %q", ids, want)
	}
	for _, table := range s.tables() {
		want := len(awkward) - 1
		if table == s.deliveries {
			continue
		}
		if table == s.settings {
			want++ // the reset time
		}
		if got := len(must(table.keys(ctx, ">"))); got != want {
			t.Errorf("%s has %d keys, want %d", table.config.Name, got, want)
		}
	}
	if learned := must(s.Learned(ctx, "door", "another model")); learned != nil {
		t.Errorf("another model gets %v", learned)
	}
}

func TestEventsArePagedByCameraAndTime(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{})
	var want []string
	for _, minute := range []int{3, 9, 0, 5, 7, 1, 8, 2, 6, 4} {
		for _, camera := range []string{"a", "b"} {
			event := newEvent(camera, noon.Add(time.Duration(minute)*time.Minute))
			check(s.PutEvent(ctx, event, nil))
			event.Revision = 2
			check(s.PutEvent(ctx, event, nil))
			if camera == "a" && minute >= 2 && minute < 9 {
				want = append(want, event.GetId())
			}
		}
	}
	slices.Sort(want)
	slices.Reverse(want)
	var got []string
	for after, more := "", true; more; after = got[len(got)-1] {
		var page []*pb.Event
		var err error
		page, more, err = s.Events(ctx, Query{"a", noon.Add(2 * time.Minute), noon.Add(9 * time.Minute)}, after, 3)
		check(err)
		for _, event := range page {
			got = append(got, event.GetId())
			if event.GetRevision() != 2 {
				t.Errorf("listed revision %d, want the latest", event.GetRevision())
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARepeatedWriteIsStoredOnceAndAnAbandonedEventEnds(t *testing.T) {
	ctx, s, event := t.Context(), open(t, Options{}), newEvent("a", noon)
	for range 2 {
		check(s.PutEvent(ctx, event, nil))
	}
	check(s.EndAbandonedEvent(ctx, "a", func(string) bool { return true }))
	if cursor := must(s.Cursor(ctx)); cursor != 1 {
		t.Errorf("%d revisions are stored, want 1", cursor)
	}
	check(s.EndAbandonedEvent(ctx, "a", func(string) bool { return false }))
	if got := must(s.Event(ctx, event.GetId())); got.GetPhase() != pb.EventPhase_EVENT_PHASE_END || !got.GetInterrupted() || got.GetRevision() != 2 {
		t.Errorf("the abandoned event is %v", got)
	}
}

func TestConcurrentChangesOfSettingsAreAllKept(t *testing.T) {
	ctx, s := t.Context(), open(t, Options{})
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			must(s.UpdateSettings(ctx, "a", func(settings *pb.CameraSettings) error {
				settings.FalseAlarmsPerHour++
				return nil
			}))
		})
	}
	writers.Wait()
	if got := must(s.Settings(ctx, "a")).GetFalseAlarmsPerHour(); got != 8 || s.Health() != nil {
		t.Errorf("8 additions make %v, and health is %v", got, s.Health())
	}
}

func TestRetention(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{EventRetention: time.Second, RecordingMiB: 1})
	event, video := newEvent("a", noon), NewID(noon)
	check(s.PutEvent(ctx, event, newClip("a", 0)))
	for number := range int64(10) {
		clip := newClip("a", number)
		clip.Frames[0].People = []*pb.ClipPerson{{Joints: make([]float32, 75_000)}}
		check(s.PutRecording(ctx, video, clip))
	}
	var kept []int64
	for clip, err := range must(s.Recordings(ctx, Query{}))[0].Clips {
		kept = append(kept, must(clip, err).GetFrames()[0].GetNumber())
	}
	if !slices.Equal(kept, []int64{7, 8, 9}) {
		t.Errorf("1 MiB keeps the 300 KB clips %v, want the last three", kept)
	}
	eventually(t, "the event and its clip expire", func() bool {
		_, err := s.Event(ctx, event.GetId())
		return errors.Is(err, ErrNotFound) && must(s.Clip(ctx, event)) == nil
	})
}

func TestClosingDuringTheSetUpLeavesNothingRunning(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for pause := range 15 {
		s := must(Open(Options{Dir: t.TempDir()}, quiet, "test"))
		time.Sleep(time.Duration(pause) * 2 * time.Millisecond)
		check(s.Close())
	}
}

func TestTwoProcessesNeverShareAFolder(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	first, second := must(Open(Options{}, quiet)), must(Open(Options{}, quiet))
	defer first.Close()
	defer second.Close()
	check(first.PutStatus(t.Context(), "a", &pb.CameraStatus{}))
	if cameras := must(second.Cameras(t.Context())); len(cameras) != 0 || first.embedded.dir == second.embedded.dir {
		t.Errorf("the second, in %s, sees %v", second.embedded.dir, cameras)
	}
	if _, err := Open(Options{Dir: first.embedded.dir}, quiet); err == nil || !strings.Contains(err.Error(), "another skelwatchd") {
		t.Errorf("naming a folder that is in use: %v", err)
	}
}

func TestDeliveryOutlastsFailuresAndRestarts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := open(t, Options{Dir: dir}, "test")
	for i := range 3 {
		check(s.PutEvent(t.Context(), newEvent(fmt.Sprint(i), noon), nil))
	}
	// Each run ends once it has been offered the last camera, and the first refuses camera 1.
	deliver := func(refused, last string) (accepted []string) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		s.Deliver(ctx, "test", func(_ context.Context, event *pb.Event) error {
			if event.GetCamera() == refused {
				return errors.New("refused")
			}
			if accepted = append(accepted, event.GetCamera()); event.GetCamera() == last {
				cancel()
			}
			return nil
		})
		return accepted
	}
	if got := deliver("1", "2"); !slices.Equal(got, []string{"0", "2"}) {
		t.Errorf("first run delivered %v: one refused event must not hold up the next", got)
	}
	check(s.Close())
	s = open(t, Options{Dir: dir}, "test")
	if got := deliver("", "1"); !slices.Contains(got, "1") {
		t.Errorf("after a restart, delivered %v", got)
	}
}

func TestTheEmbeddedServerIsRestartedWhenItFails(t *testing.T) {
	t.Parallel()
	ctx, s, event := t.Context(), open(t, Options{}), newEvent("a", noon)
	check(s.PutEvent(ctx, event, nil))
	// This is what the server does to itself when the disk is full.
	check(s.embedded.server.Load().ShutdownJetStream())
	eventually(t, "writes work again", func() bool { return s.PutEvent(ctx, newEvent("a", noon), nil) == nil })
	must(s.Event(ctx, event.GetId()))
}
