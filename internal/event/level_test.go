package event

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/model/acts"
)

// slowCamera makes hours cheap.
func slowCamera(t *testing.T, rules Rules) *testCamera {
	c := newCamera(t, rules)
	c.connect(rules, History{}, true)
	c.fps = 1
	return c
}

// settledCamera has seen two hours of ordinary life.
func settledCamera(t *testing.T) (c *testCamera, life script) {
	c = slowCamera(t, Rules{})
	life = ordinaryLife(rand.New(rand.NewPCG(1, 2)), 2.25, 0.1)
	c.play(2*time.Hour, life)
	// At a bound, a level that should not move could not.
	if c.Level() < LowestLevel+0.05 || c.Level() > HighestLevel-0.35 {
		t.Fatalf("the settled level is %v", c.Level())
	}
	c.events = nil
	return c, life
}

func (c *testCamera) expectLevel(want, tolerance float32) {
	c.t.Helper()
	if got := c.Level(); math.Abs(float64(got-want)) > float64(tolerance) {
		c.t.Errorf("after %v the level is %v, want within %v of %v", c.elapsed, got, tolerance, want)
	}
}

// expectUndisturbedLevel compares with a camera that has seen only ordinary life for as long.
func (c *testCamera) expectUndisturbedLevel() {
	c.t.Helper()
	control, life := settledCamera(c.t)
	control.play(c.elapsed-control.elapsed, life)
	c.expectLevel(control.Level(), 0.2)
}

func TestTheLevelGivesTheRateAsked(t *testing.T) {
	for _, test := range []struct{ perHour, hours float64 }{{1, 100}, {6, 20}, {30, 5}} {
		c := slowCamera(t, Rules{PerHour: test.perHour})
		// The tail lies between the bounds.
		const base = 3.4
		life := ordinaryLife(rand.New(rand.NewPCG(3, 4)), base, 0.15)
		// The starting level is too low for this camera, until it has peaks of its own.
		c.play(time.Hour, life)
		c.end()
		c.events = nil
		c.History().Alarms = nil
		c.play(time.Duration(test.hours)*time.Hour, life)
		// 100 events have a standard deviation of 10%, and the level's own error is as large again.
		if ratio := float64(len(c.events)) / test.hours / test.perHour; ratio < 0.6 || ratio > 1.4 || c.Status().Noisy {
			t.Errorf("%v an hour gave %d events in %v hours, with %+v", test.perHour, len(c.events), test.hours, c.Status())
		}
	}
}

func TestUnmarkedFallsDoNotLiftTheLevel(t *testing.T) {
	c, life := settledCamera(t)
	c.fps = testFPS
	for track := range int64(20) {
		c.fall(10+track, 500)
		c.play(3*second, still(at(10+track, 500, 500)))
		c.play(5*time.Minute, life)
	}
	c.expectUndisturbedLevel()
	if len(c.events) != 20 {
		t.Errorf("20 falls raised %d events", len(c.events))
	}
}

func TestOutliersAndRecognisedActsDoNotLiftTheLevel(t *testing.T) {
	c, life := settledCamera(t)
	before := c.Level()
	for range 20 {
		c.play(5*second, still(at(2, 500, 500).scoring(30)))
		c.play(time.Minute, life)
		c.play(5*second, still(at(3, 500, 500).scoring(before-0.1).doing(acts.Run)))
		c.play(5*time.Minute, life)
	}
	c.expectUndisturbedLevel()
}

func TestAFewMissedIncidentsHardlyMoveTheLevel(t *testing.T) {
	c, life := settledCamera(t)
	before := c.Level()
	for range 3 {
		c.play(5*second, still(at(2, 500, 500).scoring(before-0.1)))
		c.play(10*time.Minute, life)
	}
	c.expectLevel(before, 0.3)
}

func TestABurstOfGlitchesCountsOnce(t *testing.T) {
	c, life := settledCamera(t)
	before := c.Level()
	c.play(5*time.Minute, ordinaryLife(rand.New(rand.NewPCG(5, 6)), HighestLevel-0.2, 0.1))
	c.play(10*time.Minute, life)
	c.expectLevel(before, 0.2)
}

func TestEmptyTimeDoesNotDragTheLevelDown(t *testing.T) {
	c, life := settledCamera(t)
	before := c.Level()
	for range 14 * 24 * 60 {
		c.send(nil)
		c.elapsed += time.Minute
	}
	c.play(10*time.Minute, life)
	c.expectLevel(before, 0.1)
	c.expect("")
}

