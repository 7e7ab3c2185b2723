package event

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/model/acts"
)

func TestAnUnusualHasItsPeakActAndExplanation(t *testing.T) {
	c := newCamera(t, Rules{})
	c.play(5*second, walking(at(7, 100, 500)))
	c.play(3*second, walking(at(7, 400, 500).scoring(9).doing(acts.Run)))
	c.play(100*time.Millisecond, still(at(7, 580, 500).scoring(11)))
	c.play(10*second, walking(at(7, 580, 500)))
	c.expect("unusual!")
	e := c.latest()
	if e.Ending != Over || e.Peak.Frame != 80 || e.Score != 11 || e.Track != 7 || e.Incident != e.ID {
		t.Errorf("got %+v", e)
	}
	if e.Explanation == nil || e.Explanation.ActProbability != 11 {
		t.Errorf("the explanation %+v is not the peak's", e.Explanation)
	}
	if want := "Somebody moved unusually: it looks like running"; e.Summary != want {
		t.Errorf("the summary is %q, want %q", e.Summary, want)
	}
}

func TestASpikeCountsForLessThanLastingEvidence(t *testing.T) {
	c := newCamera(t, Rules{FixedLevel: 5})
	c.play(5*second, still(at(1, 100, 500)))
	c.play(100*time.Millisecond, still(at(1, 100, 500).scoring(10)))
	c.play(5*second, still(at(1, 100, 500)))
	c.expect("")
	c.play(5*second, still(at(1, 100, 500).scoring(6)))
	c.expect("unusual!")
}

func TestAFallAndWhatFollowsAreOneAlarm(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	c.play(8*second, still(at(1, 500, 500).doing(acts.Lying).scoring(9)))
	c.expect("fall!")
	c.play(time.Hour, lyingAt(1, 500))
	c.expect("fall! down")
	fall, down := c.events[0], c.events[1]
	if down.Incident != fall.ID || !slices.Equal(down.Earlier, []Kind{Fall}) || down.Ended() {
		t.Errorf("%+v follows %+v", down, fall)
	}
	if delay := c.toldAt[down.ID] - c.toldAt[fall.ID]; delay != 10*second {
		t.Errorf("down was told %v after the fall", delay)
	}
	c.play(4*second, still(at(1, 500, 500)))
	if down := c.latest(); down.Ending != Rose || !strings.Contains(down.Summary, "60 minutes, and got up") {
		t.Errorf("after rising: %+v", down)
	}
	c.play(time.Minute, still(at(1, 500, 500)))
	c.fall(1, 620)
	c.expect("fall! down fall!")
}

func TestActsRaiseEventsWhateverTheLevelAndDuringWarmUp(t *testing.T) {
	c := newCamera(t, Rules{FixedLevel: 1000})
	c.result.WarmingUp = true
	c.play(second, still(at(1, 200, 500).doing(acts.Fight), at(2, 260, 500).doing(acts.Fight)))
	c.play(second, still(at(3, 800, 500).doing(acts.Fall)))
	c.end()
	c.expect("fight! fall!")
	if fight := c.events[0]; !slices.Equal(fight.Tracks, []int64{1, 2}) || fight.Start.Frame != 0 {
		t.Errorf("got %+v", fight)
	}
}

func TestAFallIsNewsEvenAfterALesserEvent(t *testing.T) {
	c := newCamera(t, Rules{})
	c.play(4*second, walking(at(1, 140, 500).scoring(9)))
	c.fall(1, 500)
	c.expect("unusual! fall!")
	if c.events[0].Ending != Superseded || c.events[1].Incident != c.events[0].ID {
		t.Errorf("got %+v", c.events)
	}
}

func TestSomebodyWhoRisesInTimeIsNotDown(t *testing.T) {
	for _, trackAfter := range []int64{1, 2} {
		c := newCamera(t, Rules{})
		c.fall(1, 500)
		c.play(5*second, nobody)
		c.play(4*second, walking(at(trackAfter, 510, 500)))
		c.play(time.Minute, nobody)
		c.expect("fall!")
	}
}

