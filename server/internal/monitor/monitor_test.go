package monitor

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/fieldmaskpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/learn/classify/classifytest"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/model"
)

func TestAnEventIsAnnouncedWatchedListedAndReplayed(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{})
	watch := must(r.WatchEvents(ctx, &pb.WatchEventsRequest{}))
	must(watch.Recv())
	p := r.attach("door")
	p.incident()
	eventually(t, "the stream announces the end", func() bool {
		p.play(1, 0.1)
		return len(p.events) > 0 && p.events[len(p.events)-1].GetPhase() == pb.EventPhase_EVENT_PHASE_END
	})
	started := must(watch.Recv())
	if e := started.GetEvent(); e.GetPhase() != pb.EventPhase_EVENT_PHASE_START || e.GetId() != p.events[0].GetId() {
		t.Errorf("watched %v, announced %s", e, p.events[0].GetId())
	}
	resumed := must(r.WatchEvents(ctx, &pb.WatchEventsRequest{Cursor: started.GetCursor()}))
	must(resumed.Recv())
	for _, announced := range p.events[1:] {
		if e := must(resumed.Recv()).GetEvent(); e.GetRevision() != announced.GetRevision() {
			t.Errorf("a watch that resumes after the start gets revision %d, want %d", e.Revision, announced.Revision)
		}
	}
	r.stopServing()
	if _, err := resumed.Recv(); status.Code(err) != codes.Unavailable {
		t.Errorf("a watch ends with %v when the server stops", err)
	}

	listed := must(r.ListEvents(ctx, &pb.ListEventsRequest{Camera: "door"})).GetEvents()
	// The averaged score takes a few frames to reach the level.
	if len(listed) != 1 || listed[0].StartFrame < 90 || listed[0].StartFrame > 95 || listed[0].EndFrame < 114 ||
		len(listed[0].GetExplanation().GetFactors()) == 0 {
		t.Fatalf("listed %v", listed)
	}
	event := must(r.GetEvent(ctx, &pb.GetEventRequest{Id: listed[0].GetId()})).GetEvent()
	first := event.GetClip().GetFrames()[0]
	if first.GetNumber() > 90-75 {
		t.Errorf("the clip begins at frame %d, want 3 seconds or more before frame 90", first.GetNumber())
	}
	got, want := wire.Skeleton(first.GetPeople()[0].GetJoints()), p.scene.Frame(first.GetNumber()).Detections[0].Skeleton
	for j := range want {
		// A clip keeps 8,192 positions along the image's 856 pixels.
		if got[j].Present() != want[j].Present() || want[j].Present() && math.Abs(float64(got[j].X-want[j].X)) > 0.11 {
			t.Errorf("joint %d is replayed at %v, and was at %v", j, got[j], want[j])
		}
	}
}

func TestAnEventCarriesItsClass(t *testing.T) {
	t.Parallel()
	r := start(t, Options{})
	p := r.attachTo(must(pipeline.New(must(model.Load(classifytest.Checkpoint(t))))), "door")
	p.scene = scene.New(scene.Config{
		Seed: 1, Walkers: 2, Actors: []scene.Actor{{Act: scene.Flail, From: 2 * time.Second}},
	})
	p.incident()
	r.outbox.Flush(t.Context())
	got := must(r.ListEvents(t.Context(), &pb.ListEventsRequest{})).GetEvents()[0].GetClassification()
	if got.GetLabel() != "Flailing" {
		t.Errorf("somebody who flails is classified as %v", got)
	}
}

func TestACalibrationSurvivesARestartAndCanBeFrozenAndReset(t *testing.T) {
	t.Parallel()
	ctx, options := t.Context(), Options{Store: store.Options{Dir: t.TempDir()}}
	r := start(t, options)
	p := r.attach("door").loaded(t)
	p.play(500, 0.1)
	observed := func() time.Duration { return p.stream.Calibration().Status().Observed }
	before := observed()
	must(r.UpdateCamera(ctx, &pb.UpdateCameraRequest{Camera: "door", Settings: &pb.CameraSettings{Frozen: true}}))
	r.shutDown()

	r = start(t, options)
	if s := r.camera("door").GetStatus(); before == 0 || s.GetObservedSeconds() != before.Seconds() || s.GetStreaming() {
		t.Errorf("after %v of learning and a restart, the status is %v", before, s)
	}
	p = r.attach("door").loaded(t)
	if p.play(100, 0.1); observed() != before {
		t.Errorf("restored and frozen, it has learned from %v, want %v", observed(), before)
	}
	eventually(t, "a batch call gets the calibration", func() bool {
		return r.Calibration(ctx, "door", defaultScorer()) != nil
	})

	must(r.ResetCamera(ctx, &pb.ResetCameraRequest{Camera: "door"}))
	eventually(t, "the live camera is reset", func() bool { return observed() == 0 })
	if p.play(50, 0.1); observed() == 0 {
		t.Error("a reset camera does not learn")
	}

	p.leave(t)
	must(r.ResetCamera(ctx, &pb.ResetCameraRequest{Camera: "door"}))
	if p = r.attach("door").loaded(t); observed() != 0 {
		t.Errorf("reset while away, it comes back with %v", observed())
	}
}

