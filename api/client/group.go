package client

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
)

// Group sends the frames of many cameras in one message, for a pipeline that has them at once.
// It reconnects and logs as a Stream does. It is for one goroutine.
type Group struct {
	client     *Client
	ctx        context.Context
	cameras    []groupCamera // by channel
	call       skelwatchv1.ScoringService_StreamCamerasClient
	deadline   *replyDeadline
	answered   bool // at least one reply has come
	replay     bool // some camera is a replay
	reconnects int
}

type groupCamera struct {
	sender
	open bool // the present call knows the camera
}

// ChannelFrame is one frame of the camera for which Group.Add returned Channel.
type ChannelFrame struct {
	Channel int
	Frame   *skelwatchv1.Frame
}

// NewGroup returns a group with no cameras, which lasts until ctx ends or it is closed. The first Score connects.
func (c *Client) NewGroup(ctx context.Context) *Group {
	return &Group{client: c, ctx: ctx}
}

// Add takes a camera as OpenStream does, and returns its channel. Channels count from 0.
func (g *Group) Add(first *skelwatchv1.StreamRequest) int {
	g.cameras = append(g.cameras, groupCamera{sender: g.client.newSender(first)})
	g.replay = g.replay || first.Replay
	return len(g.cameras) - 1
}

// Score sends frames and returns their replies, in the same order. A reply has an Error when the server has not
// accepted its camera. That disturbs no other camera, and the camera's next frame tries again.
// The first Score tries only once, and a group with a Replay never reconnects.
func (g *Group) Score(frames []ChannelFrame) ([]*skelwatchv1.ChannelResponse, error) {
	numbered := make([]ChannelFrame, len(frames))
	for i, frame := range frames {
		if frame.Channel < 0 || frame.Channel >= len(g.cameras) {
			return nil, fmt.Errorf("frame %d is for channel %d, which Add has not returned", i, frame.Channel)
		}
		numbered[i] = ChannelFrame{frame.Channel, g.cameras[frame.Channel].numbered(frame.Frame)}
	}
	exchange := func() ([]*skelwatchv1.ChannelResponse, error) { return g.exchange(numbered) }
	replies, err := exchange()
	if interrupted(err) && g.answered && !g.replay {
		replies, err = reconnect(g.ctx, g.client, err, exchange)
	}
	if err != nil {
		return nil, err
	}
	g.answered = true
	for i, reply := range replies {
		g.cameras[frames[i].Channel].observe(reply)
	}
	return replies, nil
}

// Close ends the call, and waits until the server has freed the cameras' ids.
func (g *Group) Close() {
	if g.call == nil {
		return
	}
	g.deadline.restart()
	_ = g.call.CloseSend() // it never fails
	_, err := g.call.Recv()
	_ = g.endCall(err)
}

// Reconnects is how often the call has been opened again.
func (g *Group) Reconnects() int { return g.reconnects }

func (g *Group) exchange(frames []ChannelFrame) ([]*skelwatchv1.ChannelResponse, error) {
	reopening := g.call == nil && g.answered
	if g.call == nil {
		g.deadline = newReplyDeadline(g.ctx, g.client.replyTimeout)
		var err error
		g.call, err = g.client.StreamCameras(g.deadline.ctx, grpc.ForceCodecV2(wire.Codec{}))
		if err != nil {
			return nil, g.endCall(err)
		}
	}
	request := &skelwatchv1.StreamCamerasRequest{Channels: make([]*skelwatchv1.ChannelRequest, len(frames))}
	for i, frame := range frames {
		request.Channels[i] = g.cameras[frame.Channel].channelRequest(frame)
	}
	g.deadline.restart()
	_ = g.call.Send(request) // Recv tells why it failed
	reply, err := g.call.Recv()
	g.deadline.stop()
	if errors.Is(err, io.EOF) || (err == nil && len(reply.Channels) != len(frames)) {
		err = errUnanswered
	}
	if err != nil {
		return nil, g.endCall(err)
	}
	if reopening {
		g.reconnects++
	}
	return reply.Channels, nil
}

func (g *Group) endCall(err error) error {
	g.call = nil
	for i := range g.cameras {
		g.cameras[i].open = false
	}
	return g.deadline.endCall(err)
}

func (c *groupCamera) channelRequest(frame ChannelFrame) *skelwatchv1.ChannelRequest {
	request := c.request(frame.Frame)
	if !c.open {
		request = c.firstRequest(frame.Frame)
		c.open = true
	}
	return &skelwatchv1.ChannelRequest{Channel: uint32(frame.Channel), Request: request}
}

func (c *groupCamera) observe(reply *skelwatchv1.ChannelResponse) {
	c.problems.observe(reply.Response)
	if reply.Error != nil {
		c.open = false
		c.problems.observeError(status.Error(codes.Code(reply.Error.Code), reply.Error.Message))
	}
}
