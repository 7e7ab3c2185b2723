package alarm

import (
	"slices"
	"time"
)

// peakFinder holds the latest score that was higher than all in the Pause before it.
// If a further Pause brings no higher one, that is a peak.
type peakFinder struct {
	score float32 // 0 when there is no candidate
	at    Moment
	// highest is the highest score of each recent second, by the second's number.
	highest [Pause/time.Second + 1]float32
	second  int
}

func (f *peakFinder) observe(at Moment, score float32) {
	second := int(at.Offset / time.Second)
	for s := max(f.second, second-len(f.highest)) + 1; s <= second; s++ {
		f.highest[s%len(f.highest)] = 0
	}
	f.second = second
	slot := &f.highest[second%len(f.highest)]
	if score <= *slot {
		return
	}
	if score > f.score && score > slices.Max(f.highest[:]) {
		f.score, f.at = score, at
	}
	*slot = score
}
