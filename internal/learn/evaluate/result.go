package evaluate

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/skelwatch/skelwatch/pose"
)

// Result is all the figures of one evaluation.
type Result struct {
	Summary
	Model string `json:"model"`
	Options
	Cameras  []CameraSummary `json:"cameras"`
	Baseline *Baseline       `json:"baseline,omitempty"`
}

// Baseline is another model's figures on the same videos.
type Baseline struct {
	Summary
	Model      string     `json:"model"`
	Difference Difference `json:"difference"`
}

// NewResult measures the videos that a model has scored under the options.
func NewResult(model string, o Options, videos []Scored) (*Result, error) {
	r := &Result{Summary: Summarize(videos), Model: model, Options: o, Cameras: SummarizeCameras(videos)}
	if r.Metrics == nil {
		return nil, fmt.Errorf("%d of %d frames are anomalous: the figures need both normal and anomalous ones",
			r.Anomalous, r.Frames)
	}
	return r, nil
}

// SetBaseline adds what another model made of the same videos.
func (r *Result) SetBaseline(model string, videos, baseline []Scored) {
	r.Baseline = &Baseline{Summarize(baseline), model, Compare(videos, baseline)}
}

// Heading says in a line what was evaluated, and how.
func (r *Result) Heading() string {
	parts := []string{"Model " + r.Model, r.Protocol + " protocol", r.Score + " score", "split " + r.Split}
	add := func(applies bool, format string, values ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, values...))
		}
	}
	add(r.LeaveOut != "", "without %s", r.LeaveOut)
	add(r.Retrack, "tracked anew")
	add(r.Stride > 1, "stride %d", r.Stride)
	add(r.AsResolution != pose.Resolution{}, "at %v", r.AsResolution)
	add(r.AsFPS != 0, "at %v frames a second", r.AsFPS)
	add(r.Jitter != 0, "jitter %v", r.Jitter)
	add(r.HideLegs, "legs hidden")
	add(r.HideHead, "head hidden")
	if r.Baseline != nil {
		parts = append(parts, "against baseline "+r.Baseline.Model)
	}
	return strings.Join(parts, ", ")
}

// Table lays the figures out as text. The first row is the header.
func (r *Result) Table() [][]string {
	row := func(name string, s Summary) []string {
		counts := []string{strconv.Itoa(s.Videos), strconv.Itoa(s.Frames), strconv.Itoa(s.Anomalous)}
		return append(figures(name, "%.3f", s.Metrics, s.Interval), counts...)
	}
	rows := [][]string{
		{"", "ROC AUC", "Average precision", "Equal error rate", "Videos", "Frames", "Anomalous"},
		row("all", r.Summary),
	}
	if b := r.Baseline; b != nil {
		difference := figures("difference", "%+.3f", b.Difference.Metrics, b.Difference.Interval)
		rows = append(rows, row("baseline", b.Summary), append(difference, "", "", ""))
	}
	if len(r.Cameras) > 1 {
		for _, camera := range r.Cameras {
			name := strconv.Quote(camera.Camera) // keeps control characters out of a terminal
			rows = append(rows, row("camera "+name[1:len(name)-1], camera.Summary))
		}
	}
	return rows
}

// Legend explains the Table.
func (*Result) Legend() string {
	return "In brackets: 95% confidence interval, from resampling videos. A dash: only one kind of frame."
}

func figures(name, format string, m *Metrics, in *Intervals) []string {
	if m == nil {
		return []string{name, "-", "-", "-"}
	}
	cells := []string{name}
	for _, value := range []float64{m.AUC, m.AveragePrecision, m.EqualErrorRate} {
		cells = append(cells, fmt.Sprintf(format, value))
	}
	if in != nil {
		for i, ends := range [][2]float64{in.AUC, in.AveragePrecision, in.EqualErrorRate} {
			cells[i+1] += fmt.Sprintf(" ("+format+" to "+format+")", ends[0], ends[1])
		}
	}
	return cells
}

// WriteText prints the result for people.
func (r *Result) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\n\n", r.Heading())
	for _, row := range r.Table() {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	fmt.Fprintf(table, "\n%s\n", r.Legend())
	return table.Flush()
}
