//go:build integration

package systemtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

// intruder walks through a camera whose whole image is an intrusion zone, so that a few frames make an event.
var (
	intruder   = scene.New(scene.Config{Walkers: 1, FPS: 8})
	wholeImage = &pb.Zone{Name: "all", Intrusion: true, Corners: []*pb.Point{{}, {X: 1}, {X: 1, Y: 1}, {Y: 1}}}
)

// work makes random requests until ctx ends, and reports each one that succeeds to steps.
func (c *modelCamera) work(ctx context.Context, random *rand.Rand, steps chan<- struct{}) {
	c.stream = nil
	for ctx.Err() == nil {
		name, err := c.request(ctx, random)
		if err == nil {
			c.test.done.add(name, 1)
			select {
			case steps <- struct{}{}:
			case <-ctx.Done():
			}
			continue
		}
		c.test.done.add("request without an answer", 1)
		// An earlier request without an answer may have taken place since the last check.
		code := status.Code(err)
		mayBeLate := len(c.name.maybe) > 1 || slices.Contains(c.name.maybe, "")
		if code != codes.Unavailable && code != codes.Canceled && !mayBeLate {
			c.violation("%s: %v", name, err)
		}
		for ctx.Err() == nil && c.check(ctx) != nil {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func (c *modelCamera) request(ctx context.Context, random *rand.Rand) (name string, err error) {
	choice := random.IntN(100)
	switch {
	case c.name.value == "" && choice < 70:
		// A deleted camera is left alone for a while, so that a crash can find it deleted.
		time.Sleep(10 * time.Millisecond)
		return "pause", nil
	case c.name.value == "" && choice < 75 && c.stream != nil:
		return "frames after a deletion", c.sendFrames(ctx, 10, true)
	case c.name.value == "" || len(c.name.maybe) > 0 || choice < 10:
		return "change of settings", c.changeSettings(ctx)
	case choice < 14:
		return "delete", c.delete(ctx)
	case choice < 22 && c.stream != nil:
		return "end of a stream", c.endStream()
	case choice < 30:
		return "empty frames", c.sendFrames(ctx, 50, false)
	case choice < 55 || len(c.held) == 0:
		return "frames", c.sendFrames(ctx, 20, true)
	}
	ids := slices.Sorted(maps.Keys(c.held))
	// The latest few, so that one event is often marked again and again.
	id := ids[len(ids)-1-random.IntN(min(len(ids), 3))]
	switch {
	case choice < 60:
		_, err = c.events.AcknowledgeEvents(ctx, &pb.AcknowledgeEventsRequest{Ids: []string{id}})
		c.held[id].acknowledged.write(true, err)
		return "acknowledgement", err
	case choice < 65:
		_, err = c.events.CloseEvent(ctx, &pb.CloseEventRequest{Id: id})
		c.held[id].acknowledged.write(true, err)
		return "close", err
	case choice < 78:
		return "clear", c.mark(ctx, id, nil)
	case choice < 85:
		return "mark", c.mark(ctx, id, &pb.Mark{FalseAlarm: true})
	}
	return "mark", c.mark(ctx, id, &pb.Mark{Label: fmt.Sprint("class ", random.Uint32())})
}

func (c *modelCamera) changeSettings(ctx context.Context) error {
	c.names++
	settings := &pb.CameraSettings{DisplayName: fmt.Sprint("name ", c.names), Record: true, Zones: []*pb.Zone{wholeImage}}
	request := &pb.UpdateCameraRequest{Camera: c.id, Settings: settings}
	if c.name.value != "" {
		request.Version = &c.version
	}
	response, err := c.cameras.UpdateCamera(ctx, request)
	c.name.write(settings.GetDisplayName(), err)
	if err == nil {
		c.version = response.GetSettings().GetVersion()
	}
	return err
}

func (c *modelCamera) delete(ctx context.Context) error {
	_, err := c.cameras.DeleteCamera(ctx, &pb.DeleteCameraRequest{Camera: c.id})
	c.name.write("", err)
	c.mayBeDeletedBefore = c.nextFrame
	if err == nil {
		c.noteDeleted(c.nextFrame)
	}
	return err
}

func (c *modelCamera) mark(ctx context.Context, id string, mark *pb.Mark) error {
	_, err := c.events.MarkEvent(ctx, &pb.MarkEventRequest{Id: id, Mark: mark})
	c.held[id].mark.write(markText(mark), err)
	if mark != nil {
		c.held[id].acknowledged.write(true, err)
	}
	return err
}

// sendFrames opens the camera's stream if need be, and leaves it open.
func (c *modelCamera) sendFrames(ctx context.Context, count int, withIntruder bool) (err error) {
	request := new(pb.StreamRequest)
	if c.stream == nil {
		request.Camera, request.Sender = wire.Camera(c.id, intruder.Resolution(), intruder.FPS()), "robustness"
		if c.stream, err = c.scoring.Stream(ctx); err != nil {
			c.stream = nil
			return err
		}
	}
	for range count {
		frame := intruder.Frame(c.nextFrame)
		if !withIntruder {
			frame.Detections = nil
		}
		c.nextFrame++
		c.streamed = true
		request.Frame = wire.Frame(&frame)
		_ = c.stream.Send(request) // Recv gives the reason.
		if err := c.receive(); err != nil {
			return err
		}
		request = new(pb.StreamRequest)
	}
	return nil
}

func (c *modelCamera) receive() error {
	reply, err := c.stream.Recv()
	if err != nil {
		c.stream = nil
		return err
	}
	for _, event := range reply.GetEvents() {
		// A revision that was stored before a deletion can still be on its way to the stream.
		if event.GetStartFrame() >= c.deletedBefore {
			c.confirm(event)
			c.test.done.add("announced revision", 1)
		}
	}
	return nil
}

func (c *modelCamera) endStream() error {
	err := c.stream.CloseSend()
	for err == nil {
		err = c.receive()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
