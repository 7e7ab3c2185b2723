// Command skelwatchd serves anomaly scores for streams of skeletons.
package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/cli"
	"github.com/skelwatch/skelwatch/internal/compute/kernel"
	"github.com/skelwatch/skelwatch/server"
)

type command struct {
	Version   kong.VersionFlag `env:"-" help:"Print the version."`
	Config    kong.ConfigFlag  `placeholder:"FILE" help:"Read settings from this YAML file, whose keys are the flags' names."`
	LogLevel  slog.Level       `default:"info" help:"debug, info, warn or error."`
	LogFormat string           `default:"text" enum:"text,json" help:"text or json."`
	Kernel    string           `placeholder:"NAME" help:"The arithmetic to use: avx512, avx2, neon or go. The default is the fastest that the processor runs."`

	Settings server.Settings `embed:""`
}

func main() {
	var c command
	cli.Main(&c, kong.Name("skelwatchd"), kong.Description("skelwatchd serves anomaly scores for streams of skeletons."),
		kong.DefaultEnvars("SKELWATCH"), kong.Configuration(c.Settings.ReadFile))
}

func (c *command) Run(ctx context.Context) error {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	log := slog.New(slog.NewTextHandler(os.Stderr, options))
	if c.LogFormat == "json" {
		log = slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	slog.SetDefault(log)
	if c.Kernel != "" {
		if err := kernel.Use(c.Kernel); err != nil {
			return err
		}
	}
	allowTwoThreads()
	limitMemory(ctx, c.Settings.MemoryMB, log)
	hangUp := make(chan os.Signal, 1)
	signal.Notify(hangUp, syscall.SIGHUP)
	s, err := server.Start(c.Settings, log)
	if err != nil {
		return err
	}
	for {
		select {
		case <-hangUp:
			s.Reload()
		case err := <-s.Failed():
			return errors.Join(err, s.Stop())
		case <-ctx.Done():
			return s.Stop()
		}
	}
}
