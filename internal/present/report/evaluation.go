package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/skelwatch/skelwatch/internal/learn/evaluate"
	"github.com/skelwatch/skelwatch/internal/present/render"
)

const (
	// flaggedShare is the share of normal frames that reach the level at which people are drawn as alarming.
	flaggedShare = 0.05
	// labelMargin is how many frames a false alarm must be from an anomalous one: nearer, it is only early or late.
	labelMargin = 25
)

// WriteEvaluation reports on labelled videos, which must have been scored with evaluate.Options.KeepClips.
func WriteEvaluation(path, title string, result *evaluate.Result, videos []evaluate.Scored) error {
	curve := evaluate.Curve(videos)
	level := levelOf(curve)
	p := page{
		Title:    title,
		Subtitle: result.Heading(),
		Result:   result,
		Wide:     len(videos) <= fewVideos,
		Curves:   curves(curve),
		Timelines: gallery{Title: "Timelines", Note: timelinesNote + fmt.Sprintf(
			"Anomalous frames are shaded and underlined. %.0f%% of normal frames reach the dashed line.", 100*flaggedShare)},
	}
	var normal, incidents []moment
	for _, video := range videos {
		clip := *video.Clip
		clip.Level = level
		spans := anomalousSpans(video.Labels)
		p.Timelines.Figures = append(p.Timelines.Figures, timeline(&clip, spans, p.Wide))
		normal = append(normal, moments(&clip, func(frame int64) bool {
			near := video.Labels[max(frame-labelMargin, 0):min(int(frame)+labelMargin+1, len(video.Labels))]
			return video.Counts(int(frame)) && !slices.Contains(near, true)
		})...)
		for _, span := range spans {
			if m, ok := highest(&clip, span, video.Counts); ok {
				incidents = append(incidents, m)
			}
		}
	}
	slices.SortStableFunc(incidents, func(a, b moment) int { return cmp.Compare(a.score(), b.score()) })
	p.Galleries = []gallery{
		{
			Title:   "Worst false alarms",
			Note:    "The highest scores away from any anomalous frame. Fading copies show the second before.",
			Figures: stills(highestMoments(normal)),
		},
		{
			Title:   "Worst misses",
			Note:    "The anomalous stretches with the lowest peak, each at that peak.",
			Figures: stills(distinct(incidents)),
		},
	}
	return p.write(path)
}

// levelOf is the lowest score that no more than flaggedShare of the normal frames reach.
func levelOf(curve []evaluate.Point) float32 {
	level := float32(render.DefaultLevel)
	for i, point := range curve {
		if !math.IsNaN(point.Threshold) && (i == 0 || point.FalsePositiveRate <= flaggedShare) {
			level = float32(point.Threshold)
		}
	}
	return level
}

// span is a run of frames, with both ends included.
type span struct{ first, last int }

func anomalousSpans(labels []bool) []span {
	var spans []span
	for frame, anomalous := range labels {
		switch {
		case anomalous && frame > 0 && labels[frame-1]:
			spans[len(spans)-1].last = frame
		case anomalous:
			spans = append(spans, span{frame, frame})
		}
	}
	return spans
}

// indexFrom returns the index of the first frame with at least that number.
func indexFrom(frames []render.Frame, number int64) int {
	index, _ := slices.BinarySearchFunc(frames, number, func(f render.Frame, number int64) int {
		return cmp.Compare(f.Number, number)
	})
	return index
}

// highest finds a span's peak among the frames that count, or the middle one when none has a score.
func highest(clip *render.Clip, s span, counts func(frame int) bool) (moment, bool) {
	var within []moment
	for i := indexFrom(clip.Frames, int64(s.first)); i < len(clip.Frames) && int(clip.Frames[i].Number) <= s.last; i++ {
		if counts(int(clip.Frames[i].Number)) {
			within = append(within, moment{clip, i})
		}
	}
	if len(within) == 0 {
		return moment{}, false
	}
	best := within[len(within)/2]
	for _, m := range within {
		if m.score() > best.score() {
			best = m
		}
	}
	return best, true
}
