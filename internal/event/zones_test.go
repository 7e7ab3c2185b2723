package event

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

var (
	leftHalf = Polygon{{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}}
	middle   = Polygon{{0.4, 0.4}, {0.7, 0.4}, {0.7, 0.6}, {0.4, 0.6}}
)

func TestIntrusionFollowsItsSchedule(t *testing.T) {
	afternoon, err := ParseSchedule([]string{"Mon 12:01-18:00"}, "UTC")
	if err != nil {
		t.Fatal(err)
	}
	c := newCamera(t, Rules{Zones: []Zone{{Name: "the yard", Area: middle, Intrusion: true, Schedule: afternoon}}})
	c.play(15*second, walking(at(1, 50, 500)))
	c.play(time.Minute, nobody)
	c.play(15*second, walking(at(2, 50, 800)))
	c.expect("")
	c.play(20*second, walking(at(3, 50, 500)))
	c.expect("intrusion!")
	if e := c.latest(); e.Summary != "Somebody entered the yard" || e.Zone != "the yard" || e.Ending != Over {
		t.Errorf("got %+v", e)
	}
}

func TestLoiteringSurvivesBrokenTracksAndChangedSettings(t *testing.T) {
	rules := Rules{Zones: []Zone{{Name: "door", Area: middle, LoiterAfter: time.Minute}}}
	c := newCamera(t, rules)
	c.play(5*second, walking(at(1, 200, 500)))
	for track := range int64(5) {
		c.play(6*second, still(at(10+track, 500, 500)))
		c.play(5*second, nobody)
		c.SetRules(rules)
	}
	c.expect("")
	c.play(10*second, still(at(20, 510, 500)))
	c.expect("loitering!")
	if summary := c.latest().Summary; !strings.HasPrefix(summary, "Somebody stayed in door for 6") {
		t.Errorf("the summary is %q", summary)
	}
}

func TestPassersByDoNotAddUpToALoiterer(t *testing.T) {
	everywhere := Polygon{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
	c := newCamera(t, Rules{Zones: []Zone{{Name: "street", Area: everywhere, LoiterAfter: 30 * second}}})
	for track := range int64(10) {
		// Each enters where the one before has left.
		c.play(16*second, func(t float32) []figure {
			if track%2 == 1 {
				return []figure{at(track, 980-60*t, 500)}
			}
			return []figure{at(track, 20+60*t, 500)}
		})
		c.play(2*second, nobody)
	}
	c.expect("")
}

func TestACrowdIsMoreThanSoManyForSomeTime(t *testing.T) {
	c := newCamera(t, Rules{Zones: []Zone{{Name: "lobby", Area: leftHalf, CrowdAbove: 2}}})
	c.play(2*second, walking(at(1, 80, 200), at(2, 80, 500)))
	pair := still(at(1, 200, 200), at(2, 200, 500))
	c.play(20*second, pair)
	c.play(10*second, together(pair, walking(at(3, 380, 800))))
	c.expect("")
	c.play(2*second, together(pair, walking(at(4, 80, 800))))
	c.play(10*second, func(t float32) []figure {
		// The estimator misses one of them in every fourth frame.
		if int(t*testFPS+0.5)%4 == 0 {
			return pair(t)
		}
		return append(pair(t), at(4, 200, 800))
	})
	c.expect("crowd!")
	if summary := c.latest().Summary; summary != "A crowd of 3 people in lobby" {
		t.Errorf("the summary is %q", summary)
	}
}

func TestACrossingHasADirectionAndEnds(t *testing.T) {
	for direction, want := range map[Direction]string{LeftToRight: "crossing!", RightToLeft: "", Either: "crossing!"} {
		// The line is drawn up the image.
		c := newCamera(t, Rules{
			Lines: []Line{{Name: "gate", From: Point{0.5, 0.6}, To: Point{0.5, 0.4}, Direction: direction}},
		})
		c.play(10*second, walking(at(1, 200, 800)))
		c.expect("")
		// This one's track breaks at the line.
		c.play(5*second, walking(at(2, 190, 500)))
		c.play(5*second, walking(at(3, 520, 500)))
		c.expect(want)
	}
}

func TestStandingOnALineIsNoCrossing(t *testing.T) {
	c := newCamera(t, Rules{Lines: []Line{{Name: "gate", From: Point{0.5, 1}, To: Point{0.5, 0}}}})
	random := rand.New(rand.NewPCG(1, 1))
	c.play(5*second, walking(at(1, 200, 500)))
	c.play(time.Minute, func(float32) []figure { return []figure{at(1, 490+20*random.Float32(), 500)} })
	c.expect("")
}

func TestPostersAndGhostsBreakNoRule(t *testing.T) {
	c := newCamera(t, Rules{
		Zones: []Zone{{Name: "yard", Area: leftHalf, Intrusion: true, LoiterAfter: 5 * second, CrowdAbove: 1}},
		Lines: []Line{{Name: "gate", From: Point{0.25, 1}, To: Point{0.25, 0}}},
	})
	random := rand.New(rand.NewPCG(1, 1))
	c.play(5*time.Minute, func(t float32) []figure {
		jitter := func() float32 { return 3 * float32(random.NormFloat64()) }
		// The pipeline takes 10 seconds to call a poster static.
		poster := at(1, 100+jitter(), 200+jitter())
		poster.static = t > 10
		figures := []figure{poster}
		if random.IntN(2) == 0 {
			figures = append(figures, at(100+int64(t), 250+jitter(), 500+jitter()))
		}
		if random.IntN(10) == 0 {
			figures = append(figures, at(1000+int64(t*testFPS+0.5), 500*random.Float32(), 800+100*random.Float32()))
		}
		return figures
	})
	c.expect("")
}

func TestRulesThatCannotBeFollowedNameTheirField(t *testing.T) {
	gate := Line{Name: "a", To: Point{1, 1}}
	for want, rules := range map[string]Rules{
		"false_alarms_per_hour: 500":     {PerHour: 500},
		"fixed_level: -1":                {FixedLevel: -1},
		`kinds: "fal" is no kind`:        {Kinds: map[Kind]KindRule{"fal": {}}},
		"kinds[fall]: its sensitivity":   {Kinds: map[Kind]KindRule{Fall: {Sensitivity: 7}}},
		"ignore_zones[0]: has no area":   {Ignore: []Polygon{{{0, 0}, {0.5, 0.5}, {1, 1}}}},
		"zones[0]: has no name":          {Zones: []Zone{{Name: " ", Area: middle}}},
		"zones[0]: its name":             {Zones: []Zone{{Name: "a\nb", Area: middle}}},
		"zones[0]: loitering after":      {Zones: []Zone{{Name: "a", Area: middle, LoiterAfter: -1}}},
		"zones[0]: people in it":         {Zones: []Zone{{Name: "a", Area: middle, Ignore: true, Intrusion: true}}},
		`lines[0]: its name "a" is take`: {Zones: []Zone{{Name: "a", Area: middle}}, Lines: []Line{gate}},
		"lines[0]: has no length":        {Lines: []Line{{Name: "a"}}},
		"lines[0]: corner 2,0":           {Lines: []Line{{Name: "a", To: Point{2, 0}}}},
		"lines: there are 33":            {Lines: make([]Line, 33)},
	} {
		if err := rules.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s...", err, want)
		}
	}
}
