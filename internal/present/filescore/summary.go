package filescore

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/skelwatch/skelwatch/internal/data/posefile"
	"github.com/skelwatch/skelwatch/internal/event/alarm"
	"github.com/skelwatch/skelwatch/internal/score/pipeline"
	"github.com/skelwatch/skelwatch/pose"
)

const (
	// listedPeople is how many of the most unusual people a summary lists.
	listedPeople = 5
	// An event is classified by its person from eventMargin before to eventMargin after it, within the last keptTime.
	eventMargin = time.Second
	keptTime    = alarm.Pause + 15*time.Second
)

// summary is the output for people: a video's events as they end, then its most unusual people.
type summary struct {
	ctx    context.Context
	out    *bufio.Writer
	scorer Scorer
	rules  alarm.Rules
	videos int

	video                  *posefile.Video
	detector               *alarm.Detector
	frames, events, scored int
	length                 time.Duration
	tracks                 map[int64]bool
	// highest holds the peaks of the most unusual people so far, the highest first.
	highest []peak
	// recent holds the latest frames, under the ids that the people were scored with.
	recent []pose.Frame
}

type peak struct {
	track, frame int64
	score        float32
	at           time.Duration
	why          *pipeline.Explanation
}

// NewSummary returns the output for people. Events are raised by rules, and classified by scorer.
func NewSummary(ctx context.Context, out *bufio.Writer, scorer Scorer, rules alarm.Rules) Output {
	return &summary{ctx: ctx, out: out, scorer: scorer, rules: rules}
}

func (s *summary) Begin(video *posefile.Video) error {
	*s = summary{
		ctx: s.ctx, out: s.out, scorer: s.scorer, rules: s.rules, videos: s.videos + 1,
		video: video, detector: alarm.NewDetector(video.Resolution, s.rules, alarm.History{}), tracks: map[int64]bool{},
	}
	return nil
}

// printf starts a video's text with its name. The writer keeps its first error for Flush.
func (s *summary) printf(format string, arguments ...any) {
	if s.events == 0 && s.videos > 1 {
		fmt.Fprintln(s.out)
	}
	if s.events == 0 {
		fmt.Fprintln(s.out, s.video.Path)
	}
	fmt.Fprintf(s.out, format, arguments...)
}

func (s *summary) Add(frame *pose.Frame, result *pipeline.Result) error {
	s.frames, s.length = s.frames+1, result.Time
	for i := range result.People {
		p, d := &result.People[i], &frame.Detections[i]
		d.Track, d.Tracked = p.Track, p.Tracked // Events go by the ids that were scored.
		if p.Tracked {
			s.tracks[p.Track] = true
		}
		if p.Scored {
			s.scored++
			s.rank(result, i)
		}
	}
	s.recent = append(s.recent[max(0, len(s.recent)-s.inFrames(keptTime)):], *frame)
	return s.report(s.detector.Observe(frame, result, time.Time{}))
}

func (s *summary) inFrames(d time.Duration) int { return int(math.Ceil(d.Seconds() * s.video.FPS)) }

func (s *summary) rank(result *pipeline.Result, detection int) {
	p := &result.People[detection]
	place := slices.IndexFunc(s.highest, func(k peak) bool { return k.track == p.Track })
	if place < 0 && len(s.highest) < listedPeople {
		s.highest = append(s.highest, peak{score: -1})
	}
	if place < 0 {
		place = len(s.highest) - 1
	}
	if p.Score > s.highest[place].score {
		s.highest[place] = peak{p.Track, result.Frame, p.Score, result.Time, result.Explain(detection)}
		slices.SortStableFunc(s.highest, func(a, b peak) int { return cmp.Compare(b.score, a.score) })
	}
}

func (s *summary) report(events []alarm.Event) error {
	for _, event := range events {
		if !event.Ended {
			if event.Revision == 1 && s.video.Live() {
				fmt.Fprintf(s.out, "%s  an event starts: track %d, score %.3g\n", clockText(event.Start.Offset), event.Track, event.Score)
			}
		} else {
			verdict, err := s.scorer.Classify(s.ctx, s.video, s.personOf(&event))
			if err != nil {
				return err
			}
			class := ""
			if len(verdict.Top) > 0 {
				class = "; looks like " + verdict.String()
			}
			s.printf("  event %s to %s (frames %d to %d): track %d, score %.3g%s%s\n", clockText(event.Start.Offset), clockText(event.Last.Offset),
				event.Start.Frame, event.Last.Frame, event.Track, event.Score, strings.TrimSuffix(", "+cause(event.Explanation), ", "), class)
			s.events++
		}
		if err := s.out.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// personOf returns the skeletons of the person with the event's peak.
func (s *summary) personOf(event *alarm.Event) pose.Trajectory {
	person, margin := pose.Trajectory{Track: event.Track}, int64(s.inFrames(eventMargin))
	for _, frame := range s.recent {
		i := slices.IndexFunc(frame.Detections, func(d pose.Detection) bool { return d.Tracked && d.Track == event.Track })
		if i >= 0 && frame.Number >= event.Start.Frame-margin && frame.Number <= event.Last.Frame+margin {
			person.Frames, person.Skeletons = append(person.Frames, frame.Number), append(person.Skeletons, frame.Detections[i].Skeleton)
		}
	}
	return person
}

func (s *summary) End() error {
	if err := s.report(s.detector.End()); err != nil {
		return err
	}
	s.printf("  frames: %d (%s at %g a second)   tracks: %d   events: %d", s.frames, clockText(s.length), s.video.FPS, len(s.tracks), s.events)
	if level := s.detector.Level(); level < math.MaxFloat32 {
		fmt.Fprintf(s.out, " (at a score of %.3g or more)", level)
	}
	if s.scored == 0 {
		fmt.Fprintln(s.out, "\n  Nobody has a score: nobody was followed for long enough.")
		return s.out.Flush()
	}
	fmt.Fprintln(s.out, "\n  The most unusual people:")
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "    track\tscore\ttime\tframe\twhy")
	for _, k := range s.highest {
		fmt.Fprintf(table, "    %d\t%.3g\t%s\t%d\t%s\n", k.track, k.score, clockText(k.at), k.frame, cause(k.why))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if !s.rules.Plain && s.videos == 1 {
		fmt.Fprintln(s.out, "  A score of 2 is as rare as 1 in 100 of normal movement, and 4 as 1 in 10,000.")
	}
	return s.out.Flush()
}

// cause words an explanation's largest factor.
func cause(why *pipeline.Explanation) string {
	if why == nil || len(why.Factors) == 0 {
		return ""
	}
	largest := slices.MaxFunc(why.Factors, func(a, b pipeline.Factor) int { return cmp.Compare(a.Share, b.Share) })
	words := map[string]string{pipeline.Global: "whole-body movement", pipeline.Local: "posture and limbs"}
	return fmt.Sprintf("%.0f%% %s", 100*largest.Share, cmp.Or(words[largest.Name], largest.Name))
}

func clockText(d time.Duration) string {
	d = d.Round(100 * time.Millisecond)
	return fmt.Sprintf("%d:%04.1f", d/time.Minute, (d % time.Minute).Seconds())
}
