// Package load plays many cameras against a server and reports how it kept up.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
)

// lastReplyTimeout is how long the last frames may wait for their replies.
const lastReplyTimeout = time.Minute

// GCPercent is for a program that plays a load: the pauses of its own collector count as the server's latency.
const GCPercent = 500

// Config is a load. The tags make it the flags of `skelwatch load`.
type Config struct {
	Cameras     int           `default:"100" help:"Cameras to play."`
	Rate        float64       `placeholder:"N" help:"Frames that each camera sends a second. Without it, as many as the server takes."`
	Duration    time.Duration `default:"10s" help:"How long to measure."`
	Settle      time.Duration `default:"2s" help:"How long to send before measuring."`
	Connections int           `placeholder:"N" help:"Connections to share among the streams (default: each has its own)."`
	InFlight    int           `placeholder:"1" help:"Unanswered frames that a camera allows itself."`
	Batch       int           `placeholder:"N" help:"Send this many cameras' frames in each message, as a batching pipeline does."`
	Prefix      string        `default:"load-" help:"Start of the cameras' ids."`
	Replay      bool          `help:"Send as recordings, so that the server stores nothing and raises no alarms. Such streams do not reconnect."`

	// OnReply, if set, sees every reply, on its camera's goroutine.
	OnReply func(camera int, reply *skelwatchv1.StreamResponse) `kong:"-"`
}

func (c *Config) complete() error {
	if c.Cameras < 1 || c.Duration <= 0 {
		return errors.New("--cameras and --duration must be above 0")
	}
	if !(c.Rate >= 0) || c.Settle < 0 || min(c.Connections, c.InFlight, c.Batch) < 0 {
		return errors.New("--rate, --settle, --connections, --in-flight and --batch must not be negative")
	}
	if c.Batch > 0 && c.InFlight > 1 {
		return errors.New("--batch has one message in flight, so it does not go with --in-flight")
	}
	streams := (c.Cameras-1)/max(c.Batch, 1) + 1
	c.Connections = min(streams, cmp.Or(c.Connections, streams))
	c.InFlight = max(c.InFlight, 1)
	return nil
}

// player sends one stream's frames.
type player interface {
	// play sends until ctx ends, and then waits for the last replies.
	play(ctx context.Context, r *run) error
	reconnects() int
}

// Run sends for the configured time, or until ctx ends, and then waits for the last replies.
// It fails unless every frame got exactly one reply, in order.
func Run(ctx context.Context, server client.Options, config Config, footage *Footage) (Report, error) {
	if err := config.complete(); err != nil {
		return Report{}, err
	}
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
	r := &run{config: config, footage: footage}
	open := r.openStreams
	if config.Batch > 0 {
		open = r.openGroups
	}
	players, err := open(streaming, connections)
	if err != nil {
		return Report{}, err
	}
	keepStreams()

	runtime.GC() // Now, so that the next one is as far off as it can be: see GCPercent.
	r.start = time.Now()
	r.tally = newTally(r.start.Add(config.Settle))
	sending, stop := context.WithTimeout(ctx, config.Settle+config.Duration)
	defer stop()
	group, sending := errgroup.WithContext(sending)
	for _, p := range players {
		group.Go(func() error { return p.play(sending, r) })
	}
	<-sending.Done()
	r.tally.stop()
	defer time.AfterFunc(lastReplyTimeout, abandon).Stop()
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	return r.tally.report(config, footage, players)
}

type run struct {
	config  Config
	footage *Footage
	start   time.Time
	tally   *tally
}

type camera struct {
	index int
	id    string
	// phase, from 0 to 1, is its place in the footage and in the frame period: real cameras are not in step.
	phase float64
	// lastScored is when a reply last had a score.
	lastScored time.Time
}

func (r *run) newCamera(index int) *camera {
	phase := float64(index) / float64(r.config.Cameras)
	return &camera{index: index, id: fmt.Sprint(r.config.Prefix, index), phase: phase}
}

func (c *camera) explain(err error) error {
	if err != nil {
		return fmt.Errorf("camera %s: %w", c.id, err)
	}
	return nil
}

func (r *run) firstRequest(c *camera) *skelwatchv1.StreamRequest {
	return &skelwatchv1.StreamRequest{
		Camera: wire.Camera(c.id, r.footage.resolution, r.footage.fps),
		Replay: r.config.Replay,
	}
}

func (r *run) frame(c *camera, n int64) *skelwatchv1.Frame {
	frames := r.footage.frames
	offset := int(c.phase * float64(len(frames)))
	return &skelwatchv1.Frame{
		Number:     &n,
		Time:       timestamppb.New(r.start.Add(seconds(float64(n) / r.footage.fps))),
		Detections: frames[(offset+int(n))%len(frames)],
	}
}

// await returns when a camera's frame is due, with that time, or false if ctx ends first.
// Latency counts from the schedule, so a stall also costs the frames that it held back.
func (r *run) await(ctx context.Context, c *camera, n int64) (due time.Time, ok bool) {
	if r.config.Rate == 0 {
		return time.Now(), ctx.Err() == nil
	}
	due = r.start.Add(seconds((float64(n) + c.phase) / r.config.Rate))
	select {
	case <-time.After(time.Until(due)):
	case <-ctx.Done():
	}
	return due, ctx.Err() == nil
}

// count takes the reply that should be to frame n.
func (r *run) count(c *camera, n int64, reply *skelwatchv1.StreamResponse, due time.Time) error {
	if reply.GetFrame() != n {
		return c.explain(fmt.Errorf("a reply to frame %d came in the place of frame %d's", reply.GetFrame(), n))
	}
	r.tally.count(c, reply, due)
	if r.config.OnReply != nil {
		r.config.OnReply(c.index, reply)
	}
	return nil
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
