package event

import (
	"fmt"
	"math"
	"time"

	"github.com/skelwatch/skelwatch/model/acts"
)

const (
	// intrusionTime is how long somebody must be in a zone to have entered it.
	intrusionTime = 300 * time.Millisecond
	// crowdTime is how long a zone must hold too many, so that a group that passes is no crowd.
	crowdTime = 3 * time.Second
	// leavingTime is how long somebody must be seen outside a zone for their stay to be over.
	leavingTime = 3 * time.Second
)

// stay is one person's time in one zone.
type stay struct {
	// staying is set from when they enter, at the time entered, until they have left for good.
	staying bool
	entered time.Duration
	// inside is about the latest frame. outsideTime is how long they have been seen outside since they were last in.
	inside      bool
	outsideTime time.Duration
}

// updateStays notes who is in which zone.
func (d *Detector) updateStays() {
	zones := d.rules.Zones
	if len(zones) == 0 {
		return
	}
	for _, p := range d.people.inView {
		for len(p.stays) < len(zones) {
			p.stays = append(p.stays, stay{})
		}
		feet := d.people.share(p.feet.x, p.feet.y)
		for i := range zones {
			p.stays[i].update(p.counts && zones[i].Area.Contains(feet), p.step, d.clock)
		}
	}
}

func (s *stay) update(inside bool, step, now time.Duration) {
	s.inside = inside
	if !inside {
		s.outsideTime += step
		s.staying = s.staying && s.outsideTime < leavingTime
		return
	}
	s.outsideTime = 0
	if !s.staying {
		s.staying = true
		s.entered = now
	}
}

// timeIn is how long a real person who is in a zone has been there, or else negative.
func (d *Detector) timeIn(zone int, p *person) time.Duration {
	if !p.real || !p.stays[zone].inside {
		return -1
	}
	return d.clock - p.stays[zone].entered
}

// zoneSpec describes a kind whose rule is looked at for each zone that has it and is on schedule.
func zoneSpec(kind Kind, hasRule func(*Zone) bool, observe func(d *Detector, kind *kindState, zone int)) kindSpec {
	return kindSpec{
		kind: kind, pause: Pause, reach: math.MaxFloat32, acts: []acts.Act{acts.Run, acts.Ride},
		observe: func(d *Detector, kind *kindState) {
			for i := range d.rules.Zones {
				if zone := &d.rules.Zones[i]; hasRule(zone) && zone.Schedule.Contains(d.now) {
					observe(d, kind, i)
				}
			}
		},
	}
}

// reportStays reports everybody who has been in a zone for at least the given time.
func (d *Detector) reportStays(kind *kindState, zone int, atLeast time.Duration, strength float32) {
	for _, p := range d.people.inView {
		if d.timeIn(zone, p) >= atLeast {
			d.report(kind, p, strength, d.rules.Zones[zone].Name)
		}
	}
}

func intrusionSpec() kindSpec {
	hasRule := func(z *Zone) bool { return z.Intrusion }
	spec := zoneSpec(Intrusion, hasRule, func(d *Detector, kind *kindState, zone int) {
		d.reportStays(kind, zone, kind.Sensitivity.scale(intrusionTime), 1)
	})
	spec.longest = longestEvent
	spec.summarize = func(e *openEvent) string { return e.who() + " entered " + e.Zone }
	return spec
}

func loiteringSpec() kindSpec {
	hasRule := func(z *Zone) bool { return z.LoiterAfter > 0 }
	spec := zoneSpec(Loitering, hasRule, func(d *Detector, kind *kindState, zone int) {
		wait := kind.Sensitivity.scale(d.rules.Zones[zone].LoiterAfter)
		d.reportStays(kind, zone, wait, float32(wait.Seconds()))
	})
	// It lasts as long as a lost person is waited for. Each loiterer has an event, unless they stand together.
	spec.pause = handoverTime
	spec.reach = 1.5
	spec.summarize = func(e *openEvent) string {
		wait := time.Duration(float64(e.Strength) * float64(time.Second))
		return fmt.Sprintf("%s stayed in %s for %s", e.who(), e.Zone, inWords(wait+e.reported-e.started))
	}
	return spec
}

func crowdSpec() kindSpec {
	// crowdedTime rises while a zone holds too many and falls while it does not, which bridges missed detections.
	var crowdedTime [maxZones]time.Duration
	hasRule := func(z *Zone) bool { return z.CrowdAbove > 0 }
	spec := zoneSpec(Crowd, hasRule, func(d *Detector, kind *kindState, zone int) {
		count := 0
		for _, p := range d.people.inView {
			if d.timeIn(zone, p) >= 0 {
				count++
			}
		}
		wait := kind.Sensitivity.scale(crowdTime)
		if count <= d.rules.Zones[zone].CrowdAbove {
			crowdedTime[zone] = max(crowdedTime[zone]-d.elapsed, 0)
			return
		}
		crowdedTime[zone] = min(crowdedTime[zone]+min(d.elapsed, longestStep), wait)
		if crowdedTime[zone] == wait {
			d.reportStays(kind, zone, 0, float32(count))
		}
	})
	spec.summarize = func(e *openEvent) string { return fmt.Sprintf("A crowd of %.0f people in %s", e.Strength, e.Zone) }
	return spec
}
