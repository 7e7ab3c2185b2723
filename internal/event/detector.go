// Package event turns a camera's frames and their scores into events, with their clips and classes.
// The server and `skelwatch score` both use it.
//
//	people.go      who is in view, across broken tracks
//	kind.go        the table of kinds, which are in acts.go, down.go, unusual.go, zones.go, crossing.go and taught.go
//	level.go       the score at which movement is unusual, learned from history.go
//	open.go        an event's life, and how events form incidents
//	detector.go    a frame's way through all of these
package event

import (
	"cmp"
	"strconv"
	"time"

	"github.com/skelwatch/skelwatch/internal/compute/prefetch"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// Pause is how long nothing must happen for most events to end.
	// It bridges a track that breaks, or a person who passes behind something.
	Pause = 5 * time.Second
	// silence is how long frames must have stopped before Tick lets time pass without them.
	silence = 2 * time.Second
)

// Config describes a camera.
type Config struct {
	Camera     string
	Resolution pose.Resolution
	FPS        float64
	// NewID names an event. If it is nil, events are numbered from 1.
	NewID func() string
	// NoClips saves the work of keeping skeletons.
	NoClips bool
}

// Detector finds the events of one stream. It is not safe for concurrent use.
type Detector struct {
	config Config
	rules  Rules
	kinds  []*kindState
	// taught names the acts that the model has been taught, in its order.
	taught []string
	level  levelLearner
	people people
	// buffer is nil without clips.
	buffer *clip.Buffer

	// clock is the stream's time, which Tick carries on between frames. It is shift ahead of the frames' offsets.
	clock, shift time.Duration
	// elapsed is the clock's latest step.
	elapsed time.Duration
	// at is the present moment. Between frames, only its Time moves.
	at Moment
	// now is the wall-clock time, which schedules go by.
	now time.Time
	// latest describes the latest frame. streaming is false before the first, and after End.
	latest    frameInfo
	streaming bool

	open, ended []*openEvent
	grounded    []*groundWatch
}

type frameInfo struct {
	arrived, captured time.Time
	clock             time.Duration
	model             string
	warmingUp         bool
	withheld          bool
}

// NewDetector returns a detector that goes on from history, which it takes over.
func NewDetector(config Config, rules Rules, history History) *Detector {
	if config.NewID == nil {
		count := 0
		config.NewID = func() string {
			count++
			return strconv.Itoa(count)
		}
	}
	d := &Detector{config: config}
	for _, spec := range kindSpecs() {
		d.kinds = append(d.kinds, &kindState{kindSpec: spec})
	}
	d.level.history = history
	d.Discard()
	d.SetRules(rules)
	return d
}

// Discard forgets every skeleton, person and open event, without ending any. The level stays.
func (d *Detector) Discard() {
	d.open, d.ended, d.grounded = nil, nil, nil
	d.people = newPeople(d.config.Resolution)
	if !d.config.NoClips {
		d.buffer = clip.NewBuffer(d.config.Camera, d.config.Resolution, d.config.FPS)
	}
}

// SetRules applies from the next frame on. The rules must be valid.
func (d *Detector) SetRules(rules Rules) {
	rules.PerHour = cmp.Or(rules.PerHour, DefaultPerHour)
	d.people.changeZones(&d.rules, &rules)
	d.rules = rules
	for _, kind := range d.kinds {
		kind.KindRule = rules.Kinds[kind.kind]
	}
	d.level.update(&d.rules)
}

// Rules returns the rules in force, with their defaults filled in.
func (d *Detector) Rules() *Rules { return &d.rules }

// SetHistory replaces what the detector has learned.
func (d *Detector) SetHistory(history History) {
	d.level = levelLearner{history: history}
	d.level.update(&d.rules)
}

// History returns what the detector has learned. It changes with the next frame.
func (d *Detector) History() *History { return &d.level.history }

// Ignores reports whether a skeleton is where people do not count.
func (d *Detector) Ignores(skeleton *pose.Skeleton) bool {
	box, _ := skeleton.Extent()
	return d.rules.ignores(d.people.share(box.Center()))
}

// Prefetch starts to bring what Step needs into the processor's cache.
func (d *Detector) Prefetch() {
	prefetch.Value(d)
	prefetch.Each(d.kinds)
	prefetch.Each(d.open)
	prefetch.Each(d.people.inView)
	for _, p := range d.people.lost {
		prefetch.Value(&p.lastSeen)
	}
	if d.buffer != nil {
		d.buffer.Prefetch()
	}
}

// Step takes a frame and its scores, at the time now, and returns the Changes.
func (d *Detector) Step(frame *pose.Frame, result *pipeline.Result, now time.Time) []Event {
	if result.Admitted != nil {
		frame = result.Admitted
	}
	// A silence shows in the frames' times one frame late (see pose.Clock), and must not be counted twice.
	if endsSilence := d.clock > d.latest.clock; !endsSilence {
		d.shift = max(d.shift, d.clock-result.Time)
	}
	d.advance(max(d.clock, result.Time+d.shift))
	d.at = Moment{Frame: result.Frame, Offset: result.Time, Time: cmp.Or(frame.Time, now)}
	d.latest = frameInfo{
		arrived: now, captured: d.at.Time, clock: d.clock,
		model: result.Model, warmingUp: result.WarmingUp, withheld: result.WithholdAlarms,
	}
	d.streaming = true

	d.followTaught(result.Taught)
	if d.buffer != nil {
		d.buffer.Add(frame, result)
	}
	d.people.observe(frame, result, &d.rules, d.clock)
	d.raiseEvents(now)
	d.learnLevel(result.RestartUndone)
	d.followClips()
	d.draftExplanations(result)
	return d.Changes()
}

// Tick lets time pass when no frames come, as many pipelines send none while they see nobody. Events end, and a
// faller who is lost comes to be down. Call it about once a second, and then Changes.
func (d *Detector) Tick(now time.Time) {
	quiet := now.Sub(d.latest.arrived)
	if !d.streaming || quiet < silence {
		return
	}
	d.advance(max(d.clock, d.latest.clock+quiet))
	d.at.Time = d.latest.captured.Add(quiet)
	d.people.loseAll(d.clock)
	d.raiseEvents(now)
}

func (d *Detector) advance(clock time.Duration) {
	d.elapsed = clock - d.clock
	d.clock = clock
}

func (d *Detector) raiseEvents(now time.Time) {
	armed := d.rules.Armed(now)
	for _, kind := range d.kinds {
		kind.armed = armed && !kind.Off && kind.Schedule.Contains(now)
	}
	d.now = now
	d.endStaleEvents()
	d.updateStays()
	for _, kind := range d.kinds {
		kind.observe(d, kind)
	}
}

// End ends all open events, as when the stream stops. If it goes on, somebody who is still down is told of again.
func (d *Detector) End() {
	d.streaming = false
	d.endWhere(Interrupted, func(*openEvent) bool { return true })
	d.level.endPeak(&d.rules)
}

func (d *Detector) followClips() {
	for _, e := range d.open {
		if e.capture != nil {
			e.capture.Update(e.Peak.Offset, e.Tracks)
		}
	}
	for _, watch := range d.grounded {
		if watch.capture != nil && watch.event == nil {
			watch.capture.Update(watch.start.Offset, watch.tracks)
		}
	}
}

// capture begins a clip at the present frame. It returns nil without clips.
func (d *Detector) capture(tracks []int64) *clip.Capture {
	if d.buffer == nil {
		return nil
	}
	return d.buffer.Capture(d.at.Offset, tracks)
}
