package acttrain

import (
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// descent is the course of a fall, in rows of its track.
type descent struct {
	// Up to halfway it could still be a bend or a stumble, and from committed on it cannot.
	onset, halfway, committed, landed int
	// drop is how far the upper body came down, in body heights.
	drop float32
}

// leastDrop is the smallest descent that is taken for a labelled video's fall.
const leastDrop = 0.3

// findDescent returns the deepest descent of the head and shoulders. A video's label says that somebody falls,
// and this says who and when.
func findDescent(skeletons []pose.Skeleton) (d descent) {
	const longest = 3 * acts.FPS
	levels := upperBodyLevels(skeletons)
	top, bottom := 0, 0
	for end := range levels {
		for start := max(end-longest, 0); start < end; start++ {
			if levels[end]-levels[start] > levels[bottom]-levels[top] {
				top, bottom = start, end
			}
		}
	}
	depth := levels[bottom] - levels[top]
	var heights []float32
	for i := range skeletons[:bottom] {
		if height, _ := acts.Stature(&skeletons[i]); height > 0 {
			heights = append(heights, height)
		}
	}
	if len(heights) == 0 {
		return d
	}
	firstPast := func(from int, share float32) int {
		return from + slices.IndexFunc(levels[from:], func(level float32) bool { return level-levels[top] >= share*depth })
	}
	d.landed = firstPast(top, 0.88)
	d.onset = d.landed
	for d.onset > top && levels[d.onset]-levels[top] > 0.15*depth {
		d.onset--
	}
	d.halfway = firstPast(d.onset, 0.5)
	d.committed = firstPast(d.onset, 0.78)
	d.drop = depth / median(heights)
	return d
}

// upperBodyLevels is the height in the image of head and shoulders, median-filtered. Where they are unseen it holds.
func upperBodyLevels(skeletons []pose.Skeleton) []float32 {
	var raw []float32
	for i := range skeletons {
		if upper, seen := middle(&skeletons[i], pose.Nose, pose.LeftShoulder, pose.RightShoulder); seen {
			raw = append(raw, slices.Repeat([]float32{upper.Y}, i+1-len(raw))...)
		} else if len(raw) > 0 {
			raw = append(raw, raw[len(raw)-1])
		}
	}
	levels := make([]float32, len(skeletons))
	for i := range raw {
		levels[i] = median(slices.Clone(raw[max(i-3, 0):min(i+4, len(raw))]))
	}
	return levels
}

// findLying says for each row whether the person lies, where trunk and legs make that plain for most of a second.
func findLying(skeletons []pose.Skeleton) []truth {
	const around = 12
	postures := make([]truth, len(skeletons))
	for i := range skeletons {
		postures[i] = liesIn(&skeletons[i])
	}
	lying := slices.Clone(postures)
	for i, posture := range postures {
		if posture != yes {
			continue
		}
		agreeing := 0
		for _, other := range postures[max(i-around, 0):min(i+around+1, len(postures))] {
			if other == yes {
				agreeing++
			}
		}
		if agreeing < around {
			lying[i] = unknown
		}
	}
	return lying
}

func liesIn(s *pose.Skeleton) truth {
	shoulders, hasShoulders := middle(s, pose.LeftShoulder, pose.RightShoulder)
	hips, hasHips := middle(s, pose.LeftHip, pose.RightHip)
	legs, hasLegs := middle(s, pose.LeftKnee, pose.RightKnee, pose.LeftAnkle, pose.RightAnkle)
	if !hasShoulders || !hasHips {
		return no // Too little is seen to say so, and such skeletons are common.
	}
	switch trunkUpright := downwardShare(shoulders, hips); {
	case trunkUpright > 0.75, hasLegs && downwardShare(hips, legs) > 0.85:
		return no
	case trunkUpright < 0.5 && hasLegs && downwardShare(hips, legs) < 0.6:
		return yes
	default:
		return unknown
	}
}

// findAgitation says for each row whether a hand or a foot has moved fast about the body in the last second.
// In a video of a fight, that tells the fighters from those who watch.
func findAgitation(skeletons []pose.Skeleton) []bool {
	const lag = 3    // rows, over which an estimator's jitter evens out
	const fast = 1.2 // body heights a second
	agitated, until := make([]bool, len(skeletons)), 0
	for i := lag; i < len(skeletons); i++ {
		before, now := &skeletons[i-lag], &skeletons[i]
		height, _ := acts.Stature(now)
		for _, limb := range [...][2]int{
			{pose.LeftWrist, pose.LeftShoulder}, {pose.RightWrist, pose.RightShoulder},
			{pose.LeftAnkle, pose.LeftHip}, {pose.RightAnkle, pose.RightHip},
		} {
			end, root := limb[0], limb[1]
			if !before[end].Present() || !now[end].Present() || !before[root].Present() || !now[root].Present() {
				continue
			}
			x := now[end].X - before[end].X - (now[root].X - before[root].X)
			y := now[end].Y - before[end].Y - (now[root].Y - before[root].Y)
			if length(x, y)*acts.FPS/lag > fast*height {
				until = i + acts.FPS
			}
		}
		agitated[i] = i < until
	}
	return agitated
}

// downwardShare is the cosine of the angle between straight down and the line from one point to another.
func downwardShare(from, to pose.Vector) float32 {
	return (to.Y - from.Y) / (length(to.X-from.X, to.Y-from.Y) + 1e-6)
}

// middle is the mean of those of the joints that are seen.
func middle(s *pose.Skeleton, joints ...int) (mean pose.Vector, seen bool) {
	var count float32
	for _, i := range joints {
		if s[i].Present() {
			count++
			mean.X += (s[i].X - mean.X) / count
			mean.Y += (s[i].Y - mean.Y) / count
		}
	}
	return mean, count > 0
}

// median sorts the values.
func median(values []float32) float32 {
	slices.Sort(values)
	return values[len(values)/2]
}

func rotate(v pose.Vector, angle float32) pose.Vector {
	sin, cos := sinCos(angle)
	return pose.Vector{X: cos*v.X - sin*v.Y, Y: sin*v.X + cos*v.Y}
}

func sinCos(angle float32) (sin, cos float32) {
	s, c := math.Sincos(float64(angle))
	return float32(s), float32(c)
}

func length(x, y float32) float32 { return float32(math.Sqrt(float64(x*x + y*y))) }

// ramp rises smoothly from 0 at start to 1 after duration.
func ramp(row, start int, duration float32) float32 {
	x := min(max(float32(row-start)/duration, 0), 1)
	return x * x * (3 - 2*x)
}