func TestDownHoldsWhileTheFallerIsLost(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	// The estimator sends nothing while it sees nobody.
	c.wait(time.Minute)
	c.expect("fall! down")

	// Somebody walks over the place, on a track that breaks right there.
	c.play(5*second, walking(at(2, 200, 500)))
	c.play(5*second, walking(at(3, 500, 500)))
	c.play(time.Minute, nobody)
	// The faller is found again under a new track, and sits up.
	c.play(20*second, lyingAt(4, 510))
	c.play(20*second, still(figure{track: 4, x: 510, y: 500, height: 50}))
	c.play(time.Minute, nobody)
	c.expect("fall! down")
	if len(c.Open()) != 1 {
		t.Fatalf("the down has ended: %+v", c.latest())
	}

	c.play(3*second, walking(at(5, 520, 500)))
	if down := c.latest(); down.Ending != Rose || !slices.Equal(down.Tracks, []int64{1, 4, 5}) {
		t.Errorf("after rising: %+v", down)
	}
}

func TestTryingToGetUpEndsNothing(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	for range 5 {
		c.play(20*second, lyingAt(1, 500))
		c.play(second, still(at(1, 500, 500)))
		c.play(10*second, nobody)
	}
	c.expect("fall! down")
	if len(c.Open()) != 1 {
		t.Errorf("got %+v", c.latest())
	}
}

func TestOneBodySeenAsTwoSkeletonsIsDownOnce(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	c.play(second, still(at(1, 500, 500).doing(acts.Fall), at(2, 540, 500).doing(acts.Fall)))
	c.play(2*time.Minute, together(lyingAt(1, 500), lyingAt(2, 540)))
	c.play(5*second, walking(at(2, 540, 500)))
	c.play(2*time.Minute, nobody)
	c.expect("fall! down")
	if c.latest().Ending != Rose {
		t.Errorf("got %+v", c.latest())
	}
}

func TestOfTwoWhoFellTogetherOneCanStayDown(t *testing.T) {
	c := newCamera(t, Rules{})
	c.play(second, still(at(1, 500, 500).doing(acts.Fall), at(2, 540, 500).doing(acts.Fall)))
	c.play(20*second, together(lyingAt(1, 500), lyingAt(2, 540)))
	c.play(8*second, together(walking(at(1, 500, 500)), lyingAt(2, 540)))
	c.expect("fall! down down")
	if open := c.Open(); len(open) != 1 || open[0].Track != 2 {
		t.Errorf("the open events are %+v", open)
	}
}

func TestASlowSlideIsDownAfterAMinute(t *testing.T) {
	for name, after := range map[string]script{"seen": lyingAt(1, 500), "lost": nobody} {
		t.Run(name, func(t *testing.T) {
			c := newCamera(t, Rules{})
			c.play(2*second, walking(at(1, 380, 500)))
			c.play(10*second, lyingAt(1, 500))
			c.play(49*second, after)
			c.expect("")
			c.play(2*second, after)
			c.expect("down!")
		})
	}
}

func TestALyingGhostIsNotDown(t *testing.T) {
	c := newCamera(t, Rules{})
	for track := range int64(20) {
		c.play(second, lyingAt(track, 500))
		c.play(9*second, nobody)
	}
	c.expect("")
}

func TestAZoneCanAllowLying(t *testing.T) {
	c := newCamera(t, Rules{Zones: []Zone{{Name: "bed", Area: leftHalf, AllowLying: true}}})
	c.play(3*time.Minute, together(lyingAt(1, 200), lyingAt(2, 800)))
	c.expect("down!")
	if c.latest().Track != 2 {
		t.Errorf("got %+v", c.latest())
	}
}

func TestAnOperatorClosesADownForGood(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	c.play(20*second, lyingAt(1, 500))
	id := c.latest().ID
	if !c.Close(id) || c.Close(id) || c.find(id) != nil {
		t.Error("the event cannot be closed exactly once")
	}
	c.play(5*time.Minute, lyingAt(1, 500))
	c.play(time.Minute, nobody)
	c.play(5*time.Minute, lyingAt(2, 500))
	c.expect("fall! down")
	if c.latest().Ending != Closed {
		t.Errorf("got %+v", c.latest())
	}
	c.play(time.Minute, nobody)
	c.fall(3, 500)
	c.play(20*second, lyingAt(3, 500))
	c.expect("fall! down fall! down")
}

