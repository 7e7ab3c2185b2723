package event

import (
	"slices"
	"time"
)

const (
	// ranks is how many of the highest peaks a History knows for any stretch that ends now.
	ranks = 64
	// maxAlarms bounds the alarms that it remembers.
	maxAlarms = 256
	// sameIncident is how near in time to a marked event a peak or an alarm is taken to be part of it.
	sameIncident = 15 * time.Second
)

// History is how high a camera's evidence has peaked, and over how long. The zero value is empty.
// It is stored as JSON, so the field names must last.
type History struct {
	// Watched is the time in which somebody was in view.
	Watched time.Duration `json:"watched"`
	// Peaks, the oldest first. One is dropped once `ranks` later ones are higher,
	// which keeps a few hundred of a year's peaks.
	Peaks []Peak `json:"peaks"`
	// Alarms holds the peak times of the latest Unusual alarms, in Unix milliseconds.
	Alarms []int64 `json:"alarms,omitempty"`
}

// Peak is the highest evidence in a block of watched time: an event, had the level been that low.
type Peak struct {
	Score float32 `json:"score"`
	// Watched is History.Watched when the block began.
	Watched time.Duration `json:"watched"`
	// Time is the wall-clock time in Unix milliseconds.
	Time int64 `json:"time"`
	// Beaten counts the later peaks that are as high.
	Beaten int32 `json:"beaten"`
}

// Clone returns a copy that shares no memory with h.
func (h History) Clone() History {
	h.Peaks = slices.Clone(h.Peaks)
	h.Alarms = slices.Clone(h.Alarms)
	return h
}

// addPeak keeps the highest peak of each block of watched time (block maxima), so that a burst counts once.
func (h *History) addPeak(score float32, at time.Time, block time.Duration) {
	if last := len(h.Peaks) - 1; last >= 0 {
		latest := &h.Peaks[last]
		if h.Watched-latest.Watched < block {
			if score > latest.Score {
				latest.Score = score
				latest.Time = at.UnixMilli()
			}
			return
		}
		for i := range h.Peaks[:last] {
			if h.Peaks[i].Score <= latest.Score {
				h.Peaks[i].Beaten++
			}
		}
	}
	h.Peaks = slices.DeleteFunc(h.Peaks, func(p Peak) bool { return p.Beaten >= ranks })
	h.Peaks = append(h.Peaks, Peak{Score: score, Watched: h.Watched, Time: at.UnixMilli()})
}

func (h *History) addAlarm(at time.Time) {
	h.Alarms = slices.Delete(h.Alarms, 0, max(0, len(h.Alarms)+1-maxAlarms))
	h.Alarms = append(h.Alarms, at.UnixMilli())
}

// appendRecent appends the scores of the peaks in the last hours watched, the highest first, and returns the
// hours that they span. It reaches further back when that stretch has fewer than `ranks` peaks.
func (h *History) appendRecent(scores []float64, hours float64, marked []time.Time) (_ []float64, spanned float64) {
	spanned = h.Watched.Hours()
	var oldest float64
	for _, p := range slices.Backward(h.Peaks) {
		age := (h.Watched - p.Watched).Hours()
		if age > hours && len(scores) >= ranks {
			spanned = max(hours, oldest)
			break
		}
		oldest = age
		if !isMarked(p.Time, marked) {
			scores = append(scores, float64(p.Score))
		}
	}
	slices.Sort(scores)
	slices.Reverse(scores)
	return scores, spanned
}

// countAlarms counts those in the window before now that nobody has marked as real.
func (h *History) countAlarms(now time.Time, window time.Duration, marked []time.Time) int {
	count := 0
	for _, at := range h.Alarms {
		if age := now.Sub(time.UnixMilli(at)); age >= 0 && age <= window && !isMarked(at, marked) {
			count++
		}
	}
	return count
}

func isMarked(unixMilli int64, marked []time.Time) bool {
	return slices.ContainsFunc(marked, func(t time.Time) bool {
		return t.Sub(time.UnixMilli(unixMilli)).Abs() <= sameIncident
	})
}
