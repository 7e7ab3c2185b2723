package adapt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// Comparison is what the model in use and the new one do with videos that the new one did not learn from.
type Comparison struct {
	Rows []Row `json:"rows"`
}

// Row is one count under both models.
type Row struct {
	Name string `json:"name"`
	// Cases is the number of events, scenes or minutes that were played.
	Cases int  `json:"cases"`
	Old   int  `json:"old"`
	New   int  `json:"new"`
	Worse bool `json:"worse"`
}

// Worse reports whether the new model is worse in any way.
func (c *Comparison) Worse() bool {
	return slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Worse })
}

// Print writes the comparison for a person to read.
func (c *Comparison) Print(w io.Writer) error {
	var text strings.Builder
	text.WriteString("\tof\tin use\tnew\t\n")
	for _, r := range c.Rows {
		verdict := ""
		if r.Worse {
			verdict = "worse"
		}
		fmt.Fprintf(&text, "%s\t%d\t%d\t%d\t%s\n", r.Name, r.Cases, r.Old, r.New, verdict)
	}
	columns := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(columns, text.String())
	return errors.Join(err, columns.Flush())
}

// pair is the scorers of the model in use and of the new one.
type pair [2]*pipeline.Scorer

// comparer plays videos to both models. After an error it plays no more.
type comparer struct {
	Comparison
	ctx context.Context
	// A running camera has its own calibration under either model, so both of running have the same one.
	// A new camera starts from its model's, as in starting.
	running, starting pair
	err               error
}

func compare(ctx context.Context, site Site, adapted *model.Model, classes []class) (*Comparison, error) {
	old, err := acts.FromModel(site.Model)
	if err != nil {
		return nil, err
	}
	recalibrated := adapted.Clone()
	if err := old.AddTo(recalibrated); err != nil {
		return nil, err
	}
	// The copies leave the models free to change, which one that has had a scorer is not.
	inUse, errInUse := pipeline.New(site.Model.Clone())
	inUseRecalibrated, errRecalibrated := pipeline.New(recalibrated)
	candidate, errCandidate := pipeline.New(adapted.Clone())
	c := &comparer{
		ctx: ctx, running: pair{inUseRecalibrated, candidate}, starting: pair{inUse, candidate},
		err: errors.Join(errInUse, errRecalibrated, errCandidate),
	}
	for i := range classes {
		c.compareMarked(&classes[i])
	}
	c.compareRecordings(split(site.Recordings, true))
	for _, incident := range generatedIncidents {
		c.compareGenerated(incident, incident.label == acttrain.Run && slices.Contains(harmless(classes), acts.Run))
	}
	return &c.Comparison, c.err
}

// play returns the kinds of the events that each model raises, and how many frames there were. A level of 0 is learned.
func (c *comparer) play(scorers pair, r pipeline.Recording, level float32) (kinds [2][]event.Kind, frames int) {
	for i, scorer := range scorers {
		if c.err != nil {
			break
		}
		config := event.Config{Resolution: r.Resolution, FPS: r.FPS, NoClips: true}
		detector := event.NewDetector(config, event.Rules{FixedLevel: level}, event.History{})
		note := func(events []event.Event) {
			for _, e := range events {
				if e.Revision == 1 {
					kinds[i] = append(kinds[i], e.Kind)
				}
			}
		}
		frames = 0
		playback := pipeline.Playback{Batch: pipeline.Batch{Config: r.Config}}
		c.err = scorer.Play(c.ctx, playback, r.Frames, func(frame *pose.Frame, result *pipeline.Result) error {
			frames++
			note(detector.Step(frame, result, time.Time{}.Add(result.Time)))
			return nil
		})
		detector.End()
		note(detector.Changes())
	}
	return kinds, frames
}

// count adds a case to the row.
func (r *Row) count(kinds [2][]event.Kind, matches func(event.Kind) bool) {
	r.Cases++
	if slices.ContainsFunc(kinds[0], matches) {
		r.Old++
	}
	if slices.ContainsFunc(kinds[1], matches) {
		r.New++
	}
}

func is(wanted event.Kind) func(event.Kind) bool {
	return func(kind event.Kind) bool { return kind == wanted }
}

// compareMarked replays each held-out event's clip at the level that its camera had.
func (c *comparer) compareMarked(class *class) {
	if len(class.heldOut) == 0 {
		return
	}
	kind := event.Kind(class.name)
	if class.label == acttrain.Other {
		kind = event.TaughtKind(class.name)
	}
	raised := Row{Name: fmt.Sprintf("marked %s: raise any event", class.name)}
	named := Row{Name: fmt.Sprintf("marked %s: raise the kind %s", class.name, kind)}
	for _, e := range class.heldOut {
		kinds, _ := c.play(c.running, e.recording(time.Minute, 3*time.Second, true), e.level())
		raised.count(kinds, aboutMovement)
		named.count(kinds, is(kind))
	}
	raised.Worse = raised.New < raised.Old
	if class.label == acttrain.Normal {
		raised.Worse = raised.New > raised.Old
	}
	named.Worse = named.New < named.Old
	c.Rows = append(c.Rows, raised)
	if aboutMovement(kind) {
		c.Rows = append(c.Rows, named)
	}
}

// compareRecordings counts the events in recordings where the server raised none.
func (c *comparer) compareRecordings(recordings []pipeline.Recording) {
	row := Row{Name: "recorded minutes: events raised"}
	var minutes float64
	for _, r := range recordings {
		kinds, frames := c.play(c.running, r, 0)
		minutes += float64(frames) / r.FPS / time.Minute.Seconds()
		row.Old += len(kinds[0])
		row.New += len(kinds[1])
	}
	row.Cases = int(minutes + 0.5)
	// The server's events are cut out, which favours the model in use. The default rate of false alarms allows for that.
	row.Worse = row.New > row.Old+int(minutes/time.Hour.Minutes()*event.DefaultPerHour)
	if minutes > 0 {
		c.Rows = append(c.Rows, row)
	}
}

// compareGenerated allows for one scene that was on the edge. An act that the site finds harmless may be lost.
func (c *comparer) compareGenerated(incident generatedIncident, mayBeLost bool) {
	row := Row{Name: fmt.Sprintf("generated %s: caught", incident.name)}
	for seed := range testScenes {
		kinds, _ := c.play(c.starting, generate(incident.act, seed), 0)
		row.count(kinds, is(incident.kind))
	}
	row.Worse = row.New < row.Old-1 && !mayBeLost
	c.Rows = append(c.Rows, row)
}
