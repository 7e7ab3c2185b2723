package event

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
)

const (
	// An event's first update comes after firstUpdate. Each later wait is twice the one before, up to slowestUpdate.
	firstUpdate   = 2 * time.Second
	slowestUpdate = 10 * time.Minute
	// longestEvent is the usual kindSpec.longest.
	longestEvent = 15 * time.Minute
	// maxTracks bounds the tracks that an event names, and maxMembers the people that it remembers.
	maxTracks  = 16
	maxMembers = 64
	// maxOpen bounds the open events of one kind. Further people join the latest.
	maxOpen = 32
	// newActAfter is the calm after which a fall or a fight is a new emergency, and not the last one going on.
	// Otherwise somebody in a wheelchair who was taken for down could really fall without an alarm.
	newActAfter = 30 * time.Second
)

// openEvent is an event with what it takes to follow it. Times are on the detector's clock.
type openEvent struct {
	Event
	kind     *kindState
	incident *incident
	capture  *clip.Capture
	// members holds the ids of the people concerned, place is where the latest of them was,
	// and size is the largest one's.
	members []int64
	place   vector
	size    float32
	// rule is the name of the zone or line that raised it, or empty.
	rule string
	// watch is set for Down.
	watch *groundWatch

	started, reported      time.Duration
	nextUpdate, updateWait time.Duration
	// draft is the peak's explanation, and unexplained the detection of a peak that it does not have yet, or -1.
	draft       pipeline.Draft
	unexplained int
	// closed marks an event that an operator has ended. It stays, unseen, so that it is not raised again at once.
	closed bool
}

// incident is the events that are about the same people at the same time.
type incident struct {
	// id and kinds are those of the events that have been announced.
	id        string
	kinds     []Kind
	emergency bool
	// active is the latest time at which something was reported, and acted the latest at which an emergency's act was.
	active, acted time.Duration
}

// report says that a kind of event is happening to a person in the present frame, by the named zone's rule if any.
// It returns the event, or nil if the kind is not armed.
func (d *Detector) report(kind *kindState, p *person, strength float32, rule string) *openEvent {
	if !kind.armed {
		return nil
	}
	e := d.eventFor(kind, p, rule)
	if e == nil {
		e = d.start(kind, rule, p.center)
		e.incident = d.incidentOf(p)
		e.addPerson(p, d.clock)
		e.capture = d.capture(e.Tracks)
		if kind.emergency && d.clock-e.incident.acted > newActAfter {
			e.incident.emergency = false
		}
	}
	if kind.emergency {
		e.incident.acted = d.clock
	}
	d.extend(e)
	e.addPerson(p, d.clock)
	p.incident = e.incident
	if strength > e.Strength {
		d.setPeak(e, p, strength)
	}
	for _, act := range kind.acts {
		if probability := p.acts[act]; probability > e.ActProbability && (probability >= likely || kind.emergency) {
			e.Act = act.String()
			e.ActProbability = probability
		}
	}
	if kind.emergency {
		d.supersedeUnusual(p)
	}
	return e
}

// eventFor returns the open event that a person is part of, or else one that they are near enough to join.
func (d *Detector) eventFor(kind *kindState, p *person, rule string) *openEvent {
	var nearby, latest *openEvent
	count := 0
	for _, e := range d.open {
		if e.kind != kind || e.rule != rule {
			continue
		}
		if slices.Contains(e.members, p.id) {
			return e
		}
		count++
		latest = e
		// What an operator has closed does not cover somebody new, unless it is about too many to tell.
		if (!e.closed || len(e.members) == maxMembers) && e.within(kind.reach, p) {
			nearby = e
		}
	}
	if nearby == nil && count >= maxOpen {
		return latest
	}
	return nearby
}

