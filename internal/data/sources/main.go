// Command sources makes the data sets that the manual measures on, from clones of the repositories that publish
// their skeletons. docs/data-sets.md says which repository holds which set.
package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/cli"
)

// A source reads the videos of one data set from a clone, and hands each to add.
type source func(clone string, add func(*video) error) error

var sources = map[string]source{
	"Le2i":              readLe2i,
	"Leuven":            readLeuven,
	"RLVS":              readRLVS,
	"UCF-Normal":        readUCFNormal,
	"ShanghaiTech-YOLO": readShanghaiTech,
	"FallVision":        readFallVision,
	"Falls2017":         readFalls2017,
}

type command struct {
	Set   string `arg:"" enum:"${sets}" help:"The data set: one of ${enum}."`
	Clone string `arg:"" type:"existingdir" help:"A clone of the repository that holds the set's skeletons."`
	Out   string `arg:"" help:"The folder that gets SET.zip, and SET-labels.csv if the source tells when the acts happen."`
}

func main() {
	cli.Main(&command{}, kong.Name("sources"),
		kong.Vars{"sets": strings.Join(slices.Sorted(maps.Keys(sources)), ", ")},
		kong.Description("Rewrite a public data set as skelwatch's JSON lines. See docs/data-sets.md."))
}

func (c *command) Run(ctx context.Context) error {
	written, err := convert(ctx, c.Set, c.Clone, c.Out)
	if err != nil {
		return err
	}
	fmt.Printf("%s: %d videos, %d frames, %d skeletons, %d joints\n",
		c.Set, written.videos, written.frames, written.skeletons, written.joints)
	return nil
}
