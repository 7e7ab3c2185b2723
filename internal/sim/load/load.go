// Package load plays many cameras against a server and reports how it kept up.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
)

const (
	// camerasPerConnection stays below the 100 streams at which proxies commonly cap a connection.
	camerasPerConnection = 50
	defaultInFlight      = 8
	// lastReplyTimeout is how long the last frames may wait for their replies.
	lastReplyTimeout = time.Minute
)

// GCPercent is for a program that plays a load: the pauses of its own collector count as the server's latency.
const GCPercent = 500

// Config is a load. The tags make it the flags of `skelwatch load`.
type Config struct {
	Cameras     int           `default:"100" help:"Cameras to play."`
	Rate        float64       `placeholder:"N" help:"Frames that each camera sends a second. Without it, as many as the server takes."`
	Duration    time.Duration `default:"10s" help:"How long to measure."`
	Settle      time.Duration `default:"2s" help:"How long to send before measuring."`
	Connections int           `placeholder:"N" help:"Connections to share among the cameras (default: one for 50)."`
	InFlight    int           `placeholder:"8" help:"Unanswered frames that a camera allows itself."`
	Prefix      string        `default:"load-" help:"Start of the cameras' ids."`
	Replay      bool          `help:"Send as recordings, so that the server stores nothing and raises no alarms. Such streams do not reconnect."`

	// OnReply, if set, sees every reply, on its camera's goroutine.
	OnReply func(camera int, reply *skelwatchv1.StreamResponse) `kong:"-"`
}

// Run sends for the configured time, or until ctx ends, and then waits for the last replies.
// It fails unless every frame got exactly one reply, in order.
func Run(ctx context.Context, server client.Options, config Config, footage *Footage) (Report, error) {
	if config.Cameras < 1 || config.Duration <= 0 {
		return Report{}, errors.New("--cameras and --duration must be above 0")
	}
	if !(config.Rate >= 0) || config.Settle < 0 || min(config.Connections, config.InFlight) < 0 {
		return Report{}, errors.New("--rate, --settle, --connections and --in-flight must not be negative")
	}
	config.Connections = min(config.Cameras, cmp.Or(config.Connections, (config.Cameras-1)/camerasPerConnection+1))
	config.InFlight = cmp.Or(config.InFlight, defaultInFlight)

	// The streams outlive ctx, for their last replies.
	streaming, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	keepStreams := context.AfterFunc(ctx, abandon)
	connections := make([]*client.Client, config.Connections)
	for i := range connections {
		var err error
		if connections[i], err = client.Dial(server); err != nil {
			return Report{}, err
		}
		defer connections[i].Close()
	}
	cameras, err := openCameras(streaming, connections, config, footage)
	if err != nil {
		return Report{}, err
	}
	keepStreams()

	runtime.GC() // Now, so that the next one is as far off as it can be: see GCPercent.
	r := &run{config: config, footage: footage, start: time.Now()}
	r.tally = newTally(r.start.Add(config.Settle))
	sending, stop := context.WithTimeout(ctx, config.Settle+config.Duration)
	defer stop()
	group, sending := errgroup.WithContext(sending)
	for _, camera := range cameras {
		group.Go(func() error { r.send(sending, camera); return nil })
		group.Go(func() error { return camera.explain(r.receive(camera)) })
	}
	<-sending.Done()
	r.tally.stop()
	defer time.AfterFunc(lastReplyTimeout, abandon).Stop()
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	return r.tally.report(config, footage, cameras)
}

type run struct {
	config  Config
	footage *Footage
	start   time.Time
	tally   *tally
}

type camera struct {
	index  int
	id     string
	stream *client.Stream
	// due holds, for each unanswered frame, when it should have been sent.
	due chan time.Time
	// lastScored is when a reply last had a score.
	lastScored time.Time
}

func (c *camera) explain(err error) error {
	if err != nil {
		return fmt.Errorf("camera %s: %w", c.id, err)
	}
	return nil
}

func openCameras(ctx context.Context, connections []*client.Client, config Config, footage *Footage) ([]*camera, error) {
	cameras := make([]*camera, config.Cameras)
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(64)
	for i := 0; i < len(cameras) && failed.Err() == nil; i++ {
		c := &camera{index: i, id: fmt.Sprintf("%s%d", config.Prefix, i), due: make(chan time.Time, config.InFlight)}
		cameras[i] = c
		group.Go(func() (err error) {
			c.stream, err = connections[i%len(connections)].OpenStream(ctx, &skelwatchv1.StreamRequest{
				Camera: wire.Camera(c.id, footage.resolution, footage.fps),
				Replay: config.Replay,
			})
			return c.explain(err)
		})
	}
	return cameras, cmp.Or(group.Wait(), ctx.Err())
}

func (r *run) send(ctx context.Context, c *camera) {
	defer c.stream.CloseSend()
	// Real cameras are not in step, so each has its own place in the footage and in the frame period.
	share := float64(c.index) / float64(r.config.Cameras)
	offset := int(share * float64(len(r.footage.frames)))
	timer := time.NewTimer(0)
	for n := 0; ctx.Err() == nil; n++ {
		due := time.Now()
		if r.config.Rate > 0 {
			// Latency counts from the schedule, so a stall also costs the frames that it held back.
			due = r.start.Add(seconds((float64(n) + share) / r.config.Rate))
			timer.Reset(time.Until(due))
			select {
			case <-timer.C:
			case <-ctx.Done():
				return
			}
		}
		select {
		case c.due <- due:
		case <-ctx.Done():
			return
		}
		// The receiver reports a broken stream.
		_ = c.stream.Send(&skelwatchv1.Frame{
			Number:     new(int64(n)),
			Time:       timestamppb.New(r.start.Add(seconds(float64(n) / r.footage.fps))),
			Detections: r.footage.frames[(offset+n)%len(r.footage.frames)],
		})
	}
}

func (r *run) receive(c *camera) error {
	for n := int64(0); ; n++ {
		reply, err := c.stream.Recv()
		if errors.Is(err, io.EOF) && len(c.due) == 0 {
			return nil
		}
		if err != nil {
			return fmt.Errorf("no reply to frame %d: %w", n, err)
		}
		if len(c.due) == 0 || reply.Frame != n {
			return fmt.Errorf("a reply to frame %d came in the place of frame %d's", reply.Frame, n)
		}
		r.tally.count(c, reply, <-c.due)
		if r.config.OnReply != nil {
			r.config.OnReply(c.index, reply)
		}
	}
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
