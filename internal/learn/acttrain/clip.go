package acttrain

import (
	"math"
	"math/rand/v2"

	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// truth is what is known of one logit in one row.
type truth int8

const (
	unknown truth = iota
	no
	yes
)

type truths [acts.Logits]truth

// track is one person of a labelled video.
type track struct {
	video     *Video
	skeletons []pose.Skeleton
	lying     []truth
	// descent is the deepest, whether or not it is a fall.
	descent descent
	// agitated is set for the people in a video labelled Fight.
	agitated []bool
	// others holds everybody in the video, this person too.
	others []*track
}

// row is one step of a clip.
type row struct {
	skeleton pose.Skeleton
	truths   truths
	// waist and height are smoothed over time, as a frame of reference for changing the skeleton.
	waist  pose.Vector
	height float32
}

// clip is what the network is shown of one person, from their first row on.
type clip []row

// skeletonAt interpolates linearly between rows, as the pipeline does: a joint must be seen in both.
func skeletonAt(skeletons []pose.Skeleton, at float64) pose.Skeleton {
	whole, fraction := math.Modf(at)
	if fraction < 1e-3 {
		return skeletons[int(whole)]
	}
	return between(&skeletons[int(whole)], &skeletons[int(whole)+1], float32(fraction))
}

func between(from, to *pose.Skeleton, fraction float32) (s pose.Skeleton) {
	for i := range s {
		if a, b := &from[i], &to[i]; a.Present() && b.Present() {
			s[i] = pose.Joint{X: a.X + fraction*(b.X-a.X), Y: a.Y + fraction*(b.Y-a.Y), Confidence: 1}
		}
	}
	return s
}

// bounce folds a time into the span from first to last, as if that were played forwards and backwards for ever.
func bounce(at float64, first, last int) float64 {
	span := float64(last - first)
	if span == 0 {
		return float64(first)
	}
	folded := math.Mod(math.Abs(at-float64(first)), 2*span)
	return float64(first) + min(folded, 2*span-folded)
}

// show appends the track's row at a time. Where the truths do not say whether the person lies, the posture does.
func (c *clip) show(t *track, at float64, known truths) {
	if known[acts.Lying] == unknown {
		known[acts.Lying] = t.lying[int(at)]
	}
	if t.video.Label == Fight && !t.agitated[int(at)] { // perhaps a bystander
		known[acts.Fight] = unknown
		known[acts.Anomaly] = unknown
	}
	*c = append(*c, row{skeleton: skeletonAt(t.skeletons, at), truths: known})
}

// locate gives each row its waist and height, and reports whether the person can be measured at all.
func (c clip) locate() bool {
	first := -1
	for i := range c {
		r := &c[i]
		r.height, r.waist = acts.Stature(&r.skeleton)
		switch {
		case r.height > 0 && first < 0:
			first = i
		case r.height == 0 && first >= 0:
			r.height, r.waist = c[i-1].height, c[i-1].waist
		}
	}
	if first < 0 {
		return false
	}
	for i := range first {
		c[i].height, c[i].waist = c[first].height, c[first].waist
	}
	// One pass each way, so that the average does not lag.
	for i := 1; i < len(c); i++ {
		c[i].follow(&c[i-1])
	}
	for i := len(c) - 2; i >= 0; i-- {
		c[i].follow(&c[i+1])
	}
	return true
}

func (r *row) follow(neighbour *row) {
	const kept = 0.7
	r.height += kept * (neighbour.height - r.height)
	r.waist.X += kept * (neighbour.waist.X - r.waist.X)
	r.waist.Y += kept * (neighbour.waist.Y - r.waist.Y)
}

// speed is the straight distance from start to end, in body heights a second.
func (c clip) speed() float32 {
	first, last := &c[0], &c[len(c)-1]
	distance := length(last.waist.X-first.waist.X, last.waist.Y-first.waist.Y)
	return distance / c[len(c)/2].height * acts.FPS / float32(len(c))
}

// mark sets one truth in the rows from first up to end, as far as the clip has them.
func (c clip) mark(logit int, value truth, first, end int) {
	for i := max(first, 0); i < min(end, len(c)); i++ {
		c[i].truths[logit] = value
	}
}

// markDuring says that something holds for a span. Its start and end cannot be known at once, and carry no loss.
func (c clip) markDuring(logit int, s span) {
	const unnoticed = 5
	c.mark(logit, unknown, s.onset, s.end+2*unnoticed)
	c.mark(logit, yes, s.onset+unnoticed, s.end)
}

func (c clip) markSpeedUnknown() {
	for _, logit := range [...]int{acts.Anomaly, int(acts.Run), int(acts.Ride)} {
		c.mark(logit, unknown, 0, len(c))
	}
}

// markFall labels a fall whose course is given in the clip's rows.
func (c clip) markFall(d descent) {
	const second = acts.FPS
	c.mark(int(acts.Fall), unknown, d.onset, d.landed+3*second)
	c.mark(int(acts.Fall), yes, d.committed, d.landed+3*second/2)
	c.mark(acts.Anomaly, unknown, d.onset-second/2, len(c))
	c.mark(acts.Anomaly, yes, d.committed, d.landed+second)
	c.mark(int(acts.Lying), unknown, d.onset, len(c))
	c.mark(int(acts.Lying), yes, d.landed+second/5, len(c))
}

// move scales the person about their waist, and then shifts them.
func (r *row) move(scale float32, shift pose.Vector) {
	for i := range r.skeleton {
		joint := &r.skeleton[i]
		joint.X = r.waist.X + scale*(joint.X-r.waist.X) + shift.X
		joint.Y = r.waist.Y + scale*(joint.Y-r.waist.Y) + shift.Y
	}
	r.waist.X += shift.X
	r.waist.Y += shift.Y
	r.height *= scale
}

// dice draws the random numbers of one clip after another.
type dice struct{ *rand.Rand }

func (d dice) chance(probability float32) bool   { return d.Float32() < probability }
func (d dice) uniform(low, high float32) float32 { return low + (high-low)*d.Float32() }
func (d dice) normal(deviation float32) float32  { return deviation * float32(d.NormFloat64()) }
func (d dice) sign() float32                     { return float32(2*d.IntN(2) - 1) }

// rows draws a number of rows that last from low to high seconds.
func (d dice) rows(low, high float32) int { return int(d.uniform(low, high) * acts.FPS) }

func (d dice) logUniform(low, high float64) float64 { return low * math.Pow(high/low, d.Float64()) }
