package scoring

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/reply"
)

var errInternal = status.Error(codes.Internal, "scoring failed: the server's log has the cause")

// serve answers messages until the session ends, and returns why it did.
func (s *session) serve() error {
	var request skelwatchv1.StreamRequest
	for {
		if err := s.call.RecvMsg(&request); err != nil {
			return err
		}
		select {
		case s.replying <- struct{}{}:
		default:
			return context.Cause(s.lifetime)
		}
		if err := s.answer(&request); err != nil {
			return err
		}
	}
}

func (s *session) answer(request *skelwatchv1.StreamRequest) error {
	defer func() { <-s.replying }()
	first := s.description == nil
	response, err := s.accept(request)
	request.ResetVT()
	if err == nil && first {
		err = s.call.SendHeader(nil)
	}
	if err != nil || response == nil {
		return err
	}
	// The response is reused, which is safe because no stats handler of ours keeps messages.
	return s.call.SendMsg(response)
}

// accept returns the reply to a message, or nil if it has no frame.
func (s *session) accept(request *skelwatchv1.StreamRequest) (*skelwatchv1.StreamResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ending() {
		return nil, context.Cause(s.lifetime)
	}
	silence := time.Since(s.started)
	s.heard.Store(int64(silence))
	switch {
	case s.description == nil:
		if err := s.open(request); err != nil {
			return nil, err
		}
	case request.Camera != nil && !proto.Equal(request.Camera, s.description):
		return nil, s.invalid("camera", errors.New("differs from the first message's: open a new stream to change it"))
	case request.Camera == nil && request.Frame == nil:
		return nil, s.invalid("frame", errors.New("is missing: send an empty one when nobody is in view"))
	}
	if request.Frame == nil {
		return nil, nil
	}
	return s.score(request.Frame, request.Explain, s.started.Add(silence))
}

// score takes one frame through the pipeline.
func (s *session) score(message *skelwatchv1.Frame, explain bool, now time.Time) (*skelwatchv1.StreamResponse, error) {
	s.inHand <- struct{}{}
	defer func() { <-s.inHand }()
	err := s.prepare(message, now)
	if s.resumed && pose.ReasonOf(err) == pose.ReasonOutOfOrder && (s.sender == "" || s.sender != s.camera.sender) {
		// The camera's program was restarted, and counts from the beginning.
		if err := s.restart(); err != nil {
			return nil, err
		}
		err = s.prepare(message, now)
	}
	camera, frame := s.camera, &s.frame
	if err != nil {
		refusal, reason := reply.Refusal(err)
		s.metrics.Reject(reason)
		s.log.Debug("frame refused", "camera", s.description.Id, "frame", frame.Number, "cause", err)
		if message.Number == nil {
			camera.next = frame.Number + 1
		}
		return &skelwatchv1.StreamResponse{Frame: frame.Number, Model: camera.stream.Result().Model, Refusal: refusal}, nil
	}
	camera.next, camera.accepted, camera.sender, s.resumed = frame.Number+1, now, s.sender, false

	if !s.batcher.run(camera.stream, len(frame.Detections), s.streams.Load() == 1) {
		return nil, errInternal
	}

	result, response := camera.stream.Result(), &s.response
	response.Frame, response.WarmingUp, response.Model = frame.Number, result.WarmingUp, result.Model
	if explain {
		result.ExplainAll()
	}
	response.Score, response.Detections = reply.Score(result), s.detections.Fill(result.People)
	if s.holding {
		response.Events = camera.monitored.Observe(frame, result)
		s.feed.Observe(frame, result)
	}
	s.measure(result, now)
	return response, nil
}

// restart gives up the frame's place meanwhile, because starting afresh waits for the store.
func (s *session) restart() error {
	<-s.inHand
	defer func() { s.inHand <- struct{}{} }()
	return s.startAfresh()
}

// prepare decodes, validates and tracks a frame. An error refuses it.
func (s *session) prepare(message *skelwatchv1.Frame, now time.Time) error {
	camera := s.camera
	next := camera.next
	if s.resumed {
		// Frames without numbers must not hide from the tracker how long the camera was away.
		next += int64(now.Sub(camera.accepted).Seconds() * camera.stream.Config().FPS)
	}
	if err := s.source.decode(&s.frame, message, next); err != nil {
		return err
	}
	if s.holding {
		camera.stream.ChangeScorer(s.scorer())
	}
	return camera.stream.Prepare(&s.frame)
}
