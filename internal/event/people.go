package event

import (
	"math"
	"slices"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// A new track within handoverTime of a lost one, and within handoverReach body sizes of where that one could
	// have got to, is taken for the same person.
	handoverTime  = 10 * time.Second
	handoverReach = 0.7
	// maxLost bounds the people who wait for a new track, and with it the work for each new one.
	maxLost = 128
	// A skeleton is a real person's once it has kept realDistance body sizes from where it appeared for realTime.
	realDistance = 0.25
	realTime     = 300 * time.Millisecond
	// smoothingTime is the time constant of the moving averages of a person's place and speed.
	smoothingTime = 200 * time.Millisecond
	// longestStep is the most time that one frame of a person stands for.
	longestStep = time.Second
	// never is a time on the clock before all others.
	never = time.Duration(math.MinInt64 / 2)
)

// vector is a place or a velocity in pixels.
type vector struct{ x, y float32 }

func (v vector) minus(w vector) vector { return vector{v.x - w.x, v.y - w.y} }

func (v vector) length() float32 { return float32(math.Sqrt(float64(v.x*v.x + v.y*v.y))) }

func (v vector) towards(w vector, weight float32) vector {
	return vector{v.x + weight*(w.x-v.x), v.y + weight*(w.y-v.y)}
}

// averagingWeight is the weight of a new value in an exponential moving average with the given time constant.
func averagingWeight(elapsed, constant time.Duration) float32 {
	return float32(elapsed) / float32(elapsed+constant)
}

// person is somebody on the camera, whose track may have broken several times.
type person struct {
	// id is never used again, though the memory of a person is.
	id int64
	// track is the present one. previousTrack is the one before it, until the clock was at handedOver.
	track, previousTrack int64
	handedOver           time.Duration

	// firstSeen and lastSeen are times on the clock. step is the time that the latest frame stands for.
	firstSeen, lastSeen, step time.Duration
	firstPlace                vector
	inView                    bool

	// These are from the latest frame. detection is the index in it.
	detection int
	box       pose.Box
	score     float32
	acts      acts.Probabilities
	// counts is false for a poster, and where people are ignored.
	counts bool

	// These are moving averages. size is the longer side of the box, and height that of the person when upright.
	center, feet, velocity vector
	size, height           float32
	// evidence is the score, averaged for alarms.
	evidence float32

	// real says that the skeleton has travelled, as a poster or an estimator's ghost does not.
	real     bool
	origin   pose.Skeleton
	awayTime time.Duration

	// incident is the latest that the person had a part in.
	incident *incident
	// named and recognised are the latest times at which an event that names an act, or any act, explained the person.
	named, recognised time.Duration
	watch             *groundWatch
	// stays has an entry for each zone and sides one for each line, once there is a need.
	stays []stay
	sides []side
}

// people follows who is on a camera.
type people struct {
	width, height float32
	byTrack       map[int64]*person
	// inView is in the frame's order. lost has the latest losses last.
	inView, lost []*person
	lastID       int64

	// Memory that each frame reuses.
	previous, known, free []*person
}

func newPeople(resolution pose.Resolution) people {
	return people{width: float32(resolution.Width), height: float32(resolution.Height), byTrack: map[int64]*person{}}
}

// share converts from pixels.
func (ps *people) share(x, y float32) Point { return Point{x / ps.width, y / ps.height} }

func (ps *people) pixels(p Point) Point { return Point{p.X * ps.width, p.Y * ps.height} }

