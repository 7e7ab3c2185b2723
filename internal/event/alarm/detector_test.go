package alarm

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

var monday = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

// feed gives a detector one person, standing in the middle of the image's left half.
type feed struct {
	*Detector
	fps    int64
	frame  pose.Frame
	result pipeline.Result
	events []Event
}

func newFeed(rules Rules, fps int64) *feed {
	f := &feed{Detector: NewDetector(pose.Resolution{Width: 100, Height: 100}, rules, History{}), fps: fps}
	f.frame.Detections, f.result.People = make([]pose.Detection, 1), make([]pipeline.Person, 1)
	f.frame.Detections[0].Skeleton[pose.Nose] = pose.Joint{X: 25, Y: 50, Confidence: 1}
	return f
}

func (f *feed) play(seconds int64, track int64, score float32) {
	f.result.People[0] = pipeline.Person{Track: track, Tracked: true, Score: score, Scored: true}
	for range seconds * f.fps {
		f.result.Time = time.Duration(f.result.Frame) * (time.Second / time.Duration(f.fps))
		f.events = append(f.events, f.Observe(&f.frame, &f.result, monday.Add(f.result.Time))...)
		f.result.Frame++
	}
}

func (f *feed) ended() []Event {
	return slices.DeleteFunc(slices.Clone(f.events), func(e Event) bool { return !e.Ended })
}

func TestOneIncidentIsOneEventAcrossABrokenTrack(t *testing.T) {
	f := newFeed(Rules{}, 10)
	f.play(10, 1, 1)
	f.play(3, 1, 50)
	f.play(2, 2, 1)
	f.play(2, 2, 60)
	f.play(10, 2, 1)
	f.play(1, 3, 55)
	f.events = append(f.events, f.End()...)

	ended := f.ended()
	if len(ended) != 2 {
		t.Fatalf("got %d events, want 2: %+v", len(ended), ended)
	}
	e := ended[0]
	if e.Start.Frame != 100 || e.Peak.Frame != 150 || e.Last.Frame != 169 || e.Score != 60 || e.Track != 2 || !slices.Equal(e.Tracks, []int64{1, 2}) {
		t.Errorf("first event is %+v", e)
	}
	if want := monday.Add(10 * time.Second); !e.Start.Time.Equal(want) {
		t.Errorf("it starts at %v, want %v", e.Start.Time, want)
	}
	var revisions []int
	for _, e := range f.events {
		revisions = append(revisions, e.Revision)
	}
	if want := []int{1, 2, 3, 4, 1, 2}; !slices.Equal(revisions, want) {
		t.Errorf("revisions are %v, want %v", revisions, want)
	}
}

func TestRulesSilence(t *testing.T) {
	schedule := func(period string) Schedule {
		s, err := ParseSchedule([]string{period}, "")
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	for name, c := range map[string]struct {
		rules  Rules
		events int
	}{
		"no rules":                {Rules{}, 2},
		"in a zone":               {Rules{Ignore: []Zone{{{0, 0}, {0.5, 0}, {0.5, 1}, {0, 1}}}}, 0},
		"beside a zone":           {Rules{Ignore: []Zone{{{0, 0}, {1, 0}, {1, 1}}}}, 2},
		"a mute that expires":     {Rules{MuteUntil: monday.Add(8 * time.Second)}, 1},
		"off schedule":            {Rules{Schedule: schedule("Tue-Sun")}, 0},
		"Sunday night's schedule": {Rules{Schedule: schedule("Sun 22:00-06:00")}, 2},
		"plain and unlearned":     {Rules{Plain: true}, 0},
	} {
		f := newFeed(c.rules, 10)
		for range 2 {
			f.play(1, 1, 50)
			f.play(10, 1, 1)
		}
		if got := len(f.ended()); got != c.events {
			t.Errorf("%s: %d events, want %d", name, got, c.events)
		}
	}
}

// The count of events is the independent measure: the level is never told which scores raised one.
func TestFalseAlarmsComeAtTheRateAskedFor(t *testing.T) {
	tails := map[string]func(*rand.Rand) float64{
		"exponential": func(r *rand.Rand) float64 { return r.ExpFloat64() / math.Ln10 },
		"light":       func(r *rand.Rand) float64 { return math.Abs(r.NormFloat64()) },
		"heavy":       func(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) },
	}
	for name, draw := range tails {
		for _, rate := range []float64{3, 30} {
			const expected = 150
			random, f := rand.New(rand.NewPCG(1, 2)), newFeed(Rules{PerHour: rate}, 1)
			for range int(expected / rate * 3600 / 3) {
				f.play(3, 1, float32(draw(random)))
			}
			// 150 events vary by 8%, and the level's own noise adds about as much.
			if got := len(f.ended()); got < expected*0.7 || got > expected*1.4 {
				t.Errorf("%s tail at %v an hour: %d events, want about %d", name, rate, got, expected)
			}
			if peaks := len(f.History().Peaks); peaks > 800 {
				t.Errorf("%s tail at %v an hour: the history has grown to %d peaks", name, rate, peaks)
			}
		}
	}
}

func TestAnIncidentDoesNotHideTheNext(t *testing.T) {
	random, f := rand.New(rand.NewPCG(3, 4)), newFeed(Rules{}, 1)
	for range 3 {
		for range 600 {
			f.play(1, 1, float32(random.ExpFloat64()/math.Ln10))
		}
		f.play(5, 1, 30)
	}
	f.play(10, 1, 0.1)
	if got := len(f.ended()); got != 3 {
		t.Fatalf("%d events, want 3", got)
	}
	if supported := f.History().SupportedPerHour(); supported < 5 || supported > 7 {
		t.Errorf("half an hour supports %v an hour, want about 6", supported)
	}
	var rules Rules
	for _, e := range f.ended() {
		rules.Incidents = append(rules.Incidents, e.Peak.Time)
	}
	if f.SetRules(rules); f.Level() > 10 {
		t.Errorf("with its incidents marked as real the level is %v, want it back among the normal scores' tail", f.Level())
	}
}

func TestHistoryKeepsTheHighestPeaksOfEveryRecentStretch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var history History
	var all []float64
	for range 5000 {
		history.Watched += time.Minute
		all = append(all, float64(random.Float32()))
		history.add(float32(all[len(all)-1]), monday)
	}
	for _, minutes := range []int{100, 1000, 4999} {
		want := slices.Sorted(slices.Values(all[len(all)-minutes-1:]))
		slices.Reverse(want)
		got, _ := history.recent((float64(minutes)+0.5)/60, nil)
		if !slices.Equal(got[:ranks], want[:ranks]) {
			t.Errorf("last %d minutes: got %v, want %v", minutes, got[:ranks], want[:ranks])
		}
	}
}

// With an exponential tail, the true rate at any level is known, so the extrapolation can be checked without waiting for alarms.
func TestAnExtrapolatedLevelIsRightOnAverage(t *testing.T) {
	const cameras, peaksAnHour, asked = 3000, 200, 0.1
	random := rand.New(rand.NewPCG(7, 8))
	var sum float64
	for range cameras {
		history := History{Watched: time.Hour}
		for range peaksAnHour {
			history.Peaks = append(history.Peaks, Peak{Score: float32(2 + startingSlope*random.ExpFloat64()), Watched: time.Hour})
		}
		sum += peaksAnHour * math.Exp(-(history.level(Rules{PerHour: asked})-2)/startingSlope)
	}
	if rate := sum / cameras; rate < asked/1.5 || rate > asked*1.5 {
		t.Errorf("levels from one hour give %v an hour, want about %v", rate, asked)
	}
}
