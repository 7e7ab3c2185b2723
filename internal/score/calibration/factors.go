package calibration

import "math/rand/v2"

// Observation is what is measured of one person at one moment. Lengths are in body heights, times in seconds.
type Observation struct {
	// Age is the time since the track began.
	Age float32
	// Error is the natural log of MPED-RNN's prediction error.
	Error float32
	// Motion is the velocity in x and y, the log of the body's size in the image, and that log's rate of change.
	Motion [4]float32
	// Gait is the velocity again, the log of the joints' speed about the body, and its tilt from upright.
	Gait [4]float32
	// Place is x and y in image heights, the log of the size, and the tilt.
	Place [4]float32
}

// factor is one way in which an observation can be unusual. It has either value or point.
type factor struct {
	// name is the key of its stored statistics. A factor whose measures change needs a new one.
	name string
	// value returns a single measure, from 0 to 32, of which only high values are unusual.
	value func(*Observation) float32
	// point returns any number of measures, which a Gaussian mixture models together.
	point func(*Observation) []float32
	// weigh turns the factor's rarity into evidence. Without it, the factor tells drift and is no part of the score.
	weigh func(rarity float32) float32
	// globalShare is the part of that evidence that is owed to the whole body, and not to limbs and posture.
	// distance divides the point's distance from normal among its measures, and ofMovement is the global part
	// of what either can cause. Without globalShare, the share is ofMovement.
	globalShare func(distance []float32, ofMovement float32) float32
}

// factors is the table of factors. To add one, give it a field in Observation, a row here and a value in
// typicalObservation, and measure it in the pipeline. Stored calibrations warm it up by themselves.
var factors = [...]factor{
	{
		name:  "prediction",
		value: func(o *Observation) float32 { return o.Error + 20 },
		weigh: inFull,
	},
	{
		name:  "motion",
		point: func(o *Observation) []float32 { return o.Motion[:] },
		weigh: inFull,
		globalShare: func(distance []float32, ofMovement float32) float32 {
			size := distance[2]
			return size + (1-size)*ofMovement
		},
	},
	{
		name:  "gait",
		point: func(o *Observation) []float32 { return o.Gait[:] },
		// Gait is noisy, so it counts for less until it is clearly rare, as when somebody lies on the ground.
		weigh: func(rarity float32) float32 {
			const weight, clearlyRare = 0.4, 2
			return max(weight*rarity, rarity-(1-weight)*clearlyRare)
		},
		globalShare: func(distance []float32, ofMovement float32) float32 {
			velocity := distance[0] + distance[1]
			return velocity * ofMovement
		},
	},
	{
		// People may walk anywhere.
		name:  "place",
		point: func(o *Observation) []float32 { return o.Place[:] },
	},
}

func inFull(rarity float32) float32 { return rarity }

// ScoredFactors names the factors that give evidence.
func ScoredFactors() (names []string) {
	for i := range factors {
		if factors[i].weigh != nil {
			names = append(names, factors[i].name)
		}
	}
	return names
}

// dimensions is the number of measures in the factor's mixture, or 0 if it has none.
func (f *factor) dimensions() int {
	if f.point == nil {
		return 0
	}
	return len(f.point(&Observation{}))
}

// typicalObservation draws an upright person of any size, who stands or walks.
func typicalObservation(random *rand.Rand) Observation {
	normal := func(mean, deviation float64) float32 { return float32(mean + deviation*random.NormFloat64()) }
	vx, vy := normal(0, 0.45), normal(0, 0.2)
	size := normal(-1.5, 0.8)
	tilt := normal(0.23, 0.09)
	return Observation{
		Age:    1,
		Error:  normal(-5, 1.5),
		Motion: [...]float32{vx, vy, size, normal(0, 0.15)},
		Gait:   [...]float32{vx, vy, normal(-0.8, 0.6), tilt},
		Place:  [...]float32{normal(0.9, 0.45), normal(0.5, 0.25), size, tilt},
	}
}
