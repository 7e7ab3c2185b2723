// Package trial measures alarms: how many false ones come at each rate asked for, and which incidents they catch.
package trial

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat/distuv"
)

// Outcome is what came of asking for one rate.
type Outcome struct {
	Asked float64 `json:"asked_per_hour"`
	// Alarms were raised in Hours of normal movement.
	Alarms int     `json:"alarms"`
	Hours  float64 `json:"hours"`
	// PerHour has the exact Poisson 95% interval from Low to High.
	PerHour float64 `json:"per_hour"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	// Caught of the Incidents had an alarm, which came MedianDelay seconds after their first frame.
	Incidents   int     `json:"incidents"`
	Caught      int     `json:"caught"`
	MedianDelay float64 `json:"median_delay_seconds"`

	delays []float64
}

func newOutcomes(rates []float64) []Outcome {
	outcomes := make([]Outcome, len(rates))
	for i, rate := range rates {
		outcomes[i].Asked = rate
	}
	return outcomes
}

func summarize(outcomes []Outcome) []Outcome {
	for i := range outcomes {
		o := &outcomes[i]
		alarms := float64(o.Alarms)
		o.PerHour = alarms / o.Hours
		// Garwood's interval.
		o.High = distuv.Gamma{Alpha: alarms + 1, Beta: o.Hours}.Quantile(0.975)
		if alarms > 0 {
			o.Low = distuv.Gamma{Alpha: alarms, Beta: o.Hours}.Quantile(0.025)
		}
		o.Caught = len(o.delays)
		if o.Caught > 0 {
			slices.Sort(o.delays)
			o.MedianDelay = o.delays[o.Caught/2]
		}
	}
	return outcomes
}

// Print writes outcomes as a table.
func Print(w io.Writer, outcomes []Outcome) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ASKED AN HOUR\tALARMS\tHOURS\tAN HOUR (95%)\tINCIDENTS CAUGHT\tMEDIAN DELAY")
	for _, o := range outcomes {
		delay := "-"
		if o.Caught > 0 {
			delay = fmt.Sprintf("%.1f s", o.MedianDelay)
		}
		fmt.Fprintf(table, "%g\t%d\t%.1f\t%.3g (%.3g to %.3g)\t%s\t%s\n",
			o.Asked, o.Alarms, o.Hours, o.PerHour, o.Low, o.High, caughtText(o.Caught, o.Incidents), delay)
	}
	return table.Flush()
}

func caughtText(caught, incidents int) string {
	if incidents == 0 {
		return "-"
	}
	return fmt.Sprintf("%d of %d (%.0f%%)", caught, incidents, 100*float64(caught)/float64(incidents))
}
