package event

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/model/acts"
	"github.com/skelwatch/skelwatch/pose"
)

// recording is a generated scene with the embedded model's scores.
type recording struct {
	frames  []pose.Frame
	results []pipeline.Result
}

// sceneCamera scores one scene after another as one camera.
type sceneCamera struct {
	t      *testing.T
	stream *pipeline.Stream
	next   int64
}

func newSceneCamera(t *testing.T) *sceneCamera {
	t.Helper()
	scorer, err := pipeline.New(model.Default())
	if err != nil {
		t.Fatal(err)
	}
	stream, err := scorer.NewStream(pipeline.Config{Resolution: scene.New(scene.Config{}).Resolution(), FPS: 25})
	if err != nil {
		t.Fatal(err)
	}
	return &sceneCamera{t: t, stream: stream}
}

func (c *sceneCamera) record(length time.Duration, config scene.Config) (r recording) {
	c.t.Helper()
	first := c.next
	for frame := range scene.New(config).Frames(int(25 * length.Seconds())) {
		frame.Number += first
		result, err := c.stream.Score(&frame)
		if err != nil {
			c.t.Fatal(err)
		}
		r.frames = append(r.frames, frame)
		r.results = append(r.results, result.Clone())
		c.next = frame.Number + 25*20
	}
	return r
}

func (c *sceneCamera) warmUp() {
	if r := c.record(150*second, scene.Config{Seed: 100, Walkers: 5}); r.results[len(r.results)-1].WarmingUp {
		c.t.Fatal("the camera is still warming up")
	}
}

// replay plays a recording to a camera that goes on from where it is, and returns the events of the recording alone.
func (c *testCamera) replay(r recording) []Event {
	c.end()
	c.events = nil
	c.elapsed += time.Minute
	start := c.elapsed
	for i, result := range r.results {
		c.elapsed = start + result.Time - r.results[0].Time
		result.Time = c.elapsed - c.streamStart
		c.collect(c.Step(&r.frames[i], &result, c.wallClock()))
	}
	c.end()
	return c.events
}

func acting(seed uint64, actors ...scene.Actor) scene.Config {
	return scene.Config{Seed: seed, Walkers: 2, Actors: actors}
}

var (
	faller   = scene.Actor{Act: scene.Collapse, From: 3 * second}
	sprinter = scene.Actor{Act: scene.Run, From: 3 * second, Until: 6 * second}
)

func TestANewCameraNamesGeneratedIncidents(t *testing.T) {
	fighter := scene.Actor{Act: scene.Fight, From: 3 * second, Until: 10 * second}
	for name, test := range map[string]struct {
		actors []scene.Actor
		want   string
	}{
		"walkers":         {nil, ""},
		"loiterer":        {[]scene.Actor{{Act: scene.Loiter, From: 3 * second}}, ""},
		"sprinter":        {[]scene.Actor{sprinter}, "unusual!"},
		"faller":          {[]scene.Actor{faller}, "fall! down"},
		"faller who rose": {[]scene.Actor{{Act: scene.Collapse, From: 3 * second, Until: 9 * second}}, "fall!"},
		"fighters":        {[]scene.Actor{fighter, fighter}, "fight!"},
	} {
		for seed := range uint64(3) {
			t.Run(name, func(t *testing.T) {
				c := newCamera(t, Rules{})
				c.replay(newSceneCamera(t).record(18*second, acting(seed, test.actors...)))
				c.expect(test.want)
			})
		}
	}
}

// randomStretch adds something to a camera's history that has blinded a level, or has made it jumpy.
func (c *testCamera) randomStretch(random *rand.Rand) {
	rules := *c.Rules()
	length := time.Duration(random.ExpFloat64() * float64(20*time.Minute))
	switch random.IntN(8) {
	case 0:
		c.play(4*length, ordinaryLife(random, 0, 0.05))
	case 1:
		c.play(length, ordinaryLife(random, 8*random.Float32(), 3*random.Float32()))
	case 2:
		c.play(length, still(at(1, 100, 900).scoring(100*random.Float32())))
	case 3:
		c.fall(random.Int64(), 500)
		c.play(length/10, still(at(2, 500, 500).scoring(20).doing(acts.Lying)))
	case 4:
		c.elapsed += 1000 * length
		c.send(nil)
	case 5:
		for _, peak := range c.History().Peaks {
			if random.IntN(2) == 0 {
				rules.Incidents = append(rules.Incidents, time.UnixMilli(peak.Time))
			}
		}
		rules.Incidents = rules.Incidents[max(0, len(rules.Incidents)-64):]
		c.SetRules(rules)
	case 6:
		rules.PerHour = []float64{MinPerHour, DefaultPerHour, 6, MaxPerHour}[random.IntN(4)]
		c.SetRules(rules)
	case 7:
		c.end()
		var history History
		stored, err := json.Marshal(c.History())
		if err != nil || json.Unmarshal(stored, &history) != nil {
			c.t.Fatalf("the history cannot be stored: %v", err)
		}
		c.connect(rules, history, true)
	}
	c.end()
	c.events = nil
}

func TestAfterAnyHistoryIncidentsRaiseEventsAndWalkersDoNot(t *testing.T) {
	camera := newSceneCamera(t)
	camera.warmUp()
	var falls, sprints, walks []recording
	for seed := range uint64(3) {
		// These walk where nobody did during the warm-up.
		walks = append(walks, camera.record(15*second, acting(seed)))
	}
	for seed := range uint64(3) {
		falls = append(falls, camera.record(8*second, acting(seed, faller)))
		sprints = append(sprints, camera.record(8*second, acting(seed, sprinter)))
	}
	hasKind := func(events []Event, kind Kind) bool {
		return slices.ContainsFunc(events, func(e Event) bool { return e.Kind == kind && e.Alarm })
	}
	lowest, highest := float32(HighestLevel), float32(LowestLevel)
	for seed := range 40 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		c := slowCamera(t, Rules{})
		for range random.IntN(40) {
			c.randomStretch(random)
		}
		c.SetRules(Rules{Incidents: c.Rules().Incidents})
		level := c.Level()
		lowest, highest = min(lowest, level), max(highest, level)
		// Whoever is still on the ground is told of again, which says nothing of the walkers.
		walked := slices.DeleteFunc(c.replay(walks[seed%3]), func(e Event) bool { return e.Kind == Down })
		if len(walked) > 0 {
			t.Errorf("seed %d: at a level of %v, walkers raise %+v", seed, level, walked[0])
		}
		if !hasKind(c.replay(sprints[seed%3]), Unusual) {
			t.Errorf("seed %d: at a level of %v, a sprint raises no alarm", seed, level)
		}
		if !hasKind(c.replay(falls[seed%3]), Fall) {
			t.Errorf("seed %d: a fall raises no alarm", seed)
		}
	}
	if lowest != LowestLevel || highest != HighestLevel {
		t.Errorf("the histories gave levels from %v to %v, and so do not test the bounds", lowest, highest)
	}
}
