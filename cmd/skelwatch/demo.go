package main

import (
	"context"
	"os"

	"golang.org/x/term"

	"github.com/skelwatch/skelwatch/internal/sim/demo"
)

type demoCommand struct {
	HTTP string `default:"127.0.0.1:0" placeholder:"ADDR" help:"The web page's address (default: a free port on this machine)."`
	Stay *bool  `negatable:"" help:"Keep the cameras running until Ctrl-C (default: when on a terminal)."`
}

func (c *demoCommand) Run(ctx context.Context) error {
	config := demo.Config{HTTP: c.HTTP, Stay: term.IsTerminal(int(os.Stdout.Fd()))}
	if c.Stay != nil {
		config.Stay = *c.Stay
	}
	return demo.Run(ctx, config, os.Stdout)
}
