// Package scene generates what a pose estimator would report of people who cross a camera's
// view, some of whom do something unusual. The demo, the load generator and tests use it.
package scene

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"github.com/skelwatch/skelwatch/pose"
)

// Act is what a person does.
type Act int

// The acts. Walk is the normal one.
const (
	Walk     Act = iota
	Run          // sprints on
	Fall         // topples over stiffly, struggles there, and springs up again
	Flail        // stays in place and throws arms and legs about
	Poster       // stands as still as a picture
	Collapse     // falls as people do, lies still, and gets up in the act's last seconds if it has an end
	LieDown      // the same, but goes down slowly and under control
	Fight        // exchanges blows with the next or the previous actor, who must also fight and walks alongside
	Loiter       // stands about, shifting from foot to foot
)

func (a Act) String() string {
	return [...]string{
		"walking", "running", "falling", "flailing", "standing still", "collapsing", "lying down", "fighting", "loitering",
	}[a]
}

// Actor is a person who walks, except from From to Until. An Until of zero means for ever.
type Actor struct {
	Act         Act
	From, Until time.Duration
	// Every, if set, repeats the act at this interval, which must be longer than the act by half a second.
	Every time.Duration
}

// Config describes a scene. Equal ones give equal frames.
type Config struct {
	Seed       uint64
	Resolution pose.Resolution // 856x480 if zero
	FPS        float64         // 25 if zero
	Walkers    int
	Actors     []Actor
	// Scale multiplies the people's size, so that a crowd has room. It is 1 if zero.
	Scale float64
}

// Scene is an endless video. It never changes, so it is safe for concurrent use.
type Scene struct {
	config Config
	people []person
}

// New lays out a scene.
func New(config Config) *Scene {
	config.Resolution = cmp.Or(config.Resolution, pose.Resolution{Width: 856, Height: 480})
	config.FPS = cmp.Or(config.FPS, 25)
	config.Scale = cmp.Or(config.Scale, 1)
	s := &Scene{config: config}
	random := rand.New(rand.NewPCG(config.Seed, 0))
	for i, actor := range config.Actors {
		p := newPerson(random, config, actor)
		if actor.Act == Fight && i > 0 && s.people[i-1].act == Fight && !s.people[i-1].second {
			p = s.people[i-1].opponent()
		}
		s.people = append(s.people, p)
	}
	for range config.Walkers {
		s.people = append(s.people, newPerson(random, config, Actor{}))
	}
	return s
}

// Resolution is the size of the scene's image.
func (s *Scene) Resolution() pose.Resolution { return s.config.Resolution }

// FPS is the scene's frame rate.
func (s *Scene) FPS() float64 { return s.config.FPS }

// Time is how far into the scene frame n is.
func (s *Scene) Time(n int64) time.Duration {
	return time.Duration(math.Round(float64(n) / s.config.FPS * float64(time.Second)))
}

// Frame returns frame n, which has everybody: the actors in order, then the walkers.
// A detection's Track is its true id, but Tracked is not set. Whoever leaves the image is
// replaced, under a new id, by somebody who enters on the other side.
func (s *Scene) Frame(n int64) pose.Frame {
	frame := pose.Frame{Number: n, Detections: make([]pose.Detection, len(s.people))}
	noise := rand.New(rand.NewPCG(s.config.Seed, uint64(n)+1))
	for i := range s.people {
		skeleton, lap := s.people[i].skeleton(s.Time(n).Seconds(), noise)
		frame.Detections[i] = pose.Detection{Skeleton: skeleton, Track: int64(i + 1 + lap*len(s.people))}
	}
	return frame
}

// Frames yields the first count frames.
func (s *Scene) Frames(count int) iter.Seq[pose.Frame] {
	return func(yield func(pose.Frame) bool) {
		for n := range int64(count) {
			if !yield(s.Frame(n)) {
				return
			}
		}
	}
}

// Act tells what the person of a detection, given by its index, is doing in frame n.
// Slowing down and getting up belong to the act.
func (s *Scene) Act(n int64, detection int) Act {
	p := &s.people[detection]
	if t, _ := p.rewind(s.Time(n).Seconds()); t < p.from || t >= p.until+changeTime {
		return Walk
	}
	return p.act
}