func (ps *people) observe(frame *pose.Frame, result *pipeline.Result, rules *Rules, now time.Duration) {
	ps.previous, ps.inView = ps.inView, ps.previous[:0]
	for _, p := range ps.previous {
		p.inView = false
	}
	// Known tracks go first, so that a new one cannot be taken for somebody who is still there.
	ps.known = ps.known[:0]
	for i := range result.People {
		var p *person
		if answer := &result.People[i]; answer.Tracked && !result.WithholdAlarms {
			p = ps.recall(answer.Track, i, now)
		}
		if p != nil {
			p.inView = true
		}
		ps.known = append(ps.known, p)
	}
	ps.sortOutLost(now)
	for i := range result.People {
		answer, skeleton := &result.People[i], &frame.Detections[i].Skeleton
		if !answer.Tracked || result.WithholdAlarms {
			continue
		}
		box, joints := skeleton.Extent()
		p := ps.known[i]
		if p == nil {
			p = ps.identify(answer.Track, skeleton, box, now)
		}
		p.detection = i
		p.update(answer, box, joints, now)
		p.checkReal(skeleton)
		p.counts = !answer.Static && !rules.ignores(ps.share(box.Center()))
		ps.inView = append(ps.inView, p)
	}
}

// recall returns the person of a track, unless they are new or have been lost for too long.
func (ps *people) recall(track int64, detection int, now time.Duration) (p *person) {
	// Most senders keep their people in order, and the map is slow once it has left the cache.
	if detection < len(ps.previous) && ps.previous[detection].track == track {
		p = ps.previous[detection]
	} else {
		p = ps.byTrack[track]
	}
	if p == nil || now-p.lastSeen > handoverTime {
		return nil
	}
	return p
}

// loseAll notes that time has passed without a frame.
func (ps *people) loseAll(now time.Duration) {
	ps.observe(&pose.Frame{}, &pipeline.Result{}, nil, now)
}

// sortOutLost moves those who have left the view to the lost, and forgets those who have been lost for too long.
func (ps *people) sortOutLost(now time.Duration) {
	for _, p := range ps.previous {
		if !p.inView {
			ps.lost = append(ps.lost, p)
		}
	}
	kept := ps.lost[:0]
	for i, p := range ps.lost {
		switch {
		case p.inView:
		case now-p.lastSeen > handoverTime || len(ps.lost)-i > maxLost:
			ps.forget(p)
		default:
			kept = append(kept, p)
		}
	}
	ps.lost = kept
}

func (ps *people) forget(p *person) {
	delete(ps.byTrack, p.track)
	if p.watch != nil {
		p.watch.person = nil
	}
	if len(ps.free) < maxLost {
		ps.free = append(ps.free, p)
	}
}

// identify returns the lost person whom a new track continues, or else a new one.
func (ps *people) identify(track int64, skeleton *pose.Skeleton, box pose.Box, now time.Duration) *person {
	var p *person
	if index := ps.predecessor(box, now); index >= 0 {
		p = ps.lost[index]
		ps.lost = slices.Delete(ps.lost, index, index+1)
		delete(ps.byTrack, p.track)
		p.previousTrack = p.track
		p.handedOver = now
	} else {
		p = ps.newPerson(box, now)
	}
	p.track = track
	p.inView = true
	p.origin = *skeleton
	p.awayTime = 0
	ps.byTrack[track] = p
	return p
}

// predecessor returns the index of the lost person who is likeliest to have come back in a box, or -1.
func (ps *people) predecessor(box pose.Box, now time.Duration) int {
	const (
		// A lost person is expected to keep their velocity for this many seconds.
		coasting = 2
		// Somebody who walked out of the image is not whoever walks in there next.
		exitSpeed = 0.2
	)
	center, size := centerOf(box), sizeOf(box)
	best, leastCost := -1, float32(math.MaxFloat32)
	for i, p := range ps.lost {
		gap := float32((now - p.lastSeen).Seconds())
		speed := p.velocity.length() / p.size
		if size > 2*p.size || size < p.size/2 || gap > 1 && speed > exitSpeed && ps.atEdge(p) {
			continue
		}
		distance := center.minus(centerOf(p.box)).length() / p.size
		cost := distance + gap/10
		if distance <= handoverReach+speed*min(gap, coasting) && cost < leastCost {
			best, leastCost = i, cost
		}
	}
	return best
}

