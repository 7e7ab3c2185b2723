package store

import (
	"cmp"
	"log/slog"
	"os"
	"testing"
	"time"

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
	// A cluster leaves requests unanswered during an election, and its tests try again.
	if options.Replicas <= 1 {
		options.timeout = cmp.Or(options.timeout, 30*time.Second)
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

// crash opens a copy of a running store's folder, which has what kill -9 would leave: no clean shutdown has indexed it.
func crash(t *testing.T, s *Store, options Options, destinations ...string) *Store {
	t.Helper()
	// JetStream can remove a file while the folder is being copied.
	eventually(t, "the folder is copied", func() bool {
		options.Dir = t.TempDir()
		return os.CopyFS(options.Dir, os.DirFS(s.embedded.dir)) == nil
	})
	check(s.Close())
	return open(t, options, destinations...)
}

// newEvent returns an event that has just begun.
func newEvent(camera string, start time.Time) *pb.Event {
	id, at := NewID(start), timestamppb.New(start)
	return &pb.Event{
		Id: id, Revision: 1, Phase: pb.EventPhase_EVENT_PHASE_START, Camera: camera, Kind: "unusual", Incident: id,
		StartTime: at, PeakTime: at, ServerStartTime: at, ServerEndTime: at,
	}
}

// putEnded stores an event that is over, with a clip of about clipBytes.
func putEnded(t *testing.T, s *Store, camera string, clipBytes int) *pb.Event {
	t.Helper()
	event := newEvent(camera, time.Now())
	event.Phase = pb.EventPhase_EVENT_PHASE_END
	check(s.PutEvent(t.Context(), event, clipOfSize(camera, 1, clipBytes)))
	return event
}

func newClip(camera string, number int64) *pb.Clip {
	return &pb.Clip{Camera: camera, Frames: []*pb.ClipFrame{{Number: number}}}
}

func clipOfSize(camera string, number int64, bytes int) *pb.Clip {
	clip := newClip(camera, number)
	clip.Frames[0].People = []*pb.ClipPerson{{Joints: make([]float32, bytes/4)}}
	return clip
}

func listIDs(t *testing.T, s *Store, query Query) (ids []string) {
	t.Helper()
	for _, event := range must(s.Events(t.Context(), query, "", 10_000)).Events {
		ids = append(ids, event.GetId())
	}
	return ids
}

// recordedNumbers lists the first frame number of each of a camera's recorded clips.
func recordedNumbers(t *testing.T, s *Store, camera string) (numbers []int64) {
	t.Helper()
	for _, recording := range must(s.Recordings(t.Context(), Query{Camera: camera})) {
		for clip, err := range recording.Clips {
			numbers = append(numbers, must(clip, err).GetFrames()[0].GetNumber())
		}
	}
	return numbers
}

func setRate(rate float64) func(*pb.CameraSettings) error {
	return func(settings *pb.CameraSettings) error {
		settings.FalseAlarmsPerHour = rate
		return nil
	}
}
