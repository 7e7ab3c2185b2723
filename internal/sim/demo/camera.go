package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
)

// camera plays a scene that began at start.
type camera struct {
	name   string
	scene  *scene.Scene
	start  time.Time
	next   int64
	stream *client.Stream
}

func newCameras(start time.Time) []*camera {
	actor := func(act scene.Act, from, length, every int) scene.Actor {
		seconds := func(n int) time.Duration { return time.Duration(n) * time.Second }
		return scene.Actor{Act: act, From: seconds(from), Until: seconds(from + length), Every: seconds(every)}
	}
	film := func(name string, seed uint64, walkers int, actors ...scene.Actor) *camera {
		return &camera{name: name, start: start, scene: scene.New(scene.Config{Seed: seed, Walkers: walkers, Actors: actors})}
	}
	return []*camera{
		film("courtyard", 1, 6, actor(scene.Run, 35, 2, 70), actor(scene.Fall, 50, 12, 70)),
		film("platform", 2, 8, actor(scene.Flail, 70, 3, 50)),
		film("lobby", 3, 3, actor(scene.Fall, 85, 5, 60)),
	}
}

func (c *camera) open(ctx context.Context, connection *client.Client) (err error) {
	c.stream, err = connection.OpenStream(ctx, &skelwatchv1.StreamRequest{Camera: wire.Camera(c.name, c.scene.Resolution(), c.scene.FPS())})
	return err
}

// play sends the next frame once it has happened, and returns its reply.
func (c *camera) play(ctx context.Context) (*skelwatchv1.StreamResponse, error) {
	frame := c.scene.Frame(c.next)
	frame.Time = c.start.Add(c.scene.Time(c.next))
	c.next++
	select {
	case <-time.After(time.Until(frame.Time)):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	reply, err := c.stream.Score(wire.Frame(&frame))
	if err == nil && reply.Refusal != nil {
		err = fmt.Errorf("camera %s, frame %d: %s", c.name, frame.Number, reply.Refusal.Message)
	}
	return reply, err
}
