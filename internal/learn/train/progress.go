package train

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// Progress is told how a run is going. epochs is the most that it will take.
type Progress interface {
	// Batch gives the epoch so far, and the share of it that is done.
	Batch(current Epoch, done float64, epochs int)
	Epoch(finished, best Epoch, epochs int)
}

type silent struct{}

func (silent) Batch(Epoch, float64, int) {}
func (silent) Epoch(Epoch, Epoch, int)   {}

// Display shows progress as a line for each epoch, and on a terminal a bar below them.
type Display struct {
	lines  io.Writer
	screen *mpb.Progress
	bar    *mpb.Bar
	status atomic.Value // the text beside the bar

	// since is when the current epoch's first batch ended.
	since time.Time
}

const barSteps = 1000

// NewDisplay starts a display. Close ends it.
func NewDisplay(out *os.File) *Display {
	d := &Display{lines: out}
	if term.IsTerminal(int(out.Fd())) {
		d.status.Store("starting")
		d.screen = mpb.New(mpb.WithOutput(out), mpb.WithWidth(20))
		status := decor.Any(func(decor.Statistics) string { return d.status.Load().(string) })
		d.bar = d.screen.AddBar(barSteps+1, mpb.AppendDecorators(status))
		d.lines = d.screen
	}
	return d
}

// Write shows whole lines above the bar.
func (d *Display) Write(p []byte) (int, error) { return d.lines.Write(p) }

// Batch moves the bar.
func (d *Display) Batch(e Epoch, done float64, epochs int) {
	if d.bar == nil {
		return
	}
	if d.since.IsZero() {
		d.since = time.Now()
	}
	left := time.Duration(float64(time.Since(d.since)) / done * (float64(epochs-e.Number+1) - done))
	d.status.Store(fmt.Sprintf("epoch %d/%d  loss %.5f  at most %v left",
		e.Number, epochs, e.Training, left.Round(time.Second)))
	d.bar.SetCurrent(int64(done * barSteps))
}

// Epoch prints a line.
func (d *Display) Epoch(e, best Epoch, epochs int) {
	d.since = time.Time{}
	left := e.Took * time.Duration(epochs-e.Number)
	_, _ = fmt.Fprintf(d, "epoch %d/%d  loss %.5f  validation %.5f  best epoch %d  at most %v left\n",
		e.Number, epochs, e.Training, e.Validation, best.Number, left.Round(time.Second))
}

// Close removes the bar.
func (d *Display) Close() {
	if d.bar != nil {
		d.bar.Abort(true)
		d.screen.Wait()
	}
}
