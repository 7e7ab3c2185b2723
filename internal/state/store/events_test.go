package store

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// Each filter is checked, page by page, against a plain search of the events that were put.
func TestFiltersAndPagesAgreeWithASearch(t *testing.T) {
	t.Parallel()
	ctx, s, random := t.Context(), open(t, Options{}), rand.New(rand.NewPCG(1, 1))
	var events []*pb.Event
	for _, minute := range random.Perm(40) {
		event := newEvent([]string{"a", "b"}[random.IntN(2)], noon.Add(time.Duration(minute)*time.Minute))
		event.Kind = []string{"unusual", "fall", "down"}[random.IntN(3)]
		event.Incident = []string{"one", "two"}[random.IntN(2)]
		event.Alarm = random.IntN(2) == 0
		// The camera's clock is wrong by decades, either way.
		event.StartTime = timestamppb.New(noon.AddDate(random.IntN(100)-56, 0, 0))
		check(s.PutEvent(ctx, event, nil))
		if random.IntN(3) > 0 {
			event.Revision, event.Phase = 2, pb.EventPhase_EVENT_PHASE_END
			check(s.PutEvent(ctx, event, nil))
		}
		switch random.IntN(3) {
		case 0:
			event.Mark = &pb.Mark{FalseAlarm: true}
			must(s.MarkEvent(ctx, event, event.Mark, nil))
		case 1:
			event.Acknowledgement = &pb.Acknowledgement{}
			check(s.Acknowledge(ctx, event, "guard"))
		}
		events = append(events, event)
	}
	start := func(e *pb.Event) time.Time { return e.GetServerStartTime().AsTime() }
	slices.SortFunc(events, func(a, b *pb.Event) int { return start(b).Compare(start(a)) })
	isB := func(camera string) bool { return camera == "b" }
	since, until := noon.Add(5*time.Minute), noon.Add(30*time.Minute)
	for name, c := range map[string]struct {
		query   Query
		matches func(*pb.Event) bool
	}{
		"all":      {Query{}, func(*pb.Event) bool { return true }},
		"allowed":  {Query{Allows: isB}, func(e *pb.Event) bool { return e.Camera == "b" }},
		"kinds":    {Query{Kinds: []string{"fall", "down"}}, func(e *pb.Event) bool { return e.Kind != "unusual" }},
		"incident": {Query{Incident: "two"}, func(e *pb.Event) bool { return e.Incident == "two" }},
		"unmarked": {Query{Unmarked: true}, func(e *pb.Event) bool { return e.Mark == nil }},
		"open":     {Query{Open: true}, func(e *pb.Event) bool { return e.Revision == 1 }},
		"unacknowledged alarms": {Query{Unacknowledged: true, Alarms: true}, func(e *pb.Event) bool {
			return e.Mark == nil && e.Acknowledgement == nil && e.Alarm
		}},
		"camera and time": {Query{Camera: "a", Since: since, Until: until}, func(e *pb.Event) bool {
			return e.Camera == "a" && !start(e).Before(since) && start(e).Before(until)
		}},
	} {
		want := slices.DeleteFunc(slices.Clone(events), func(e *pb.Event) bool { return !c.matches(e) })
		page := must(s.Events(ctx, c.query, "", 3))
		got := page.Events
		for page.Next != "" {
			page = must(s.Events(ctx, c.query, page.Next, 3))
			got = append(got, page.Events...)
		}
		same := func(a, b *pb.Event) bool { return a.GetId() == b.GetId() && a.GetRevision() == b.GetRevision() }
		if len(want) == 0 || page.Total != len(want) || !slices.EqualFunc(got, want, same) {
			t.Errorf("%s: listed %d of a total of %d, want %d in order", name, len(got), page.Total, len(want))
		}
	}
}

func TestARepeatedWriteIsStoredOnce(t *testing.T) {
	t.Parallel()
	ctx, s, event := t.Context(), open(t, Options{}), newEvent("a", noon)
	for range 2 {
		check(s.PutEvent(ctx, event, nil))
	}
	if stored := must(s.events.state(ctx, "")).Msgs; stored != 1 || event.GetRevision() != 1 {
		t.Errorf("%d revisions are stored, and the event has revision %d", stored, event.GetRevision())
	}
}

