// Package cli is the start-up that the three programs share.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/pprof"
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
	parsed.FatalIfErrorf(runProfiled(parsed))
}

// CollectAt sets by what percentage the heap grows between collections, unless the user has set GOGC.
func CollectAt(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// ProfileVariable is the environment variable that names a file to write a CPU profile to.
const ProfileVariable = "SKELWATCH_CPU_PROFILE"

func runProfiled(command *kong.Context) error {
	name := os.Getenv(ProfileVariable)
	if name == "" {
		return command.Run()
	}
	file, err := os.Create(name)
	if err != nil {
		return fmt.Errorf("%s: %w", ProfileVariable, err)
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = command.Run()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}
