package delivery

import (
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/server/internal/access"
)

// sendTimeout bounds one attempt at delivery.
const sendTimeout = 10 * time.Second

// destination is somewhere that events go. It is safe for concurrent use.
type destination interface {
	// Send makes one attempt. Once the receiver has accepted the event, it returns the receiver's answer in words.
	// Any error but a *rejection means that the receiver could not be reached.
	Send(ctx context.Context, event *pb.Event, current state) (answer string, err error)
	// Close drops its connections. The next Send makes new ones.
	Close()
}

// mirror is a destination that shows what is going on now, and so has to be kept up to date between events.
type mirror interface {
	// Refresh bounds each of its own requests by sendTimeout.
	Refresh(ctx context.Context, current state) error
}

// state is the part of the store that mirrors read.
type state interface {
	Event(ctx context.Context, id string) (*pb.Event, error)
	OpenEvents(ctx context.Context) ([]*pb.Event, error)
	OpenOutages(ctx context.Context) ([]*pb.Event, error)
	Cameras(ctx context.Context) ([]*pb.CameraInfo, error)
}

// rejection is a receiver's answer that it has not taken a message.
type rejection struct {
	answer string
	// permanent means that the message itself is at fault, so that repeating it is of no use.
	permanent bool
	// retryAfter is how long the receiver asks to be left alone, or 0.
	retryAfter time.Duration
}

func (r *rejection) Error() string { return r.answer }

// route is a destination with the choice of what it gets.
type route struct {
	destination destination
	filter      filter
}

// filter chooses among the revisions of events. The zero value takes all.
type filter struct {
	// Empty lists do not narrow the choice.
	kinds, cameras []string
	phases         []pb.EventPhase
	// oncePerIncident leaves out the events that tell nothing new of an incident.
	oncePerIncident bool
	// holdUnusual has an "unusual" alarm wait a moment, and drops it if a graver one of its incident comes meanwhile.
	holdUnusual bool
	// noOutages leaves out the cameras' outages, which only cameras narrows otherwise.
	noOutages bool
}

func (f filter) takes(event *pb.Event) bool {
	if isOutage(event) {
		return !f.noOutages && f.takesCamera(event.GetCamera())
	}
	if !f.takesKind(event.GetKind()) || !f.takesCamera(event.GetCamera()) || !f.takesPhase(event.GetPhase()) {
		return false
	}
	return !f.oncePerIncident || f.isNews(event)
}

// isNews reports whether an event makes its incident graver, or is the first of it that the destination takes.
func (f filter) isNews(e *pb.Event) bool {
	// Whoever was told of a fall must also hear that the person has not got up, and again if that was interrupted.
	if e.GetKind() == string(event.Down) {
		return true
	}
	return e.GetAlarm() || !slices.ContainsFunc(e.GetEarlierKinds(), f.takesKind)
}

func (f filter) takesKind(kind string) bool {
	return len(f.kinds) == 0 || slices.Contains(f.kinds, kind)
}

func (f filter) takesCamera(camera string) bool {
	return len(f.cameras) == 0 || access.MatchCamera(f.cameras, camera)
}

func (f filter) takesPhase(phase pb.EventPhase) bool {
	return len(f.phases) == 0 || slices.Contains(f.phases, phase)
}

func isStart(event *pb.Event) bool { return event.GetPhase() == pb.EventPhase_EVENT_PHASE_START }

// cameraName is what people call an event's camera.
func cameraName(event *pb.Event) string {
	if strings.TrimSpace(event.GetCameraName()) != "" {
		return event.GetCameraName()
	}
	return event.GetCamera()
}

// encodeEvent writes zeros too, so that a receiver finds track 0 and frame 0 like any others.
var encodeEvent = protojson.MarshalOptions{EmitDefaultValues: true}.Marshal