func TestANoisyCameraSaysSoAndStillSees(t *testing.T) {
	c := slowCamera(t, Rules{})
	c.play(3*time.Hour, ordinaryLife(rand.New(rand.NewPCG(5, 6)), 3, 1.5))
	if status := c.Status(); !status.Noisy || status.Level != HighestLevel {
		t.Errorf("got %+v", status)
	}
	c.events = nil
	c.play(5*second, still(at(2, 800, 300).scoring(HighestLevel+1)))
	if !c.raised(Unusual, 2) {
		t.Error("it has gone blind")
	}
	c.play(25*time.Hour, still(at(1, 100, 900)))
	if c.Status().Noisy {
		t.Error("a calm day later it is still noisy")
	}
}

func (c *testCamera) raised(kind Kind, track int64) bool {
	for _, e := range c.events {
		if e.Kind == kind && e.Track == track && e.Alarm {
			return true
		}
	}
	return false
}

func TestMarkedIncidentsMakeNeitherNoiseNorLevel(t *testing.T) {
	c, life := settledCamera(t)
	before := c.Level()
	for range 9 {
		c.play(5*second, still(at(2, 500, 500).scoring(HighestLevel-0.1)))
		c.play(3*time.Minute, life)
		c.play(5*second, still(at(3, 500, 500).scoring(2*HighestLevel)))
		c.play(3*time.Minute, life)
	}
	if !c.Status().Noisy || c.Level() < before+0.3 {
		t.Fatalf("before the marks: %+v, from a level of %v", c.Status(), before)
	}
	var rules Rules
	for _, e := range c.events {
		rules.Incidents = append(rules.Incidents, e.Peak.Time)
	}
	for _, peak := range c.History().Peaks {
		if peak.Score > before {
			rules.Incidents = append(rules.Incidents, time.UnixMilli(peak.Time))
		}
	}
	c.SetRules(rules)
	c.expectUndisturbedLevel()
	if c.Status().Noisy {
		t.Error("it is still noisy")
	}
}

func TestAFixedLevelHolds(t *testing.T) {
	c := slowCamera(t, Rules{FixedLevel: 9})
	c.play(2*time.Hour, ordinaryLife(rand.New(rand.NewPCG(1, 2)), 1, 0.25))
	if status := c.Status(); status.Level != 9 || !status.Fixed {
		t.Errorf("got %+v", status)
	}
}

func TestTheLevelStartsAfreshWithTheCalibration(t *testing.T) {
	c, life := settledCamera(t)
	// A stream's first frames may come before its stored calibration.
	c.result.WarmingUp = true
	c.play(2*second, life)
	if c.History().Watched == 0 {
		t.Fatal("a moment of warming up has erased the history")
	}
	c.play(time.Minute, life)
	if c.History().Watched != 0 || c.Level() != newCamera(t, Rules{}).Level() {
		t.Errorf("got %+v", c.Status())
	}
}

func TestTheLevelComesBackWithTheCalibration(t *testing.T) {
	for _, undone := range []bool{true, false} {
		c, life := settledCamera(t)
		before := c.Status()
		c.result.WarmingUp = true
		c.play(time.Minute, life)
		c.result.WarmingUp = false
		c.result.RestartUndone = undone
		c.play(second, nobody)
		// The level is worked out anew, with the time watched since its last peak.
		after := c.Status()
		same := after.WatchedHours == before.WatchedHours && math.Abs(float64(after.Level-before.Level)) < 0.01
		if same != undone {
			t.Errorf("undone %v: %+v became %+v", undone, before, after)
		}
	}
}

func TestPlainScoresGetALevelOfTheirOwnScale(t *testing.T) {
	c := slowCamera(t, Rules{Plain: true, PerHour: 6})
	if !math.IsInf(float64(c.Level()), 1) {
		t.Errorf("the starting level is %v", c.Level())
	}
	c.play(20*time.Hour, ordinaryLife(rand.New(rand.NewPCG(1, 2)), 1000, 200))
	if len(c.events) < 70 || len(c.events) > 170 {
		t.Errorf("%d events, want about 120", len(c.events))
	}
}

func TestAReleasedHistoryOpensAndCannotBlind(t *testing.T) {
	text := `{"watched":3600000000000,"peaks":[`
	for range 12 {
		text += `{"score":17.5,"watched":60000000000,"time":1780315200000,"beaten":3},`
	}
	text = text[:len(text)-1] + `]}`
	var history History
	if err := json.Unmarshal([]byte(text), &history); err != nil {
		t.Fatal(err)
	}
	if again, err := json.Marshal(history); err != nil || string(again) != text {
		t.Errorf("it reads back as %s (%v)", again, err)
	}
	if level := NewDetector(Config{}, Rules{}, history).Level(); level != HighestLevel {
		t.Errorf("its level is %v", level)
	}
}
