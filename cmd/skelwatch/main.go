// Command skelwatch scores pose files and talks to skelwatchd.
package main

import (
	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/cli"
)

var commands []kong.Option

func register(name, help string, command any) {
	commands = append(commands, kong.DynamicCommand(name, help, "", command))
}

func main() {
	var grammar struct {
		Version kong.VersionFlag `help:"Print the version."`
	}
	cli.Main(&grammar, append(commands, kong.Name("skelwatch"), kong.Description("skelwatch scores pose files and talks to skelwatchd."))...)
}
