package event

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// Somebody is down so long after a fall, or after lying down without one.
	downAfterFall  = 10 * time.Second
	downAfterLying = time.Minute
	// risingTime is how long somebody must be upright to have got up. On the spot it takes inPlaceFactor times as
	// long, because trying to get up looks much the same.
	risingTime    = time.Second
	inPlaceFactor = 3
	// lyingProof is how long somebody who walked in must be seen lying, without a fall, to count as lying when lost.
	lyingProof = 3 * time.Second
	// forgetClosed is how long a body must be out of sight before an operator's closing no longer covers its place.
	forgetClosed = 10 * time.Minute
)

// groundWatch follows somebody from when they go to the ground until they are seen to rise.
// It belongs to the place, because estimators lose about half of those who lie, and find them again under new tracks.
type groundWatch struct {
	// person is nil once the person has been lost for long.
	person *person
	tracks []int64
	// These are from the latest sight.
	track    int64
	box      pose.Box
	score    float32
	lastSeen time.Duration

	// place is where they lie, size their length, and height what they measured upright, or else their length.
	place        vector
	size, height float32

	start Moment
	since time.Duration
	fell  bool
	// lastFell is the latest time at which they were seen to fall.
	lastFell time.Duration
	// walkedIn says that the skeleton is a real person's.
	walkedIn               bool
	lyingTime, uprightTime time.Duration

	incident      *incident
	capture       *clip.Capture
	event         *openEvent
	closed, ended bool
	// told is the id of its latest event, also when that has ended.
	told string
	// quietUntil gives somebody whom an earlier stream left on the ground the time to be seen standing.
	quietUntil time.Duration
}

func downSpec() kindSpec {
	return kindSpec{kind: Down, observe: observeDown, summarize: summarizeDown, emergency: true}
}

func observeDown(d *Detector, kind *kindState) {
	for _, watch := range d.grounded {
		d.findAgain(watch)
	}
	fallThreshold := d.rules.Kinds[Fall].Sensitivity.threshold()
	for _, p := range d.people.inView {
		fell := p.acts[acts.Fall] >= fallThreshold
		// What an operator has closed does not cover a new fall.
		if fell && p.watch != nil && p.watch.closed && d.clock-p.watch.lastFell > newActAfter {
			d.endWatch(p.watch, Over)
		}
		if p.watch == nil && p.counts && (fell || p.acts[acts.Lying] >= likely) {
			d.startWatch(p, fell)
		}
		if p.watch != nil {
			p.watch.observe(p, fell, d.clock)
		}
	}
	for _, watch := range d.grounded {
		if ending := d.watchEnding(watch); ending != "" && !watch.ended {
			d.endWatch(watch, ending)
		}
	}
	d.grounded = slices.DeleteFunc(d.grounded, func(watch *groundWatch) bool { return watch.ended })
	for _, watch := range d.grounded {
		d.reportDown(kind, watch)
	}
}

// overlaps reports whether two watches may be of one body, which an estimator can see as two skeletons at once.
func (w *groundWatch) overlaps(other *groundWatch) bool {
	return w != other && w.place.minus(other.place).length() <= handoverReach*max(w.size, other.size)
}

func (d *Detector) startWatch(p *person, fell bool) {
	if len(d.grounded) >= maxOpen {
		// On a crowded lawn, a faller matters more than somebody who lay down and has raised nothing.
		spare := slices.IndexFunc(d.grounded, func(w *groundWatch) bool { return w.closed || !w.fell && w.event == nil })
		if !fell || spare < 0 {
			return
		}
		d.endWatch(d.grounded[spare], Over)
		d.grounded = slices.Delete(d.grounded, spare, spare+1)
	}
	watch := &groundWatch{
		person: p, tracks: p.appendTracks(nil, d.clock),
		place: centerOf(p.box), size: p.size, height: cmp.Or(p.height, p.size), start: d.at, since: d.clock,
	}
	watch.capture = d.capture(watch.tracks)
	p.watch = watch
	d.grounded = append(d.grounded, watch)
}

// findAgain gives the watch of somebody who is lost to a skeleton that has appeared at the place out of nowhere.
// A passer-by or a helper came from elsewhere, and so cannot end it.
func (d *Detector) findAgain(watch *groundWatch) {
	if watch.person != nil && watch.person.inView {
		return
	}
	for _, p := range d.people.inView {
		appearedThere := p.firstPlace.minus(watch.place).length() <= watch.size*handoverReach
		if p.watch != nil || !p.counts || !appearedThere || p.firstSeen < watch.since-time.Second {
			continue
		}
		if watch.person != nil {
			watch.person.watch = nil
		}
		watch.person = p
		p.watch = watch
		if p.incident == nil {
			p.incident = watch.incident
		}
		return
	}
}

func (w *groundWatch) observe(p *person, fell bool, now time.Duration) {
	w.tracks = appendTrack(w.tracks, p.track)
	w.track, w.box, w.score = p.track, p.box, p.score
	w.lastSeen = now
	w.walkedIn = w.walkedIn || p.real
	if fell {
		w.lastFell = now
	}
	if fell && !w.fell && w.event == nil {
		w.fell = true
		w.since = now
	}
	if w.event == nil && p.incident != nil && now-p.incident.active <= Pause {
		w.incident = p.incident
	}

	// Somebody who sits up on the floor is neither lying nor up.
	const (
		standingShare = 0.7
		stepSizes     = 0.5
		awaySizes     = 1.5
	)
	tall := p.box.Height() >= standingShare*max(w.height, w.size*standingShare)
	distance := centerOf(p.box).minus(w.place).length() / w.size
	switch {
	case fell || p.acts[acts.Lying] >= likely:
		w.place = centerOf(p.box)
		w.lyingTime += p.step
		w.uprightTime = 0
	case p.looksUpright() && (distance > awaySizes || tall && distance > stepSizes):
		w.uprightTime += p.step
	case p.looksUpright() && tall:
		w.uprightTime += p.step / inPlaceFactor
	default:
		w.uprightTime = max(w.uprightTime-p.step, 0)
	}
}

