package monitor

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
)

var wholeImage = []*pb.Point{{X: 0, Y: 0}, {X: 1, Y: 0}, {X: 1, Y: 1}, {X: 0, Y: 1}}

// fallAndStayDown has the first person fall, and lie until there is a "down" event.
func (p *player) fallAndStayDown() {
	p.play(90, 0.1)
	p.act = func(person *pipeline.Person) { person.Acts[acts.Fall] = 1 }
	p.play(25, 0.1)
	p.act = func(person *pipeline.Person) { person.Acts[acts.Lying] = 1 }
	p.play(14*25, 0.1)
}

func kindsOf(events []*pb.Event) (kinds []string) {
	for _, e := range events {
		kinds = append(kinds, e.GetKind())
	}
	slices.Sort(kinds)
	return kinds
}

func TestAFallAndItsDownAreOneAlarmThatAnOperatorCloses(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{PublicURL: "https://watch.example"})
	p := r.attach("door").loaded(t)
	r.set(p, &pb.CameraSettings{DisplayName: "Front door"})
	p.fallAndStayDown()
	events := r.stored()
	if !slices.Equal(kindsOf(events), []string{"down", "fall"}) {
		t.Fatalf("got %v", events)
	}
	slices.SortFunc(events, func(a, b *pb.Event) int { return strings.Compare(a.Kind, b.Kind) })
	down, fall := events[0], events[1]
	if !fall.Alarm || down.Alarm || fall.Incident != fall.Id || down.Incident != fall.Id {
		t.Errorf("want one incident with one alarm: %v, %v", fall, down)
	}
	if down.Summary == "" || down.CameraName != "Front door" || !strings.Contains(down.Links.Page, "watch.example") {
		t.Errorf("a person cannot act on %v", down)
	}
	eventually(t, "the status and the metrics show it", func() bool {
		open := r.camera("door").GetStatus().GetOpenEvents()
		return slices.Contains(kindsOf(open), "down") && r.metric("skelwatch_camera_open_events") == float64(len(open))
	})

	must(r.CloseEvent(ctx, &pb.CloseEventRequest{Id: down.Id}))
	eventually(t, "it is closed, with no further frame", func() bool {
		got := must(r.GetEvent(ctx, &pb.GetEventRequest{Id: down.Id})).GetEvent()
		return got.Closed && got.Phase == pb.EventPhase_EVENT_PHASE_END
	})
	if got := r.metric("skelwatch_events_total"); got != 2 {
		t.Errorf("%v events are counted, want 2", got)
	}
}

func TestSettingsReachTheDetector(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings *pb.CameraSettings
		want     []string
	}{
		"defaults":     {&pb.CameraSettings{DisplayName: "only a name"}, []string{"unusual"}},
		"kind off":     {&pb.CameraSettings{Kinds: map[string]*pb.KindSettings{"unusual": {Off: true}}}, nil},
		"fixed level":  {&pb.CameraSettings{FixedLevel: 500}, nil},
		"ignored zone": {&pb.CameraSettings{Zones: []*pb.Zone{{Name: "all", Corners: wholeImage, Ignore: true}}}, nil},
		"crowd": {
			&pb.CameraSettings{FixedLevel: 500, Zones: []*pb.Zone{{Name: "all", Corners: wholeImage, CrowdLimit: 1}}},
			[]string{"crowd"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := start(t, Options{})
			p := r.attach("door").loaded(t)
			r.set(p, c.settings)
			p.incident()
			if got := kindsOf(r.stored()); !slices.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
			if ignored := slices.Contains(p.Ignored(), true); ignored != (name == "ignored zone") {
				t.Errorf("ignored people: %v", p.Ignored())
			}
		})
	}
}

func TestEventsAreListedByTheServersClock(t *testing.T) {
	t.Parallel()
	r, began := start(t, Options{}), time.Now()
	clocks := map[string]time.Time{"ahead": began.AddDate(1, 0, 0), "1970": time.Unix(1000, 0)}
	for _, name := range []string{"ahead", "1970"} {
		p := r.attach(name).loaded(t)
		p.clock = clocks[name]
		p.incident()
		p.leave(t)
		want := clocks[name].Sub(began).Seconds()
		// The frames came faster than real time, and the machine may be slow.
		if got := r.camera(name).GetStatus().GetClockSkewSeconds(); math.Abs(got-want) > 600 {
			t.Errorf("camera %s has a skew of %v seconds, want %v", name, got, want)
		}
	}
	request := &pb.ListEventsRequest{
		Since: timestamppb.New(began.Add(-time.Second)), Until: timestamppb.New(time.Now().Add(time.Second)),
	}
	events := must(r.ListEvents(t.Context(), request)).GetEvents()
	if len(events) != 2 || events[0].Camera != "1970" {
		t.Fatalf("want both, the later first: %v", events)
	}
	for _, e := range events {
		end := e.ServerEndTime.AsTime()
		if e.StartTime.AsTime().Sub(clocks[e.Camera]).Abs() > time.Minute || end.Before(began) || end.After(time.Now()) {
			t.Errorf("want the camera's time beside the server's: %v", e)
		}
	}
}

