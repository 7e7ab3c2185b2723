package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/api/client"
	pb "github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/pose"
)

// round is how often each camera's incident happens.
const round = time.Minute

// camera films passers-by without end. Once a round, its actors walk in, perform and walk out.
type camera struct {
	id       string
	settings *pb.CameraSettings
	// kinds are the events that the performance should raise.
	kinds             []string
	passersBy, actors *scene.Scene
	// cast is the actors as they begin to perform.
	cast []pose.Detection
	// delay is how many frames the camera's rounds begin after the demo's, so that incidents take turns.
	delay int64

	stream *client.Stream
	next   int64
}

func newCameras() []*camera {
	dock := &pb.Zone{
		Name:      "the loading dock",
		Intrusion: true,
		Corners:   []*pb.Point{{X: 0.36, Y: 0.42}, {X: 0.64, Y: 0.42}, {X: 0.7, Y: 0.85}, {X: 0.3, Y: 0.85}},
	}
	courtyard := &camera{id: "courtyard", kinds: []string{"fall", "down"}}
	courtyard.settings = &pb.CameraSettings{DisplayName: "Courtyard"}
	courtyard.stage(1, 5, 0, performer(scene.Collapse, 18*time.Second))

	platform := &camera{id: "platform", kinds: []string{"fight"}}
	platform.settings = &pb.CameraSettings{DisplayName: "Platform"}
	platform.stage(2, 6, 20*time.Second, performer(scene.Fight, 7*time.Second), performer(scene.Fight, 7*time.Second))

	warehouse := &camera{id: "warehouse", kinds: []string{"intrusion"}}
	warehouse.settings = &pb.CameraSettings{DisplayName: "Warehouse", Zones: []*pb.Zone{dock}}
	warehouse.stage(3, 0, 38*time.Second, performer(scene.Loiter, 3*time.Second))
	return []*camera{courtyard, platform, warehouse}
}

// walkIn is enough time for an actor to walk from the image's edge to its middle.
const walkIn = 12 * time.Second

func performer(act scene.Act, length time.Duration) scene.Actor {
	return scene.Actor{Act: act, From: walkIn, Until: walkIn + length}
}

func (c *camera) stage(seed uint64, walkers int, delay time.Duration, actors ...scene.Actor) {
	const scale = 1.25
	c.passersBy = scene.New(scene.Config{Seed: 100 + seed, Walkers: walkers, Scale: scale})
	c.actors = scene.New(scene.Config{Seed: seed, Actors: actors, Scale: scale})
	c.cast = c.actors.Frame(c.frames(walkIn)).Detections
	c.delay = c.frames(delay)
}

// frames is how many frames the camera takes in a length of time.
func (c *camera) frames(length time.Duration) int64 { return int64(length.Seconds() * c.actors.FPS()) }

func (c *camera) frame(n int64) pose.Frame {
	frame := c.passersBy.Frame(n)
	if n < c.delay {
		return frame
	}
	for i, actor := range c.actors.Frame((n - c.delay) % c.frames(round)).Detections {
		// A scene replaces whoever leaves the image. Leaving those out lets the round start again unseen.
		if actor.Track == c.cast[i].Track {
			frame.Detections = append(frame.Detections, actor)
		}
	}
	return frame
}

// connect sends the camera's settings, and opens its stream.
func (c *camera) connect(ctx context.Context, connection *client.Client) (err error) {
	update := &pb.UpdateCameraRequest{Camera: c.id, Settings: c.settings}
	if _, err := pb.NewCameraServiceClient(connection).UpdateCamera(ctx, update); err != nil {
		return err
	}
	first := &pb.StreamRequest{Camera: wire.Camera(c.id, c.actors.Resolution(), c.actors.FPS())}
	c.stream, err = connection.OpenStream(ctx, first)
	return err
}

// film sends each frame once it has happened, from where it last stopped until so long after the start.
func (c *camera) film(ctx context.Context, start time.Time, until time.Duration) error {
	for ; c.actors.Time(c.next) < until; c.next++ {
		frame := c.frame(c.next)
		frame.Time = start.Add(c.actors.Time(c.next))
		select {
		case <-time.After(time.Until(frame.Time)):
		case <-ctx.Done():
			return ctx.Err()
		}
		reply, err := c.stream.Score(wire.Frame(&frame))
		if err != nil {
			return err
		}
		if reply.Refusal != nil {
			return fmt.Errorf("camera %s, frame %d: %s", c.id, c.next, reply.Refusal.Message)
		}
	}
	return nil
}
