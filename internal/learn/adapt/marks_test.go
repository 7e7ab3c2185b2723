package adapt

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/learn/acttrain"
	"github.com/skelwatch/skelwatch/internal/sim/scene"
	"github.com/skelwatch/skelwatch/model/acts"
)

// marked returns so many incidents of one event each. An empty label makes them false alarms.
func marked(label string, count int) (events []*MarkedEvent) {
	for i := range count {
		events = append(events, &MarkedEvent{
			Incident: fmt.Sprint(label, i), Kind: event.Unusual, Label: label, FalseAlarm: label == "",
			Clip: &clip.Clip{Frames: make([]clip.Frame, 1)},
		})
	}
	return events
}

// performed returns marked events in whose clips of 12 seconds somebody does an act from the 4th to the 9th.
func performed(act scene.Act, label string, count int) []*MarkedEvent {
	events := marked(label, count)
	for i, e := range events {
		actor := scene.Actor{Act: act, From: 4 * time.Second, Until: 9 * time.Second}
		s := scene.New(scene.Config{Seed: uint64(500 + i), Walkers: 1, Actors: []scene.Actor{actor}})
		e.Clip = &clip.Clip{Camera: "yard", Resolution: s.Resolution(), FPS: s.FPS()}
		e.StartFrame, e.EndFrame = 5*25, 9*25
		for frame := range s.Frames(12 * 25) {
			shown := clip.Frame{Number: frame.Number, Offset: s.Time(frame.Number)}
			for _, detection := range frame.Detections {
				shown.People = append(shown.People, clip.Person{Track: detection.Track, Skeleton: detection.Skeleton})
			}
			e.Clip.Frames = append(e.Clip.Frames, shown)
		}
		e.Tracks = []int64{e.Clip.Frames[e.StartFrame].People[0].Track}
	}
	return events
}

func TestSortMarks(t *testing.T) {
	changed := func(events []*MarkedEvent, change func(*MarkedEvent)) []*MarkedEvent {
		for _, e := range events {
			change(e)
		}
		return events
	}
	full := make([]string, acts.MaxTaught)
	full[0] = "theft"
	for _, c := range []struct {
		name   string
		events []*MarkedEvent
		taught []string
		// want has each class's name, label, and events to learn from and to hold out.
		want, note string
	}{
		{name: "false alarms", events: marked("", 10), want: "false alarm normal 7 3"},
		{name: "words for a fall", events: slices.Concat(marked("Fell", 2), marked("FALL", 1)), want: "fall fall 2 1"},
		{name: "a class of the site's", events: marked("Climbing a fence!", 5), want: "climbing-a-fence other 4 1"},
		{name: "too few examples", events: marked("Theft", 4), note: "has 4 marked incidents"},
		{name: "a built-in kind", events: marked("Loitering", 6), note: "built in"},
		{name: "a label without letters", events: marked("???", 6), note: "cannot name an act"},
		{
			name: "no room", events: slices.Concat(marked("Theft", 5), marked("Dance", 5)), taught: full,
			want: "theft other 4 1", note: `"dance" is not taught`,
		},
		{
			name: "a zone's false alarm", note: "a zone raised them",
			events: changed(marked("", 3), func(e *MarkedEvent) { e.Kind = event.Intrusion }),
		},
		{
			name: "a false alarm in a real incident", want: "fall fall 1 0", note: "their incident was real",
			events: changed(slices.Concat(marked("", 1), marked("Fall", 1)), func(e *MarkedEvent) { e.Incident = "one" }),
		},
		{
			name: "an expired clip", note: "no longer has their clips: 2",
			events: changed(marked("", 2), func(e *MarkedEvent) { e.Clip = nil }),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			var notes strings.Builder
			note := func(format string, args ...any) { fmt.Fprintf(&notes, format, args...) }
			for _, class := range sortMarks(c.events, c.taught, note) {
				got = append(got, fmt.Sprintf("%s %s %d %d", class.name, class.label, len(class.training), len(class.heldOut)))
			}
			if !strings.EqualFold(strings.Join(got, "; "), c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if !strings.Contains(notes.String(), c.note) || c.note == "" && notes.Len() > 0 {
				t.Errorf("got the notes %q, want %q", &notes, c.note)
			}
		})
	}
}

func TestWhatWasLearnedFromIsNeverHeldOutLater(t *testing.T) {
	events := marked("", 20)
	for i, e := range events {
		e.Incident = fmt.Sprint(i / 2)
	}
	learned := map[string]bool{}
	for count := 1; count <= len(events); count++ {
		c := sortMarks(events[:count], nil, t.Logf)[0]
		for _, e := range c.training {
			learned[e.Incident] = true
		}
		for _, e := range c.heldOut {
			if learned[e.Incident] {
				t.Fatalf("with %d marks, incident %s is held out, though it was learned from", count, e.Incident)
			}
		}
	}
	if len(learned) != 7 {
		t.Errorf("%d of 10 incidents were learned from, want 7", len(learned))
	}
}

func TestFalseFallsWithoutRealOnesAreWarnedOf(t *testing.T) {
	falseFall := marked("", 1)
	falseFall[0].Kind = event.Fall
	for _, c := range []struct {
		events []*MarkedEvent
		want   bool
	}{
		{marked("", 5), false},
		{falseFall, true},
		{slices.Concat(falseFall, marked("Fall", 2)), true},
		{slices.Concat(falseFall, marked("Fall", 3)), false},
	} {
		if got := mayLoseFalls(sortMarks(c.events, nil, t.Logf)); got != c.want {
			t.Errorf("%d marks: got %v", len(c.events), got)
		}
	}
}

func TestOnlyThePeopleConcernedAreLearnedFrom(t *testing.T) {
	e := performed(scene.Flail, "Waving", 1)[0]
	origin := acttrain.Origin{Source: "yard", Label: acttrain.Other}
	video, err := acttrain.ReadRecording(origin, e.recording(time.Second, 0, false))
	if err != nil || len(video.Tracks) != 1 {
		t.Fatalf("got %d people, %v: want the actor alone", len(video.Tracks), err)
	}
	// The event's 4 seconds and the one before, give or take a row at either end.
	if rows := len(video.Tracks[0].Skeletons); rows < 5*acts.FPS-1 || rows > 5*acts.FPS+2 {
		t.Errorf("got %d rows, want 5 seconds", rows)
	}
}

func TestAPlainScoresLevelIsNotReplayed(t *testing.T) {
	for level, want := range map[float32]float32{4.3: 4.3, 0.002: 0, float32(math.Inf(1)): 0} {
		if got := (&MarkedEvent{Level: level}).level(); got != want {
			t.Errorf("level %v: got %v, want %v", level, got, want)
		}
	}
}
