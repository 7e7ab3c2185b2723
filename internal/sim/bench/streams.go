package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/api/wire"
	"github.com/skelwatch/skelwatch/internal/cli"
	"github.com/skelwatch/skelwatch/internal/sim/load"
)

// streams measures the streaming RPCs: with many cameras, with one, and from a cold start.
func (b *bench) streams(ctx context.Context) error {
	footage, err := b.prepareLoad(ctx)
	if err != nil {
		return err
	}
	return errors.Join(
		b.manyCameras(ctx, footage), b.calmCameras(ctx), b.batchedCameras(ctx, footage), b.cameraMemory(ctx, footage),
		b.oneCamera(ctx), b.pythonCamera(ctx), b.startUp(ctx))
}

// prepareLoad makes this process ready to play cameras, and returns what they see.
func (b *bench) prepareLoad(ctx context.Context) (*load.Footage, error) {
	if err := b.stepAside(ctx); err != nil {
		return nil, err
	}
	cli.CollectAt(load.GCPercent)
	return busyFootage()
}

// play puts a load on a new server. It also returns the memory that the server had before.
func (b *bench) play(
	ctx context.Context, name string, config load.Config, footage *load.Footage,
) (report load.Report, u usage, idle float64, err error) {
	config.Prefix = "bench-"
	u, err = b.serve(ctx, name, func(s *server) (err error) {
		idle = peakMemory(s.process)
		if report, err = load.Run(ctx, s.address, config, footage); err == nil && report.Refused > 0 {
			err = fmt.Errorf("%d frames were refused", report.Refused)
		}
		return err
	})
	return report, u, idle, err
}

// flatOut is cameras as real ones behave, each on its own connection with one frame in flight, but without pauses.
func (b *bench) flatOut() load.Config {
	return load.Config{Cameras: 200, Settle: 2 * b.Time, Duration: 8 * b.Time}
}

func (b *bench) manyCameras(ctx context.Context, footage *load.Footage) error {
	var events atomic.Int64
	config := b.flatOut()
	config.OnReply = func(_ int, reply *skelwatchv1.StreamResponse) {
		for _, event := range reply.Events {
			if event.Phase == skelwatchv1.EventPhase_EVENT_PHASE_START {
				events.Add(1)
			}
		}
	}
	report, u, _, err := b.play(ctx, streamRate, config, footage)
	if err != nil {
		return err
	}
	b.report(row{streamRate, report.ScoredPeoplePerSecond, "people/s", u})
	perSecond := float64(events.Load()) / (config.Settle + config.Duration).Seconds()
	b.report(row{name: eventRate, rate: perSecond, unit: "events/s"})
	return nil
}

// calmCameras is manyCameras with next to no events, as on most days.
func (b *bench) calmCameras(ctx context.Context) error {
	report, u, _, err := b.play(ctx, calmRate, b.flatOut(), load.Generate(sceneOf(crowd)))
	if err == nil {
		b.report(row{calmRate, report.ScoredPeoplePerSecond, "people/s", u})
	}
	return err
}

// batchedCameras plays cameras as a batching pipeline does.
func (b *bench) batchedCameras(ctx context.Context, footage *load.Footage) error {
	config := b.flatOut()
	config.Batch = 32
	report, u, _, err := b.play(ctx, multiStreamRate, config, footage)
	if err == nil {
		b.report(row{multiStreamRate, report.ScoredPeoplePerSecond, "people/s", u})
	}
	return err
}

func (b *bench) cameraMemory(ctx context.Context, footage *load.Footage) error {
	// Long enough for each camera to fill the seconds of skeletons that it keeps for an event's clip.
	const cameras = 1000
	_, u, idle, err := b.play(ctx, "", load.Config{Cameras: cameras, Connections: 20, Duration: 10 * b.Time}, footage)
	if err != nil {
		return err
	}
	b.report(row{cameraMemory, (u.memory - idle) / cameras / 1000, "KB", u})

	slow := load.Config{Cameras: 5000, Connections: 100, Rate: 1, Settle: 12 * b.Time, Duration: 2 * b.Time}
	report, u, _, err := b.play(ctx, slowCameras, slow, footage)
	if err != nil {
		return err
	}
	b.report(row{slowCameras, report.ScoredPeoplePerSecond, "people/s", u})
	return nil
}

// camera opens a stream. The function that it returns sends the next frame and waits for the reply.
func (s *server) camera(
	ctx context.Context, frames []*skelwatchv1.Frame, explain bool,
) (func() (*skelwatchv1.StreamResponse, error), error) {
	first := &skelwatchv1.StreamRequest{Camera: wire.Camera("bench", resolution, fps), Explain: explain}
	stream, err := s.OpenStream(ctx, first)
	var n int64
	return func() (*skelwatchv1.StreamResponse, error) {
		n++
		reply, err := stream.Score(&skelwatchv1.Frame{Number: new(n), Detections: frames[int(n)%len(frames)].Detections})
		if err == nil && reply.Refusal != nil {
			err = errors.New(reply.Refusal.Message)
		}
		return reply, err
	}, err
}

func (b *bench) oneCamera(ctx context.Context) error {
	frames := wireFrames(large)
	for _, name := range []string{loneCamera, explainedCamera} {
		var seconds float64
		u, err := b.serve(ctx, name, func(s *server) error {
			next, err := s.camera(ctx, frames, name != loneCamera)
			if err == nil {
				seconds, err = repeat(2*b.Time, func() error { _, err := next(); return err })
			}
			return err
		})
		if err != nil {
			return err
		}
		b.report(row{name, crowd / seconds, "people/s", u})
	}
	return nil
}

func (b *bench) startUp(ctx context.Context) error {
	frames := wireFrames(small)
	var times []time.Duration
	var u usage
	for range 5 {
		var err error
		u, err = b.serve(ctx, "", func(s *server) error {
			next, err := s.camera(ctx, frames, false)
			for i := 0; err == nil && i < len(frames); i++ {
				var reply *skelwatchv1.StreamResponse
				if reply, err = next(); err == nil && reply.Score != nil {
					times = append(times, time.Since(s.started))
					return nil
				}
			}
			return errors.Join(errors.New("no frame was scored"), err)
		})
		if err != nil {
			return err
		}
	}
	slices.Sort(times)
	b.report(row{startUp, times[len(times)/2].Seconds() * 1000, "ms", u})
	return nil
}
