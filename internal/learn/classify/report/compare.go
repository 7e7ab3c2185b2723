package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/skelwatch/skelwatch/internal/learn/classify/stats"
	"github.com/skelwatch/skelwatch/internal/score/classify"
)

const significance = 0.05

// Comparison says whether two runs differ by more than their folds do.
type Comparison struct {
	Folds       int          `json:"folds"`
	Differences []Difference `json:"differences"`
	Notes       []string     `json:"notes"`
}

// Difference is the comparison on one metric.
type Difference struct {
	Metric string `json:"metric"`
	// First and Second are the runs' means over the folds.
	First  float64 `json:"first"`
	Second float64 `json:"second"`
	// Normality is Shapiro-Wilk on the folds' differences. It needs three that are not all the same.
	Normality *stats.Test `json:"shapiro_wilk,omitempty"`
	// Method is "t-test" where the differences pass for normal, and otherwise "Wilcoxon".
	Method string `json:"method"`
	stats.Test
	Significant bool `json:"significant"`
}

// Read opens a report that was saved as JSON.
func Read(path string) (*Report, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r Report
	if err = json.Unmarshal(data, &r); err == nil && (len(r.Folds) < 2 || len(r.Folds) > classify.MaxFolds) {
		err = fmt.Errorf("it has %d folds", len(r.Folds))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not the --json output of classify fit or classify eval: %w", path, err)
	}
	return &r, nil
}

// Compare pairs the folds of two runs.
func Compare(first, second *Report) (*Comparison, error) {
	folds := len(first.Folds)
	if folds != len(second.Folds) {
		return nil, fmt.Errorf("the runs have %d and %d folds, which cannot be paired", folds, len(second.Folds))
	}
	if first.Videos != second.Videos {
		return nil, errors.New("one run is a cross-validation and the other a test: compare two of a kind")
	}
	if (first.Unit == "videos") != (second.Unit == "videos") {
		return nil, errors.New("one run counts videos and the other trajectories: give both the same --relabel")
	}
	c := &Comparison{Folds: folds, Notes: []string{"Folds share training data, so the tests are a guide and not proof."}}
	if folds < 6 {
		c.Notes = append(c.Notes, fmt.Sprintf("With %d folds the tests have little power: "+
			"Shapiro-Wilk can hardly tell that differences are not normal, "+
			"and Wilcoxon's p cannot fall below %g. "+
			"Finding no difference does not show that there is none. Use more --folds.", folds, 2/float64(int(1)<<folds)))
	}
	if first.Split != second.Split {
		c.Notes = append(c.Notes, "The runs differ in their videos or in how these were dealt into folds, "+
			"so the pairs are not like for like.")
	}
	for _, metric := range metrics {
		if metric.compared {
			c.Differences = append(c.Differences, difference(metric.name, first.byFold(metric.of), second.byFold(metric.of)))
		}
	}
	return c, nil
}

func difference(metric string, first, second []float64) Difference {
	differences := floats.SubTo(make([]float64, len(first)), first, second)
	d := Difference{
		Metric: metric, First: stat.Mean(first, nil), Second: stat.Mean(second, nil),
		Method: "Wilcoxon", Test: stats.Wilcoxon(differences),
	}
	// Equal differences come out of the subtraction a rounding error apart.
	if len(differences) >= 3 && floats.Max(differences)-floats.Min(differences) > 1e-12 {
		d.Normality = new(stats.ShapiroWilk(differences))
		if d.Normality.P > significance {
			d.Method = "t-test"
			d.Test = stats.PairedT(differences)
		}
	}
	d.Significant = d.P < significance
	return d
}

// Print writes the comparison for a person to read.
func (c *Comparison) Print(w io.Writer) error {
	var p page
	p.line("Over %d folds\tfirst\tsecond\tShapiro-Wilk p\ttest\tp\t", c.Folds)
	for _, d := range c.Differences {
		normality := "-"
		verdict := "no difference shown"
		if d.Normality != nil {
			normality = fmt.Sprintf("%.3f", d.Normality.P)
		}
		if d.Significant {
			verdict = "they differ"
		}
		p.line("%s\t%.3f\t%.3f\t%s\t%s\t%.3f\t%s", d.Metric, d.First, d.Second, normality, d.Method, d.P, verdict)
	}
	p.notes(c.Notes)
	return p.print(w)
}
