package scene

import (
	"math"
	"math/rand/v2"

	"github.com/skelwatch/skelwatch/pose"
)

const (
	runSpeed    = 2.4   // body heights a second
	runCadence  = 1.6   // strides a second
	changeTime  = 0.5   // seconds to pass from walking to an act, or back
	jitter      = 0.004 // the estimator's noise, in body heights
	lookingDown = 0.35  // how far up the image a step away from the camera leads
)

// person crosses the image along a straight lane, again and again.
type person struct {
	act                Act
	from, until, every float64 // seconds
	// second marks the second of two fighters.
	second bool

	width     float64 // of the image
	height    float64 // of the body, in pixels
	ground    float64 // the lane's y in the middle of the image
	heading   float64 // radians from straight to the right, positive away from the camera
	speed     float64 // body heights a second
	cadence   float64 // strides a second
	phase     float64 // of the stride at time zero
	headStart float64 // pixels along x at time zero
}

func newPerson(random *rand.Rand, config Config, actor Actor) person {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	imageHeight := float64(config.Resolution.Height)
	nearness := random.Float64()
	if actor.Act != Walk {
		nearness = between(0.6, 0.9)
	}
	p := person{
		act: actor.Act, from: actor.From.Seconds(), until: actor.Until.Seconds(), every: actor.Every.Seconds(),
		width:   float64(config.Resolution.Width),
		height:  imageHeight * (0.14 + 0.13*nearness) * between(0.93, 1.07) * config.Scale,
		ground:  imageHeight * (0.25 + 0.45*nearness),
		heading: between(-0.3, 0.3) + math.Pi*float64(random.IntN(2)),
		speed:   between(0.45, 0.7),
		cadence: between(0.8, 0.95),
		phase:   between(0, 2*math.Pi),
	}
	if actor.Until == 0 {
		p.until = math.Inf(1)
	}
	p.headStart = between(0, p.width)
	if actor.Act != Walk {
		// Actors begin in full view, and a runner has most of the image ahead.
		begin := between(0.35, 0.6)
		if actor.Act == Run {
			begin = 0.2
		}
		p.headStart = math.Mod(begin*p.width-p.speed*p.from*p.stride(), p.width)
		if p.headStart < 0 {
			p.headStart += p.width
		}
	}
	return p
}

// opponent returns somebody who walks a little ahead of p, and turns round to fight.
func (p *person) opponent() person {
	const distance = 0.6 // body heights
	other := *p
	other.second = true
	other.headStart += distance * p.stride()
	other.phase += 2
	return other
}

// stride is the pixels along x that one body height of travel covers.
func (p *person) stride() float64 { return p.height * math.Abs(math.Cos(p.heading)) }

// rewind returns the time in the first performance that matches t, and the seconds acted in those before.
func (p *person) rewind(t float64) (_, acted float64) {
	if p.every == 0 || t < p.from || math.IsInf(p.until, 1) {
		return t, 0
	}
	done := math.Floor((t - p.from) / p.every)
	return t - done*p.every, done * (p.until - p.from)
}

// acting returns how fully the act has taken over from walking at time t, and that share's integral.
func (p *person) acting(t float64) (share, seconds float64) {
	if p.act == Walk {
		return 0, 0
	}
	if p.act == Poster && p.from == 0 && t < p.until {
		return 1, t
	}
	t, repeats := p.rewind(t)
	ramp := func(since float64) (float64, float64) {
		s := min(max(since/changeTime, 0), 1)
		return s, s*s*changeTime/2 + max(since-changeTime, 0)
	}
	in, sinceIn := ramp(t - p.from)
	out, sinceOut := ramp(t - p.until)
	return in - out, repeats + sinceIn - sinceOut
}

// skeleton returns what the estimator sees at time t, and how often the person has left the image.
func (p *person) skeleton(t float64, noise *rand.Rand) (s pose.Skeleton, lap int) {
	share, acted := p.acting(t)
	travelled := p.speed * (t - acted)
	strides := p.cadence * (t - acted)
	if p.act == Run {
		travelled += runSpeed * acted
		strides += runCadence * acted
	}
	laps, along := math.Modf((p.headStart + travelled*p.stride()) / p.width)
	sin, cos := math.Sincos(p.heading)
	x := math.Copysign(1, cos) * (along - 0.5) * p.width
	ground := p.ground - lookingDown*x*sin/cos

	phase := p.phase + 2*math.Pi*strides
	posture := walking(phase)
	if share > 0 {
		first, _ := p.rewind(t)
		moment := performance{t: t, since: first - p.from, left: p.until - first, phase: phase, second: p.second}
		posture = posture.towards(performing(p.act, moment), share)
	}
	if p.second {
		sin, cos = math.Sincos(p.heading + math.Pi*share)
	}
	for j, at := range posture.joints() {
		if p.act == Fight {
			at.forward += share * lunge(t, p.second)
		}
		across := at.forward*cos - at.left*sin
		away := at.forward*sin + at.left*cos
		s[j] = pose.Joint{
			X:          float32(p.width/2 + x + p.height*(across+jitter*noise.NormFloat64())),
			Y:          float32(ground - p.height*(at.up+lookingDown*away+jitter*noise.NormFloat64())),
			Confidence: 0.7 + 0.25*noise.Float32(),
		}
	}
	// The head hides the far eye and ear.
	if cos > 0 {
		s[pose.LeftEye] = pose.Joint{}
		s[pose.LeftEar] = pose.Joint{}
	} else {
		s[pose.RightEye] = pose.Joint{}
		s[pose.RightEar] = pose.Joint{}
	}
	return s, int(laps)
}