func TestAnEventEndsWhenFramesStop(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	p := r.attach("door").loaded(t)
	p.play(90, 0.1)
	p.play(40, 99)
	p.play(120, 0.1)
	eventually(t, "the event ends", func() bool {
		events := r.stored()
		return len(events) == 1 && events[0].Phase == pb.EventPhase_EVENT_PHASE_END && !events[0].Interrupted
	})
}

func TestADeletionTakesTheOpenEventAndItsSkeletons(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{Record: true})
	p := r.attach("door").loaded(t)
	p.play(90, 0.1)
	p.play(40, 99)
	if len(r.stored()) != 1 {
		t.Fatal("no event is open")
	}
	must(r.DeleteCamera(ctx, &pb.DeleteCameraRequest{Camera: "door"}))
	eventually(t, "the replica hears of it", func() bool { return r.forgotten.Load() == "door" })
	first := p.next
	p.play(50, 99)
	p.leave(t)

	events := r.stored()
	if len(events) != 1 {
		t.Fatalf("want only the event after the deletion: %v", events)
	}
	clip := must(r.GetEvent(ctx, &pb.GetEventRequest{Id: events[0].Id})).GetEvent().GetClip()
	if got := clip.GetFrames()[0].Number; got < first {
		t.Errorf("the clip has frame %d, from before the deletion at %d", got, first)
	}
	must(r.MarkEvent(ctx, &pb.MarkEventRequest{Id: events[0].Id, Mark: &pb.Mark{FalseAlarm: true}})) // Or it is left out.
	videos, _ := download(t, must(r.ExportRecordings(ctx, &pb.ExportRecordingsRequest{})).Recv)
	for _, video := range videos {
		for trajectory, err := range video.Trajectories() {
			if got := len(must(trajectory, err).Frames); got > 50 {
				t.Errorf("the recording has %d frames of one person, and 50 came after the deletion", got)
			}
		}
	}
}

func TestADeletedCameraThatSendsNoMoreFramesStaysDeleted(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{})
	p := r.attach("door").loaded(t)
	p.play(50, 0.1)
	eventually(t, "it has reported", func() bool { return r.camera("door").GetStatus() != nil })
	must(r.DeleteCamera(ctx, &pb.DeleteCameraRequest{Camera: "door"}))
	eventually(t, "the replica hears of it", func() bool { return r.forgotten.Load() == "door" })
	p.leave(t)
	learned := must(r.store.Learned(ctx, "door", defaultScorer().ID()))
	if info := r.camera("door"); info != nil || learned != nil {
		t.Errorf("it is back: %v, %v", info, learned)
	}
}

func TestOnlyTheSameSenderGetsWhatCameBeforeItReconnected(t *testing.T) {
	t.Parallel()
	for _, sameSender := range []bool{true, false} {
		r := start(t, Options{})
		p := r.attach("door").loaded(t)
		p.play(90, 0.1)
		p.play(40, 99)
		p.leave(t)

		p.events = nil
		first := p.next
		p.Resume(r.series.Connect("door"), sameSender)
		p.play(40, 99)
		r.outbox.Flush(t.Context())
		p.play(1, 99)
		earlier := slices.ContainsFunc(p.events, func(e *pb.Event) bool {
			return e.StartFrame < first || len(e.GetClip().GetFrames()) > 0 && e.Clip.Frames[0].Number < first
		})
		if len(p.events) == 0 || earlier != sameSender {
			t.Errorf("same sender %v: %d events, with earlier frames %v", sameSender, len(p.events), earlier)
		}
	}
}

// A reply is encoded after Observe has returned, and by then the camera may have gone to another stream.
func TestAnAnnouncedClipOutlastsItsStreamAndOtherCamerasEvents(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	door, yard := r.attach("door"), r.attach("yard")
	eventually(t, "an event is announced", func() bool {
		door.play(1, 99)
		r.outbox.Flush(t.Context())
		return len(door.events) > 0
	})
	announced := door.events[len(door.events)-1]
	want := proto.CloneOf(announced.GetClip())

	door.leave(t)
	door.Resume(r.series.Connect("door"), true)
	door.play(2, 0.1)
	yard.incident()
	r.outbox.Flush(t.Context())
	if len(want.GetFrames()) == 0 || !proto.Equal(announced.GetClip(), want) {
		t.Errorf("the announced clip of %d frames has changed", len(want.GetFrames()))
	}
}
