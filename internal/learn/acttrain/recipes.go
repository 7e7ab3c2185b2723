package acttrain

import (
	"math"

	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// recipe is one way to make a clip from a track of some label. It may leave the clip empty if the track does not suit.
type recipe struct {
	share float64
	from  Label
	make  func(dice, *track, *clip)
}

var recipes = []recipe{
	{0.35, Normal, dice.asItIs},
	{0.05, Normal, upright(dice.stoop)},
	{0.03, Normal, dice.seatedStoop},
	{0.03, Fall, dice.nearFall},
	{0.01, Normal, dice.nonsense},
	{0.04, Normal, dice.spliced},
	{0.02, Normal, upright(dice.walkOut)},
	{0.05, descending, dice.harmlessDescent},
	{0.07, Normal, dice.hurried},
	{0.11, Normal, dice.riding},
	{0.025, Normal, upright(dice.jump)},
	{0.06, Normal, upright(dice.flail)},
	{0.045, Normal, dice.madeUpFall},
	{0.09, Fall, dice.realFall},
	{0.10, Fight, dice.asItIs},
	{0.05, Other, dice.asItIs},
	{0.015, Run, dice.asItIs},
	{0.015, Ride, dice.asItIs},
}

// What a video's label says of each of its rows. Lying is told from the posture.
var truthsOf = map[Label]truths{
	Normal: {acts.Fall: no, acts.Fight: no, acts.Run: no, acts.Ride: no, acts.Anomaly: no},
	Other:  {acts.Fall: no, acts.Fight: no},
	Fall:   {acts.Fall: no, acts.Fight: no, acts.Run: no, acts.Ride: no, acts.Anomaly: no}, // until the fall
	Fight:  {acts.Fight: yes, acts.Anomaly: yes},
	Run:    {acts.Fall: no, acts.Fight: no, acts.Run: yes, acts.Ride: no, acts.Anomaly: yes},
	Ride:   {acts.Fall: no, acts.Fight: no, acts.Run: no, acts.Ride: yes, acts.Anomaly: yes},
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
	// Videos that are sorted only by whether they show a fall or a fight have runners among the normal ones.
	if t.video.Label == Normal && !t.video.AllNormal && len(*c) > 0 && c.speed() > 1 {
		c.markSpeedUnknown()
	}
}

// riding slows the limbs down, as a rider's are slower than a walker's. Many clips are short, like riders' tracks.
func (d dice) riding(t *track, c *clip) {
	d.excerpt(t, d.pace()*d.logUniform(0.2, 1), d.rows(0.2, 4), c)
	if len(*c) == 0 || (*c)[0].truths[acts.Lying] != no {
		*c = (*c)[:0]
		return
	}
	d.glide(*c)
}

// upright makes a recipe of an alteration that needs a standing person.
func upright(alter func(dice, clip)) func(dice, *track, *clip) {
	return func(d dice, t *track, c *clip) {
		d.excerpt(t, d.pace(), d.rows(2, 5), c)
		if len(*c) < acts.FPS || !c.isStanding() {
			*c = (*c)[:0]
			return
		}
		alter(d, *c)
	}
}

func (c clip) isStanding() bool {
	r := &c[len(c)/2]
	box, _ := r.skeleton.Extent()
	return box.Height() > 1.8*box.Width() && box.Height() > 0.7*r.height
}

// seatedStoop has somebody who sits lean down, as to pick something up.
func (d dice) seatedStoop(t *track, c *clip) {
	d.excerpt(t, d.pace(), d.rows(2, 5), c)
	if len(*c) < acts.FPS || c.isStanding() || !c.hasUprightTrunk() {
		*c = (*c)[:0]
		return
	}
	d.stoop(*c)
}

func (c clip) hasUprightTrunk() bool {
	s := &c[len(c)/2].skeleton
	shoulders, hasShoulders := middle(s, pose.LeftShoulder, pose.RightShoulder)
	hips, hasHips := middle(s, pose.LeftHip, pose.RightHip)
	return hasShoulders && hasHips && downwardShare(shoulders, hips) > 0.85
}

// hurried plays a walk at a runner's speed for a span.
func (d dice) hurried(t *track, c *clip) {
	speed := d.logUniform(1.8, 3.2)
	if d.chance(0.4) {
		speed = math.Round(speed)
	}
	rows, last := d.rows(1, 4), float64(len(t.skeletons)-1)
	during := d.span(min(rows, len(t.skeletons)/2))
	at := math.Floor(d.Float64() * max(last-speed*float64(rows), 0))
	for ; at <= last && len(*c) < rows; at += 1 + (speed-1)*float64(during.strength(len(*c))) {
		c.show(t, at, truthsOf[Normal])
	}
	fast := (*c)[min(max(during.onset, 0), len(*c)):min(during.end, len(*c))]
	if len(fast) < shortestTrack || !c.locate() || fast.speed() < 0.22*float32(speed) {
		*c = (*c)[:0]
		return
	}
	c.markDuring(acts.Anomaly, during)
	c.markDuring(int(acts.Run), during)
}

// spliced is a chain that passes from one person to the next, as in a crowd.
func (d dice) spliced(t *track, c *clip) {
	var piece clip
	for range 2 + d.IntN(6) {
		piece = piece[:0]
		d.excerpt(t.others[d.IntN(len(t.others))], 1, d.rows(0.2, 1), &piece)
		if len(piece) > 0 && len(*c) > 0 {
			d.placeBeside(piece, &(*c)[len(*c)-1])
			if d.chance(0.6) {
				gap := (*c)[len(*c)-1]
				gap.skeleton = pose.Skeleton{}
				*c = append(*c, gap)
			}
		}
		*c = append(*c, piece...)
	}
}

// placeBeside moves a clip so that it starts near a person, at about their size.
func (d dice) placeBeside(c clip, other *row) {
	first := c[0]
	scale := other.height / first.height * float32(d.logUniform(0.7, 1.4))
	x, y := other.waist.X+d.normal(0.35*other.height), other.waist.Y+d.normal(0.15*other.height)
	for i := range c {
		waist := c[i].waist
		c[i].move(scale, pose.Vector{
			X: x + scale*(waist.X-first.waist.X) - waist.X,
			Y: y + scale*(waist.Y-first.waist.Y) - waist.Y,
		})
	}
}

// nonsense is an estimator that has lost its mind for seconds. It is no act.
func (d dice) nonsense(t *track, c *clip) {
	d.excerpt(t, 1, d.rows(0.5, 4), c)
	d.jitter(*c, float32(d.logUniform(0.08, 1)))
	c.mark(int(acts.Lying), no, 0, len(*c))
}
