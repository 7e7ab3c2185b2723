package event

import "time"

// rewarmTime is how long a calibration must be warming up for the level to start afresh with it.
// A stream's first frames may be scored before its stored calibration has arrived.
const rewarmTime = 5 * time.Second

// levelLearner finds the peaks of a camera's ordinary evidence, and keeps the level that follows from them.
type levelLearner struct {
	history History
	// setAside is the history from before the present warm-up, in case that is undone.
	setAside *History
	value    float32
	// candidate is the highest evidence since the last peak. It becomes one if a Pause brings none higher.
	candidate episode
	// quietUntil is the time before which evidence belongs to an outlier's episode.
	quietUntil  time.Duration
	warmingTime time.Duration
	scores      []float64
}

type episode struct {
	evidence float32 // 0 when there is none
	person   int64
	clock    time.Duration
	time     time.Time
}

// learnLevel takes the frame's highest evidence that nothing accounts for.
func (d *Detector) learnLevel(restartUndone bool) {
	l := &d.level
	step := min(d.elapsed, longestStep)
	if d.latest.warmingUp {
		// These scores are not those that the calibration will give, and earlier ones were of another view.
		l.warmingTime += step
		if l.warmingTime >= rewarmTime && l.history.Watched > 0 {
			earlier := l.history
			d.SetHistory(History{})
			l.setAside = &earlier
		}
		return
	}
	if restartUndone && l.setAside != nil {
		d.SetHistory(*l.setAside)
	}
	l.setAside = nil
	l.warmingTime = 0
	if d.clock-l.candidate.clock > Pause {
		l.endPeak(&d.rules)
	}
	if !d.rules.Armed(d.now) {
		return
	}

	var highest *person
	for _, p := range d.people.inView {
		switch {
		case !p.counts || p.score == 0:
		case d.clock-max(p.recognised, p.named) <= Pause:
			// What led up to a recognised act was part of it.
			if l.candidate.person == p.id {
				l.candidate = episode{}
			}
		case highest == nil || p.evidence > highest.evidence:
			highest = p
		}
	}
	if highest != nil {
		l.observe(episode{highest.evidence, highest.id, d.clock, d.at.Time}, step, &d.rules)
	}
}

func (l *levelLearner) observe(present episode, step time.Duration, rules *Rules) {
	// Evidence past the highest level alarms whatever is learned. It and its flanks say nothing of ordinary movement.
	if !rules.Plain && present.evidence > HighestLevel {
		l.candidate = episode{}
		l.quietUntil = present.clock + Pause
	}
	if present.clock < l.quietUntil {
		return
	}
	l.history.Watched += step
	if present.evidence > l.candidate.evidence {
		l.candidate = present
	}
}

func (l *levelLearner) endPeak(rules *Rules) {
	if l.candidate.evidence > 0 {
		l.history.addPeak(l.candidate.evidence, l.candidate.time, blockLength(rules))
		l.candidate = episode{}
		l.update(rules)
	}
}

func (l *levelLearner) update(rules *Rules) {
	if rules.FixedLevel > 0 {
		l.value = rules.FixedLevel
		return
	}
	var hours float64
	l.scores, hours = l.history.appendRecent(l.scores[:0], memory/rules.PerHour, rules.Incidents)
	level := estimateLevel(l.scores, hours, rules)
	if !rules.Plain {
		level = bounded(level, rules.PerHour)
	}
	l.value = float32(level * choose(rules.Kinds[Unusual].Sensitivity, 1.15, 1, 0.85))
}