func (d *Detector) start(kind *kindState, rule string, place vector) *openEvent {
	e := &openEvent{
		Event: Event{
			Kind: kind.kind, Zone: rule, Start: d.at,
			Level: d.Level(), Model: d.latest.model, WarmingUp: d.latest.warmingUp,
		},
		kind: kind, rule: rule, place: place, unexplained: -1,
		started: d.clock, nextUpdate: d.clock + kind.confirm, updateWait: firstUpdate,
	}
	if rule == "" {
		e.Zone = d.rules.zoneAt(d.people.share(place.x, place.y))
	}
	d.open = append(d.open, e)
	return e
}

func (d *Detector) extend(e *openEvent) {
	e.Last = d.at
	e.reported = d.clock
	e.incident.active = d.clock
}

// incidentOf returns the incident that a person is still part of, or a new one.
func (d *Detector) incidentOf(p *person) *incident {
	if p.incident != nil && d.clock-p.incident.active <= Pause {
		return p.incident
	}
	return &incident{}
}

func (e *openEvent) addPerson(p *person, now time.Duration) {
	e.place = centerOf(p.box)
	e.size = max(e.size, p.size)
	if len(e.members) < maxMembers && !slices.Contains(e.members, p.id) {
		e.members = append(e.members, p.id)
		// Somebody who joins is told of soon, however slow the updates have become.
		if e.Revision > 0 && len(e.members) <= maxTracks {
			e.nextUpdate = min(e.nextUpdate, now+firstUpdate)
		}
	}
	e.Tracks = p.appendTracks(e.Tracks, now)
}

// within reports whether a person is within so many body sizes of the event.
// It goes by the larger size, because a skeleton may be a fragment.
func (e *openEvent) within(sizes float32, p *person) bool {
	return centerOf(p.box).minus(e.place).length() <= sizes*max(e.size, p.size)
}

// appendTracks adds the person's track, and the one before it if that has only just broken, as it often does in a fall.
func (p *person) appendTracks(tracks []int64, now time.Duration) []int64 {
	if now-p.handedOver <= Pause {
		tracks = appendTrack(tracks, p.previousTrack)
	}
	return appendTrack(tracks, p.track)
}

func appendTrack(tracks []int64, track int64) []int64 {
	if len(tracks) >= maxTracks || slices.Contains(tracks, track) {
		return tracks
	}
	return append(tracks, track)
}

func (d *Detector) setPeak(e *openEvent, p *person, strength float32) {
	e.Peak = d.at
	e.Strength = strength
	e.Track, e.Score, e.Box = p.track, p.score, p.box
	if !slices.Contains(e.Tracks, p.track) {
		e.Tracks[len(e.Tracks)-1] = p.track
	}
	if e.kind.explained && !e.closed {
		e.unexplained = p.detection
	}
}

// draftExplanations begins those of the peaks that the latest frame has set.
func (d *Detector) draftExplanations(result *pipeline.Result) {
	for _, events := range [...][]*openEvent{d.open, d.ended} {
		for _, e := range events {
			if e.unexplained >= 0 {
				e.draft.Begin(result, e.unexplained)
				e.unexplained = -1
			}
		}
	}
}

// endStaleEvents ends the events that are over, or whose kind is no longer armed.
func (d *Detector) endStaleEvents() {
	if len(d.open) == 0 {
		return
	}
	if d.latest.withheld {
		d.endWhere(Superseded, func(e *openEvent) bool { return e.Revision == 0 })
	}
	d.endWhere(Disarmed, func(e *openEvent) bool { return !e.kind.armed })
	d.endWhere(Over, func(e *openEvent) bool {
		if e.kind.longest > 0 && d.clock-e.started > e.kind.longest {
			e.incident.active = never
			return true
		}
		return e.watch == nil && d.clock-e.reported > e.kind.pause
	})
}

// endWhere ends the open events that match. One that is superseded before it was announced leaves no trace.
func (d *Detector) endWhere(ending Ending, matches func(*openEvent) bool) {
	d.open = slices.DeleteFunc(d.open, func(e *openEvent) bool {
		if !matches(e) {
			return false
		}
		if e.watch != nil {
			e.watch.event = nil
		}
		if ending == Disarmed {
			e.incident.active = never
		}
		if !e.closed && (e.Revision > 0 || ending != Superseded) {
			e.Ending = ending
			d.ended = append(d.ended, e)
		}
		return true
	})
}

