// Package demo shows skelwatch at work: a real server, and generated cameras that stream to it.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/api/skelwatchv1"
	"github.com/skelwatch/skelwatch/server"
)

// Config is how the demo runs.
type Config struct {
	// HTTP is the web page's address.
	HTTP string
	// Stay keeps the cameras running after the report.
	Stay bool
}

// opening is how much of each camera's scene has already happened when the demo starts.
const opening = time.Minute

// Run reports on one camera's opening minute. With Stay it then plays all cameras in real time until ctx ends.
// The server's state goes in a temporary folder, which is removed.
func Run(ctx context.Context, config Config, out io.Writer) (err error) {
	state, err := os.MkdirTemp("", "skelwatch-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(state)) }()
	settings := server.Settings{Listen: "127.0.0.1:0", HTTP: config.HTTP}
	settings.Monitor.Store.Dir = state
	// Nobody watches a demo for the hours that the usual rate would take to show anything.
	settings.Monitor.FalseAlarmsPerHour = 30
	s, err := server.Start(settings, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	connection, err := client.Dial(client.Options{Server: s.GRPCAddr()})
	if err != nil {
		return err
	}
	defer connection.Close()

	fmt.Fprintf(out, "Started skelwatchd with the embedded model: gRPC on %s, web page at http://%s/\n", s.GRPCAddr(), s.HTTPAddr())
	if err := show(ctx, connection, config.Stay, out); ctx.Err() == nil {
		return err
	}
	return nil
}

func show(ctx context.Context, connection *client.Client, stay bool, out io.Writer) error {
	group, ctx := errgroup.WithContext(ctx)
	cameras := newCameras(time.Now().Add(-opening))
	first := cameras[0]
	if err := first.open(ctx, connection); err != nil {
		return err
	}
	defer first.stream.Close()
	var ranking ranking
	for first.scene.Time(first.next) < opening {
		reply, err := first.play(ctx)
		if err != nil {
			return err
		}
		ranking.add(first.scene, reply)
	}
	fmt.Fprintf(out, "Streamed a minute of a generated %s: %d frames of skeletons, with no ids and no labels.\n\n", first.name, first.next)
	ranking.write(out)
	if !stay {
		return nil
	}

	fmt.Fprintf(out, "\n%d cameras are now live on the web page. Alarms appear there and here. Ctrl-C ends the demo.\n", len(cameras))
	live := time.Now()
	group.Go(func() error { return printAlarms(ctx, connection, live, out) })
	for _, c := range cameras {
		group.Go(func() (err error) {
			if c.stream == nil {
				err = c.open(ctx, connection)
			}
			for err == nil {
				_, err = c.play(ctx)
			}
			return err
		})
	}
	return group.Wait()
}

func printAlarms(ctx context.Context, connection *client.Client, since time.Time, out io.Writer) error {
	for message, err := range connection.Watch(ctx, &skelwatchv1.WatchEventsRequest{}) {
		if err != nil {
			return err
		}
		event := message.GetEvent()
		if start := event.GetStartTime().AsTime(); event.GetPhase() == skelwatchv1.EventPhase_EVENT_PHASE_START && start.After(since) {
			fmt.Fprintf(out, "  %s  %s: track %d scores %.1f\n", start.Local().Format(time.TimeOnly), event.Camera, event.Track, event.PeakScore)
		}
	}
	return nil
}