func TestALaterFallIsAnAlarmThoughTheFallerCountsAsDown(t *testing.T) {
	for closed, want := range map[bool]string{false: "fall! down fall fall!", true: "fall! down fall fall! down"} {
		c := newCamera(t, Rules{})
		c.fall(1, 500)
		c.play(15*second, lyingAt(1, 500))
		down := c.latest().ID
		struggle := still(at(1, 500, 500).doing(acts.Fall))
		c.play(second, struggle)
		if closed {
			c.Close(down)
		}
		c.play(time.Minute, lyingAt(1, 500))
		c.play(second, struggle)
		c.play(15*second, lyingAt(1, 500))
		c.expect(want)
	}
}

func TestADownOutlastsItsStreamAndAMute(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	c.play(20*second, lyingAt(1, 500))
	c.end()
	c.wait(5 * second)
	c.expect("fall! down")
	c.play(second, lyingAt(1, 500))
	c.expect("fall! down down")

	c.SetRules(Rules{MuteUntil: c.wallClock().Add(time.Minute)})
	c.play(2*time.Minute, lyingAt(1, 500))
	c.expect("fall! down down down!")
}

func TestASecondIncidentIsToldAtOnceAndHasItsOwnClip(t *testing.T) {
	c := newCamera(t, Rules{})
	first := still(at(1, 100, 500).scoring(9))
	c.play(2*time.Minute, first)
	c.play(3*second, together(first, still(at(2, 800, 500).scoring(9))))
	c.expect("unusual! unusual!")
	e := c.latest()
	if delay := c.toldAt[e.ID] - 2*time.Minute; delay > 3*second || len(c.Open()) != 2 {
		t.Errorf("told after %v, with %d events open", delay, len(c.Open()))
	}
	if err := e.Complete(nil); err != nil || !shows(e.Clip, e.Start.Frame, 2) {
		t.Errorf("the clip lacks its person (%v)", err)
	}
}

func shows(c *clip.Clip, frame, track int64) bool {
	return slices.ContainsFunc(c.Frames, func(f clip.Frame) bool {
		return f.Number == frame && slices.ContainsFunc(f.People, func(p clip.Person) bool { return p.Track == track })
	})
}

func TestAClipHoldsTheStartAndALatePeak(t *testing.T) {
	for _, peakAfter := range []time.Duration{2 * second, 9 * second, 13 * second, 5 * time.Minute} {
		c := newCamera(t, Rules{})
		c.play(peakAfter, still(at(1, 100, 500).scoring(9)))
		c.play(second, still(at(2, 110, 500).scoring(20)))
		c.play(time.Minute, still(at(2, 110, 500).scoring(9)))
		c.end()
		c.expect("unusual!")
		e := c.latest()
		if err := e.Complete(nil); err != nil {
			t.Fatal(err)
		}
		if !shows(e.Clip, e.Start.Frame, 1) || !shows(e.Clip, e.Peak.Frame, 2) || !shows(e.Clip, e.Peak.Frame+30, 2) {
			t.Errorf("with a peak after %v, the clip lacks the start, the peak or what followed", peakAfter)
		}
	}
}

func TestALostFallersDownShowsTheFall(t *testing.T) {
	c := newCamera(t, Rules{})
	c.fall(1, 500)
	c.play(time.Minute, nobody)
	down := c.latest()
	if err := down.Complete(nil); err != nil || !shows(down.Clip, c.events[0].Start.Frame, 1) {
		t.Errorf("the clip of the %s lacks the fall (%v)", down.Kind, err)
	}
}

func TestDistrustedInputRaisesAndTeachesNothing(t *testing.T) {
	c := newCamera(t, Rules{Zones: []Zone{{Name: "yard", Area: leftHalf, Intrusion: true}}})
	c.play(900*time.Millisecond, still(at(1, 900, 500).scoring(50)))
	c.result.WithholdAlarms = true
	c.fall(1, 300)
	c.play(2*time.Minute, lyingAt(1, 300))
	c.end()
	c.expect("")
	if history := c.History(); history.Watched > second {
		t.Errorf("it has learned %+v", history)
	}
}

