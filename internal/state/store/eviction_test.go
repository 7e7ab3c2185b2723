package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

func evictions(s *Store, kind, protected string) int {
	return int(testutil.ToFloat64(s.evicted.WithLabelValues(kind, protected)))
}

func countClips(t *testing.T, s *Store, events ...*pb.Event) (count int) {
	for _, event := range events {
		if must(s.Clip(t.Context(), event)) != nil {
			count++
		}
	}
	return count
}

func TestANoisyCameraLosesOnlyItsOwnUnmarkedClips(t *testing.T) {
	t.Parallel()
	ctx, options := t.Context(), Options{EventMiB: 1}
	s := open(t, options)
	quietOne, markedOne := putEnded(t, s, "quiet", 100_000), putEnded(t, s, "noisy", 100_000)
	must(s.MarkEvent(ctx, markedOne, &pb.Mark{Label: "Fall"}, nil))
	var noise []*pb.Event
	for range 20 {
		noise = append(noise, putEnded(t, s, "noisy", 100_000))
	}
	// Replaced clips must not count against the limit when JetStream rebuilds the stream.
	growing := newEvent("noisy", time.Now())
	for ; growing.Revision <= 10; growing.Revision++ {
		check(s.PutEvent(ctx, growing, clipOfSize("noisy", 1, 100_000)))
	}
	eventually(t, "every loss is counted", func() bool {
		return evictions(s, "clip", "false") == len(noise)-countClips(t, s, noise...)
	})
	if lost := evictions(s, "clip", "true"); lost != 0 || countClips(t, s, noise[:10]...) != 0 {
		t.Errorf("%d protected clips were lost, or old noise was kept", lost)
	}
	s = crash(t, s, options)
	if kept := countClips(t, s, quietOne, markedOne, noise[19], growing); kept != 4 {
		t.Errorf("%d of the quiet, the marked and the two latest clips are kept", kept)
	}
}

func TestUndeliveredAndMarkedEventsGoLast(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{EventMiB: 1}, "test")
	// The destination has taken every event but those whose summary starts with "wait".
	dispatching, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_ = s.Dispatch(dispatching, "test", func(event *pb.Event, delivery Delivery) error {
			if strings.HasPrefix(event.GetSummary(), "wait") {
				return s.PutDelivery(dispatching, delivery)
			}
			return nil
		})
	}()
	put := func(camera, summary string) *pb.Event {
		event := newEvent(camera, time.Now())
		event.Phase, event.Summary = pb.EventPhase_EVENT_PHASE_END, summary+strings.Repeat(".", 5000)
		check(s.PutEvent(ctx, event, newClip(camera, 1)))
		// Until it has been dispatched, every event counts as undelivered.
		eventually(t, "the event is dispatched", func() bool {
			_, dispatched, err := s.undelivered(ctx)
			check(err)
			return dispatched >= must(s.events.state(ctx, "")).LastSeq
		})
		return event
	}
	isKept := func(event *pb.Event) bool {
		_, err := s.Event(ctx, event.GetId())
		return !errors.Is(err, ErrNotFound)
	}
	waiting, quietWaiting, markedOne := put("noisy", "wait"), put("quiet", "wait"), put("noisy", "")
	must(s.MarkEvent(ctx, markedOne, &pb.Mark{FalseAlarm: true}, nil))
	first := put("noisy", "")
	for range 40 {
		put("noisy", "")
	}
	if !isKept(waiting) || !isKept(quietWaiting) || !isKept(markedOne) || isKept(first) {
		t.Errorf("after a flood of delivered events, %v are kept", listIDs(t, s, Query{}))
	}
	eventually(t, "the clip has gone with its event", func() bool { return countClips(t, s, first) == 0 })
	for range 40 {
		put("noisy", "wait")
	}
	if isKept(waiting) || !isKept(quietWaiting) || !isKept(markedOne) {
		t.Errorf("after a flood of undelivered events, %v are kept", listIDs(t, s, Query{}))
	}
	eventually(t, "every loss is counted", func() bool {
		protected := evictions(s, "event", "true")
		return protected > 0 && protected+evictions(s, "event", "false") == 84-len(listIDs(t, s, Query{}))
	})
}

func TestABusyCameraLosesOnlyItsOwnRecordingsAlsoToALowerLimit(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{RecordingMiB: 3})
	check(s.PutRecording(ctx, NewID(noon), clipOfSize("quiet", 7, 100_000)))
	video := NewID(noon)
	for number := range int64(100) {
		check(s.PutRecording(ctx, video, clipOfSize("busy", number, 50_000)))
	}
	check(s.Close())
	s = open(t, Options{Dir: s.embedded.dir, RecordingMiB: 1})
	eventually(t, "the lower limit is met", func() bool { return must(s.recordings.state(ctx, "")).Bytes < mib })
	busy := recordedNumbers(t, s, "busy")
	if len(busy) < 15 || busy[0] != int64(100-len(busy)) || !slices.Equal(recordedNumbers(t, s, "quiet"), []int64{7}) {
		t.Errorf("the busy camera keeps %v and the quiet one %v", busy, recordedNumbers(t, s, "quiet"))
	}
	if evictions(s, "recording", "false") == 0 {
		t.Error("the losses are not counted")
	}
}