// credible reports whether there is reason enough to believe that somebody has been on the ground all along.
func (w *groundWatch) credible(now time.Duration) bool {
	return w.fell || w.walkedIn && w.lyingTime >= lyingProof || 2*w.lyingTime >= now-w.since
}

// watchEnding says why a watch is over, if it is.
func (d *Detector) watchEnding(w *groundWatch) Ending {
	lost := d.clock - w.lastSeen
	switch {
	case w.uprightTime >= risingTime:
		return Rose
	// Somebody who was last seen getting up may well have left the view.
	case w.uprightTime >= risingTime/2 && lost > Pause:
		return Rose
	case w.closed && lost > forgetClosed:
		return Over
	case w.event == nil && !w.closed && d.clock-w.since > Pause && !w.credible(d.clock):
		return Over
	case w.event == nil && lost > Pause && d.rules.allowsLying(d.people.share(w.place.x, w.place.y)):
		return Over
	}
	return ""
}

func (d *Detector) endWatch(watch *groundWatch, ending Ending) {
	watch.ended = true
	if watch.person != nil {
		watch.person.watch = nil
	}
	if watch.event != nil {
		d.extend(watch.event)
		d.endWhere(ending, func(e *openEvent) bool { return e.watch == watch })
	}
	if ending != Rose {
		return
	}
	// A second skeleton of the same body is not seen to rise: it just stops coming.
	for _, other := range d.grounded {
		if !other.ended && other.overlaps(watch) && d.clock-other.lastSeen > risingTime {
			d.endWatch(other, Rose)
		}
	}
}

func (d *Detector) reportDown(kind *kindState, watch *groundWatch) {
	place := d.people.share(watch.place.x, watch.place.y)
	if !kind.armed || d.rules.allowsLying(place) || d.rules.ignores(place) {
		d.endWhere(Disarmed, func(e *openEvent) bool { return e.watch == watch })
		watch.incident = nil
		return
	}
	p := watch.person
	inView := p != nil && p.inView
	// What a faller does on the ground is part of the incident, which lasts while they lie.
	partOfIncident := watch.fell && watch.incident != nil
	if inView && (partOfIncident || watch.closed) {
		p.named = d.clock
	}
	if watch.closed {
		return
	}
	if partOfIncident {
		watch.incident.active = d.clock
	}
	if watch.event == nil && d.isDown(watch, kind.Sensitivity) {
		d.startDown(kind, watch)
	}
	e := watch.event
	if e == nil {
		return
	}
	d.extend(e)
	if inView {
		e.addPerson(p, d.clock)
		e.ActProbability = max(e.ActProbability, p.acts[acts.Lying])
		p.incident = e.incident
		d.supersedeUnusual(p)
	}
}

func (d *Detector) isDown(watch *groundWatch, sensitivity Sensitivity) bool {
	wait := downAfterLying
	if watch.fell {
		wait = downAfterFall
	}
	rising := watch.uprightTime > 0 && d.clock-watch.lastSeen < risingTime
	if d.clock-watch.since < sensitivity.scale(wait) || d.clock < watch.quietUntil || rising || d.latest.withheld {
		return false
	}
	alreadyTold := func(other *groundWatch) bool { return other.event != nil && !other.closed && other.overlaps(watch) }
	return !slices.ContainsFunc(d.grounded, alreadyTold)
}

// startDown raises the event. Its clip opens with the person going down, as they may not have been seen since.
func (d *Detector) startDown(kind *kindState, watch *groundWatch) {
	if watch.incident == nil || d.clock-watch.incident.active > Pause && !watch.fell {
		watch.incident = &incident{}
	}
	if watch.capture == nil && len(watch.tracks) > 0 {
		watch.capture = d.capture(watch.tracks)
	}
	e := d.start(kind, "", watch.place)
	e.watch, e.incident, e.capture = watch, watch.incident, watch.capture
	e.Peak = d.at
	e.Strength = 1
	e.Act = acts.Lying.String()
	e.Track, e.Score, e.Box = watch.track, watch.score, watch.box
	e.Tracks = slices.Clone(watch.tracks)
	watch.event = e
}

func summarizeDown(e *openEvent) string {
	watch := e.watch
	elapsed := inWords(e.reported - watch.since)
	switch {
	case e.Ending == Rose:
		return fmt.Sprintf("Somebody was on the ground%s for %s, and got up", e.where(), elapsed)
	case e.Ending == Interrupted:
		return fmt.Sprintf("Somebody was still on the ground%s after %s, when the camera's stream stopped",
			e.where(), elapsed)
	case e.Ending == Disarmed:
		return fmt.Sprintf("Somebody was still on the ground%s after %s, when the camera's settings ended the alarm",
			e.where(), elapsed)
	case e.reported-watch.lastSeen > Pause:
		return fmt.Sprintf("Somebody went to the ground%s and has not been seen to get up for %s", e.where(), elapsed)
	case watch.fell:
		return fmt.Sprintf("Somebody fell%s and has not got up for %s", e.where(), elapsed)
	default:
		return fmt.Sprintf("Somebody has been on the ground%s for %s", e.where(), elapsed)
	}
}
