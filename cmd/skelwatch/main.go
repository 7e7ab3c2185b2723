// Command skelwatch scores pose files and talks to skelwatchd.
package main

import (
	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/cli"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Demo       demoCommand       `cmd:"" help:"Start a server and watch it pick out incidents in a generated scene."`
	Score      scoreCommand      `cmd:"" help:"Score the people in a pose file, in this process or with --server."`
	Track      trackCommand      `cmd:"" help:"Link the people of a pose file into tracks, ignoring its own ids."`
	Classify   classifyCommand   `cmd:"" help:"Say what kind of act each person's movement looks like."`
	Inspect    inspectCommand    `cmd:"" help:"Say what a pose file holds, and how it would be read."`
	Convert    convertCommand    `cmd:"" help:"Rewrite poses as skelwatch's JSON lines, or in the paper's layout."`
	Render     renderCommand     `cmd:"" help:"Draw a clip or an event as a GIF, or one frame as a PNG."`
	Events     eventsCommand     `cmd:"" help:"List, watch, acknowledge, mark and export a server's events."`
	Cameras    camerasCommand    `cmd:"" help:"Inspect and set up a server's cameras."`
	Export     exportCommand     `cmd:"" help:"Write a server's recordings as training data."`
	Deliveries deliveriesCommand `cmd:"" help:"List, resend and discard the messages that a destination has not accepted."`
	Backup     backupCommand     `cmd:"" help:"Save all that a running server has stored to a file."`
	Restore    restoreCommand    `cmd:"" help:"Put a backup into a running server."`
	Load       loadCommand       `cmd:"" help:"Play many cameras against a server, to learn how many it takes."`
}

func main() {
	// Reading makes much garbage beside a small heap, so the default would spend a fifth of the time collecting.
	cli.CollectAt(200)
	cli.Main(new(commands), kong.Name("skelwatch"),
		kong.Description("skelwatch scores pose files and talks to skelwatchd."))
}