func TestAParkedCameraDoesNotUndoADeletion(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{})
	p := r.attach("door").loaded(t)
	p.incident()
	p.leave(t)
	must(r.DeleteCamera(ctx, &pb.DeleteCameraRequest{Camera: "door"}))
	if cameras := must(r.ListCameras(ctx, &pb.ListCamerasRequest{})).GetCameras(); len(cameras) != 0 {
		t.Errorf("cameras after the deletion: %v", cameras)
	}
	p.Resume(r.series.Connect("door"), true)
	eventually(t, "it has forgotten", func() bool { return p.stream.Calibration().Status().Observed == 0 })
}

func TestAMuteReachesALiveCamera(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{})
	p := r.attach("door").loaded(t)
	for want, until := range []*timestamppb.Timestamp{timestamppb.New(time.Now().Add(time.Hour)), nil} {
		must(r.UpdateCamera(ctx, &pb.UpdateCameraRequest{
			Camera: "door", Settings: &pb.CameraSettings{MuteUntil: until}, UpdateMask: &fieldmaskpb.FieldMask{
				Paths: []string{"mute_until"},
			},
		}))
		eventually(t, "the change arrives", p.has(func(c *Camera) bool {
			return (c.settings.GetMuteUntil() == nil) == (until == nil)
		}))
		if p.incident(); r.metric("skelwatch_events_total") != float64(want) {
			t.Errorf("muted until %v: %v events, want %d", until, r.metric("skelwatch_events_total"), want)
		}
	}
}

func TestBadRequestsNameTheirFault(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{})
	update := func(camera string, settings *pb.CameraSettings, mask ...string) error {
		_, err := r.UpdateCamera(ctx, &pb.UpdateCameraRequest{
			Camera: camera, Settings: settings, UpdateMask: &fieldmaskpb.FieldMask{Paths: mask},
		})
		return err
	}
	const invalid, notFound = "InvalidArgument desc = ", "NotFound desc = "
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		invalid + "camera":                         update("", nil),
		invalid + "settings.false_alarms_per_hour": update("a", &pb.CameraSettings{FalseAlarmsPerHour: math.NaN()}),
		invalid + "settings.ignore_zones[0]":       update("a", &pb.CameraSettings{IgnoreZones: []*pb.Zone{{}}}),
		invalid + "settings.schedule": update("a", &pb.CameraSettings{
			Schedule: &pb.Schedule{Periods: []string{"nights"}},
		}),
		invalid + "update_mask": update("a", nil, "reset_time"),
		invalid + "page_token":  second(r.ListEvents(ctx, &pb.ListEventsRequest{PageToken: ">"})),
		invalid + "cursor": second(must(r.WatchEvents(ctx,
			&pb.WatchEventsRequest{Cursor: "x"})).Recv()),
		notFound + "there is no event":  second(r.GetEvent(ctx, &pb.GetEventRequest{Id: "*"})),
		notFound + "there is no camera": second(r.ResetCamera(ctx, &pb.ResetCameraRequest{Camera: "a"})),
		notFound + "no recorded people": second(must(r.ExportRecordings(ctx,
			&pb.ExportRecordingsRequest{})).Recv()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCamerasArePaged(t *testing.T) {
	t.Parallel()
	ctx, r := t.Context(), start(t, Options{})
	for _, camera := range []string{"c", "a", "b"} {
		must(r.UpdateCamera(ctx, &pb.UpdateCameraRequest{Camera: camera}))
	}
	first := must(r.ListCameras(ctx, &pb.ListCamerasRequest{PageSize: 2}))
	second := must(r.ListCameras(ctx, &pb.ListCamerasRequest{PageSize: 2, PageToken: first.GetNextPageToken()}))
	var ids []string
	for _, camera := range slices.Concat(first.GetCameras(), second.GetCameras()) {
		ids = append(ids, camera.GetId())
	}
	if !slices.Equal(ids, []string{"a", "b", "c"}) || second.GetNextPageToken() != "" {
		t.Errorf("pages hold %v, and then the token %q", ids, second.GetNextPageToken())
	}
}
