package pipeline

import (
	"math"

	"github.com/skelwatch/skelwatch/internal/score/calibration"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// jointHeights is where the joints of an upright person are, in body heights below their mean.
// It tells the size of a body from whichever joints are seen.
var jointHeights = [pose.Joints]float32{-0.34, -0.36, -0.36, -0.35, -0.35, -0.22, -0.22, -0.06, -0.06, 0.08, 0.08, 0.13, 0.13, 0.38, 0.38, 0.62, 0.62}

const (
	// A skeleton with fewer joints tells neither size nor posture.
	minJoints = 4
	usualTilt = 0.05
)

// pace holds what measuring takes from the model: its rate and height, and each average's gain for one row.
type pace struct {
	fps, height                         float32
	size, growth, velocity, limbs, tilt float32
}

func newPace(m *model.Model) pace {
	gain := func(seconds float64) float32 { return gainOver(1/m.FPS, seconds) }
	return pace{
		fps: float32(m.FPS), height: float32(m.Resolution.Height),
		size: gain(0.18), growth: gain(0.8), velocity: gain(0.093), limbs: gain(0.25), tilt: gain(0.11),
	}
}

// gainOver is how far an average with this memory moves towards a value that lasts for elapsed.
func gainOver(elapsed, memory float64) float32 { return float32(-math.Expm1(-elapsed / memory)) }

// average is a moving average that is right from its first value on.
type average struct{ value, weight float32 }

func (a *average) add(value, gain float32) {
	a.weight += gain * (1 - a.weight)
	a.value = flushed(a.value + gain/a.weight*(value-a.value))
}

// flushed keeps a value that fades for ever from turning denormal, and slow.
func flushed(value float32) float32 {
	if abs(value) < 1e-12 {
		return 0
	}
	return value
}

// body measures how one person moves, from rows at the model's rate. Lengths are in body heights.
type body struct {
	last                      pose.Skeleton
	x, y, lastSize, growth    float32
	size, tilt, vx, vy, limbs average
	// age counts all the rows, and rows those since last.
	age, rows float32
}

// measured reports whether there were two rows to compare.
func (b *body) measured() bool { return b.vx.weight > 0 }

func (b *body) add(s *pose.Skeleton, p *pace) {
	b.age++
	b.rows++
	box, present := s.Extent()
	if present < minJoints {
		return
	}
	b.x, b.y = box.Center()
	var x, y, squares, heights, heightSquares, products, moveX, moveY float32
	var moves [pose.Joints]pose.Vector
	shared := 0
	for i := range s {
		j, last := &s[i], &b.last[i]
		if !j.Present() {
			continue
		}
		dx, dy, height := j.X-b.x, j.Y-b.y, jointHeights[i]
		x, y, squares = x+dx, y+dy, squares+dx*dx+dy*dy
		heights, heightSquares, products = heights+height, heightSquares+height*height, products+height*dy
		if last.Present() {
			move := pose.Vector{X: j.X - last.X, Y: j.Y - last.Y}
			moves[shared], moveX, moveY = move, moveX+move.X, moveY+move.Y
			shared++
		}
	}
	n := float32(present)
	spread, upright := squares-(x*x+y*y)/n, heightSquares-heights*heights/n
	size := sqrt((max(spread, 0) + n/4) / (upright + 0.005*n))
	b.size.add(size, p.size)
	// Tilt is 1 less the joints' correlation with an upright body's: near 0 for a walker, 1 for somebody who lies.
	// Joints of about one height, such as a head alone, cannot tell it.
	tilt := float32(usualTilt)
	if upright > 0.005*n && spread > 1 {
		tilt = max(0, 1-(products-heights*y/n)/sqrt(spread*upright))
	}
	b.tilt.add(tilt, p.tilt)

	if shared > 0 {
		moveX, moveY = moveX/float32(shared), moveY/float32(shared)
		var limbs float32
		for _, move := range moves[:shared] {
			limbs += length(move.X-moveX, move.Y-moveY)
		}
		rate := p.fps / b.rows
		b.vx.add(moveX*rate/b.size.value, p.velocity)
		b.vy.add(moveY*rate/b.size.value, p.velocity)
		b.limbs.add(limbs/float32(shared)*rate/b.size.value, p.limbs)
		// The relative change stands in for the log of the ratio.
		b.growth = flushed(b.growth + p.growth*(2*(size-b.lastSize)/(size+b.lastSize)*rate-b.growth))
	}
	b.last, b.lastSize, b.rows = *s, size, 0
}

// observation lacks the model's error, which comes later.
func (b *body) observation(p *pace) calibration.Observation {
	size, tilt := log(b.size.value/p.height), sqrt(b.tilt.value)
	return calibration.Observation{
		Age:    (b.age - 1) / p.fps,
		Motion: calibration.Point{b.vx.value, b.vy.value, size, b.growth},
		Gait:   calibration.Point{b.vx.value, b.vy.value, log(b.limbs.value + 0.025), tilt},
		Place:  calibration.Point{b.x / p.height, b.y / p.height, size, tilt},
	}
}

func abs(x float32) float32       { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32      { return float32(math.Sqrt(float64(x))) }
func log(x float32) float32       { return float32(math.Log(float64(x))) }
func length(x, y float32) float32 { return sqrt(x*x + y*y) }
