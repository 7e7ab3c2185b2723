// Package cli is the start-up that the three programs share.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/version"
)

// Main parses the command line into grammar, runs the chosen command and exits with its outcome.
// A command's Run method may take a context.Context, which ends on Ctrl-C or SIGTERM.
func Main(grammar any, options ...kong.Option) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	parsed := kong.Parse(grammar, append(options,
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{"version": version.String()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)...)
	parsed.FatalIfErrorf(parsed.Run())
}
