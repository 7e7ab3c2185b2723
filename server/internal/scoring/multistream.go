package scoring

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
)

// multiStream answers a StreamCameras call. It never waits for the store, since one camera would hold up the others.
type multiStream struct {
	*call
	message  pb.StreamCamerasRequest
	response pb.StreamCamerasResponse

	// mu guards the rest, and is held from a message to its reply.
	mu       sync.Mutex
	channels map[uint32]*multiChannel
	messages int64
	// pending are the channels whose prepared frames wait for the model. Their locks are held.
	pending       []*multiChannel
	pendingPeople int
	batch         []*pipeline.Stream
	lastIdleCheck time.Time
}

// multiChannel is a channel, and what its latest request asked for.
type multiChannel struct {
	channel
	// ended can be read without the channel's lock.
	ended     atomic.Bool
	inMessage int64
	entry     *pb.ChannelResponse
	explain   bool
}

// StreamCameras scores many cameras' frames until the client or the server ends the call.
func (s *Service) StreamCameras(stream pb.ScoringService_StreamCamerasServer) error {
	call := s.newCall(stream)
	return call.run(&multiStream{call: call, channels: map[uint32]*multiChannel{}})
}

func (s *multiStream) request() any { return &s.message }

func (s *multiStream) answer() error {
	err := s.score()
	s.message.ResetVT()
	if err != nil {
		return err
	}
	return s.stream.SendMsg(&s.response)
}

func (s *multiStream) score() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.unlockPending() // Only a failure leaves any.
	if s.ending() {
		return context.Cause(s.lifetime)
	}
	now := time.Now()
	s.lastMessage.set(now)
	s.messages++
	s.closeIdleChannels(now)
	for i, entry := range s.resetEntries() {
		if err := s.take(s.message.Channels[i], entry, now); err != nil {
			return err
		}
	}
	return s.runPending(now)
}

// resetEntries gives the response one empty entry for each of the request's, in memory that is reused.
func (s *multiStream) resetEntries() []*pb.ChannelResponse {
	requests := s.message.Channels
	entries := slices.Grow(s.response.Channels[:0], len(requests))[:len(requests)]
	for i, request := range requests {
		if entries[i] == nil {
			entries[i] = new(pb.ChannelResponse)
		}
		entries[i].Reset()
		entries[i].Channel = request.Channel
	}
	s.response.Channels = entries
	return entries
}

// take answers one request, or leaves its frame pending. An error ends the whole call.
func (s *multiStream) take(request *pb.ChannelRequest, entry *pb.ChannelResponse, now time.Time) error {
	ch := s.channels[request.Channel]
	repeated := ch != nil && ch.inMessage == s.messages
	describes := request.GetRequest().GetCamera() != nil
	overflows := s.pendingPeople+len(request.GetRequest().GetFrame().GetDetections()) > fullBatch
	// Opening a camera may close another channel, which needs that channel's lock.
	if repeated || describes || overflows {
		if err := s.runPending(now); err != nil {
			return err
		}
	}
	if repeated && ch.entry.Response != nil {
		ch.entry.Response = proto.CloneOf(ch.entry.Response) // The next frame reuses its memory.
	}
	if ch == nil && request.Close && request.Request == nil {
		return nil
	}
	if ch == nil || describes && ch.ended.Load() {
		var err error
		if ch, err = s.addChannel(request.Channel); err != nil {
			entry.Error = channelError(err)
			return nil
		}
	}
	ch.inMessage = s.messages
	ch.entry = entry
	if request.Request != nil || !request.Close {
		if err := s.prepare(ch, request.Request, now); err != nil {
			entry.Error = channelError(err)
			ch.close(err)
		}
	}
	if !request.Close {
		return nil
	}
	err := s.runPending(now)
	ch.close(io.EOF)
	delete(s.channels, request.Channel)
	return err
}

func (s *multiStream) addChannel(number uint32) (*multiChannel, error) {
	// A channel that has ended is remembered for the requests that are on their way, but not without limit.
	if len(s.channels) >= s.settings.MaxStreams {
		maps.DeleteFunc(s.channels, func(_ uint32, ch *multiChannel) bool { return ch.ended.Load() })
	}
	if err := s.addStream(); err != nil {
		return nil, err
	}
	ch := &multiChannel{channel: channel{Service: s.Service, call: s.call}}
	ch.onClose = func(error) {
		ch.ended.Store(true)
		s.removeStream()
	}
	s.channels[number] = ch
	return ch, nil
}

// prepare leaves the channel locked and pending if the request has a frame for the model.
func (s *multiStream) prepare(ch *multiChannel, request *pb.StreamRequest, now time.Time) error {
	ch.mu.Lock()
	pending := false
	defer func() {
		if !pending {
			ch.mu.Unlock()
		}
	}()
	if _, err := ch.accept(request, now); err != nil {
		return err
	}
	if ch.source.idleTime > time.Duration(s.idleTime.Load()) {
		s.setIdleTime(ch.source.idleTime)
	}
	if request.Frame == nil {
		return nil
	}
	if refusal := ch.prepare(request.Frame, now); refusal != nil {
		ch.entry.Response = refusal
		return nil
	}
	pending = true
	ch.explain = request.Explain
	s.pending = append(s.pending, ch)
	s.pendingPeople += len(ch.frame.Detections)
	return nil
}

// runPending takes the pending frames through the model together, and fills in their replies.
func (s *multiStream) runPending(now time.Time) error {
	if len(s.pending) == 0 {
		return nil
	}
	s.batch = s.batch[:0]
	for _, ch := range s.pending {
		s.batch = append(s.batch, ch.camera.stream)
	}
	if !s.batcher.run(s.pendingPeople, false, s.batch...) {
		return errInternal
	}
	for _, ch := range s.pending {
		ch.entry.Response = ch.finish(ch.explain, now)
	}
	s.unlockPending()
	return nil
}

func (s *multiStream) unlockPending() {
	for _, ch := range s.pending {
		ch.mu.Unlock()
	}
	s.pending = s.pending[:0]
	s.pendingPeople = 0
}

func (s *multiStream) closeIdleChannels(now time.Time) {
	if now.Sub(s.lastIdleCheck) < time.Second {
		return
	}
	s.lastIdleCheck = now
	for _, ch := range s.channels {
		if !ch.ended.Load() && ch.lastMessage.since() > ch.source.idleTime && !ch.hasOpenEvents() {
			ch.close(s.idle(ch.source.idleTime))
		}
	}
}

func (s *multiStream) hasOpenEvents() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, ch := range s.channels {
		if ch.hasOpenEvents() {
			return true
		}
	}
	return false
}

func (s *multiStream) closeChannels(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, ch := range s.channels {
		ch.close(cause)
	}
}

func channelError(err error) *pb.ChannelError {
	cause := status.Convert(err)
	return &pb.ChannelError{Code: int32(cause.Code()), Message: cause.Message()}
}