func (ps *people) atEdge(p *person) bool {
	margin := p.size / 5
	return p.box.Left < margin || p.box.Right > ps.width-margin ||
		p.box.Top < margin || p.box.Bottom > ps.height-margin
}

func (ps *people) newPerson(box pose.Box, now time.Duration) *person {
	var p *person
	if last := len(ps.free) - 1; last >= 0 {
		p = ps.free[last]
		ps.free = ps.free[:last]
	} else {
		p = new(person)
	}
	ps.lastID++
	center := centerOf(box)
	*p = person{
		id: ps.lastID, firstSeen: now, lastSeen: now, firstPlace: center,
		center: center, feet: vector{center.x, box.Bottom}, size: sizeOf(box),
		handedOver: never, named: never, recognised: never,
		stays: p.stays[:0], sides: p.sides[:0],
	}
	return p
}

// changeZones drops what is known about the zones or the lines, unless they are still where they were.
func (ps *people) changeZones(before, after *Rules) {
	sameZones := slices.EqualFunc(before.Zones, after.Zones, func(a, b Zone) bool { return slices.Equal(a.Area, b.Area) })
	sameEnds := func(a, b Line) bool { return a.From == b.From && a.To == b.To }
	sameLines := slices.EqualFunc(before.Lines, after.Lines, sameEnds)
	for _, p := range ps.byTrack {
		if !sameZones {
			p.stays = p.stays[:0]
		}
		if !sameLines {
			p.sides = p.sides[:0]
		}
	}
}

func centerOf(box pose.Box) vector {
	x, y := box.Center()
	return vector{x, y}
}

// sizeOf is at least a pixel, so that it can divide.
func sizeOf(box pose.Box) float32 { return max(box.Width(), box.Height(), 1) }

func (p *person) update(answer *pipeline.Person, box pose.Box, joints int, now time.Duration) {
	elapsed := now - p.lastSeen
	p.lastSeen = now
	p.step = min(elapsed, longestStep)
	p.acts = answer.Acts
	p.score = 0
	if answer.Scored {
		p.score = answer.Score
	}
	p.addEvidence(elapsed)
	if p.acts.Highest() >= likely {
		p.recognised = now
	}
	p.box = box
	if joints == 0 || elapsed == 0 {
		return
	}

	weight := averagingWeight(elapsed, smoothingTime)
	center := p.center.towards(centerOf(box), weight)
	moved, seconds := center.minus(p.center), float32(elapsed.Seconds())
	p.velocity = p.velocity.towards(vector{moved.x / seconds, moved.y / seconds}, weight)
	p.center = center
	p.feet = p.feet.towards(vector{centerOf(box).x, box.Bottom}, weight)
	slowWeight := averagingWeight(elapsed, time.Second)
	p.size += slowWeight * (sizeOf(box) - p.size)
	if p.watch == nil && p.looksUpright() {
		if p.height == 0 {
			p.height = box.Height()
		}
		p.height += slowWeight * (box.Height() - p.height)
	}
}

func (p *person) looksUpright() bool {
	return p.acts[acts.Lying] < unlikely && p.acts[acts.Fall] < unlikely && p.box.Height() > p.box.Width()
}

// checkReal looks at the joints' mean displacement,
// in which jitter cancels and a joint that comes and goes has no part.
func (p *person) checkReal(skeleton *pose.Skeleton) {
	const fewestJoints = 4
	if p.real {
		return
	}
	var sum vector
	var shared float32
	for j := range skeleton {
		if from, to := &p.origin[j], &skeleton[j]; from.Present() && to.Present() {
			sum.x += to.X - from.X
			sum.y += to.Y - from.Y
			shared++
		}
	}
	switch {
	case shared < fewestJoints:
		p.origin = *skeleton
	case sum.length() < realDistance*p.size*shared:
		p.awayTime = 0
	default:
		// On a slow camera, one stray frame must not be enough.
		p.awayTime += min(p.step, realTime/2)
		p.real = p.awayTime >= realTime
	}
}
