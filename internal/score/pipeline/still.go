package pipeline

import (
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// A skeleton whose joints are on average this many body sizes from where they were has moved,
	// once that is so for strayChecks in a row. A pose estimator's jitter stays below.
	stillDistance = 0.05
	strayChecks   = 3
	// A skeleton is static once it has stood still from its first sight for so long.
	// One that lies may be somebody who fell out of sight, so it gets far longer.
	staticUpright = 10 * time.Second
	staticLying   = 10 * time.Minute
	// A new track within handoverTime of a lost one may be the same body.
	handoverTime = 10 * time.Second
	// For this long a new track looks for such a one: those are remembered only after a gap.
	newcomerTime = longestGap + 500*time.Millisecond
	maxSpots     = 24
)

// stillness follows whether one body has ever moved.
type stillness struct {
	// anchor is the first skeleton while the body is still, and the latest once it has moved.
	anchor         pose.Skeleton
	since, checked time.Duration
	// x and y are where the body was lost.
	x, y            float32
	strays          int
	started, moved  bool
	static, matched bool
}

// spots remembers where posters hang and where people were lost, because the tracks of both break:
// a poster must not start counting again, and somebody who fell must not pass for a poster.
type spots struct {
	posters, lost []stillness
}

// observe reports whether the body is static. It looks only a few times a second.
func (p *spots) observe(s *stillness, skeleton *pose.Skeleton, now time.Duration) bool {
	if !s.started {
		*s = stillness{anchor: *skeleton, since: now, started: true}
	} else if now-s.checked < calibration.Interval {
		return s.static
	}
	s.checked = now
	for i := range p.posters {
		if poster := &p.posters[i]; samePlace(&poster.anchor, skeleton) {
			// It needs two looks, or a passer-by would be a poster for a moment.
			s.static, s.matched, poster.checked = s.matched || s.since == now || s.static, true, now
			return s.static
		}
	}
	s.static, s.matched = false, false
	if !s.moved && now-s.since < newcomerTime {
		p.inherit(s, now)
	}
	switch {
	case s.moved:
		s.anchor = *skeleton
	case !samePlace(&s.anchor, skeleton):
		s.strays++
		s.moved = s.strays >= strayChecks
	default:
		s.strays = 0
		box, _ := s.anchor.Extent()
		if still := now - s.since; still >= staticLying || still >= staticUpright && box.Height() > box.Width() {
			s.static = true
			p.posters = keep(p.posters, s)
		}
	}
	return s.static
}

// inherit continues the story of a body that was lost at this spot.
func (p *spots) inherit(s *stillness, now time.Duration) {
	box, _ := s.anchor.Extent()
	x, y := box.Center()
	reach := max(box.Width(), box.Height())
	arrived := false
	for i := range p.lost {
		lost := &p.lost[i]
		switch {
		case now-lost.checked > handoverTime || lost.checked > s.since+calibration.Interval:
		case lost.moved:
			arrived = arrived || abs(lost.x-x) < reach && abs(lost.y-y) < reach
		case abs(lost.x-x) < reach && samePlace(&lost.anchor, &s.anchor):
			s.since = min(s.since, lost.since)
			return
		}
	}
	s.moved = arrived
}

func (p *spots) remember(s *stillness, now time.Duration) {
	if !s.static {
		box, _ := s.anchor.Extent()
		s.x, s.y = box.Center()
		p.lost = keep(slices.DeleteFunc(p.lost, func(lost stillness) bool { return now-lost.checked > handoverTime }), s)
	}
}

// keep adds to a list, in place of the entry longest unseen once it is full.
func keep(list []stillness, s *stillness) []stillness {
	if len(list) < maxSpots {
		return append(list, *s)
	}
	oldest := 0
	for i := range list {
		if list[i].checked < list[oldest].checked {
			oldest = i
		}
	}
	list[oldest] = *s
	return list
}

func samePlace(anchor, skeleton *pose.Skeleton) bool {
	var distance, shared float32
	for i := range anchor {
		if a, b := &anchor[i], &skeleton[i]; a.Present() && b.Present() {
			distance += length(a.X-b.X, a.Y-b.Y)
			shared++
		}
	}
	box, _ := anchor.Extent()
	return distance < stillDistance*shared*max(box.Width(), box.Height())
}
