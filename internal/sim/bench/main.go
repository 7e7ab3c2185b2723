// Command bench measures skelwatch's speed beside its peers', in one run: `make bench`.
// Whatever is measured runs alone on one core, and its clients on another.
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
	Only     []string      `enum:"peers,model,stream,calls,commands" placeholder:"PART" help:"Run only these parts: ${enum}."`
	Time     time.Duration `default:"1s" help:"How long to repeat a small job. The longer ones take multiples of it."`
	Profiles string        `placeholder:"DIR" help:"Keep each row's CPU profile in this folder."`

	folder  string // of the programs and their inputs
	cores   []int
	figures map[string]float64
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
	b.figures, b.cores = map[string]float64{}, usableCores()
	fmt.Printf("kernel %s, cores %v\n", kernel.Available()[0], b.cores)
	if len(b.cores) < 2 {
		fmt.Println("Keeping programs apart needs Linux, taskset and two cores. They run unpinned, on one thread each.")
	}

	// A part that fails does not cost the others their figures.
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{{"peers", b.peers}, {"model", b.model}, {"stream", b.streams}, {"calls", b.calls}, {"commands", b.commands}} {
		if ctx.Err() == nil && (len(b.Only) == 0 || slices.Contains(b.Only, part.name)) {
			fmt.Printf("\n%-44s %12s %-12s %9s %6s\n", part.name, "rate", "", "memory", "model")
			if failure := part.run(ctx); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", part.name, failure))
			}
		}
	}
	b.printRatios()
	return errors.Join(err, ctx.Err())
}

// leastSamples is the fewest samples of a profile from which the model's share is told.
const leastSamples = 20

// row is one measurement. What was not measured is zero, and is left blank.
type row struct {
	name string
	rate float64
	unit string
	usage
}

// report prints a row, and keeps its rate for the ratios.
func (b *bench) report(r row) {
	b.figures[r.name] = r.rate
	var memory, share string
	if r.memory > 0 {
		memory = fmt.Sprintf("%.0f MB", r.memory/1e6)
	}
	if r.sampled >= leastSamples {
		share = fmt.Sprintf("%.0f%%", 100*r.inModel/r.sampled)
	}
	decimals := 0
	if r.rate < 100 {
		decimals = 2
	}
	fmt.Printf("  %-42s %12.*f %-12s %9s %6s\n", r.name, decimals, r.rate, r.unit, memory, share)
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