// Close ends an open event for an operator, and reports whether there was one with that id.
// The same people raise none again until it has stopped happening to them.
func (d *Detector) Close(id string) bool {
	// A Down that was interrupted is not raised again either.
	for _, watch := range d.grounded {
		watch.closed = watch.closed || id != "" && watch.told == id
	}
	e := d.find(id)
	if e == nil {
		return false
	}
	last := *e
	last.Ending = Closed
	d.ended = append(d.ended, &last)
	e.closed = true
	e.capture = nil
	return true
}

// Happening reports whether the latest frame showed anything that an event is about, and how long it will be until
// that is announced. A Down does not count, as it stays open without being seen.
func (d *Detector) Happening() (wait time.Duration, happening bool) {
	for _, e := range d.open {
		if e.reported != d.clock || e.watch != nil {
			continue
		}
		remaining := time.Duration(0)
		if e.Revision == 0 {
			remaining = e.nextUpdate - d.clock
		}
		if !happening || remaining < wait {
			wait, happening = remaining, true
		}
	}
	return wait, happening
}

func (d *Detector) find(id string) *openEvent {
	for _, e := range d.open {
		if e.Revision > 0 && !e.closed && e.ID == id {
			return e
		}
	}
	return nil
}

// Open returns the events that are going on, the oldest first, without explanations and footage.
func (d *Detector) Open() []Event {
	var events []Event
	for _, e := range d.open {
		if e.Revision > 0 && !e.closed {
			events = append(events, e.describe())
		}
	}
	return events
}

// Changes returns a revision of each event that has started, is due for an update or has ended since the last call.
// It runs the model for those whose peak is new, to explain it.
func (d *Detector) Changes() []Event {
	var changes []Event
	for _, e := range d.ended {
		if e.Revision == 0 {
			ending := e.Ending
			e.Ending = ""
			changes = append(changes, d.revise(e))
			e.Ending = ending
		}
		changes = append(changes, d.revise(e))
	}
	d.ended = nil
	for _, e := range d.open {
		// An event that is only waiting out its pause has no news.
		due := e.reported >= e.nextUpdate || e.Revision == 0 && d.clock >= e.nextUpdate
		if due && !e.closed {
			e.nextUpdate = d.clock + e.updateWait
			e.updateWait = min(2*e.updateWait, slowestUpdate)
			changes = append(changes, d.revise(e))
		}
	}
	return changes
}

func (d *Detector) revise(e *openEvent) Event {
	if e.Revision == 0 {
		d.announce(e)
	}
	e.Revision++
	if e.Ended() && e.Kind == Unusual && e.Alarm && e.Ending != Superseded {
		d.level.history.addAlarm(e.Peak.Time)
	}
	revision := e.describe()
	revision.Explanation = e.draft.Finish()
	if e.capture != nil {
		revision.Footage = e.capture.Snapshot(e.Peak.Offset, e.Tracks)
	}
	return revision
}

// announce gives an event its id and its place in its incident.
func (d *Detector) announce(e *openEvent) {
	incident := e.incident
	e.ID = d.config.NewID()
	if e.watch != nil {
		e.watch.told = e.ID
	}
	e.Alarm = incident.id == "" || e.kind.emergency && !incident.emergency
	if incident.id == "" {
		incident.id = e.ID
	}
	e.Incident = incident.id
	e.Earlier = slices.Clone(incident.kinds)
	if !slices.Contains(incident.kinds, e.Kind) {
		incident.kinds = append(incident.kinds, e.Kind)
	}
	incident.emergency = incident.emergency || e.kind.emergency
}

// describe returns a copy that shares nothing that changes.
func (e *openEvent) describe() Event {
	event := e.Event
	event.Tracks = slices.Clone(e.Tracks)
	event.Summary = e.kind.summarize(e)
	return event
}
