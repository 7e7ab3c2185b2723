package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/skelwatch/skelwatch/internal/learn/classify/corpus"
	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
)

// metrics are the rows of the printed tables.
var metrics = []struct {
	name     string
	compared bool
	of       func(stats.Metrics) float64
}{
	{"accuracy", true, func(m stats.Metrics) float64 { return m.Accuracy }},
	{"balanced accuracy", true, func(m stats.Metrics) float64 { return m.BalancedAccuracy }},
	{"top-3 accuracy", true, func(m stats.Metrics) float64 { return m.Top3 }},
	{"top-5 accuracy", true, func(m stats.Metrics) float64 { return m.Top5 }},
	{"macro precision", true, func(m stats.Metrics) float64 { return m.Macro.Precision }},
	{"macro recall", false, func(m stats.Metrics) float64 { return m.Macro.Recall }},
	{"macro F1", true, func(m stats.Metrics) float64 { return m.Macro.F1 }},
	{"weighted precision", true, func(m stats.Metrics) float64 { return m.Weighted.Precision }},
	{"weighted recall", false, func(m stats.Metrics) float64 { return m.Weighted.Recall }},
	{"weighted F1", true, func(m stats.Metrics) float64 { return m.Weighted.F1 }},
	{"log loss", true, func(m stats.Metrics) float64 { return m.LogLoss }},
	{"calibration error", false, func(m stats.Metrics) float64 { return m.CalibrationError }},
}

func (r *Report) byFold(metric func(stats.Metrics) float64) []float64 {
	values := make([]float64, len(r.Folds))
	for fold := range values {
		values[fold] = metric(r.Folds[fold].Metrics)
	}
	return values
}

// Print writes the report for a person to read.
func (r *Report) Print(w io.Writer) error {
	var p page
	p.line("Recipe %s, augmented by %s: %s\n", r.Recipe, strings.Join(r.Augment, " and "), r.Videos)
	p.line("\t%d %s\t%d windows\t%s, by fold", r.Cases, r.Unit, r.PerWindow.Cases, r.Unit)
	for _, metric := range metrics {
		mean, deviation := stat.MeanStdDev(r.byFold(metric.of), nil)
		p.line("%s\t%.3f\t%.3f\t%.3f ± %.3f", metric.name, metric.of(r.Metrics), metric.of(r.PerWindow), mean, deviation)
	}
	p.line("\nclass\t%s\tprecision\trecall\tF1", r.Unit)
	for class, rates := range r.PerClass {
		p.line("%s\t%d\t%.3f\t%.3f\t%.3f",
			r.Classes[class], total(r.Confusion[class]), rates.Precision, rates.Recall, rates.F1)
	}
	p.line("\n%.1f%% get a class and not \"unknown\". Of those, %.1f%% get the right one.", 100*r.Named,
		100*r.NamedAccuracy)
	p.notes(r.Notes)
	return p.print(w)
}

// PrintRelabelling writes what relabelling did, for a person to read.
func PrintRelabelling(w io.Writer, r *corpus.Relabelling) error {
	var p page
	p.line("split\tthreshold\tsilhouette\tkept abnormal\tmoved to Normal\tkept Normal\tdropped")
	for _, s := range r.Splits {
		p.line("%s\t%.4g\t%.3f\t%d\t%d\t%d\t%d",
			s.Name, s.Threshold, s.Silhouette, s.KeptAbnormal, s.Moved, s.KeptNormal, s.Dropped)
	}
	p.line("The labels are those of the %s split.", r.Chosen)
	if a := r.Splits[0].Agreement; a != nil {
		p.line("\nBy the frame masks, %d of %d trajectories spend most of their frames in an anomaly. "+
			"Those kept as abnormal:", a.Anomalous, a.Trajectories)
		p.line("split\tprecision\trecall\tF1\tanomalous frames that hold one")
		for _, s := range r.Splits {
			a := s.Agreement
			p.line("%s\t%.3f\t%.3f\t%.3f\t%.3f", s.Name, a.Precision, a.Recall, a.F1, a.FramesCovered)
		}
	}
	return p.print(w)
}

func total(counts []int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// page is lines of text whose tabs make columns.
type page struct{ text strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(&p.text, format+"\n", args...) }

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.line("%s", note)
	}
}

func (p *page) print(w io.Writer) error {
	columns := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if _, err := io.WriteString(columns, p.text.String()); err != nil {
		return err
	}
	return columns.Flush()
}