func TestEachKindHasItsSwitchSensitivityAndSchedule(t *testing.T) {
	night, err := ParseSchedule([]string{"22:00-06:00"}, "UTC")
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		rule        KindRule
		probability float32
		want        string
	}{
		"default":      {KindRule{}, 0.6, "fight!"},
		"doubtful":     {KindRule{}, 0.4, ""},
		"high":         {KindRule{Sensitivity: High}, 0.4, "fight!"},
		"low":          {KindRule{Sensitivity: Low}, 0.6, ""},
		"off":          {KindRule{Off: true}, 1, ""},
		"off schedule": {KindRule{Schedule: night}, 1, ""},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCamera(t, Rules{Kinds: map[Kind]KindRule{Fight: test.rule}})
			c.play(second, still(figure{track: 1, x: 100, y: 500, acts: acts.Probabilities{acts.Fight: test.probability}}))
			c.expect(test.want)
			c.fall(2, 800)
			c.expect(strings.TrimSpace(test.want + " fall!"))
		})
	}
}

func TestIgnoredPeopleRaiseNothing(t *testing.T) {
	for _, rules := range []Rules{
		{Ignore: []Polygon{leftHalf}}, {Zones: []Zone{{Name: "tv", Area: leftHalf, Ignore: true}}},
	} {
		c := newCamera(t, rules)
		c.fall(1, 300)
		c.play(2*time.Minute, lyingAt(1, 300))
		c.expect("")
		c.fall(2, 800)
		c.expect("fall!")
	}
}

func TestACrowdOfIncidentsIsBounded(t *testing.T) {
	c := newCamera(t, Rules{})
	c.play(30*second, func(t float32) (crowd []figure) {
		for i := range int64(100) {
			// Everybody has a new track each second.
			crowd = append(crowd, at(i+100*int64(t), float32(i%10*110), float32(i/10*110)).doing(acts.Fall))
		}
		return crowd
	})
	if open := len(c.Open()); open != 2*maxOpen {
		t.Errorf("%d events are open, want %d falls and as many downs", open, maxOpen)
	}
}

func TestAFrameWithoutAChangeAllocatesNothing(t *testing.T) {
	c := newCamera(t, Rules{
		Zones: []Zone{{Name: "yard", Area: leftHalf, LoiterAfter: time.Hour, CrowdAbove: 50}},
		Lines: []Line{{Name: "gate", From: Point{0.9, 0}, To: Point{0.9, 1}}},
	})
	figures := make([]figure, 20)
	frame := 0
	play := func() {
		for range 100 {
			frame++
			for i := range figures {
				// People change their order in every frame, and their tracks break.
				figures[(i+frame)%len(figures)] = at(int64(i+frame/50*20), float32(40*i), 500)
			}
			figures[frame%len(figures)].score = 9
			c.elapsed += second / testFPS
			c.result.Frame = int64(frame)
			c.send(figures)
		}
	}
	// One event is open. Its clip is complete, its peak stands, and its updates are minutes apart.
	c.SetRules(Rules{FixedLevel: 5, Zones: c.Rules().Zones, Lines: c.Rules().Lines})
	for range 27 {
		play()
	}
	if allocations := testing.AllocsPerRun(10, play); allocations > 0 || len(c.Open()) != 1 {
		t.Errorf("100 frames allocate %v times, with %d events open", allocations, len(c.Open()))
	}
}

func TestATaughtActRaisesEventsOfItsOwnKind(t *testing.T) {
	kind, err := ParseKind(" Taught:Climbing")
	if err != nil || kind != TaughtKind("climbing") {
		t.Fatalf("got %q, %v", kind, err)
	}
	c := newCamera(t, Rules{Kinds: map[Kind]KindRule{TaughtKind("waving"): {Off: true}}})
	c.result.Taught = []string{"waving", "climbing"}
	c.play(3*second, still(at(1, 100, 500).doing(acts.TaughtAct(0)), at(2, 500, 500).doing(acts.TaughtAct(1)).scoring(9)))
	c.expect("taught:climbing!")

	// After a reload the act has another place, and after the next it is gone.
	c.result.Taught = []string{"climbing"}
	c.play(10*second, still(at(2, 500, 500).doing(acts.TaughtAct(0))))
	c.play(second, still(at(2, 500, 500).doing(acts.Fall)))
	c.expect("taught:climbing! fall!")
	c.result.Taught = nil
	c.play(second, nobody)
	if e := c.events[0]; e.Ending != Disarmed || e.Act != "climbing" || e.Last.Frame != 129 {
		t.Errorf("got %+v", e)
	}
}
