package alarm

import (
	"slices"
	"time"
)

// ranks is how many of the highest peaks a History knows for any stretch that ends now.
const ranks = 64

// History is how high a camera's scores have peaked, and over how long. The zero value is empty.
// It is stored as JSON, so the field names must last.
type History struct {
	Watched time.Duration `json:"watched"`
	// Peaks, the oldest first. One is dropped once `ranks` later ones are higher,
	// which keeps a few hundred of a year's peaks.
	Peaks []Peak `json:"peaks"`
}

// Peak is the highest score within Pause on either side: an event, had the level been that low.
type Peak struct {
	Score float32 `json:"score"`
	// Watched is History.Watched when the peak was added.
	Watched time.Duration `json:"watched"`
	// Time is the wall-clock time in Unix milliseconds.
	Time int64 `json:"time"`
	// Beaten counts the later peaks that are as high.
	Beaten int32 `json:"beaten"`
}

// Clone returns a copy that shares no memory with h.
func (h History) Clone() History {
	h.Peaks = slices.Clone(h.Peaks)
	return h
}

func (h *History) add(score float32, at time.Time) {
	for i := range h.Peaks {
		if h.Peaks[i].Score <= score {
			h.Peaks[i].Beaten++
		}
	}
	h.Peaks = slices.DeleteFunc(h.Peaks, func(p Peak) bool { return p.Beaten >= ranks })
	h.Peaks = append(h.Peaks, Peak{Score: score, Watched: h.Watched, Time: at.UnixMilli()})
}

// recent returns the scores of the peaks in the last hours watched, the highest first, and the
// hours that they span. It reaches further back when that stretch has fewer than `ranks` peaks.
func (h *History) recent(hours float64, except []time.Time) (scores []float64, spanned float64) {
	spanned = h.Watched.Hours()
	var oldest float64
	for _, p := range slices.Backward(h.Peaks) {
		age := (h.Watched - p.Watched).Hours()
		if age > hours && len(scores) >= ranks {
			spanned = max(hours, oldest)
			break
		}
		oldest = age
		if !slices.ContainsFunc(except, func(t time.Time) bool { return t.UnixMilli() == p.Time }) {
			scores = append(scores, float64(p.Score))
		}
	}
	slices.Sort(scores)
	slices.Reverse(scores)
	return scores, spanned
}
