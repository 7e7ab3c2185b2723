package pipeline_test

import (
	"math"
	"math/rand/v2"

	"github.com/skelwatch/skelwatch/pose"
)

// The golden scores have a scene of their own, so that the demo's people can change without moving them.

// upright is a standing body, in body heights from the point between its feet.
var upright = [pose.Joints][2]float64{
	{0, -0.93}, {0.02, -0.95}, {-0.02, -0.95}, {0.04, -0.94}, {-0.04, -0.94}, {0.11, -0.81}, {-0.11, -0.81},
	{0.13, -0.65}, {-0.13, -0.65}, {0.13, -0.5}, {-0.13, -0.5}, {0.07, -0.48}, {-0.07, -0.48},
	{0.07, -0.25}, {-0.07, -0.25}, {0.07, 0}, {-0.07, 0},
}

// swing is how far each joint swings with the steps, in body heights.
var swing = [pose.Joints]float64{7: -0.04, 0.04, -0.09, 0.09, 13: 0.08, -0.08, 0.16, -0.16}

// figure is a stick figure that crosses the image again and again.
type figure struct {
	x, y, height float64
	// speed is in body heights a second.
	speed float64
	// Each of these is the second at which it happens, or 0 for never.
	sprintsAt, topplesAt float64
	// The figure is not detected between these seconds.
	hiddenFrom, hiddenUntil float64
	legless                 bool
}

func (f figure) at(second float64, noise *rand.Rand) (skeleton pose.Skeleton, lap int64) {
	walked, tilt := second, 0.0
	if f.sprintsAt > 0 && second > f.sprintsAt {
		walked += 2.5 * (second - f.sprintsAt)
	}
	if f.topplesAt > 0 && second > f.topplesAt {
		walked = f.topplesAt
		tilt = min(2*(second-f.topplesAt), 1.5)
	}
	const margin, path = 50, 750
	x := f.x + f.speed*f.height*walked
	laps := math.Floor(x / path)
	sin, cos := math.Sincos(tilt)
	// Quarter pixels keep the last bits of a sine, which differ between processors, out of the scene.
	measured := func(value float64) float32 { return float32(math.Round(4*(value+0.5*noise.NormFloat64())) / 4) }
	for i, joint := range upright {
		dx := f.height * (joint[0] + swing[i]*math.Sin(9*f.speed*walked))
		dy := f.height * joint[1]
		skeleton[i].X = measured(margin + x - laps*path + dx*cos - dy*sin)
		skeleton[i].Y = measured(f.y + dx*sin + dy*cos)
		skeleton[i].Confidence = 1
	}
	if f.legless {
		clear(skeleton[pose.LeftKnee:])
	}
	return skeleton, int64(math.Abs(laps))
}

// street films figures, with their ids, for so many seconds.
func street(fps, seconds float64, figures ...figure) []pose.Frame {
	noise := rand.New(rand.NewPCG(1, 2))
	frames := make([]pose.Frame, int(fps*seconds))
	for n := range frames {
		frames[n].Number = int64(n)
		second := float64(n) / fps
		for i, f := range figures {
			if f.hiddenFrom <= second && second < f.hiddenUntil {
				continue
			}
			skeleton, lap := f.at(second, noise)
			detection := pose.Detection{Skeleton: skeleton, Track: 100*lap + int64(i), Tracked: true}
			frames[n].Detections = append(frames[n].Detections, detection)
		}
	}
	return frames
}

var (
	strollers = []figure{
		{x: 100, y: 300, height: 110, speed: 0.7},
		{x: 600, y: 420, height: 150, speed: -0.6},
		{x: 300, y: 220, height: 80, speed: 0.8},
		{x: 450, y: 350, height: 125, speed: -0.75},
	}
	// eventful has a sprint, a fall, a gap that is filled, a gap that cuts a track, and somebody without legs.
	eventful = []figure{
		{x: 20, y: 300, height: 110, speed: 0.7, sprintsAt: 1.5},
		{x: 600, y: 420, height: 150, speed: -0.6, topplesAt: 2.4, hiddenFrom: 0.9, hiddenUntil: 1.2},
		{x: 300, y: 220, height: 80, speed: 0.8, legless: true, hiddenFrom: 1, hiddenUntil: 2},
	}
)
