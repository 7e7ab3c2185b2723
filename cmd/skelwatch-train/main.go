// Command skelwatch-train trains, calibrates and evaluates models.
package main

import (
	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/cli"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Fit       fitCommand       `cmd:"" help:"Train a model on normal videos, and calibrate it."`
	Adapt     adaptCommand     `cmd:"" help:"Learn from a server's recordings and marked events, and compare the result with the model in use."`
	Calibrate calibrateCommand `cmd:"" help:"Calibrate a model on your cameras' normal videos, without training it."`
	Eval      evalCommand      `cmd:"" help:"Measure a model on labelled test videos."`
	Show      showCommand      `cmd:"" help:"Say what a checkpoint holds and how it was made."`
	Acts      actsCommands     `cmd:"" help:"Train and measure the act network, which knows falls, fights and runners."`
	Classify  classifyCommands `cmd:"" help:"Learn and measure kinds of act from folders of videos."`
	Search    searchCommand    `cmd:"" help:"Find and train the smallest network that does nearly as well as a large one."`
	Ablate    ablateCommand    `cmd:"" help:"Train and measure every model of the paper's ablation."`
	Alarms    alarmsCommand    `cmd:"" help:"Measure the false alarms that come of asking for a rate."`
}

func main() {
	cli.Main(new(commands), kong.Name("skelwatch-train"),
		kong.Description("skelwatch-train trains, calibrates and evaluates models."))
}
