package client

import (
	"cmp"
	"crypto/rand"

	"google.golang.org/protobuf/proto"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
)

// sender is what a camera keeps from one connection to the next.
type sender struct {
	// first opens the camera's stream.
	first      *skelwatchv1.StreamRequest
	nextNumber int64
	problems   problemLog
}

func (c *Client) newSender(first *skelwatchv1.StreamRequest) sender {
	first = proto.CloneOf(first)
	first.Frame = nil
	first.Sender = cmp.Or(first.Sender, rand.Text())
	return sender{first: first, problems: problemLog{logger: c.logger, camera: first.Camera.GetId()}}
}

// numbered returns the frame with a number. The server could count, but another replica would start from 0 again.
func (s *sender) numbered(frame *skelwatchv1.Frame) *skelwatchv1.Frame {
	if frame.Number == nil {
		frame = &skelwatchv1.Frame{Number: new(s.nextNumber), Time: frame.Time, Detections: frame.Detections}
	}
	s.nextNumber = *frame.Number + 1
	return frame
}

// firstRequest opens the camera's stream and carries a frame too.
func (s *sender) firstRequest(frame *skelwatchv1.Frame) *skelwatchv1.StreamRequest {
	request := proto.CloneOf(s.first)
	request.Frame = frame
	return request
}

func (s *sender) request(frame *skelwatchv1.Frame) *skelwatchv1.StreamRequest {
	return &skelwatchv1.StreamRequest{Frame: frame, Explain: s.first.Explain}
}
