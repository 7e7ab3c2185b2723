package acteval

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/model/acts"
)

// An event belongs to a labelled act if it starts no more than so many seconds before or after it.
const earliest, latest = 1, 3

// Group is the videos of one source and label.
type Group struct {
	Source string         `json:"source"`
	Label  acttrain.Label `json:"label"`
	Videos int            `json:"videos"`
	Hours  float64        `json:"hours"`
	Fall   Events         `json:"fall"`
	Fight  Events         `json:"fight"`
	// Unusual counts the videos with an event of that kind.
	Unusual int `json:"unusual"`
	// Likely counts, for each act, the videos in which its probability reached a half.
	Likely map[string]int `json:"likely"`
}

// Events counts the events of one kind.
type Events struct {
	// Caught counts the videos of that label with an event, at the right time if that is known.
	Caught int `json:"caught"`
	// False counts the events in videos of other labels or at the wrong time, and FalseVideos the videos with any.
	False       int `json:"false"`
	FalseVideos int `json:"false_videos"`
	// Untimed counts the videos of that label that were judged as a whole, although times were given for others.
	Untimed int `json:"untimed,omitempty"`
	// MedianDelay is the seconds from an act's labelled end to its event. It is negative if the event comes first.
	MedianDelay *float64 `json:"median_delay,omitempty"`
	delays      []float64
}

// Report has a group for each source and label, in the order in which they came.
type Report []*Group

// NewReport sums the outcomes up. A video that times does not name is judged as a whole.
func NewReport(outcomes []*Outcome, times Times) (report Report) {
	for _, o := range outcomes {
		i := slices.IndexFunc(report, func(g *Group) bool { return g.Source == o.Source && g.Label == o.Label })
		if i < 0 {
			i = len(report)
			report = append(report, &Group{Source: o.Source, Label: o.Label, Likely: map[string]int{}})
		}
		report[i].add(o, times)
	}
	for _, g := range report {
		g.Fall.finish()
		g.Fight.finish()
	}
	return report
}

func (g *Group) add(o *Outcome, times Times) {
	g.Videos++
	g.Hours += o.Seconds / 3600
	g.Fall.add(o, event.Fall, times)
	g.Fight.add(o, event.Fight, times)
	g.Unusual += min(len(o.Starts[event.Unusual]), 1)
	for act := range acts.Count {
		if o.Peaks[act] >= 0.5 {
			g.Likely[act.String()]++
		}
	}
}

func (e *Events) add(o *Outcome, kind event.Kind, times Times) {
	wanted := string(o.Label) == string(kind)
	spans := times[o.Name][string(kind)]
	if wanted && len(times) > 0 && len(spans) == 0 {
		e.Untimed++
	}
	caught, wrong := false, 0
	for _, start := range o.Starts[kind] {
		delay, timely := delayAfter(spans, start, o.FPS)
		if !wanted || len(spans) > 0 && !timely {
			wrong++
			continue
		}
		if timely && !caught {
			e.delays = append(e.delays, delay)
		}
		caught = true
	}
	if caught {
		e.Caught++
	}
	e.False += wrong
	e.FalseVideos += min(wrong, 1)
}

func delayAfter(spans []Span, start int64, fps float64) (seconds float64, timely bool) {
	for _, span := range spans {
		seconds = float64(start-span.Last) / fps
		if float64(span.First-start)/fps <= earliest && seconds <= latest {
			return seconds, true
		}
	}
	return 0, false
}

func (e *Events) finish() {
	if len(e.delays) > 0 {
		slices.Sort(e.delays)
		e.MedianDelay = new(stat.Quantile(0.5, stat.Empirical, e.delays, nil))
	}
}

// WriteText prints a row for each group.
func (r Report) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "DATA\tLABEL\tVIDEOS\tHOURS\tFALL EVENTS\tFIGHT EVENTS\tVIDEOS: UNUSUAL\tLYING\tRUN\tRIDE")
	for _, g := range r {
		fmt.Fprintf(table, "%s\t%s\t%d\t%.2f\t%s\t%s\t%d\t%d\t%d\t%d\n", g.Source, g.Label, g.Videos, g.Hours,
			g.Fall.text(g.Label == acttrain.Fall), g.Fight.text(g.Label == acttrain.Fight), g.Unusual,
			g.Likely[acts.Lying.String()], g.Likely[acts.Run.String()], g.Likely[acts.Ride.String()])
	}
	return table.Flush()
}

func (e *Events) text(wanted bool) string {
	text := fmt.Sprintf("%d false", e.False)
	if e.FalseVideos != e.False {
		text += fmt.Sprintf(" in %d videos", e.FalseVideos)
	}
	if wanted {
		text = fmt.Sprintf("%d caught, %s", e.Caught, text)
	}
	if e.MedianDelay != nil {
		text += fmt.Sprintf(", median delay %.2f s", *e.MedianDelay)
	}
	if e.Untimed > 0 {
		text += fmt.Sprintf(", %d without times", e.Untimed)
	}
	return text
}
