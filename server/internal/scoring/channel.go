package scoring

import (
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/access"
	"github.com/skelwatch/skelwatch/server/internal/memory"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
	"github.com/skelwatch/skelwatch/server/internal/web"
)

// channel is one camera on one call. A Stream call has one, and a StreamCameras call many.
type channel struct {
	*Service
	call *call
	// onClose is told why the channel has ended.
	onClose     func(cause error)
	lastMessage moment
	// sender does not change once the camera's id is claimed.
	sender string

	// mu guards the rest, and is held from a message to its reply. It is never held while waiting for the client.
	mu          sync.Mutex
	closed      error // why, once it is
	awaitSaved  func()
	description *pb.Camera
	opened      time.Time
	source      source
	live        bool // the camera's id is claimed; a replay's is not
	camera      *camera
	// resumed says that the camera came from an earlier channel, and no frame has been accepted since.
	// sameSender says that this is known to be that channel's sender again.
	resumed, sameSender bool

	feed     *web.Feed
	series   *metrics.Camera
	gauges   gauges
	problems problems

	frame pose.Frame
	// answered is the copy of the latest result that the reply points into. The camera itself
	// may have gone to another channel by the time that the reply is encoded.
	answered   pipeline.Result
	detections reply.Detections
	response   pb.StreamResponse
}

// accept checks a message, and gets the camera ready for its frame. It reports whether the camera is newly attached,
// and so is loading its stored state. An error ends the channel.
func (ch *channel) accept(request *pb.StreamRequest, now time.Time) (attached bool, err error) {
	if ch.closed != nil {
		return false, ch.closed
	}
	if ch.call.ending() {
		return false, context.Cause(ch.call.lifetime)
	}
	ch.lastMessage.set(now)
	switch {
	case ch.description == nil:
		if err := ch.open(request, now); err != nil {
			return false, err
		}
		attached = ch.live
	case request.GetCamera() != nil && !proto.Equal(request.Camera, ch.description):
		return false, ch.invalid("camera", errors.New("differs from the first message's: open a new stream to change it"))
	case request.GetCamera() == nil && request.GetFrame() == nil:
		return false, ch.invalid("frame", errors.New("is missing: send an empty one when nobody is in view"))
	}
	if ch.countsAfresh(request.Frame) {
		return true, ch.startAfresh()
	}
	return attached, nil
}

// countsAfresh reports whether the camera's program was restarted, and numbers its frames from the beginning.
func (ch *channel) countsAfresh(frame *pb.Frame) bool {
	numbered := frame != nil && frame.Number != nil
	return ch.resumed && !ch.sameSender && numbered && *frame.Number < ch.camera.nextNumber
}

// open takes the camera that the first message describes.
func (ch *channel) open(first *pb.StreamRequest, now time.Time) (err error) {
	if ch.source, err = ch.newSource(first.GetCamera(), first.GetScoreKind()); err != nil {
		return err
	}
	id, ctx := first.Camera.Id, ch.call.stream.Context()
	if id != "" && !access.Allows(ctx, id) {
		ch.metrics.Reject(metrics.PermissionDenied)
		return status.Errorf(codes.PermissionDenied, "this token has no rights on camera %q", id)
	}
	ch.description = first.Camera
	ch.sender = first.Sender
	ch.opened = now
	if first.Replay {
		return ch.startAfresh()
	}
	if id == "" {
		return ch.invalid("camera.id", errors.New("a live stream needs one; set replay for a recording"))
	}
	parked, err := ch.registry.claim(id, ch)
	if err != nil {
		ch.metrics.Reject(metrics.CameraInUse)
		ch.log.Warn("camera id in use", "camera", id)
		return err
	}
	ch.live = true
	ch.feed = ch.page.Open(id, ch.source.Resolution)
	ch.series = ch.metrics.Cameras.Connect(id)
	if parked != nil && parked.config == ch.source.config {
		ch.resume(parked)
	} else {
		parked.discard()
		if err := ch.startAfresh(); err != nil {
			return err
		}
	}
	ch.log.Info("stream opened",
		"camera", id, "resolution", ch.source.Resolution, "fps", first.Camera.Fps, "resumed", ch.resumed)
	return nil
}

// resume goes on with the tracks of a camera that has reconnected.
func (ch *channel) resume(parked *camera) {
	ch.camera = parked
	ch.resumed = !parked.lastFrame.IsZero()
	ch.sameSender = ch.sender != "" && ch.sender == parked.sender
	// A sender's name is no secret, so what the camera saw goes only to the token that sent it.
	parked.monitored.Resume(ch.series, ch.sameSender && ch.caller() == parked.caller)
}

func (ch *channel) caller() *access.Caller { return access.CallerFrom(ch.call.stream.Context()) }

// startAfresh gives the channel a camera without tracks. A live one gets its stored calibration.
func (ch *channel) startAfresh() (err error) {
	if ch.camera != nil {
		ch.camera.monitored.Detach()
		ch.camera.discard()
	}
	ch.camera = nil
	ch.resumed = false
	fresh := &camera{config: ch.source.config, memory: ch.budget.NewReservation()}
	if fresh.stream, err = ch.scorer().NewStream(fresh.config); err != nil {
		return ch.invalid("camera", err)
	}
	if !fresh.memory.Resize(cameraBytes, memory.NewCamera) {
		return ch.outOfMemory()
	}
	if ch.live {
		fresh.monitored = ch.monitor.Attach(fresh.stream, ch.series)
	}
	ch.camera = fresh
	return nil
}

// hasOpenEvents takes the lock. Such a channel is not closed for its silence,
// which may be that of a pipeline that has lost sight of somebody who lies on the floor.
func (ch *channel) hasOpenEvents() bool {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	return ch.live && ch.camera != nil && ch.camera.monitored.HasOpenEvents()
}

// close ends the channel and gives the camera up, unless that has been done. It takes the lock,
// and may be called from any goroutine.
func (ch *channel) close(cause error) {
	ch.mu.Lock()
	defer ch.mu.Unlock()
	if ch.closed != nil {
		return
	}
	ch.closed = cause
	defer ch.onClose(cause)
	ch.metrics.Tracks.Sub(float64(ch.gauges.tracks))
	camera := ch.camera
	ch.camera = nil
	if !ch.live {
		camera.discard()
		return
	}
	if camera != nil {
		camera.monitored.Detach()
		ch.awaitSaved = camera.monitored.Saving()
		camera.sender = ch.sender
		camera.caller = ch.caller()
	}
	ch.feed.Close()
	ch.metrics.Cameras.Disconnect(ch.series)
	if errors.Is(cause, errInternal) {
		camera.discard()
		camera = nil
	}
	if full := ch.registry.release(ch.description.Id, camera); full {
		ch.metrics.Reject(metrics.NotResumable)
	}
	ch.log.Info("stream closed", "camera", ch.description.Id, "cause", cause)
}
