package filescore

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

// listedPeople is how many of the most unusual people a summary lists.
const listedPeople = 5

// summary is the output for people: a video's events as they end, then its most unusual people.
// The writer keeps its first error for Flush.
type summary struct {
	eventFinder
	out *bufio.Writer
	// titles counts the videos that have been written about.
	titles int
	tally
}

// tally is what a summary knows of the present video.
type tally struct {
	titled                 bool
	frames, events, scored int
	// uncalibrated says that some frame was scored during the warm-up.
	uncalibrated bool
	length       time.Duration
	tracks       map[int64]bool
	// highest holds the peaks of the most unusual people so far, the highest first.
	highest []peak
}

type peak struct {
	track, frame int64
	score        float32
	at           time.Duration
	why          *pipeline.Explanation
}

// NewSummary returns the output for people. Events are raised by rules, and classified by scorer.
func NewSummary(ctx context.Context, out *bufio.Writer, scorer Scorer, rules event.Rules) Output {
	s := &summary{out: out}
	s.eventFinder = eventFinder{ctx: ctx, scorer: scorer, rules: rules, found: s.printEvent}
	return s
}

func (s *summary) Begin(video *posefile.Video) error {
	s.tally = tally{tracks: map[int64]bool{}}
	return s.eventFinder.Begin(video)
}

// printTitle starts a video's text with its name, once.
func (s *summary) printTitle() {
	if s.titled {
		return
	}
	if s.titles > 0 {
		fmt.Fprintln(s.out)
	}
	fmt.Fprintln(s.out, s.video.Path)
	s.titled = true
	s.titles++
}

func (s *summary) Add(frame *pose.Frame, result *pipeline.Result) error {
	s.frames++
	s.length = result.Time
	if result.WarmingUp {
		s.uncalibrated = true
	}
	for i := range result.People {
		person := &result.People[i]
		if person.Tracked {
			s.tracks[person.Track] = true
		}
		if person.Scored {
			s.scored++
			s.rank(result, i)
		}
	}
	return s.eventFinder.Add(frame, result)
}

func (s *summary) rank(result *pipeline.Result, detection int) {
	person := &result.People[detection]
	place := slices.IndexFunc(s.highest, func(p peak) bool { return p.track == person.Track })
	if place < 0 {
		if len(s.highest) < listedPeople {
			s.highest = append(s.highest, peak{score: -1})
		}
		place = len(s.highest) - 1
	}
	if person.Score > s.highest[place].score {
		s.highest[place] = peak{person.Track, result.Frame, person.Score, result.Time, result.Explain(detection)}
		slices.SortStableFunc(s.highest, func(a, b peak) int { return cmp.Compare(b.score, a.score) })
	}
}

func (s *summary) printEvent(e *event.Event) error {
	switch {
	case e.Ended():
		s.printTitle()
		s.events++
		fmt.Fprintf(s.out, "  %s %s to %s (frames %d to %d): %s; track %s, score %.3g", e.Kind,
			clockText(e.Start.Offset), clockText(e.Last.Offset), e.Start.Frame, e.Last.Frame,
			e.Summary, trackText(s.video, e.Track), e.Score)
		if why := cause(e.Explanation); why != "" && e.Kind == event.Unusual {
			fmt.Fprintf(s.out, ", %s", why)
		}
		if e.Classification != nil && len(e.Classification.Top) > 0 {
			fmt.Fprintf(s.out, "; looks like %v", e.Classification)
		}
		fmt.Fprintln(s.out)
	case e.Revision == 1 && s.video.Live():
		s.printTitle()
		fmt.Fprintf(s.out, "  %s starts at %s: %s\n", e.Kind, clockText(e.Start.Offset), e.Summary)
	}
	return s.out.Flush()
}

func (s *summary) End() error {
	if err := s.eventFinder.End(); err != nil {
		return err
	}
	s.printTitle()
	fmt.Fprintf(s.out, "  frames: %d (%s at %g a second)   tracks: %d   events: %d",
		s.frames, clockText(s.length), s.video.FPS, len(s.tracks), s.events)
	if level := s.detector.Level(); level < math.MaxFloat32 {
		fmt.Fprintf(s.out, "   level for unusual movement: %.3g", level)
	}
	fmt.Fprintln(s.out)
	if s.scored == 0 {
		fmt.Fprintln(s.out, "  Nobody has a score: nobody was followed for long enough.")
		return s.out.Flush()
	}
	fmt.Fprintln(s.out, "  The most unusual people:")
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "    track\tscore\ttime\tframe\twhy")
	for _, p := range s.highest {
		fmt.Fprintf(table, "    %s\t%.3g\t%s\t%d\t%s\n",
			trackText(s.video, p.track), p.score, clockText(p.at), p.frame, cause(p.why))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	s.printMeaning()
	return s.out.Flush()
}

// printMeaning says how far the scores can be trusted. The advice is given with the first video only.
func (s *summary) printMeaning() {
	if s.rules.Plain {
		return
	}
	if s.uncalibrated {
		fmt.Fprintln(s.out, "  The model is not calibrated for this camera, so it began by judging it by other cameras.")
	}
	if s.titles > 1 {
		return
	}
	if s.uncalibrated {
		fmt.Fprintln(s.out, "  Falls and fights need no calibration. For the scores, see `skelwatch-train calibrate`.")
	}
	fmt.Fprintf(s.out, "  A calm walker stays below %.3g, and a sprint or a fall passes %.3g.\n",
		event.LowestLevel, event.HighestLevel)
}

var factorWords = map[string]string{pipeline.Global: "whole-body movement", pipeline.Local: "posture and limbs"}

// cause words an explanation's largest factor, and its act.
func cause(why *pipeline.Explanation) string {
	if why == nil {
		return ""
	}
	factors := why.ScoreFactors
	if len(factors) == 0 {
		factors = why.Factors
	}
	if len(factors) == 0 {
		return ""
	}
	largest := slices.MaxFunc(factors, func(a, b pipeline.Factor) int { return cmp.Compare(a.Share, b.Share) })
	text := fmt.Sprintf("%.0f%% %s", 100*largest.Share, cmp.Or(factorWords[largest.Name], largest.Name))
	if why.Act != "" {
		text += " (" + why.Act + ")"
	}
	return text
}

// trackText is the name that the file gives a track, or else its number.
func trackText(video *posefile.Video, track int64) string {
	return cmp.Or(video.TrackName(track), strconv.FormatInt(track, 10))
}

func clockText(d time.Duration) string {
	d = d.Round(100 * time.Millisecond)
	return fmt.Sprintf("%d:%04.1f", d/time.Minute, (d % time.Minute).Seconds())
}
