package acttrain

import (
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/model/acts"
)

// shortestTrack is the fewest rows that are learned from.
const shortestTrack = 5

// pool is tracks to draw from, by weight.
type pool struct {
	tracks     []*track
	cumulative []float64
}

// newPool weighs a track by its length, and a source by the square root of its size.
func newPool(tracks []*track) *pool {
	const usualClip = 80.0
	clips := func(t *track) float64 { return max(1, float64(len(t.skeletons))/usualClip) }
	sizes := map[string]float64{}
	for _, t := range tracks {
		sizes[t.video.Source] += float64(len(t.skeletons))
	}
	p, total := &pool{tracks: tracks}, 0.0
	for _, t := range tracks {
		total += clips(t) / math.Sqrt(sizes[t.video.Source])
		p.cumulative = append(p.cumulative, total)
	}
	return p
}

func (p *pool) draw(d dice) *track {
	i, _ := slices.BinarySearch(p.cumulative, d.Float64()*p.cumulative[len(p.cumulative)-1])
	return p.tracks[i]
}

// tracksOf returns the people that a video's label says something about. Of a fall, that is the faller alone.
func tracksOf(v *Video) (tracks []*track) {
	for _, trajectory := range v.Tracks {
		if len(trajectory.Skeletons) >= shortestTrack {
			tracks = append(tracks, &track{video: v, skeletons: trajectory.Skeletons, lying: findLying(trajectory.Skeletons)})
		}
	}
	if v.Label != Fall {
		return tracks
	}
	var faller []*track
	deepest := float32(leastDrop)
	for _, t := range tracks {
		if t.descent = findDescent(t.skeletons); t.descent.drop > deepest {
			faller, deepest = []*track{t}, t.descent.drop
		}
	}
	return faller
}

// recipe is one way to make a clip from a track of some label. It may leave the clip empty if the track does not suit.
type recipe struct {
	share float64
	from  Label
	make  func(dice, *track, *clip)
}

var recipes = []recipe{
	{0.33, Normal, dice.asItIs},
	{0.05, Normal, upright(dice.stoop)},
	{0.01, Normal, dice.nonsense},
	{0.07, Normal, dice.hurried},
	{0.11, Normal, altered(dice.glide)},
	{0.025, Normal, upright(dice.jump)},
	{0.045, Normal, upright(dice.flail)},
	{0.03, Normal, dice.madeUpFall},
	{0.08, Fall, dice.realFall},
	{0.10, Fight, dice.asItIs},
	{0.15, Other, dice.asItIs},
	{0.015, Run, dice.asItIs},
	{0.015, Ride, dice.asItIs},
}

// What a video's label says of each of its rows. Lying is told from the posture.
var truthsOf = map[Label]truths{
	Normal: {acts.Fall: no, acts.Fight: no, acts.Run: no, acts.Ride: no, acts.Anomaly: no},
	Other:  {acts.Fall: no, acts.Fight: no},
	Fall:   {acts.Fall: no, acts.Fight: no, acts.Run: no, acts.Ride: no, acts.Anomaly: no}, // until the fall
	Fight:  {acts.Fight: yes},
	Run:    {acts.Fall: no, acts.Fight: no, acts.Run: yes, acts.Ride: no, acts.Anomaly: yes},
	Ride:   {acts.Fall: no, acts.Fight: no, acts.Run: no, acts.Ride: yes, acts.Anomaly: yes},
}

// sampler draws clips from videos, of which some must be Normal. Any number of goroutines may use it.
type sampler struct {
	pools map[Label]*pool
	// donors lend their noise to other clips.
	donors *pool
}

func newSampler(videos []*Video) *sampler {
	byLabel := map[Label][]*track{}
	for _, v := range videos {
		byLabel[v.Label] = append(byLabel[v.Label], tracksOf(v)...)
	}
	s := &sampler{pools: map[Label]*pool{}, donors: newPool(byLabel[Normal])}
	for label, tracks := range byLabel {
		if len(tracks) > 0 {
			s.pools[label] = newPool(tracks)
		}
	}
	return s
}

// draw makes a new clip in the memory of an old one.
func (s *sampler) draw(d dice, c clip) clip {
	for {
		r := &recipes[d.IntN(len(recipes))]
		if s.pools[r.from] == nil || d.Float64() > r.share {
			continue
		}
		// Several tries keep a recipe's share up when few tracks suit it.
		for range 10 {
			c = c[:0]
			r.make(d, s.pools[r.from].draw(d), &c)
			if len(c) > 0 {
				d.viewpoint().apply(c)
				d.degrade(c, s.donors.draw(d))
				return c
			}
		}
	}
}

// excerpt shows a random part of a track, at so many times its speed.
func (d dice) excerpt(t *track, speed float64, rows int, c *clip) {
	last := float64(len(t.skeletons) - 1)
	start := math.Floor(d.Float64() * max(last-speed*float64(rows), 0))
	for at := start; at <= last && len(*c) < rows; at += speed {
		c.show(t, at, truthsOf[t.video.Label])
	}
	if len(*c) < shortestTrack || !c.locate() {
		*c = (*c)[:0]
	}
}

