// Package demo shows skelwatch at work: a real server with its defaults, and generated cameras that stream to it.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skelwatch/skelwatch/api/client"
	"github.com/skelwatch/skelwatch/server"
)

// Config is how the demo runs.
type Config struct {
	// HTTP is the web page's address.
	HTTP string
	// Stay keeps the cameras running after the report.
	Stay bool
	// Rounds is how many minutes have already happened when the demo starts. They are streamed at full speed.
	// It is 1 if zero.
	Rounds int
}

// Run prints the events of the cameras' first minute. With Stay it then plays them in real time until ctx ends.
// The server's state goes in a temporary folder, which is removed.
func Run(ctx context.Context, config Config, out io.Writer) (err error) {
	state, err := os.MkdirTemp("", "skelwatch-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(state)) }()
	settings := server.Settings{Listen: "127.0.0.1:0", HTTP: config.HTTP}
	settings.Monitor.Store.Dir = state
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	s, err := server.Start(settings, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Stop()) }()
	connection, err := client.Dial(client.Options{Server: s.GRPCAddr()})
	if err != nil {
		return err
	}
	defer connection.Close()

	fmt.Fprintf(out, "Started skelwatchd with its defaults: gRPC on %s, web page at http://%s/\n",
		s.GRPCAddr(), s.HTTPAddr())
	config.Rounds = cmp.Or(config.Rounds, 1)
	if err := show(ctx, connection, config, out); ctx.Err() == nil {
		return err
	}
	return nil
}

func show(ctx context.Context, connection *client.Client, config Config, out io.Writer) error {
	cameras := newCameras()
	for _, c := range cameras {
		if err := c.connect(ctx, connection); err != nil {
			return err
		}
		defer c.stream.Close()
	}
	past := time.Duration(config.Rounds) * round
	start := time.Now().Add(-past)
	film := func(ctx context.Context, until time.Duration) error {
		group, ctx := errgroup.WithContext(ctx)
		for _, c := range cameras {
			group.Go(func() error { return c.film(ctx, start, until) })
		}
		return group.Wait()
	}

	if err := film(ctx, past); err != nil {
		return err
	}
	fmt.Fprintf(out, "%d generated cameras sent it skeletons, with no ids and no labels. It found:\n\n", len(cameras))
	if err := printPast(ctx, connection, cameras, config.Rounds, out); err != nil || !config.Stay {
		return err
	}

	fmt.Fprint(out, "\nThe cameras are now live on the web page, with an incident a minute each. Ctrl-C ends this.\n\n")
	const forEver = math.MaxInt64
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return printLive(ctx, connection, out) })
	group.Go(func() error { return film(ctx, forEver) })
	return group.Wait()
}