func TestEveryOpenEventEndsAfterACrashWithoutItsCamera(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{})
	fall, down := newEvent("a", noon), newEvent("a", noon.Add(time.Second))
	check(s.PutEvent(ctx, fall, nil))
	check(s.PutEvent(ctx, down, nil))
	check(s.CloseEvent(ctx, down, "guard"))
	check(s.newAbandonedEvents().end(ctx))
	if open := must(s.OpenEvents(ctx)); len(open) != 2 {
		t.Fatalf("while their writer lives, %d events are open, want 2", len(open))
	}

	s = crash(t, s, Options{})
	eventually(t, "the events end", func() bool { return len(must(s.OpenEvents(ctx))) == 0 })
	if got := must(s.Event(ctx, fall.GetId())); !got.GetInterrupted() || got.GetRevision() != 2 {
		t.Errorf("the abandoned event is %v", got)
	}
	if got := must(s.Event(ctx, down.GetId())); !got.GetClosed() || got.GetAcknowledgement().GetBy() != "guard" {
		t.Errorf("the closed event is %v", got)
	}
}

func TestTheTrueEndOutranksTheEndOfAnEventTakenForAbandoned(t *testing.T) {
	t.Parallel()
	ctx, s, event := t.Context(), open(t, Options{}), newEvent("a", noon)
	check(s.PutEvent(ctx, event, nil))
	check(s.interrupt(ctx, eventKey{token("a"), event.GetId()}, s.writer))

	event.Revision, event.Phase, event.EndFrame = 2, pb.EventPhase_EVENT_PHASE_END, 99
	for range 2 {
		attempt := proto.CloneOf(event)
		check(s.PutEvent(ctx, attempt, nil))
		got := must(s.Event(ctx, event.GetId()))
		if got.GetEndFrame() != 99 || got.GetInterrupted() || got.GetRevision() != 3 || attempt.GetRevision() != 3 {
			t.Errorf("stored %v, and announced revision %d", got, attempt.GetRevision())
		}
	}
}

func TestAClearedMarkStaysClearedAfterACrash(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{})
	other, event := putEnded(t, s, "a", 0), putEnded(t, s, "a", 0)
	must(s.MarkEvent(ctx, other, &pb.Mark{Label: "Other"}, nil))
	for _, label := range []string{"First", "Second", ""} {
		must(s.MarkEvent(ctx, event, &pb.Mark{Label: label}, nil))
	}
	s = crash(t, s, Options{})
	if got := must(s.Event(ctx, event.GetId())); got.GetMark() != nil || got.GetMarkVersion() != 3 {
		t.Errorf("the mark is %v, at version %d", got.GetMark(), got.GetMarkVersion())
	}
	camera := must(s.Camera(ctx, "a"))
	if labels := must(s.Labels(ctx, Query{})); !slices.Equal(labels, []string{"Other"}) ||
		camera.GetMarkedEvents() != 1 || len(camera.GetSettings().GetIncidentTimes()) != 1 {
		t.Errorf("the labels are %q, and the camera is %v", labels, camera)
	}
}

func TestOfChangesMadeOnOneVersionExactlyOneIsKept(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{})
	event := putEnded(t, s, "a", 0)
	seen := must(s.UpdateSettings(ctx, "a", nil, setRate(100))).GetVersion()
	const writers = 6
	var markErrs, settingsErrs [writers]error
	var running sync.WaitGroup
	for i := range writers {
		running.Go(func() {
			_, markErrs[i] = s.MarkEvent(ctx, event, &pb.Mark{Label: awkward[i]}, new(int64))
			_, settingsErrs[i] = s.UpdateSettings(ctx, "a", &seen, setRate(float64(i)))
		})
	}
	running.Wait()
	winner := func(errs [writers]error) int {
		won := slices.Index(errs[:], nil)
		for i, err := range errs {
			if i != won && !errors.Is(err, ErrConflict) || won < 0 {
				t.Fatalf("want one success and the rest conflicts: %v", errs)
			}
		}
		return won
	}
	if got := must(s.Event(ctx, event.GetId())).GetMark().GetLabel(); got != awkward[winner(markErrs)] {
		t.Errorf("the label %q is not the winner's", got)
	}
	if got := must(s.Settings(ctx, "a")).GetFalseAlarmsPerHour(); got != float64(winner(settingsErrs)) {
		t.Errorf("the rate %v is not the winner's", got)
	}
}

func TestConcurrentChangesWithoutAVersionAreAllKept(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), open(t, Options{})
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			must(s.UpdateSettings(ctx, "a", nil, func(settings *pb.CameraSettings) error {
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
