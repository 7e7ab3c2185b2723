package scoring

import (
	"time"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// singleStream answers a Stream call.
type singleStream struct {
	*call
	channel channel
	message pb.StreamRequest
}

// Stream scores one camera's frames until the client or the server ends the call.
func (s *Service) Stream(stream pb.ScoringService_StreamServer) error {
	call := s.newCall(stream)
	return call.run(&singleStream{call: call, channel: channel{Service: s, call: call, onClose: call.end}})
}

func (s *singleStream) request() any { return &s.message }

func (s *singleStream) answer() error {
	first := s.channel.description == nil
	response, err := s.score(first)
	s.message.ResetVT()
	if err == nil && first {
		err = s.stream.SendHeader(nil)
	}
	if err != nil || response == nil {
		return err
	}
	// The response is reused, which is safe because no stats handler of ours keeps messages.
	return s.stream.SendMsg(response)
}

// score takes the message's frame through the pipeline. It returns nil if there is no frame.
func (s *singleStream) score(first bool) (*pb.StreamResponse, error) {
	ch, request := &s.channel, &s.message
	ch.mu.Lock()
	defer ch.mu.Unlock()
	now := time.Now()
	s.lastMessage.set(now)
	attached, err := ch.accept(request, now)
	if err != nil {
		return nil, err
	}
	if first {
		s.setIdleTime(ch.source.idleTime)
	}
	if attached {
		ch.camera.monitored.AwaitLoaded(s.stream.Context())
	}
	if request.Frame == nil {
		return nil, nil
	}

	s.inFlight <- struct{}{}
	defer func() { <-s.inFlight }()
	if refusal := ch.prepare(request.Frame, now); refusal != nil {
		return refusal, nil
	}
	othersMayJoin := s.streams.Load() > 1
	if !s.batcher.run(len(ch.frame.Detections), othersMayJoin, ch.camera.stream) {
		return nil, errInternal
	}
	return ch.finish(request.Explain, now), nil
}

func (s *singleStream) hasOpenEvents() bool { return s.channel.hasOpenEvents() }

// closeChannels waits for the save, so that a sender who has seen its stream end may go to another replica.
func (s *singleStream) closeChannels(cause error) {
	s.channel.close(cause)
	if s.channel.awaitSaved != nil {
		s.channel.awaitSaved()
	}
}
