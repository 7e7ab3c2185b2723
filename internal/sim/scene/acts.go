package scene

import "math"

// How long changes of posture take, in seconds.
const (
	fallingTime = 0.85
	risingTime  = 2.5
	lyingTime   = 5
)

// The postures that somebody passes through between standing and lying.
var (
	standing  = gait(0.5, 0.15, 0.1, 0.2)
	crouching = posture{1.3, 1.1, -0.5, -0.7, 0.5, 0.4, 0.7, 0.6, 0.7, 0}
	allFours  = posture{0.2, 0.1, -1.5, -1.55, 0.1, 0, 0.1, 0, 1.35, 0}
	prone     = posture{0.15, 0.05, -0.1, -0.3, 2.6, 0.3, 3, 0.4, 0.02, 1.52}
	// stumbling has the knees give way and the arms thrown out.
	stumbling = posture{0.9, 0.3, -0.3, -0.9, 1.6, 1.2, 1.9, 1.6, 0.25, 0.7}
)

// performance is a moment of an act, in seconds.
type performance struct {
	// t is the time in the scene. since and left are the times to the act's two ends.
	t, since, left float64
	// phase is that of the stride, in radians.
	phase float64
	// second marks the second of two fighters.
	second bool
}

func performing(act Act, at performance) (p posture) {
	t := at.t
	switch act {
	case Run:
		p = gait(at.phase, 0.85, 1.7, 1.5)
		p[lean] = 0.3
	case Fall:
		struggle := 0.35 * math.Sin(5*t)
		p = posture{0.3, -0.1, -0.6 + struggle, -0.9 - struggle, 2.2, 1.2, 2.8 + struggle, 2.2, 0.1, 1.45}
	case Flail:
		p = gait(11*t, 0.8, 1.2, 0)
		for side := range 2 {
			p[upperArm+side] = 1.6 + 1.4*math.Sin(13*t+2*float64(side))
			p[forearm+side] = p[upperArm+side] + math.Sin(17*t+float64(side))
		}
		p[lean] = 0.5 * math.Sin(7*t)
	case Collapse, LieDown:
		p = goingDown(act, at)
	case Fight:
		p = fighting(at)
	case Loiter:
		p = gait(0.8*math.Sin(0.7*t), 0.12, 0.1, 0.3+0.2*math.Sin(0.4*t))
		p[lean] = 0.04 * math.Sin(0.5*t)
	case Walk, Poster:
		p = standing
	}
	return p
}

func goingDown(act Act, at performance) posture {
	switch {
	case at.left < risingTime:
		return through(at.left/risingTime, standing, crouching, allFours, prone)
	case act == LieDown:
		return through(at.since/lyingTime, standing, crouching, allFours, prone)
	}
	// Gravity makes a fall ever faster.
	progress := at.since / fallingTime
	return through(progress*progress, standing, stumbling, prone)
}

// through interpolates between evenly spaced key postures, as progress goes from 0 to 1.
func through(progress float64, keys ...posture) posture {
	position := min(max(progress, 0), 1) * float64(len(keys)-1)
	index := min(int(position), len(keys)-2)
	return keys[index].towards(keys[index+1], position-float64(index))
}

// fighting throws a flurry of punches with either arm and now and then a kick, and reels from the other's.
func fighting(at performance) posture {
	t := at.t
	if at.second {
		t += 0.185
	}
	// blow is a sharp pulse from 0 to 1. Its uneven pace keeps the fight from looking like exercise.
	blow := func(rate, shift float64) float64 {
		return math.Pow(max(math.Sin(rate*t+shift+0.8*math.Sin(2.6*t)), 0), 3)
	}
	p := posture{0.7, -0.3, -0.15, -0.8}
	p[lean] = 0.22
	for side := range 2 {
		shift := math.Pi * float64(side)
		punch := blow(14, shift)
		p[upperArm+side] = 0.2 + 1.5*punch
		p[forearm+side] = 2.4 - 0.7*punch
		p[lean] += 0.7 * punch
		p[thigh+side] += 0.2 * math.Sin(10*t+shift)
		p[shin+side] += 0.2 * math.Sin(10*t+shift-1)
	}
	kick := blow(4.6, 1) * blow(4.6, 1)
	p[thigh] += 0.6 * kick
	p[shin] += 0.8 * kick
	p[lean] -= 0.3*kick + 0.7*blow(8.2, 2)
	return p
}

// lunge is how far a fighter has stepped towards the other at time t, in body heights.
func lunge(t float64, second bool) float64 {
	const closingIn = 0.08
	// Both are carried to and fro as one drives the other back.
	drive := 0.35 * math.Sin(3.8*t)
	if second {
		return closingIn + 0.08*math.Sin(12.2*t) - drive
	}
	return closingIn + 0.08*math.Sin(10.6*t) + drive
}
