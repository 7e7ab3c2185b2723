package event

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	testFPS = 10
	second  = time.Second
	// calm is an ordinary walker's score.
	calm = 0.5
)

var (
	testResolution = pose.Resolution{Width: 1000, Height: 1000}
	// monday is noon.
	monday = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)
)

// figure is a scripted person, 100 pixels long, with their feet at x and y.
type figure struct {
	track         int64
	x, y          float32
	score         float32
	acts          acts.Probabilities
	lying, static bool
	// height is that of somebody who is not lying, if not 100.
	height float32
}

func at(track int64, x, y float32) figure { return figure{track: track, x: x, y: y, score: calm} }

func (f figure) scoring(score float32) figure {
	f.score = score
	return f
}

func (f figure) doing(act acts.Act) figure {
	f.acts[act] = 0.9
	f.lying = f.lying || act == acts.Lying || act == acts.Fall
	return f
}

func (f figure) skeleton() (s pose.Skeleton) {
	height := f.height
	if height == 0 {
		height = 100
	}
	for j := range s {
		along, across := float32(j)/(pose.Joints-1), float32(j%2)
		s[j] = pose.Joint{X: f.x - 15 + 30*across, Y: f.y - height*along, Confidence: 1}
		if f.lying {
			s[j].X, s[j].Y = f.x-50+100*along, f.y-30*across
		}
	}
	return s
}

// script gives who is in view, t seconds into a stretch.
type script func(t float32) []figure

func still(figures ...figure) script { return func(float32) []figure { return figures } }

// walking moves figures to the right at 60 pixels a second.
func walking(figures ...figure) script {
	return func(t float32) []figure {
		moved := slices.Clone(figures)
		for i := range moved {
			moved[i].x += 60 * t
		}
		return moved
	}
}

func together(scripts ...script) script {
	return func(t float32) (all []figure) {
		for _, s := range scripts {
			all = append(all, s(t)...)
		}
		return all
	}
}

var nobody = still()

// testCamera plays scripts to a detector, and checks each event's revisions as they come.
type testCamera struct {
	*Detector
	t   *testing.T
	fps int
	// elapsed is the time since the test began, and streamStart that at which the detector was made.
	elapsed, streamStart time.Duration
	frame                pose.Frame
	result               pipeline.Result
	ids                  int
	// events holds each event's latest revision, and toldAt the time of its first.
	events []Event
	toldAt map[string]time.Duration

	explanations map[float32]*pipeline.Explanation
}

func newCamera(t *testing.T, rules Rules) *testCamera {
	t.Helper()
	if err := rules.Validate(); err != nil {
		t.Fatal(err)
	}
	c := &testCamera{t: t, fps: testFPS, toldAt: map[string]time.Duration{}}
	c.connect(rules, History{}, false)
	return c
}

func (c *testCamera) connect(rules Rules, history History, noClips bool) {
	newID := func() string {
		c.ids++
		return fmt.Sprint(c.ids)
	}
	config := Config{Resolution: testResolution, FPS: testFPS, NewID: newID, NoClips: noClips}
	c.Detector = NewDetector(config, rules, history)
	c.streamStart = c.elapsed
}

func (c *testCamera) wallClock() time.Time { return monday.Add(c.elapsed) }

func (c *testCamera) play(length time.Duration, s script) {
	c.t.Helper()
	step := second / time.Duration(c.fps)
	for played := time.Duration(0); played < length; played += step {
		c.send(s(float32(played.Seconds())))
		c.elapsed += step
	}
}

func (c *testCamera) send(figures []figure) {
	c.frame.Number = int64(c.elapsed * testFPS / second)
	c.frame.Detections = c.frame.Detections[:0]
	c.result.Frame = c.frame.Number
	c.result.Time = c.elapsed - c.streamStart
	c.result.People = c.result.People[:0]
	for _, f := range figures {
		c.frame.Detections = append(c.frame.Detections, pose.Detection{Skeleton: f.skeleton()})
		c.result.People = append(c.result.People, pipeline.Person{
			Track: f.track, Tracked: true, Score: f.score, Scored: true, Static: f.static, Acts: f.acts,
			Explanation: c.explanationOf(f.score),
		})
	}
	c.collect(c.Step(&c.frame, &c.result, c.wallClock()))
}

// explanationOf gives each score an explanation that tells it from the others.
func (c *testCamera) explanationOf(score float32) *pipeline.Explanation {
	if c.explanations == nil {
		c.explanations = map[float32]*pipeline.Explanation{}
	}
	if c.explanations[score] == nil {
		c.explanations[score] = &pipeline.Explanation{ActProbability: score}
	}
	return c.explanations[score]
}

// wait lets time pass without frames.
func (c *testCamera) wait(length time.Duration) {
	for range length / second {
		c.elapsed += second
		c.Tick(c.wallClock())
		c.collect(c.Changes())
	}
}

func (c *testCamera) end() {
	c.End()
	c.collect(c.Changes())
}

func (c *testCamera) collect(revisions []Event) {
	for _, e := range revisions {
		index := slices.IndexFunc(c.events, func(known Event) bool { return known.ID == e.ID })
		if index < 0 {
			if e.Revision != 1 || e.Ended() {
				c.t.Errorf("an event begins with %+v", e)
			}
			c.events = append(c.events, e)
			c.toldAt[e.ID] = c.elapsed
			continue
		}
		before := c.events[index]
		if before.Ended() || e.Revision != before.Revision+1 || e.Kind != before.Kind || e.Alarm != before.Alarm {
			c.t.Errorf("%+v follows %+v", e, before)
		}
		c.events[index] = e
	}
}

// expect compares the events with a text such as "fall! down", in which an exclamation mark is an alarm.
func (c *testCamera) expect(want string) {
	c.t.Helper()
	var words []string
	for _, e := range c.events {
		word := string(e.Kind)
		if e.Alarm {
			word += "!"
		}
		words = append(words, word)
	}
	if got := strings.Join(words, " "); got != want {
		c.t.Fatalf("after %v the events are %q, want %q", c.elapsed, got, want)
	}
}

func (c *testCamera) latest() Event { return c.events[len(c.events)-1] }

// fall has somebody walk up to x for two seconds, and land there. Their score rises on the way down.
func (c *testCamera) fall(track int64, x float32) {
	c.play(2*second, walking(at(track, x-120, 500)))
	c.play(600*time.Millisecond, still(at(track, x, 500).scoring(12)))
	c.play(second, still(at(track, x, 500).scoring(12).doing(acts.Fall)))
}

func lyingAt(track int64, x float32) script { return still(at(track, x, 500).doing(acts.Lying)) }

// ordinaryLife has a walker whose score holds for a few seconds at a time, with an exponential tail.
func ordinaryLife(random *rand.Rand, base, slope float32) script {
	var score float32
	period := -1
	return func(t float32) []figure {
		if int(t/4) != period {
			period = int(t / 4)
			score = calm
			if period%3 == 0 {
				score = base + slope*float32(random.ExpFloat64())
			}
		}
		return []figure{at(1, 100, 900).scoring(score)}
	}
}
