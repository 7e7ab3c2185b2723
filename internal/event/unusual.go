package event

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/model/acts"
)

// evidenceTime is the time constant of the moving average that turns a person's scores into evidence.
// An estimator's glitch is over before the average has risen.
const evidenceTime = 500 * time.Millisecond

func unusualSpec() kindSpec {
	return kindSpec{
		kind: Unusual, observe: observeUnusual, summarize: summarizeUnusual,
		pause: Pause, longest: longestEvent, reach: 2, explained: true,
		// A faller's score rises on the way down, and the fall is recognised on landing.
		confirm: time.Second,
		acts:    []acts.Act{acts.Run, acts.Ride, acts.Lying, acts.Fall, acts.Fight},
	}
}

// addEvidence takes the latest score. The average starts from 0, and fades while the person is lost.
func (p *person) addEvidence(elapsed time.Duration) {
	p.evidence -= averagingWeight(elapsed-p.step, evidenceTime) * p.evidence
	p.evidence += averagingWeight(p.step, evidenceTime) * (p.score - p.evidence)
}

func observeUnusual(d *Detector, kind *kindState) {
	level := d.Level()
	for _, p := range d.people.inView {
		if p.counts && p.evidence >= level && p.score > 0 && !d.explained(p) {
			d.report(kind, p, p.score, "")
		}
	}
}

// explained reports whether something is known that accounts for a person's score.
func (d *Detector) explained(p *person) bool {
	if d.clock-p.named <= Pause {
		return true
	}
	if p.watch != nil && d.rules.allowsLying(d.people.share(p.box.Center())) {
		return true
	}
	// A fall or a fight often breaks into stray skeletons. A Down can stay open for long, and must hide nothing.
	return slices.ContainsFunc(d.open, func(e *openEvent) bool {
		return e.kind.emergency && e.watch == nil && e.within(1, p)
	})
}

// supersedeUnusual notes that an event names a person's act, and ends an Unusual that is about nobody else.
func (d *Detector) supersedeUnusual(p *person) {
	p.named = d.clock
	d.endWhere(Superseded, func(e *openEvent) bool {
		if e.Kind != Unusual {
			return false
		}
		if e.Revision == 0 {
			return slices.Contains(e.members, p.id) || e.within(1, p)
		}
		return len(e.members) == 1 && e.members[0] == p.id
	})
}

var actPhrases = map[string]string{
	acts.Fall.String():  "a fall",
	acts.Lying.String(): "lying on the ground",
	acts.Fight.String(): "a fight",
	acts.Run.String():   "running",
	acts.Ride.String():  "riding",
}

func summarizeUnusual(e *openEvent) string {
	summary := e.who() + " moved unusually" + e.where()
	if e.Act != "" {
		summary += ": it looks like " + actPhrases[e.Act]
	}
	return summary
}
