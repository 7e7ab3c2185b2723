package event

import (
	"time"

	"github.com/skelwatch/skelwatch/model/acts"
)

// side is where a person was last known to be of a line.
type side int8

const (
	onTheLine side = iota
	left
	right
)

func crossingSpec() kindSpec {
	return kindSpec{
		kind: Crossing, observe: observeCrossings, pause: time.Second, reach: 1.5, acts: []acts.Act{acts.Run, acts.Ride},
		summarize: func(e *openEvent) string { return e.who() + " crossed " + e.Zone },
	}
}

func observeCrossings(d *Detector, kind *kindState) {
	lines := d.rules.Lines
	if len(lines) == 0 {
		return
	}
	// Feet must pass the line by this many body sizes, so that somebody who stands on it does not keep crossing.
	margin := choose[float32](kind.Sensitivity, 0.3, 0.15, 0.08)
	for _, p := range d.people.inView {
		for len(p.sides) < len(lines) {
			p.sides = append(p.sides, onTheLine)
		}
		for i := range lines {
			line := &lines[i]
			if d.crossed(p, line, &p.sides[i], margin) && p.counts && line.Schedule.Contains(d.now) {
				d.report(kind, p, 1, line.Name)
			}
		}
	}
}

// crossed updates the side of a line that a person is on, and reports a crossing that the line asks for.
func (d *Detector) crossed(p *person, line *Line, known *side, margin float32) bool {
	from, to := d.people.pixels(line.From), d.people.pixels(line.To)
	way := vector{to.X - from.X, to.Y - from.Y}
	length := way.length()
	distance := cross(from, to, Point{p.feet.x, p.feet.y}) / length
	along := ((p.feet.x-from.X)*way.x + (p.feet.y-from.Y)*way.y) / length

	present, direction := right, LeftToRight
	if distance < 0 {
		present, direction = left, RightToLeft
	}
	margin *= p.size
	clearance := max(distance, -distance)
	if *known == onTheLine && clearance >= margin/2 {
		*known = present
	}
	// A crossing waits until the skeleton has proved real.
	if *known == onTheLine || *known == present || clearance < margin || !p.real {
		return false
	}
	*known = present
	betweenEnds := along >= -margin && along <= length+margin
	return betweenEnds && (line.Direction == Either || line.Direction == direction)
}
