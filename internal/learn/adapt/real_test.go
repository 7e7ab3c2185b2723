package adapt

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/dataset"
	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/event/clip"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
	"github.com/skelwatch/skelwatch/model"
	"github.com/skelwatch/skelwatch/pose"
)

// realVideos returns a data set's training and test videos whose ids match, each in a random order.
func realVideos(b *testing.B, name, pattern string, options posefile.Options) (training, test []pipeline.Recording) {
	set, err := dataset.Open(shareddata.Path(b, "data/"+name+".zip"), options)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { set.Close() })
	wanted := regexp.MustCompile(pattern)
	pick := func(videos []*dataset.Video) (recordings []pipeline.Recording) {
		for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(videos)) {
			if v := videos[i]; wanted.MatchString(v.ID()) {
				config := pipeline.Config{Camera: "site", Resolution: v.Resolution, FPS: v.FPS}
				recordings = append(recordings, pipeline.Recording{Config: config, Frames: v.Frames()})
			}
		}
		return recordings
	}
	return pick(set.Training), pick(set.Testing)
}

// raised returns the events that a new camera raises in a video, as false alarms whose clip is the whole video.
func raised(b *testing.B, scorer *pipeline.Scorer, r pipeline.Recording) (events []*MarkedEvent) {
	whole := &clip.Clip{Camera: r.Camera, Resolution: r.Resolution, FPS: r.FPS}
	config := event.Config{Resolution: r.Resolution, FPS: r.FPS, NoClips: true}
	detector := event.NewDetector(config, event.Rules{}, event.History{})
	var changes []event.Event
	playback := pipeline.Playback{Batch: pipeline.Batch{Config: r.Config}}
	err := scorer.Play(b.Context(), playback, r.Frames, func(frame *pose.Frame, result *pipeline.Result) error {
		shown := clip.Frame{Number: frame.Number, Offset: result.Time}
		for i, person := range result.People {
			if person.Tracked {
				shown.People = append(shown.People, clip.Person{Track: person.Track, Skeleton: frame.Detections[i].Skeleton})
			}
		}
		whole.Frames = append(whole.Frames, shown)
		changes = append(changes, detector.Step(frame, result, time.Time{}.Add(result.Time))...)
		return nil
	})
	if err != nil {
		b.Fatal(err)
	}
	detector.End()
	for _, e := range append(changes, detector.Changes()...) {
		if e.Ending != "" {
			events = append(events, &MarkedEvent{
				Kind: e.Kind, Act: e.Act, Tracks: e.Tracks, StartFrame: e.Start.Frame, EndFrame: e.Last.Frame,
				FalseAlarm: true, Clip: whole,
			})
		}
	}
	return events
}

func countRaising(
	b *testing.B, scorer *pipeline.Scorer, videos []pipeline.Recording, matches func(*MarkedEvent) bool,
) (count int) {
	for _, video := range videos {
		if slices.ContainsFunc(raised(b, scorer, video), matches) {
			count++
		}
	}
	return count
}

func scorerOf(b *testing.B, m *model.Model) *pipeline.Scorer {
	scorer, err := pipeline.New(m.Clone())
	if err != nil {
		b.Fatal(err)
	}
	return scorer
}

// markTen marks the first ten events that match, and returns the videos that it did not come to.
func markTen(b *testing.B, videos []pipeline.Recording, matches func(*MarkedEvent) bool) (
	marks []*MarkedEvent, rest []pipeline.Recording,
) {
	scorer := scorerOf(b, model.Default())
	for i, video := range videos {
		for _, e := range raised(b, scorer, video) {
			if matches(e) {
				e.Incident = string(rune('a' + len(marks)))
				marks = append(marks, e)
			}
			if len(marks) == 10 {
				return marks, videos[i+1:]
			}
		}
	}
	b.Fatalf("there are only %d false alarms", len(marks))
	return nil, nil
}

// BenchmarkRealSites marks ten real false alarms of one sort. It logs in how many other videos that sort is raised
// before and after adapting, and the same of the incidents that must still be caught.
func BenchmarkRealSites(b *testing.B) {
	anyOf := func(kind event.Kind) func(*MarkedEvent) bool {
		return func(e *MarkedEvent) bool { return e.Kind == kind }
	}
	isRide := func(e *MarkedEvent) bool { return e.Act == "ride" }
	var headers posefile.Options
	campus := posefile.Options{Resolution: pose.Resolution{Width: 856, Height: 480}}
	walkers, cyclists := realVideos(b, "HR-ShanghaiTech", "^01/", campus)
	atHome, _ := realVideos(b, "FallVision", "Normal/", headers)
	fallsAtHome, _ := realVideos(b, "FallVision", "Fall/", headers)
	falls, _ := realVideos(b, "Le2i", "Fall/", headers)
	_, fights := realVideos(b, "RLVS", "Fight/", headers)
	_, noFights := realVideos(b, "RLVS", "Normal/", headers)
	for _, c := range []struct {
		name             string
		recorded, videos []pipeline.Recording
		harmless         func(*MarkedEvent) bool
		markFalls        bool
	}{
		{"cyclists", walkers, cyclists, isRide, false},
		{"false falls", atHome[:150], atHome[150:], anyOf(event.Fall), false},
		{"false and real falls", atHome[:150], atHome[150:], anyOf(event.Fall), true},
	} {
		b.Run(c.name, func(b *testing.B) {
			marks, rest := markTen(b, c.videos, c.harmless)
			if c.markFalls {
				realFalls, _ := markTen(b, fallsAtHome[500:], anyOf(event.Fall))
				for _, e := range realFalls {
					e.Incident += " fall"
					e.FalseAlarm = false
					e.Label = "Fall"
				}
				marks = append(marks, realFalls...)
			}
			site := Site{Model: model.Default(), Marked: marks, Recordings: c.recorded}
			adapted, comparison, err := Run(b.Context(), site, standard, func(string, ...any) {})
			if err != nil {
				b.Fatal(err)
			}
			b.Logf("worse: %v", comparison.Worse())
			scorers := pair{scorerOf(b, site.Model), scorerOf(b, adapted)}
			report := func(what string, videos []pipeline.Recording, matches func(*MarkedEvent) bool) {
				b.Logf("%s: %d, then %d, of %d videos", what,
					countRaising(b, scorers[0], videos, matches), countRaising(b, scorers[1], videos, matches), len(videos))
			}
			report("false alarms", rest, c.harmless)
			report("FallVision's falls", fallsAtHome[:500], anyOf(event.Fall))
			report("Le2i's falls", falls, anyOf(event.Fall))
			report("RLVS's fights", fights, anyOf(event.Fight))
			report("RLVS's false fights", noFights, anyOf(event.Fight))
		})
	}
}
