// Package alarm turns a camera's scores into events, at a level that it
// learns so that normal movement raises a chosen number of alarms an hour.
package alarm

import (
	"cmp"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// Pause is how long scores must stay below the level for an event to end.
	// It bridges a track that breaks, or a person who passes behind something.
	Pause = 5 * time.Second
	// firstUpdate is the wait for an event's first update. Each later wait is twice the one before.
	firstUpdate = 2 * time.Second
	// longestEvent cuts an event that never ends, which would hide every later incident.
	longestEvent = 15 * time.Minute
	// longestGap is the most that counts as watched between two frames. Many pipelines send nothing while nobody is there.
	longestGap = time.Hour
	// maxTracks bounds the people that an event names.
	maxTracks = 16
)

// Rules say when a camera raises an alarm.
type Rules struct {
	// PerHour is the false alarms an hour to aim for. 0 means DefaultPerHour.
	PerHour float64
	// Plain says that the scores are raw errors, for which no starting level is known.
	Plain bool
	// Ignore holds the zones in which people do not count.
	Ignore []Zone
	// Schedule is when alarms are on.
	Schedule Schedule
	// MuteUntil turns alarms off before that time.
	MuteUntil time.Time
	// Incidents are the peak times of events that were real, and so say nothing of false alarms.
	Incidents []time.Time
}

// Armed reports whether alarms are on at the given time.
func (r *Rules) Armed(now time.Time) bool {
	return (r.MuteUntil.IsZero() || !now.Before(r.MuteUntil)) && r.Schedule.Contains(now)
}

// Moment is one frame of a stream.
type Moment struct {
	Frame int64
	// Offset is the time since the stream's first frame.
	Offset time.Duration
	// Time is the frame's own time, or else when it was observed.
	Time time.Time
}

// Event is one incident, as far as it has gone.
type Event struct {
	// Revision is 1 at the start, and rises with each update and at the end.
	Revision int
	Ended    bool
	// Start and Last are the first and the latest frame at or above the level.
	Start, Peak, Last Moment
	// Score is the peak's, and Track the person who had it.
	Score float32
	Track int64
	// Tracks is everybody who reached the level, in order of appearance.
	Tracks []int64
	// Explanation is of the peak. It is nil if the result could give none.
	Explanation *pipeline.Explanation
	// Level, Model and WarmingUp are as they were at the start.
	Level     float32
	Model     string
	WarmingUp bool
}

// Detector finds the events of one stream. It is not safe for concurrent use.
type Detector struct {
	resolution pose.Resolution
	rules      Rules
	history    History
	level      float32
	peaks      peakFinder
	previous   time.Duration
	open       *Event
	nextUpdate time.Duration
}

// NewDetector returns a detector that goes on from history, which it takes over.
func NewDetector(resolution pose.Resolution, rules Rules, history History) *Detector {
	d := &Detector{resolution: resolution, history: history}
	d.SetRules(rules)
	return d
}

// SetRules applies from the next frame on.
func (d *Detector) SetRules(rules Rules) {
	rules.PerHour = cmp.Or(rules.PerHour, DefaultPerHour)
	d.rules = rules
	d.level = float32(d.history.level(rules))
}

// Rules returns the rules in force, with their defaults filled in.
func (d *Detector) Rules() *Rules { return &d.rules }

// SetHistory replaces what the detector has learned.
func (d *Detector) SetHistory(history History) {
	d.history, d.peaks = history, peakFinder{}
	d.SetRules(d.rules)
}

// History returns what the detector has learned. It changes with the next frame.
func (d *Detector) History() *History { return &d.history }

// Level is the score at which an event starts. It is +Inf while plain scores have too little history.
func (d *Detector) Level() float32 { return d.level }

// Open returns the event that is going on, or nil. It changes with the next frame.
func (d *Detector) Open() *Event { return d.open }

// Observe takes a frame and its scores, at the time now, and returns the events that started, were updated or ended.
func (d *Detector) Observe(frame *pose.Frame, result *pipeline.Result, now time.Time) (changed []Event) {
	at := Moment{result.Frame, result.Time, cmp.Or(frame.Time, now)}
	armed := d.rules.Armed(now)
	if e := d.open; e != nil && (!armed || at.Offset-e.Last.Offset > Pause || at.Offset-e.Start.Offset > longestEvent) {
		changed = d.End()
	}
	if d.open == nil && at.Offset-d.peaks.at.Offset > Pause {
		d.learnPeak()
	}
	elapsed := min(at.Offset-d.previous, longestGap)
	d.previous = at.Offset
	if !armed {
		return changed
	}

	var highest float32
	for i := range result.People {
		person := &result.People[i]
		if !person.Scored || person.Static || person.Score <= highest && person.Score < d.level || d.ignores(&frame.Detections[i].Skeleton) {
			continue
		}
		highest = max(highest, person.Score)
		if person.Score >= d.level {
			d.extend(at, result, i)
		}
	}
	// A calibration that is warming up gives scores that it will not give later.
	if !result.WarmingUp {
		d.history.Watched += elapsed
		d.peaks.observe(at, highest)
	}
	if e := d.open; e != nil && e.Last.Offset >= d.nextUpdate {
		d.nextUpdate = at.Offset + firstUpdate<<e.Revision
		changed = append(changed, e.revise())
	}
	return changed
}

// End ends the event that is going on, if any, as when the stream stops.
func (d *Detector) End() []Event {
	d.learnPeak()
	e := d.open
	if e == nil {
		return nil
	}
	d.open, e.Ended = nil, true
	return []Event{e.revise()}
}

// extend adds a person who is at or above the level to the open event, which it starts if there is none.
func (d *Detector) extend(at Moment, result *pipeline.Result, detection int) {
	if d.open == nil {
		d.open = &Event{Start: at, Level: d.level, Model: result.Model, WarmingUp: result.WarmingUp}
		d.nextUpdate = at.Offset
	}
	e, person := d.open, &result.People[detection]
	e.Last = at
	if len(e.Tracks) < maxTracks && !slices.Contains(e.Tracks, person.Track) {
		e.Tracks = append(e.Tracks, person.Track)
	}
	if person.Score > e.Score {
		e.Peak, e.Score, e.Track, e.Explanation = at, person.Score, person.Track, result.Explain(detection)
	}
}

func (e *Event) revise() Event {
	e.Revision++
	snapshot := *e
	snapshot.Tracks = slices.Clone(e.Tracks)
	return snapshot
}

func (d *Detector) learnPeak() {
	if d.peaks.score > 0 {
		d.history.add(d.peaks.score, d.peaks.at.Time)
		d.peaks.score = 0
		d.level = float32(d.history.level(d.rules))
	}
}

func (d *Detector) ignores(skeleton *pose.Skeleton) bool {
	if len(d.rules.Ignore) == 0 {
		return false
	}
	box, _ := skeleton.Extent()
	x, y := box.Center()
	middle := Point{x / float32(d.resolution.Width), y / float32(d.resolution.Height)}
	return slices.ContainsFunc(d.rules.Ignore, func(z Zone) bool { return z.Contains(middle) })
}
