package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/internal/state/store"
	"github.com/skelwatch/skelwatch/server/internal/links"
	"github.com/skelwatch/skelwatch/server/internal/records"
)

const (
	// defaultOutageAfter is the wait of the Prometheus alerts for the same faults.
	defaultOutageAfter = 2 * time.Minute
	// The wait for a recovery and the time between checks are these fractions of the wait for an outage.
	recoveryDivisor = 4
	checkDivisor    = 8
	// outageLease has a character that no destination's name has.
	outageLease = "outages:"
)

// outageWatcher starts an outage for each camera that stays unable to do its job, and ends it once the camera stays
// able to. It reads the cameras' stored statuses, so it also finds those whose replica has died.
type outageWatcher struct {
	store     *store.Store
	publicURL string
	after     time.Duration
	// changes has the cameras whose health differs from what the destinations were last told.
	changes map[string]healthChange
}

// healthChange says since when a camera has been failing, or since when it has not.
type healthChange struct {
	failing bool
	since   time.Time
}

// run watches whenever this replica is the one to do so, until ctx ends.
func (w *outageWatcher) run(ctx context.Context) {
	for ctx.Err() == nil {
		// It ends only with ctx or with the lease.
		_ = w.store.Lead(ctx, outageLease, func(ctx context.Context) error {
			// Every wait starts anew, which gives the cameras time to come back after a restart.
			w.changes = nil
			for sleep(ctx, w.after/checkDivisor) {
				// The store's health says why it does not answer.
				_ = w.check(ctx, time.Now())
			}
			return ctx.Err()
		})
	}
}

func (w *outageWatcher) check(ctx context.Context, now time.Time) error {
	// No status is reported while the store fails, so the waits survive only a check that succeeds.
	earlier := w.changes
	w.changes = nil
	cameras, camerasErr := w.store.Cameras(ctx)
	inOutage, outagesErr := w.store.CamerasInOutage(ctx)
	if err := errors.Join(camerasErr, outagesErr, w.store.Health()); err != nil {
		return err
	}
	changes := map[string]healthChange{}
	for _, camera := range cameras {
		records.BringUpToDate(camera)
		id, cause := camera.GetId(), outageCause(camera.GetStatus())
		failing := cause != ""
		// A camera that is muted, off its schedule or yet to send its first frame has no job to do.
		if failing == inOutage[id] || failing && !camera.GetStatus().GetArmed() {
			continue
		}
		change, known := earlier[id]
		if !known || change.failing != failing {
			change = healthChange{failing, now}
		}
		changes[id] = change
		var err error
		switch lasted := now.Sub(change.since); {
		case failing && lasted >= w.after:
			err = w.store.StartOutage(ctx, w.startMessage(camera, cause, change.since))
		case !failing && lasted >= w.after/recoveryDivisor:
			err = w.store.EndOutage(ctx, endMessage(camera, change.since))
		}
		if err != nil {
			return err
		}
	}
	w.changes = changes
	return nil
}

// outageCause says why a camera cannot do its job. It is empty if the camera can.
func outageCause(status *pb.CameraStatus) string {
	if !status.GetStreaming() {
		return "it sends no frames"
	}
	for _, problem := range status.GetProblems() {
		// A camera whose frames are refused counts as streaming, though it is as good as silent.
		if problem.GetSeverity() == intake.Unusable.String() || problem.GetCode() == string(intake.FramesRefused) {
			return fmt.Sprintf("%s. What to do: %s", problem.GetCause(), problem.GetRemedy())
		}
	}
	return ""
}

func (w *outageWatcher) startMessage(camera *pb.CameraInfo, cause string, since time.Time) *pb.Event {
	began := timestamppb.New(since)
	if !camera.GetStatus().GetStreaming() {
		began = camera.GetStatus().GetLastFrameTime()
	}
	id := store.NewID(began.AsTime())
	start := &pb.Event{
		Id: id, Incident: id, Revision: 1, Phase: pb.EventPhase_EVENT_PHASE_START, Kind: store.OutageKind, Alarm: true,
		Camera: camera.GetId(), CameraName: camera.GetSettings().GetDisplayName(),
		Summary:   "The camera is not watching: " + cause + ".",
		StartTime: began, PeakTime: began, EndTime: began, ServerStartTime: began, ServerEndTime: began,
		// The first release's receivers were promised one in every message.
		Explanation: &pb.Explanation{},
	}
	start.Links = &pb.EventLinks{
		Page:    links.CameraPage(w.publicURL, camera.GetId()),
		Footage: links.For(w.publicURL, camera.GetSettings().GetFootageUrl(), start).GetFootage(),
	}
	return start
}

func endMessage(camera *pb.CameraInfo, since time.Time) *pb.Event {
	return &pb.Event{
		Camera: camera.GetId(), CameraName: camera.GetSettings().GetDisplayName(),
		Summary: "The camera is watching again.", EndTime: timestamppb.New(since), ServerEndTime: timestamppb.New(since),
	}
}

func isOutage(message *pb.Event) bool { return message.GetKind() == store.OutageKind }
