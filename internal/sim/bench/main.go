// Command bench measures skelwatch's speed beside its peers', in one run: `make bench`.
// Whatever is measured runs alone on one core, and its clients on another.
// It ends with the tables of docs/speed.md, and a line `ratio NAME VALUE` for each ratio.
// Run it from the repository's root, on a machine that does nothing else.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/skelwatch/skelwatch/internal/cli"
	"github.com/skelwatch/skelwatch/internal/compute/kernel"
)

type bench struct {
	Only     []string      `enum:"peers,model,stream,latency,calls,commands" placeholder:"PART" help:"Run only these parts: ${enum}."`
	Time     time.Duration `default:"1s" help:"How long to repeat a small job. The longer ones take multiples of it."`
	Profiles string        `placeholder:"DIR" help:"Keep each row's CPU profile in this folder."`
	Python   string        `placeholder:"FILE" help:"The Python for the peers and the Python client (default: that of the peers' script, or python3)."`

	folder  string // of the programs and their inputs
	cores   []int
	figures map[string]row
	// interfaces names the calls and commands, in the order in which they were timed.
	interfaces []string
}

func main() {
	cli.Main(new(bench), kong.Name("bench"), kong.Description("Measure skelwatch's speed beside its peers'."))
}

func (b *bench) Run(ctx context.Context) (err error) {
	if b.folder, err = os.MkdirTemp("", "skelwatch-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.folder)) }()
	if _, err := output(exec.CommandContext(ctx, "go", "build", "-o", b.folder, "./cmd/...")); err != nil {
		return err
	}
	if err := os.MkdirAll(cmp.Or(b.Profiles, b.folder), 0o750); err != nil {
		return err
	}
	b.figures = map[string]row{}
	b.cores = usableCores()
	fmt.Printf("kernel %s, cores %v\n", kernel.Current().Name, b.cores)
	if len(b.cores) < 2 {
		fmt.Println("Keeping programs apart needs Linux, taskset and two cores. They run unpinned, on one thread each.")
	}

	// A part that fails does not cost the others their figures.
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"peers", b.peers}, {"model", b.model}, {"stream", b.streams}, {"latency", b.latency},
		{"calls", b.calls}, {"commands", b.commands},
	} {
		if ctx.Err() == nil && (len(b.Only) == 0 || slices.Contains(b.Only, part.name)) {
			fmt.Printf("\n%s\n", part.name)
			if failure := part.run(ctx); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", part.name, failure))
			}
		}
	}
	b.printTables()
	b.printRatios()
	return errors.Join(err, ctx.Err())
}

// row is one measurement. What was not measured is zero, and is left blank.
type row struct {
	name string
	rate float64
	unit string
	usage
}

// report prints a row, and keeps it for the tables and ratios.
func (b *bench) report(r row) {
	b.figures[r.name] = r
	fmt.Printf("  %-62s %24s %8s %5s\n", r.name, r.value(), r.megabytes(), r.modelShare())
}

// repeat runs a job at least once, and until duration has passed. It returns the median seconds of a run.
func repeat(duration time.Duration, job func() error) (float64, error) {
	var seconds []float64
	for start := time.Now(); len(seconds) == 0 || time.Since(start) < duration; {
		begun := time.Now()
		if err := job(); err != nil {
			return 0, err
		}
		seconds = append(seconds, time.Since(begun).Seconds())
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2], nil
}