// pace draws a speed that changes nothing about an act.
func (d dice) pace() float64 {
	if d.chance(0.4) {
		return 1
	}
	return d.logUniform(0.8, 1.2)
}

func (d dice) asItIs(t *track, c *clip) {
	speed, rows := d.pace(), d.rows(1, 6)
	if d.chance(0.05) {
		rows *= 3
	}
	// Falls are slowed down too, so smooth movement must not give them away.
	if label := t.video.Label; (label == Normal || label == Other) && d.chance(0.12) {
		speed = d.logUniform(0.3, 0.8)
	}
	d.excerpt(t, speed, rows, c)
}

func altered(alter func(dice, clip)) func(dice, *track, *clip) {
	return func(d dice, t *track, c *clip) {
		if d.excerpt(t, d.pace(), d.rows(1, 4), c); len(*c) > 0 && (*c)[0].truths[acts.Lying] == no {
			alter(d, *c)
		} else {
			*c = (*c)[:0]
		}
	}
}

// upright is altered for alterations that take some time and a standing person.
func upright(alter func(dice, clip)) func(dice, *track, *clip) {
	return func(d dice, t *track, c *clip) {
		if d.excerpt(t, d.pace(), d.rows(2, 5), c); len(*c) >= acts.FPS && c.isStanding() {
			alter(d, *c)
		} else {
			*c = (*c)[:0]
		}
	}
}

func (c clip) isStanding() bool {
	r := &c[len(c)/2]
	box, _ := r.skeleton.Extent()
	return box.Height() > 1.8*box.Width() && box.Height() > 0.7*r.height
}

// hurried plays a walk at a runner's speed.
func (d dice) hurried(t *track, c *clip) {
	speed := d.logUniform(1.8, 3.2)
	if d.chance(0.4) {
		speed = math.Round(speed)
	}
	if d.excerpt(t, speed, d.rows(1, 4), c); len(*c) == 0 || c.speed() < 0.22*float32(speed) {
		*c = (*c)[:0]
		return
	}
	c.mark(acts.Anomaly, yes, 0, len(*c))
	c.mark(int(acts.Run), yes, 0, len(*c))
}

// nonsense is an estimator that has lost its mind for seconds. It is no act.
func (d dice) nonsense(t *track, c *clip) {
	d.excerpt(t, 1, d.rows(0.5, 4), c)
	d.jitter(*c, float32(d.logUniform(0.08, 1)))
	c.mark(int(acts.Lying), no, 0, len(*c))
}

// madeUpFall has a normal person stop and topple.
func (d dice) madeUpFall(t *track, c *clip) {
	onset, speed := d.rows(0.2, 2.5), 1.0
	at := float64(d.IntN(len(t.skeletons)))
	for i := range onset + d.rows(2.5, 5) {
		c.show(t, bounce(at, 0, len(t.skeletons)-1), truthsOf[Normal])
		if i > onset {
			speed *= 0.88
		}
		at += speed
	}
	if len(t.skeletons) < acts.FPS || !c.locate() || !(*c)[:onset].isStanding() {
		*c = (*c)[:0]
		return
	}
	d.topple(*c, onset)
}

// realFall shows a fall at any speed down to a third, with more before and after it than its video has.
// Some fallers rise again, which is the fall played backwards.
func (d dice) realFall(t *track, c *clip) {
	speed := d.logUniform(0.75, 1.35)
	if d.chance(0.3) {
		speed = d.logUniform(0.3, 0.75)
	}
	source, last := t.descent, len(t.skeletons)-1
	known := truthsOf[Fall]
	calm, settled := max(source.onset-4, 0), min(source.landed+5, last)
	for before := d.rows(0, 2.5); before > 0; before-- {
		c.show(t, bounce(float64(calm)-float64(before)*speed, 0, calm), known)
	}
	start := len(*c)
	inClip := func(row int) int { return start + int(float64(row-calm)/speed) }
	at := float64(calm)
	for ; at < float64(settled); at += speed {
		c.show(t, at, known)
	}
	for range d.rows(1, 4.5) {
		c.show(t, bounce(at, settled, last), known)
		at += speed
	}
	c.markFall(descent{onset: inClip(source.onset), committed: inClip(source.committed), landed: inClip(source.landed)})
	if d.chance(0.3) {
		d.rise(t, bounce(at, settled, last), c)
	}
	if !c.locate() {
		*c = (*c)[:0]
	}
}

func (d dice) rise(t *track, from float64, c *clip) {
	known := truths{acts.Fall: no, acts.Fight: no, acts.Run: no, acts.Ride: no}
	speed := d.logUniform(0.4, 1)
	for at := from; at >= 0; at -= speed {
		c.show(t, at, known)
		if at > float64(t.descent.onset) {
			c.mark(int(acts.Lying), unknown, len(*c)-1, len(*c))
		}
	}
}
