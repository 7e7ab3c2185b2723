package scoring

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/metrics"
	"github.com/skelwatch/skelwatch/server/internal/reply"
	"github.com/skelwatch/skelwatch/server/internal/web"
)

// lastReplyTime is how long a stream that is ending waits for a client that does not read.
const lastReplyTime = 5 * time.Second

var errDraining = status.Error(codes.Unavailable, "the server is stopping: reconnect")

// session is one Stream call. Only the handler's return can interrupt a Recv, so the frames are
// served by a second goroutine, while the handler waits for a reason to end.
type session struct {
	*Service
	call skelwatchv1.ScoringService_StreamServer

	lifetime context.Context
	end      context.CancelCauseFunc
	started  time.Time
	heard    atomic.Int64 // the time from started to the last message
	idle     *time.Timer
	idleTime atomic.Int64
	replying chan struct{} // full from accepting a message until its reply is on its way
	released chan struct{} // closed once the camera is free for another session

	mu          sync.Mutex // guards all below; never held while waiting for the client
	description *skelwatchv1.Camera
	source      source
	sender      string
	holding     bool // the camera's id is claimed
	camera      *camera
	resumed     bool // the camera came from an earlier session, and no frame has been accepted since
	feed        *web.Feed
	series      *metrics.Camera
	gauges      gauges
	frame       pose.Frame
	detections  reply.Detections
	response    skelwatchv1.StreamResponse
}

// Stream scores one camera's frames until the client or the server ends the call.
func (s *Service) Stream(call skelwatchv1.ScoringService_StreamServer) error {
	defer s.streams.Add(-1)
	if s.streams.Add(1) > int64(s.settings.MaxStreams) {
		s.metrics.Reject(metrics.TooManyStreams)
		return reply.Exhausted("max-streams", s.settings.MaxStreams)
	}
	select {
	case <-s.draining:
		return errDraining
	default:
	}
	s.metrics.Streams.Inc()
	defer s.metrics.Streams.Dec()

	session := &session{
		Service: s, call: call, started: time.Now(), idle: time.NewTimer(s.settings.IdleTime),
		replying: make(chan struct{}, 1), released: make(chan struct{}),
	}
	session.idleTime.Store(int64(s.settings.IdleTime))
	session.lifetime, session.end = context.WithCancelCause(context.Background())
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				s.log.Error("stream failed", "panic", cause, "stack", string(debug.Stack()))
				session.end(errInternal)
			}
		}()
		session.end(session.serve())
	}()
	session.await()
	session.close()
	if err := context.Cause(session.lifetime); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// await returns when the session is ending.
func (s *session) await() {
	defer s.idle.Stop()
	for !s.ending() {
		select {
		case <-s.lifetime.Done():
		case <-s.draining:
			s.end(errDraining)
		case <-s.idle.C:
			limit := time.Duration(s.idleTime.Load())
			if left := limit - s.silence(); left > 0 {
				s.idle.Reset(left)
				continue
			}
			s.metrics.Reject(metrics.Idle)
			s.end(status.Errorf(codes.DeadlineExceeded, "nothing was sent, or no reply was read, for %v (--idle-time)", limit))
		}
	}
}

func (s *session) ending() bool { return s.lifetime.Err() != nil }

func (s *session) silence() time.Duration {
	return time.Since(s.started) - time.Duration(s.heard.Load())
}

// open takes the camera that the first message describes.
func (s *session) open(first *skelwatchv1.StreamRequest) (err error) {
	if s.source, err = s.Service.source(first.Camera, first.ScoreKind); err != nil {
		return err
	}
	id := first.Camera.Id
	s.description, s.sender = first.Camera, first.Sender
	s.idleTime.Store(int64(s.settings.of(id).IdleTime))
	s.idle.Reset(s.settings.of(id).IdleTime)
	if first.Replay {
		return s.startAfresh()
	}
	if id == "" {
		return s.invalid("camera.id", errors.New("a live stream needs one; set replay for a recording"))
	}
	left, err := s.cameras.claim(id, s)
	if err != nil {
		s.metrics.Reject(metrics.CameraInUse)
		s.log.Warn("camera id in use", "camera", id)
		return err
	}
	s.holding = true
	if left != nil && left.config == s.source.config {
		s.camera, s.resumed = left, !left.accepted.IsZero()
		left.monitored.Resume(s.call.Context())
	} else if err := s.startAfresh(); err != nil {
		return err
	}
	s.feed, s.series = s.page.Open(id, s.source.Resolution), s.metrics.Cameras.Connect(id)
	s.log.Info("stream opened", "camera", id, "resolution", s.source.Resolution, "fps", first.Camera.Fps, "resumed", s.resumed)
	return nil
}

// startAfresh gives the session a camera without tracks. A live one has its stored calibration.
func (s *session) startAfresh() (err error) {
	if s.camera != nil {
		s.camera.monitored.Detach(s.call.Context())
	}
	fresh := &camera{config: s.source.config}
	s.camera, s.resumed = nil, false
	if fresh.stream, err = s.scorer().NewStream(fresh.config); err != nil {
		return s.invalid("camera", err)
	}
	if s.holding {
		fresh.monitored = s.monitor.Attach(s.call.Context(), fresh.stream)
	}
	s.camera = fresh
	return nil
}

// close gives the camera up, and lets the last reply go out.
func (s *session) close() {
	s.mu.Lock()
	s.metrics.Tracks.Sub(float64(s.gauges.tracks))
	if s.series != nil {
		s.feed.Close()
		s.metrics.Cameras.Disconnect(s.series)
	}
	if s.holding {
		cause := context.Cause(s.lifetime)
		if s.camera != nil {
			s.camera.monitored.Detach(context.WithoutCancel(s.call.Context()))
		}
		if errors.Is(cause, errInternal) {
			s.camera = nil
		}
		if full := s.cameras.release(s.description.Id, s.camera); full {
			s.metrics.Reject(metrics.NotResumable)
		}
		s.log.Info("stream closed", "camera", s.description.Id, "cause", cause)
	}
	s.mu.Unlock()
	close(s.released)

	select {
	case s.replying <- struct{}{}:
	case <-s.call.Context().Done():
	case <-time.After(lastReplyTime):
	}
}
