package intake_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/intake"
	"github.com/skelwatch/skelwatch/pose"
)

var (
	image  = pose.Resolution{Width: 960, Height: 960}
	camera = intake.Config{Resolution: image, FPS: 25}
	noon   = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
)

const height = 100

// standing is where the joints of a person 100 pixels tall are, from the point between the feet.
var standing = [pose.Joints]pose.Vector{
	{Y: -94}, {X: 2, Y: -96}, {X: -2, Y: -96}, {X: 4, Y: -95}, {X: -4, Y: -95},
	{X: 11, Y: -82}, {X: -11, Y: -82}, {X: 13, Y: -65}, {X: -13, Y: -65}, {X: 13, Y: -50}, {X: -13, Y: -50},
	{X: 7, Y: -51}, {X: -7, Y: -51}, {X: 7, Y: -27}, {X: -7, Y: -27}, {X: 7, Y: -3}, {X: -7, Y: -3},
}

// figure is a person with their feet at x, y, who leans to the right by tilt radians.
func figure(track int64, x, y, tilt float64) pose.Detection {
	jitter := rand.New(rand.NewPCG(math.Float64bits(x), math.Float64bits(y+tilt)))
	person := pose.Detection{Track: track, Tracked: track > 0}
	sin, cos := math.Sincos(tilt)
	for i, at := range standing {
		person.Skeleton[i] = pose.Joint{
			X:          float32(x + float64(at.X)*cos - float64(at.Y)*sin + jitter.Float64()/2),
			Y:          float32(y + float64(at.X)*sin + float64(at.Y)*cos + jitter.Float64()/2),
			Confidence: 0.9,
		}
	}
	return person
}

// film makes so many seconds of frames, with the people that show gives for each time.
func film(fps, seconds float64, show func(t float64) []pose.Detection) []pose.Frame {
	frames := make([]pose.Frame, int(fps*seconds))
	for i := range frames {
		frames[i] = pose.Frame{Number: int64(i), Detections: show(float64(i) / fps)}
	}
	return frames
}

func walker(t float64) []pose.Detection {
	person := figure(1, 100+70*t, 500, 0)
	swing := float32(15 * math.Sin(2*math.Pi*t))
	person.Skeleton[pose.LeftAnkle].X += swing
	person.Skeleton[pose.RightAnkle].X -= swing
	return []pose.Detection{person}
}

// edited returns a copy of the frames in which change has been given each joint.
func edited(frames []pose.Frame, change func(index int, j pose.Joint) pose.Joint) []pose.Frame {
	frames = slices.Clone(frames)
	for i := range frames {
		frames[i].Detections = slices.Clone(frames[i].Detections)
		for person := range frames[i].Detections {
			skeleton := &frames[i].Detections[person].Skeleton
			for index, joint := range skeleton {
				skeleton[index] = change(index, joint)
			}
		}
	}
	return frames
}

// outcome is what an intake made of some frames.
type outcome struct {
	frames []intake.Frame
	// firstSeen has the time at which each problem came into force, and last the problems at the end.
	firstSeen map[intake.Code]time.Duration
	last      []intake.Problem
	withheld  int
	// starts counts the people who were Fresh.
	starts int
}

func admitAll(t *testing.T, config intake.Config, frames []pose.Frame) outcome {
	t.Helper()
	in := intake.New(config)
	out := outcome{firstSeen: map[intake.Code]time.Duration{}}
	for i := range frames {
		admitted, err := in.Admit(&frames[i])
		if err != nil {
			t.Fatalf("frame %d: %v", i, err)
		}
		kept := *admitted
		kept.Detections, kept.People = slices.Clone(kept.Detections), slices.Clone(kept.People)
		out.frames = append(out.frames, kept)
		for _, person := range kept.People {
			if person.Fresh {
				out.starts++
			}
		}
		for _, problem := range in.Problems() {
			if _, seen := out.firstSeen[problem.Code]; !seen {
				out.firstSeen[problem.Code] = kept.At
			}
		}
		if in.WithholdAlarms() {
			out.withheld++
		}
	}
	out.last = in.Problems()
	return out
}

func (o *outcome) expectOnly(t *testing.T, codes ...intake.Code) {
	t.Helper()
	var got []intake.Code
	for _, problem := range o.last {
		got = append(got, problem.Code)
	}
	if !slices.Equal(got, codes) {
		t.Errorf("problems %v, want %v", got, codes)
	}
}
