package intake

import (
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

const (
	// checkInterval is how often a body is compared with where it was.
	checkInterval = 200 * time.Millisecond
	// A skeleton whose joints are on average this many body sizes from where they were has moved,
	// once that is so for movedChecks in a row. A pose estimator's jitter stays below.
	stillDistance = 0.05
	movedChecks   = 3
	// A skeleton is static once it has stood still from its first sight for so long.
	// One that lies may be somebody who fell out of sight, so it gets far longer.
	staticUpright = 10 * time.Second
	staticLying   = 10 * time.Minute
	// A new track within handoverTime of a lost one may be the same body.
	handoverTime = 10 * time.Second
	// For this long a new track looks for such a one: those are remembered only after a gap.
	newcomerTime = longestGap + 500*time.Millisecond
	// maxRemembered bounds the posters, and the lost bodies, that a camera remembers.
	maxRemembered = 24
)

// stillness follows whether one body has ever moved.
type stillness struct {
	// anchor is the first skeleton while the body is still, and the latest once it has moved.
	anchor         pose.Skeleton
	since, checked time.Duration
	// lostX and lostY are where the body was lost.
	lostX, lostY float32
	// checksAway counts the checks in a row that found the body away from its anchor.
	checksAway       int
	started, moved   bool
	static, onPoster bool
}

// staticDetector remembers where posters hang and where people were lost, because the tracks of both break:
// a poster must not start counting again, and somebody who fell must not pass for a poster.
type staticDetector struct {
	posters, lost []stillness
}

// observe reports whether the body is static. It looks only a few times a second.
func (d *staticDetector) observe(body *stillness, skeleton *pose.Skeleton, now time.Duration) bool {
	if !body.started {
		*body = stillness{anchor: *skeleton, since: now, started: true}
	} else if now-body.checked < checkInterval {
		return body.static
	}
	body.checked = now
	if poster := d.posterAt(skeleton); poster != nil {
		poster.checked = now
		// It needs two looks, or a passer-by would be a poster for a moment.
		body.static = body.static || body.onPoster || body.since == now
		body.onPoster = true
		return body.static
	}
	body.static = false
	body.onPoster = false
	if !body.moved && now-body.since < newcomerTime {
		d.inheritFromLost(body, now)
	}
	switch {
	case body.moved:
		body.anchor = *skeleton
	case !SamePlace(&body.anchor, skeleton):
		body.checksAway++
		body.moved = body.checksAway >= movedChecks
	default:
		body.checksAway = 0
		box, _ := body.anchor.Extent()
		stillFor := now - body.since
		if stillFor >= staticLying || stillFor >= staticUpright && box.Height() > box.Width() {
			body.static = true
			d.posters = addEvictingOldest(d.posters, body)
		}
	}
	return body.static
}

func (d *staticDetector) posterAt(skeleton *pose.Skeleton) *stillness {
	for i := range d.posters {
		if SamePlace(&d.posters[i].anchor, skeleton) {
			return &d.posters[i]
		}
	}
	return nil
}

// inheritFromLost continues the history of a body that was lost at this spot.
func (d *staticDetector) inheritFromLost(body *stillness, now time.Duration) {
	box, _ := body.anchor.Extent()
	x, y := box.Center()
	reach := max(box.Width(), box.Height())
	walkedHere := false
	for i := range d.lost {
		lost := &d.lost[i]
		switch {
		case now-lost.checked > handoverTime || lost.checked > body.since+checkInterval:
		case lost.moved:
			walkedHere = walkedHere || abs(lost.lostX-x) < reach && abs(lost.lostY-y) < reach
		case abs(lost.lostX-x) < reach && SamePlace(&lost.anchor, &body.anchor):
			body.since = min(body.since, lost.since)
			return
		}
	}
	body.moved = walkedHere
}

func (d *staticDetector) rememberLost(body *stillness, now time.Duration) {
	if body.static {
		return
	}
	box, _ := body.anchor.Extent()
	body.lostX, body.lostY = box.Center()
	d.lost = slices.DeleteFunc(d.lost, func(lost stillness) bool { return now-lost.checked > handoverTime })
	d.lost = addEvictingOldest(d.lost, body)
}

// addEvictingOldest adds to a list, in place of the entry longest unseen once it is full.
func addEvictingOldest(list []stillness, body *stillness) []stillness {
	if len(list) < maxRemembered {
		return append(list, *body)
	}
	oldest := 0
	for i := range list {
		if list[i].checked < list[oldest].checked {
			oldest = i
		}
	}
	list[oldest] = *body
	return list
}

// SamePlace reports whether a skeleton is where anchor was, but for a pose estimator's jitter.
func SamePlace(anchor, skeleton *pose.Skeleton) bool {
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

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func length(x, y float32) float32 { return float32(math.Sqrt(float64(x*x + y*y))) }
